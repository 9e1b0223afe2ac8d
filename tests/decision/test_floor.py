import pytest

from playwitness.decision.findings import findings_in
from playwitness.decision.floor import BLANK, INERT, check_floor
from playwitness_contracts.base import sha256
from playwitness_contracts.recording import (
    DESKTOP,
    Environment,
    FailedRequest,
    Fault,
    Frame,
    Recording,
    Step,
    Take,
    VirtualClock,
)
from tests.support.stored import ADVANCE, TAP

EMPTY, TITLE, PLAY = (Frame(hash=sha256(bytes([n]))) for n in range(3))


def thrown(message, action_id="action-1", line=3, kind="exception"):
    return Fault(kind=kind, message=message, file="game.js", line=line, action_id=action_id)


def failed(url, cause="blocked", resource="script"):
    return FailedRequest(url=url, resource=resource, cause=cause)


CRASH = thrown("TypeError: no cell 4")
AT_BOOT = thrown("TypeError: no cell 4", None)
UNDEFINED = thrown("ReferenceError: Kit is not defined")
HANG = thrown("It never returned.", kind="hang")
UNPINNED = failed("https://cdn.test/a.js?x&y", "unpinned")
ABSENT = failed("https://cdn.test/gone.js", "absent")
FOREIGN = failed("https://else.test/a.js")
ANALYTICS = failed("https://www.googletagmanager.com/gtag/js")
IMAGE = failed("https://else.test/a.png", resource="image")
SPRITES = failed("https://else.test/a.png", resource="xhr")
FONT = failed("https://else.test/a.woff2", resource="font")
SAME = object()


def take(fault=None, *requests, again=SAME, plain=None, frames=(TITLE, PLAY), **environment):
    """`again` is the second play's fault, and None for a second play that went well."""
    recording = Recording(
        requested_seed=1,
        actual_seed=1,
        viewport=DESKTOP,
        clock=VirtualClock(),
        environment=Environment(browser_version="1", sandboxed=True, **environment),
        boot_frame=frames[0],
        steps=[Step(action_id="action-1", action=TAP, time_advance=ADVANCE, frame=frames[1])],
        faults=[fault] if fault else [],
        failed_requests=requests,
    )
    update = {} if again is SAME else {"faults": (again,) if again else ()}
    recurrence = recording.model_copy(update=update)
    return Take(recording=recording, recurrence=recurrence, plain_faults=plain)


def blank(*requests, **options):
    return take(None, *requests, frames=(EMPTY, EMPTY), plain=[BLANK], **options)


def floor(*takes):
    return check_floor(takes, lambda frame: frame == EMPTY)


REJECT, DOUBT = "reject/floor_gate", "inconclusive/not_reproduced"
NOT_PINNED = "tester_error/dependency_unpinned"
WORKER = {"uncontrolled_clocks": ["worker"]}
FAILURES = {
    "recurs": (take(CRASH), REJECT, "During action-1 at game.js:3: TypeError: no cell 4."),
    "recurs with other numbers": (take(CRASH, again=thrown("TypeError: no cell 17")), REJECT, ""),
    "does not recur": (take(CRASH, again=None), DOUBT, "did not happen again"),
    "recurs elsewhere": (take(CRASH, again=thrown(CRASH.message, line=9)), DOUBT, "again"),
    "hang": (take(HANG, again=thrown("", line=9, kind="hang")), "reject/hang", "game.js:9"),
    "crash": (take(Fault(kind="crash", message="Gone", action_id="action-1")), "reject/crash", ""),
    "boot, plain page too": (take(AT_BOOT, plain=[AT_BOOT]), REJECT, "At load"),
    "boot, not the plain page": (take(AT_BOOT, plain=[]), DOUBT, "plain page"),
    "boot, no plain page opened": (take(AT_BOOT), DOUBT, "plain page"),
    "blank": (blank(), REJECT, "Nothing is drawn"),
    "clock, crash": (take(CRASH, **WORKER), DOUBT, "cannot be driven: worker"),
    "clock, blank": (blank(**WORKER), DOUBT, "cannot be driven"),
    "clock, undefined name": (take(UNDEFINED, **WORKER), REJECT, ""),
    "clock, boot": (take(AT_BOOT, plain=[AT_BOOT], **WORKER), REJECT, ""),
    "unpinned": (take(UNDEFINED, UNPINNED), NOT_PINNED, f"`playwitness pin '{UNPINNED.url}'`"),
    "unpinned and absent": (take(UNDEFINED, ABSENT, UNPINNED), NOT_PINNED, ""),
    "unpinned, own typo": (take(thrown("SyntaxError: }"), UNPINNED), REJECT, "SyntaxError"),
    "unlisted host": (take(UNDEFINED, FOREIGN), NOT_PINNED, "add else.test to cdn_hosts"),
    "absent": (take(UNDEFINED, ABSENT), REJECT, f"The script {ABSENT.url} does not exist."),
    "absent module": (take(None, ABSENT, frames=(TITLE, TITLE)), REJECT, INERT.message),
    "missing": (take(UNDEFINED, failed("a.js", "missing")), REJECT, "a.js does not exist"),
    "incidental": (take(CRASH, ANALYTICS, IMAGE, FONT), REJECT, "no cell"),
    "analytics, own name": (take(UNDEFINED, ANALYTICS), REJECT, "Kit"),
    "analytics, its name": (
        take(thrown("ReferenceError: gtag is not defined"), ANALYTICS),
        NOT_PINNED,
        "does not fetch from that host",
    ),
    "engine's asset": (take(CRASH, SPRITES), DOUBT, f"for want of {SPRITES.url}"),
    "engine's asset, undefined name": (take(UNDEFINED, SPRITES), REJECT, ""),
    "blank, image": (blank(IMAGE), DOUBT, "for want of"),
    "blank, font": (blank(FONT), REJECT, ""),
    "above the root": (
        take(CRASH, failed("a.js", "above_root")),
        "tester_error/artifact_unreadable",
        "--root",
    ),
    "machine": (take(lacking=["CJK font"]), "tester_error/environment_error", "fonts-noto-cjk"),
    "machine, crash": (take(CRASH, lacking=["webgl"]), "tester_error/environment_error", "webgl"),
}


@pytest.mark.parametrize(("played", "expected", "words"), FAILURES.values(), ids=FAILURES)
def test_who_is_to_blame(played, expected, words):
    verdict = floor(played).verdict
    assert f"{verdict.outcome}/{verdict.subtype}" == expected
    assert words in verdict.reason


@pytest.mark.parametrize("lost", [UNPINNED, ABSENT, FOREIGN, ANALYTICS, IMAGE, FONT])
def test_what_a_running_game_does_without_is_a_finding(lost):
    played = take(None, lost)
    [finding] = findings_in([played.recording])
    assert floor(played).verdict is None
    assert (finding.code, lost.url in finding.message) == (f"request-{lost.cause}", True)


@pytest.mark.parametrize("frames", [(TITLE, TITLE), (EMPTY, PLAY)])
def test_a_still_page_and_a_late_picture_pass(frames):
    assert floor(take(frames=frames)).verdict is None


def test_the_first_take_that_fails_names_its_gates():
    result = floor(take(), take(UNDEFINED, ABSENT), take(HANG))
    assert (result.take, result.fault) == (1, UNDEFINED)
    assert [gate.id for gate in result.gates if not gate.passed] == ["A_boot", "B_uncaught"]
