"""In rendering, the selection reaches the overlay and nothing else."""

from collections.abc import Iterable, Iterator

from playwitness_rich.source.effects import Effects, mutated_by, targets
from playwitness_rich.source.program import Program, Vertex
from playwitness_rich.source.scopes import WRITES, Slot, unpack
from playwitness_rich.source.tree import (
    FUNCTIONS,
    Node,
    Problem,
    callee,
    is_logical,
    own_children,
    parameters,
    reach,
)

_TESTS = ("if_statement", "while_statement", "do_statement", "for_statement", "switch_statement")
_NOTHING = ("null", "undefined")
_JUMPS = ("return_statement", "break_statement", "continue_statement", "throw_statement")


def check_selection_flow(program: Program) -> Iterable[Problem]:
    name = program.names.render
    if entries := program.entry_points(name):
        return _Flow(program, entries).run()
    return [("render", None, f"There is no function `{name}`. Draw frames in one of that name.")]


class _Flow:
    """Follows each value that depends on the selection outwards, to where it is used."""

    def __init__(self, program: Program, entries: list[Node]) -> None:
        self.program = program
        self.entries = set(entries)
        self.first_entry = entries[0]
        self.overlay = program.names.draw_selection_overlay
        trusted = program.functions(program.slots_named(self.overlay))
        self.effects = Effects(program, program.run_from(entries, without=trusted))
        self.overlays = {node for node in self.effects.nodes if self._is_overlay(node)}
        self.wrappers = self.effects.callers.leading_to(self.overlays)
        self.problems: list[Problem] = []
        self.is_drawn = False
        self.audited: set[Vertex] = set()
        self.guarded: set[Node] = set()
        self.returning: set[Vertex] = set()
        self.given: dict[int | None, set[Vertex]] = {}
        self.passed: set[Node] = set()
        self.positions = {
            argument: position
            for node in self.effects.nodes
            if node.kind == "arguments"
            for position, argument in enumerate(node.children)
        }

    def run(self) -> list[Problem]:
        for _ in reach(self._reads(), self._onward):
            pass
        if not self.is_drawn and self.overlays.isdisjoint(self.guarded):
            message = (
                f"The selection never reaches `{self.overlay}` from `{self.program.names.render}`. "
                f"Call it there with `{self.program.names.selection[0]}`."
            )
            self.problems.append(("overlay", self.first_entry, message))
        return self.problems

    def _is_overlay(self, node: Node) -> bool:
        return node.kind == "call" and self.program.calls_any(node, self.overlay)

    def _reads(self) -> Iterator[Vertex]:
        """A function's own variable is not the selection merely by being named like it."""
        names, scopes = self.program.names.selection, self.program.scopes
        for node in self.effects.nodes:
            if node.name in names and (node.kind == "member" or self._is_outer(node)):
                yield node
        for target, value in scopes.stores:
            is_alias = value.role == "unpacked" and value.name in names
            if is_alias and target.function in self.effects.functions:
                yield from self._stored(target)

    def _is_outer(self, identifier: Node) -> bool:
        slot = self.program.scopes.variable[identifier]
        is_given = slot.function in self.entries and slot.uses[0].is_in("formal_parameters")
        return is_given or slot.function not in self.effects.functions

    def _onward(self, vertex: Vertex) -> Iterable[Vertex]:
        """What else depends on the selection, given that this does."""
        if isinstance(vertex, Slot):
            return [use for use in vertex.uses if use.function in self.effects.functions]
        parent = vertex.parent
        if not parent or vertex.role == "parameter" or parent.kind == "formal_parameters":
            return []
        if parent.kind in _TESTS or parent.kind in ("for_in_statement", "switch_case"):
            return self._tested(vertex, parent)
        if parent.kind == "variable_declarator" or parent.kind in WRITES:
            return self._assigned(vertex, parent)
        if parent.kind.endswith("assignment_pattern") and vertex.role == "right":
            return self._unpacked(parent.children[0])
        if parent.kind == "return_statement" or parent.kind == "arrow_function":
            return self._returned(parent)
        if parent.kind == "arguments" and parent.parent:
            return self._passed(parent.parent, self.positions[vertex])
        if parent.kind in ("call", "new"):
            return self._passed(parent, None)
        if vertex is parent.children[0] and (
            is_logical(parent) or parent.kind == "ternary_expression"
        ):
            return [parent, *self._guard(parent.children[1:])]
        return [] if parent.kind.endswith(("statement", "pattern")) else [parent]

    def _tested(self, test: Node, statement: Node) -> list[Vertex]:
        if statement.kind == "switch_case" and statement.parent:
            return self._guard([statement.parent])
        found = self._guard([child for child in statement.children if child is not test])
        if statement.kind == "for_in_statement":
            found += self._unpacked(statement.children[0])
        return found

    def _assigned(self, node: Node, write: Node) -> list[Vertex]:
        if write.kind != "variable_declarator":
            return [write, *self._unpacked(write.children[0])]
        return self._unpacked(write.children[0]) if node.role == "value" else []

    def _unpacked(self, pattern: Node) -> list[Vertex]:
        return [slot for target, _ in unpack(pattern, pattern) for slot in self._stored(target)]

    def _stored(self, target: Node) -> list[Vertex]:
        if slot := self.effects.local(target):
            return [slot]
        what = f"What is written to `{target.name or 'an element'}` depends on the selection"
        self._report("selection_write", target, what)
        return []

    def _returned(self, place: Node) -> Iterable[Vertex]:
        """A helper may hand a value back, which is followed. A wrapper may not."""
        if place.kind == "arrow_function":
            return self.effects.callers.of(place, self.returning)
        if place.function in self.wrappers:
            self._report("leaked_return", place, "This returned value depends on the selection")
            return []
        return self.effects.callers.of(place.function or place, self.returning)

    def _passed(self, call: Node, position: int | None) -> list[Vertex]:
        """The selection is an argument of a call or, with no position, what it is called on."""
        if call in self.overlays:
            self.is_drawn = True
            return []
        if call not in self.passed:
            self.passed.add(call)
            self._audit_call(call)
        elif not self.effects.is_defined(call):
            return []
        is_direct = self.effects.is_defined(call) and position is not None
        called = self.program.origins(callee(call)) if is_direct else self.program.runs_now(call)
        found: list[Vertex] = [call, *self._mutated(call)]
        seen = self.given.setdefault(position if is_direct else None, set())
        for wrapper in reach(filter(self.wrappers.__contains__, called), self.program.held, seen):
            if isinstance(wrapper, Node) and wrapper in self.wrappers:
                found += self._parameters(wrapper, position if is_direct else None)
        return found

    def _parameters(self, wrapper: Node, position: int | None) -> list[Vertex]:
        taken = parameters(wrapper)
        if position is not None:
            rest = [last for last in taken[-1:] if last.kind == "rest_pattern"]
            taken = taken[position : position + 1] or rest
        return [slot for parameter in taken for slot in self._unpacked(parameter)]

    def _mutated(self, node: Node) -> list[Vertex]:
        changed = mutated_by(node)
        slot = self.effects.local(changed, mutated=True) if changed else None
        return [slot] if slot else []

    def _audit_call(self, call: Node) -> None:
        called = self.program.runs_now(call)
        is_ordinary = self.effects.is_defined(call) and self.effects.is_unused(call)
        if not self.wrappers.isdisjoint(called):
            self._audit(called, "wrapper", "A wrapper that is given the selection also {}")
        elif is_ordinary or self.effects.of(call):
            what = f"The selection is passed to `{callee(call).name or 'a function'}`"
            self._report("selection_passed", call, what)
        else:
            self._audit(called, "selection_passed", "A function that is given the selection {}")

    def _guard(self, region: list[Node]) -> list[Vertex]:
        """Code that runs or not as the selection says."""
        self._audit(
            [node for node in region if node.kind not in FUNCTIONS],
            "conditional",
            "Depending on the selection, rendering {}",
        )
        found: list[Vertex] = []
        for node in reach(region, own_children, self.guarded):
            found += filter(None, map(self.effects.local, targets(node)))
            found += self._mutated(node)
            if node.kind in _JUMPS:
                found += self._jump(node)
        return found

    def _jump(self, jump: Node) -> Iterable[Vertex]:
        """All that a jump can skip depends on the selection too."""
        if jump.kind == "break_statement" and not jump.children and jump.is_in("switch_case"):
            return []
        if jump.function in self.entries or not jump.function:
            self._report("early_return", jump, "Depending on the selection, rendering stops early")
            return []
        skipped = "An early exit that depends on the selection can skip code that {}"
        self._audit([jump.function], "early_return", skipped)
        if jump.function not in self.wrappers:
            return self.effects.callers.of(jump.function, self.returning)
        has_value = jump.kind == "return_statement"
        return [part for part in jump.children if has_value and part.kind not in _NOTHING]

    def _audit(self, starts: Iterable[Vertex], rule: str, what: str) -> None:
        """This code, and all that it calls, may draw the overlay and do nothing else."""
        for node in reach(starts, self._run_by, self.audited):
            if isinstance(node, Slot) or node in self.overlays:
                continue
            if effect := self.effects.of(node):
                self._report(rule, node, what.format(effect))

    def _run_by(self, vertex: Vertex) -> Iterable[Vertex]:
        if isinstance(vertex, Slot):
            return self.program.held(vertex)
        if vertex.kind in FUNCTIONS and vertex not in self.effects.functions:
            return []
        parts: list[Vertex] = [child for child in vertex.children if child.kind not in FUNCTIONS]
        return parts + self.program.runs_now(vertex) if vertex.kind in ("call", "new") else parts

    def _report(self, rule: str, place: Node, what: str) -> None:
        advice = f"Draw the same frame whatever is selected, and use it only for `{self.overlay}`."
        self.problems.append((rule, place, f"{what}. {advice}"))
