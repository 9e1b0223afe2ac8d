"""A committed swap says that the board's revision rose."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from playwitness_rich.source.emits import emits
from playwitness_rich.source.program import Program
from playwitness_rich.source.tree import Node, Problem, reach


def check_revision(program: Program) -> Iterator[Problem]:
    names = program.names
    swaps = [emit for emit in emits(program) if emit.event == names.revision_event]
    if not swaps:
        yield (
            "revision_event",
            None,
            f"Nothing emits `{names.revision_event}`. Call `{names.emit}` with it for each swap.",
        )
    for payload in dict.fromkeys(program.value(emit.payload or emit.call) for emit in swaps):
        yield from _payload(program, payload)


def _payload(program: Program, payload: Node) -> Iterator[Problem]:
    names = program.names
    keys = (names.revision_before, names.revision_after)
    before, after = values = [program.entry(payload, key) for key in keys]
    for key, value in zip(keys, values, strict=True):
        if not value:
            yield (
                "revision_field",
                payload,
                f"The payload of `{names.revision_event}` shows no top-level `{key}`. "
                "Write the payload as an object literal with that field.",
            )
    if before and after and (fault := _fault(program, before, after)):
        rule, words = fault
        yield (
            rule,
            after,
            f"`{keys[0]}` and `{keys[1]}` are {words}. "
            "Keep the old revision in a variable, raise the revision, and report both.",
        )


def _fault(program: Program, before: Node, after: Node) -> tuple[str, str] | None:
    first, second = _number(program, before), _number(program, after)
    if first is not None and second is not None:
        if first == second:
            return "revision_equal", "equal constants"
        return ("revision_decreasing", "decreasing constants") if first > second else None
    pairs = zip_longest(_spelling(program, before), _spelling(program, after))
    if all(one == other for one, other in pairs):
        return "revision_identical", "the same expression"
    return None


def _spelling(program: Program, expression: Node) -> Iterator[tuple[str, str, int]]:
    """A copy of a variable that never changes is that variable. A copy of any other is not."""
    for alias in program.aliases(expression):
        slot = program.scopes.variable.get(alias)
        if slot and len(slot.values) == 1:
            expression = alias
    for node in reach([expression], lambda node: node.children):
        yield node.kind, node.text, len(node.children)


def _number(program: Program, expression: Node) -> float | None:
    node, sign = program.value(expression), 1
    if node.kind == "unary_expression" and node.text in ("+", "-"):
        node, sign = program.value(node.children[0]), int(f"{node.text}1")
    if node.kind in ("number", "string"):
        digits = node.text.removesuffix("n")
        with suppress(ValueError):
            return sign * (
                int(digits, 0) if digits[1:2].lower() in ("x", "o", "b") else float(digits)
            )
    return None
