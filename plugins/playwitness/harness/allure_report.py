"""A game's result as Allure shows it: a readable title, its frames and its decision."""

from pathlib import Path

import allure
from allure_commons import model2, plugin_manager
from allure_commons.utils import md5, now, uuid4

from playwitness.evidence.folder import open_run
from playwitness.harness.wording import OUTCOME_WORDS, as_text, printable
from playwitness.intake.games import Game
from playwitness.review.rolls import deciding_roll
from playwitness.review.wording import describe_action
from playwitness_contracts.result import Result

MAX_FRAMES = 12
"""Allure copies every attachment. The evidence page has the whole roll."""
DOCUMENTS = {
    "feedback.md": allure.attachment_type.TEXT,
    "decision.json": allure.attachment_type.JSON,
}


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
    allure.dynamic.title(printable(result.game))
    allure.dynamic.feature(result.profile)
    allure.dynamic.tag(OUTCOME_WORDS[result.outcome])
    for caption, path in frames:
        allure.attach.file(path, caption, allure.attachment_type.PNG)
    for name, kind in DOCUMENTS.items():
        if (result.run_dir / name).is_file():
            allure.attach.file(result.run_dir / name, name, kind)


def report_lost(nodeid: str, game: Game, result: Result) -> None:
    """A dead worker writes nothing, so write its result under the history that it would have."""
    file, _, test = nodeid.partition("::")
    full_name = f"{file.rpartition('.')[0].replace('/', '.')}#{test.partition('[')[0]}"
    lost = model2.TestResult(
        uuid=uuid4(),
        name=printable(game.id),
        fullName=full_name,
        historyId=md5(full_name, game),
        status=model2.Status.BROKEN,
        statusDetails=model2.StatusDetails(message=as_text(result)),
        start=now(),
        stop=now(),
    )
    plugin_manager.hook.report_result(result=lost)
