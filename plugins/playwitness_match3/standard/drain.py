"""From a second tap until its move has settled: nothing may happen but the showing of it."""

from collections.abc import Iterator, Sequence

from playwitness_match3.standard import timing
from playwitness_match3.standard.outcomes import Found, defect, measured
from playwitness_match3.standard.swaps import Watched

ENDING = "puzzle.level-completed"


def audit_drain(watched: Sequence[Watched]) -> Found:
    for each in watched:
        steps = sorted(each.swap.drain_times)
        settled_at = next((ms for ms in steps if not each.looks[ms].report.locked), None)
        if settled_at is None:
            yield defect(
                f"{each.swap.name}: the timeline has not settled after {steps[-1]} ms. It is due "
                f"at {each.swap.duration_ms} ms, and {timing.MAX_DURATION_MS} is the limit. Call "
                "its update on every frame until it has.",
                f"It reports the phase {each.looks[steps[-1]].report.phase}.",
            )
            continue
        for problem in (*_changes(each, settled_at), *_events(each)):
            yield defect(f"{each.swap.name}: {problem}.")
        yield measured(f"{each.swap.name}: settled by {settled_at} ms.")


def _changes(watched: Watched, settled_at: int) -> Iterator[str]:
    due, committed = watched.swap.duration_ms, watched.committed
    for ms, (report, _) in watched.looks.items():
        if ms < due and not report.locked:
            yield f"it is over at {ms} ms, and must take {due}. Give update the frame's own time"
        is_changed = (report.state, report.transaction) != (committed.state, committed.transaction)
        if is_changed and ms < settled_at and report.locked:
            yield f"the game's state changes by {ms} ms. Settle the whole move in the second tap"


def _events(watched: Watched) -> Iterator[str]:
    """The second tap's own come first, so they give its time."""
    events, due = watched.swap.events, watched.swap.duration_ms
    for event in events:
        ms = round(event.virtual_time_ms - events[0].virtual_time_ms)
        if event.type == ENDING and ms < due:
            yield f"{ENDING} comes at {ms} ms. End the level once the move has settled, at {due}"
        elif event.attribution != "handler" and ms < due:
            yield f"{event.type} comes while the move is shown. Emit it in the second tap's handler"
