"""What is worth knowing about a game and never changes its outcome."""

import re
from collections.abc import Iterator, Sequence

from playwitness_contracts.recording import FailedRequest, Recording
from playwitness_contracts.verdict import Finding

MAX_LISTED_URLS = 3
BROKEN_VALUE = re.compile(r"(?<![A-Z])NaN(?![a-z])|undefined|\[object ?Object\]")

SOURCE_NOTICES = {
    "empty-page": "The page's file is empty.",
    "cut-off": "The page ends inside a <script>, which therefore never runs: it was cut off.",
    "markdown-fence": "The page is still inside a Markdown code fence.",
}
NOTICES = {
    **SOURCE_NOTICES,
    "audio-failed": "A sound could not be played.",
    "dialog-loop": "A dialog kept coming back until it was stopped.",
    "download": "The game tried to save a file.",
    "events-dropped": "The game reported more events in one step than are kept.",
    "full-screen": "The game asks for full screen, which was emulated.",
    "outside-navigation": "The game tried to leave for another site.",
    "outside-request": "An error followed a request that the sealed browser blocked.",
    "overflow": "The game is wider than a phone's screen.",
    "permission-refused": "The game asked for a permission or a device that it did not get.",
    "pointer-lock": "The game asks for pointer lock, which was emulated.",
    "pop-up": "The game tried to open another window.",
    "reload-loop": "The page kept reloading itself.",
}
REQUEST_CAUSES = {
    "missing": "Missing",
    "blocked": "Blocked, because the browser has no network",
    "unpinned": "Not pinned (see `playwitness pin`)",
    "absent": "Does not exist",
    "above_root": "Above the game's folder (see --root)",
}


def findings_in(recordings: Sequence[Recording]) -> tuple[Finding, ...]:
    requests = list(dict.fromkeys(each for one in recordings for each in one.failed_requests))
    found = [finding for recording in recordings for finding in _of_recording(recording)]
    return tuple(dict.fromkeys([*found, *_of_requests(requests)]))


def unanswered_input(touch: bool) -> Finding:
    if touch:
        return Finding(code="touch-ignored", message="No touch had an effect on a phone's screen.")
    return Finding(code="mouse-ignored", message="Only touch had an effect: no click or key did.")


def _of_recording(recording: Recording) -> Iterator[Finding]:
    for code in recording.notices:
        yield Finding(code=code, message=NOTICES[code])
    if clocks := recording.environment.uncontrolled_clocks:
        message = f"These ran on real time, so a replay may differ: {', '.join(clocks)}."
        yield Finding(code="uncontrolled-clock", message=message)
    lines = (line.text for frame in recording.frames for line in frame.text)
    if broken := next(filter(None, map(BROKEN_VALUE.search, lines)), None):
        yield Finding(code="broken-value", message=f"The screen shows {broken[0]}.")


def _of_requests(requests: Sequence[FailedRequest]) -> Iterator[Finding]:
    for cause, lead in REQUEST_CAUSES.items():
        if urls := sorted({each.url for each in requests if each.cause == cause}):
            more = len(urls) - MAX_LISTED_URLS
            listed = ", ".join(urls[:MAX_LISTED_URLS]) + (f" and {more} more" if more > 0 else "")
            yield Finding(code=f"request-{cause.replace('_', '-')}", message=f"{lead}: {listed}.")
