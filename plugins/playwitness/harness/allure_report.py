"""Puts a game's result in the place of the bare one that allure-pytest makes for its test."""

from pathlib import Path

from allure_commons import hookimpl, plugin_manager
from allure_commons.model2 import TestResult
from allure_commons.utils import now

from playwitness.evidence.folder import open_run
from playwitness.harness.allure_result import allure_result
from playwitness.harness.wording import printable
from playwitness.review.rolls import deciding_roll
from playwitness.review.wording import describe_action
from playwitness_contracts.result import Result

MAX_FRAMES = 12
"""Allure copies every attachment. The evidence page has the whole roll."""
OURS = ("name", "testCaseId", "historyId", "descriptionHtml", "parameters", "start", "stop")
FROM_THE_PATH = ("parentSuite", "suite", "package")
"""Labels that allure-pytest takes from the test's file, which would scatter a genre's games."""


def key_frames(result: Result) -> list[tuple[str, Path]]:
    """The last frame, the first, those that the proof cites, then the latest; in playing order."""
    if not (played := deciding_roll(open_run(result.run_dir))):
        return []
    roll, take = played
    recording = take.recording
    moments = [("boot", recording.boot_frame)]
    moments += [(f"{s.action_id}: {describe_action(s.action)}", s.frame) for s in recording.steps]
    captions = {frame.ref: printable(caption) for caption, frame in moments if frame}
    refs = list(captions)
    cited = [ref for each in roll.proof_obligations for ref in each.post_frame_refs]
    chosen = list(dict.fromkeys([*refs[-1:], *refs[:1], *cited, *reversed(refs)]))[:MAX_FRAMES]
    return [(captions[ref], result.run_dir / ref) for ref in refs if ref in chosen]


def describe(result: Result, frames: list[tuple[str, Path]]) -> None:
    """Call it while the game's test is running."""
    plugin_manager.register(_Rewrite(_described(result, frames)))


def report_for_worker(nodeid: str, result: Result) -> None:
    """A worker that is dead or remote writes nothing here, so write its result for it."""
    if plugin_manager.hook.report_result.get_hookimpls():
        described = _described(result, key_frames(result))
        described.name, described.fullName = printable(result.game), printable(nodeid)
        plugin_manager.hook.report_result(result=described)


def _described(result: Result, frames: list[tuple[str, Path]]) -> TestResult:
    described, files = allure_result(result, frames, now())
    for name, body in files.items():
        plugin_manager.hook.report_attached_data(body=body, file_name=name)
    return described


class _Rewrite:
    """Waits for the result to be written, as allure-pytest changes it until the test has ended."""

    def __init__(self, described: TestResult) -> None:
        self._described = described

    @hookimpl(tryfirst=True)
    def report_result(self, result: TestResult) -> None:
        plugin_manager.unregister(self)
        described = self._described
        for name in OURS:
            setattr(result, name, getattr(described, name))
        # Another status means that something besides the game failed, and pytest's words say what.
        if result.status == described.status:
            result.statusDetails = described.statusDetails
            # With a new id it has no fixtures, whose list would push the proof off the screen.
            result.uuid = described.uuid
        kept = [label for label in result.labels if label.name not in FROM_THE_PATH]
        result.labels = described.labels + kept
        result.fullName, result.titlePath = printable(result.fullName), []
        result.steps = described.steps + result.steps
        result.attachments = described.attachments + result.attachments
