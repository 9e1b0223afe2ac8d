"""The floor gates, and who is to blame when one fails."""

import re
from collections.abc import Callable, Sequence

from playwitness.decision.findings import SOURCE_NOTICES
from playwitness.decision.outside import failed_scripts, withheld_asset, withheld_code
from playwitness_contracts.decision import Floor, FloorGate
from playwitness_contracts.recording import OUT_OF_MEMORY, Fault, Frame, Recording, Take
from playwitness_contracts.verdict import Verdict

IsBlank = Callable[[Frame], bool]

BLANK = Fault(kind="blank", message="Nothing is drawn, at load or after any input.")
INERT = Fault(kind="unloadable", message="The page never changes, at load or after any input.")
SUBTYPES = {"hang": "hang", "crash": "crash"}
REGARDLESS_OF_TIMING = ("SyntaxError", "ReferenceError")
PACKAGES = {
    "webgl": "a Chromium with SwiftShader, such as chromium-headless-shell",
    "emoji font": "fonts-noto-color-emoji",
    "CJK font": "fonts-noto-cjk",
}


def first_failure(recording: Recording, is_blank: IsBlank) -> Fault | None:
    if recording.faults:
        return recording.faults[0]
    if all(map(is_blank, recording.frames)):
        return BLANK
    # A module whose import does not exist never runs, and throws nothing.
    is_still = len({frame.hash for frame in recording.frames}) == 1
    return INERT if is_still and failed_scripts(recording, "absent") else None


def same_failure(a: Fault, b: Fault | None) -> bool:
    """Numbers in a message may follow the inputs, and a hang may be stopped on any line."""
    if b is None:
        return False
    if _is_runaway(a) and _is_runaway(b):
        return True
    messages = {re.sub(r"\d+", "0", each.message) for each in (a, b)}
    return (a.kind, a.file, a.line) == (b.kind, b.file, b.line) and len(messages) == 1


def _is_runaway(fault: Fault) -> bool:
    """An endless loop that allocates meets either bound first, by the speed of the machine."""
    return fault.kind == "hang" or (
        fault.kind == "crash" and fault.message.startswith(OUT_OF_MEMORY)
    )


def check_floor(takes: Sequence[Take], is_blank: IsBlank) -> Floor:
    for index, take in enumerate(takes):
        recording = take.recording
        fault = first_failure(recording, is_blank)
        if verdict := machine_fault(recording) or (fault and _blame(fault, take, is_blank)):
            named = _located(fault, take) if fault else None
            gates = _gates(recording, fault, is_blank)
            return Floor(gates=gates, verdict=verdict, fault=named, take=index)
    return Floor(gates=_gates(takes[0].recording, None, is_blank))


def machine_fault(recording: Recording) -> Verdict | None:
    if not (lacking := recording.environment.lacking):
        return None
    needs = ", ".join(lacking)
    fix = " and ".join(PACKAGES[name] for name in lacking)
    reason = f"The game needs what this machine lacks: {needs}. Install {fix}."
    return Verdict(outcome="tester_error", subtype="environment_error", reason=reason)


def _blame(fault: Fault, take: Take, is_blank: IsBlank) -> Verdict:
    recording = take.recording
    is_own_typo = fault.message.startswith("SyntaxError") and fault.file is not None
    if not is_own_typo and (ours := withheld_code(recording, fault)):
        return ours
    what = _describe(_located(fault, take), recording)
    if doubt := _doubt(fault, take, is_blank):
        return Verdict(outcome="inconclusive", subtype="not_reproduced", reason=f"{what} {doubt}")
    return Verdict(outcome="reject", subtype=SUBTYPES.get(fault.kind, "floor_gate"), reason=what)


def _doubt(fault: Fault, take: Take, is_blank: IsBlank) -> str | None:
    again = take.recurrence
    seen_again = (*again.faults, first_failure(again, is_blank)) if again else ()
    if not any(same_failure(fault, each) for each in seen_again):
        return "It did not happen again with the same seed and inputs."
    if needs_plain_page(fault) and not any(same_failure(fault, f) for f in take.plain_faults or ()):
        return "It does not happen on a plain page with the real clock."
    if fault.message.startswith(REGARDLESS_OF_TIMING):
        return None
    if fault.kind in ("blank", "exception") and (asset := withheld_asset(take.recording, fault)):
        return f"It may be for want of {asset}, which the sealed browser blocked."
    clocks = take.recording.environment.uncontrolled_clocks
    is_timed = fault.kind == "blank" or (fault.kind == "exception" and fault.action_id is not None)
    if clocks and is_timed:
        return f"It may depend on a clock that cannot be driven: {', '.join(clocks)}."
    return None


def needs_plain_page(fault: Fault) -> bool:
    """A failure at boot counts only if it is there with nothing injected."""
    return fault.action_id is None and fault.kind != "unloadable"


def _located(fault: Fault, take: Take) -> Fault:
    """Only the second play of a hang has the debugger on."""
    again = take.recurrence.faults if take.recurrence and fault.kind == "hang" else ()
    return next((each for each in again if each.kind == "hang"), fault)


def _describe(fault: Fault, recording: Recording) -> str:
    where = f" at {fault.file}:{fault.line}" if fault.file else ""
    inside = f" in {fault.function}()" if fault.function else ""
    when = f"During {fault.action_id}" if fault.action_id else "At load"
    lead = "" if fault.kind in ("blank", "unloadable") else f"{when}{where}{inside}: "
    causes = [SOURCE_NOTICES[code] for code in recording.notices if code in SOURCE_NOTICES]
    if missing := failed_scripts(recording, "missing", "absent"):
        causes.append(f"The script {missing[0]} does not exist.")
    return " ".join([f"{lead}{fault.message.rstrip('.')}.", *causes])


def _gates(recording: Recording, fault: Fault | None, is_blank: IsBlank) -> tuple[FloorGate, ...]:
    kinds = {each.kind for each in recording.faults}
    missing = failed_scripts(recording, "missing", "absent")
    booted = recording.boot_frame is not None
    drawn = next((n for n, frame in enumerate(recording.frames) if not is_blank(frame)), None)
    frames_run = sum(step.time_advance.executed_frames for step in recording.steps)
    return (
        FloorGate(
            id="A_boot",
            passed=booted and "boot_error" not in kinds and not (fault and missing),
            measurements={"missing_scripts": list(missing)},
        ),
        FloorGate(
            id="B_uncaught",
            passed=None if "unloadable" in kinds else "exception" not in kinds,
            measurements={"exceptions": sum(f.kind == "exception" for f in recording.faults)},
        ),
        FloorGate(
            id="C_frame",
            passed=None if "unloadable" in kinds else kinds.isdisjoint(SUBTYPES),
            measurements={"frames_run": frames_run},
        ),
        FloorGate(
            id="D_render",
            passed=drawn is not None if booted else None,
            measurements={"first_drawn_frame": drawn},
        ),
    )
