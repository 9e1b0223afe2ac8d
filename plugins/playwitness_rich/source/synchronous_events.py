"""An input's results are reported by the tap's own handler, and by nothing that runs later."""

from collections.abc import Iterator

from playwitness_rich.source.emits import emits
from playwitness_rich.source.program import Program, Vertex
from playwitness_rich.source.tree import Problem, callee, reach


def check_synchronous_events(program: Program) -> Iterator[Problem]:
    names = program.names
    handlers = program.entry_points(names.handle_tap)
    if not handlers:
        yield no_tap_handler(program)
        return
    results = [emit for emit in emits(program) if emit.event in names.input_events]
    on_tap = program.run_from(handlers)
    for event in names.input_events:
        sites = [emit.call for emit in results if emit.event == event]
        if not any(call.function in on_tap for call in sites):
            yield (
                "unreachable_event",
                (sites or handlers)[0],
                f"`{names.handle_tap}` never emits `{event}` before it returns. "
                f'Call `{names.emit}("{event}", ...)` from it, or from a function that it calls.',
            )
    for rule, roots in _later_roots(program).items():
        later = _first_causes(program, roots)
        for emit in results:
            if emit.call.function in later:
                yield (
                    rule,
                    emit.call,
                    f"`{emit.event}` can be emitted from {later[emit.call.function]}. Settle the "
                    f"move and emit it in `{names.handle_tap}`; leave only visuals for later.",
                )


def no_tap_handler(program: Program) -> Problem:
    name = program.names.handle_tap
    return "handle_tap", None, f"There is no function `{name}`. Handle taps in one of that name."


Roots = list[tuple[str, list[Vertex]]]
"""How a message names each root, and where it starts."""


def _later_roots(program: Program) -> dict[str, Roots]:
    names = program.names
    seen: set[Vertex] = set()
    return {
        "event_from_update": [(f"`{names.update}`", [*program.slots_named(names.update)])],
        "event_from_timer": [
            (f"a callback of `{callee(call).name}`", program.callbacks([call], seen))
            for call in program.calls
            if program.calls_any(call, *names.schedulers)
        ],
    }


def _first_causes(program: Program, roots: Roots) -> dict[Vertex | None, str]:
    seen: set[Vertex] = set()
    return {
        vertex: cause for cause, starts in roots for vertex in reach(starts, program.next_now, seen)
    }
