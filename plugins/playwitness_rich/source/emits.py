"""The places where a file reports an event, directly or through its own emit helpers."""

from collections.abc import Iterator
from dataclasses import dataclass

from playwitness_rich.source.program import Callers, Program, Vertex
from playwitness_rich.source.tree import FUNCTIONS, Node, arguments, callee


@dataclass(frozen=True)
class Emit:
    call: Node
    event: str
    payload: Node | None


def emits(program: Program) -> Iterator[Emit]:
    """A helper that passes on one of its parameters as the type is an emit call too."""
    functions = [node for node in program.nodes if node.kind in FUNCTIONS]
    callers = Callers(program, program.run_from([program.nodes[0], *functions]))
    seen: set[Vertex] = set()
    pending = [(call, 0) for call in program.calls if program.calls_any(call, program.names.emit)]
    positions = {
        parameter: position
        for node in program.nodes
        if node.kind == "formal_parameters"
        for position, parameter in enumerate(node.children)
    }
    while pending:
        call, position = pending.pop()
        given = arguments(call)[position + (callee(call) is not call.children[0]) :]
        if not given:
            continue
        event = _event_type(program, given[0])
        parameter = event.parent if event.kind == "unknown" else None
        if event.kind == "string":
            yield Emit(call, event.text, given[1] if given[1:] else None)
        elif (
            parameter
            and parameter.function
            and (parameter in positions or parameter.role == "parameter")
        ):
            position = positions.get(parameter, 0)
            pending += [(caller, position) for caller in callers.of(parameter.function, seen)]


def _event_type(program: Program, argument: Node) -> Node:
    """Sees through `...args`, `SWAP` and `EVENTS.swap`."""
    node = program.value(argument.children[0] if argument.kind == "spread_element" else argument)
    if node.kind == "member" and (holder := program.container(node.children[0])):
        return program.value(program.entry(holder, node.name) or node)
    return node
