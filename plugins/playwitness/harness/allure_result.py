"""A game's result as Allure shows it. It is the same from pytest and from a run folder."""

from base64 import b64encode
from html import escape
from pathlib import Path

from allure_commons.model2 import Label, StatusDetails, TestResult, TestStepResult
from allure_commons.utils import md5, uuid4

from playwitness.evidence.folder import DECISION, Evidence, open_run
from playwitness.harness.allure_steps import STATUSES, Files, RollSteps, parameters, step
from playwitness.harness.wording import details, headline, printable, shown
from playwitness.review import FEEDBACK
from playwitness.review.allure_site import CAUSE_LABEL, OUTCOME_LABEL
from playwitness.review.animation import animated_replay
from playwitness.review.index import cause
from playwitness.review.rolls import deciding_roll
from playwitness.review.wording import describe_viewport
from playwitness_contracts.result import Result

DOCUMENTS = {FEEDBACK: "txt", DECISION: "json"}
"""The feedback goes as plain text, since Allure would render Markdown."""
IN_THE_STEPS = ("why", "where", "seen", "not seen")
"""The details that the message and the steps already give."""


def allure_result(
    result: Result, frames: list[tuple[str, Path]], stop_ms: int
) -> tuple[TestResult, Files]:
    evidence, files = open_run(result.run_dir), Files()
    # By the game's id alone, so that a history outlives a change of folder or of command.
    identity = md5("playwitness", printable(result.game))
    described = TestResult(
        uuid=uuid4(),
        name=printable(result.game),
        fullName=printable(result.game),
        testCaseId=identity,
        historyId=identity,
        status=STATUSES[result.outcome],
        statusDetails=None if result.accepted else StatusDetails(message=headline(result)),
        labels=_labels(result, evidence),
        parameters=parameters(_setting(evidence)),
        start=stop_ms - round(result.seconds * 1000),
        stop=stop_ms,
    )
    replay = None
    if played := deciding_roll(evidence):
        roll, take = played
        takes = evidence.takes[roll.roll_id - 1]
        described.steps += RollSteps(roll, takes, result.outcome, evidence.pictures, files)
        replay = animated_replay(take.recording, evidence.pictures)
    if replay:
        described.steps.append(_frames(frames, files))
        described.attachments.append(files.attach("replay", replay, "webp"))
    for name, suffix in DOCUMENTS.items():
        if (file := result.run_dir / name).is_file():
            described.attachments.append(files.attach(name, file.read_bytes(), suffix))
    described.descriptionHtml = _description(result, evidence.playtest.request.brief, replay)
    return described, files


def _labels(result: Result, evidence: Evidence) -> list[Label]:
    playtest = evidence.playtest
    genre = playtest.genre or (result.profile if playtest.resolution else "no profile")
    labels = {"suite": genre, OUTCOME_LABEL: result.outcome, CAUSE_LABEL: cause(result)}
    return [Label(name=name, value=printable(value)) for name, value in labels.items() if value]


def _setting(evidence: Evidence) -> dict[str, str]:
    """What the run recorded, which may be of another machine than the one that reports it."""
    if not (played := deciding_roll(evidence)):
        return {}
    request, roll = evidence.playtest.request, played[0]
    sandbox = "sandboxed" if roll.environment.sandboxed else "no sandbox"
    return {
        "profile": request.proof_profile_id,
        "seed": str(roll.requested_seed),
        "window": describe_viewport(played[1].recording.viewport),
        "browser": f"Chromium {roll.environment.browser_version}, {sandbox}",
        "actor": request.actor,
        "judges": " and ".join(slot.judge for slot in roll.judges),
        "mode": request.acceptance_mode,
    }


def _frames(frames: list[tuple[str, Path]], files: Files) -> TestStepResult:
    described = step("Frames at full size", STATUSES["accept"])
    described.attachments = [files.attach(name, path.read_bytes(), "png") for name, path in frames]
    return described


def _description(result: Result, brief: str, replay: bytes | None) -> str:
    """The replay is here as well as attached, since an attachment shows only once opened."""
    rows = [("brief", printable(brief))] if brief else []
    feedback = printable(shown(result.run_dir / FEEDBACK))
    for label, said in details(result):
        if label not in IN_THE_STEPS:
            rows.append((label, said.replace(feedback, f"{FEEDBACK}, attached below.")))
    text = "".join(f"<p><b>{label.capitalize()}:</b> {escape(said)}</p>" for label, said in rows)
    if not replay:
        return text
    source = f"data:image/webp;base64,{b64encode(replay).decode()}"
    return f'<p><img alt="Replay" src="{source}"></p>{text}'
