"""With nothing selected, a tap sets the selection and does nothing else."""

from collections.abc import Iterable, Iterator

from playwitness_rich.source.effects import Effects, path_of, targets
from playwitness_rich.source.program import MAX_HOPS, Program, Vertex
from playwitness_rich.source.scopes import Slot
from playwitness_rich.source.selection_flow import check_selection_flow
from playwitness_rich.source.synchronous_events import no_tap_handler
from playwitness_rich.source.tree import Node, Problem, own_children, reach

_EQUALITY = {"==": True, "===": True, "!=": False, "!==": False}
_AGAINST_ZERO = {"<": True, ">=": False}


def check_first_tap(program: Program) -> Iterator[Problem]:
    handlers = program.entry_points(program.names.handle_tap)
    if handlers:
        yield from _FirstTap(program, handlers).problems()
    else:
        yield no_tap_handler(program)
    yield from check_selection_flow(program)


class _FirstTap:
    """Walks the handler as it runs when the selection is empty and is then set."""

    def __init__(self, program: Program, handlers: list[Node]) -> None:
        self.program = program
        self.handlers = handlers
        self.renderers = set(program.entry_points(program.names.render))
        self.effects = Effects(program, program.run_from(handlers, without=self.renderers))
        self.sets = {node for node in self.effects.nodes if self._sets(node)}
        setters = self.effects.callers.leading_to(self.sets)
        calls = (node for node in self.effects.nodes if node.kind == "call")
        setting = [call for call in calls if not setters.isdisjoint(program.runs_now(call))]
        self.selecting = set(reach([*self.sets, *setting], _enclosing))
        """The nodes that hold a write of the selection, or a call that leads to one."""
        self.setters = setters
        self.truths: dict[tuple[Node, int], bool | None] = {}
        """Remembered, because tests built from aliases of tests double at each step."""
        self.after_set: set[Node] = set()
        self._mark_after_set()
        self.exits: set[Node] = set()
        for node in reversed(self.effects.nodes):
            if self._exits(node):
                self.exits.add(node)

    def _mark_after_set(self) -> None:
        """What follows the write in its function no longer sees an empty selection."""
        previous: dict[Node | None, Node] = {}
        for node in self.effects.nodes:
            before = previous.get(node.parent) if node.is_in("statement_block") else None
            previous[node.parent] = node
            is_inside = node.parent in self.after_set and node.parent is not node.function
            if is_inside or (before and (before in self.after_set or self._selects(before))):
                self.after_set.add(node)

    def _selects(self, statement: Node) -> bool:
        if statement.kind != "if_statement":
            return statement in self.selecting
        is_decided = self._truth(statement.children[0]) is not None
        return is_decided and not self.selecting.isdisjoint(self._taken(statement))

    def problems(self) -> Iterator[Problem]:
        names = self.program.names
        seen: set[Vertex] = set()
        # What rendering does with the selection is judged from the render entry.
        redraws = {call for held in self.renderers for call in self.effects.callers.of(held, seen)}
        starts: list[Vertex] = [*self.handlers]
        path = list(reach(starts, self._following))
        for node in path:
            if isinstance(node, Slot) or node in redraws:
                continue
            if not self._writes_selection(node) and (effect := self.effects.of(node)):
                yield (
                    "first_tap_effect",
                    node,
                    f"The first tap {effect}. With nothing selected, only set the selection "
                    "and return; do the rest on the second tap.",
                )
        if self.sets.isdisjoint(path):
            yield (
                "selection",
                self.handlers[0],
                f"With nothing selected, `{names.handle_tap}` never sets the selection. "
                f"Assign the tapped cell to `{names.selection[0]}`.",
            )

    def _is_selection(self, node: Node) -> bool:
        return node.name in self.program.names.selection and not self.effects.local(node)

    def _writes_selection(self, node: Node) -> bool:
        written = targets(node)
        return bool(written) and all(any(map(self._is_selection, path_of(t))) for t in written)

    def _sets(self, node: Node) -> bool:
        return self._writes_selection(node) and not _is_empty(node.children[-1])

    def _following(self, vertex: Vertex) -> Iterable[Vertex]:
        if isinstance(vertex, Slot):
            return self.program.held(vertex)
        if vertex in self.renderers:
            return []
        if vertex.kind in ("call", "new"):
            return [*self._evaluated(vertex.children), *self.program.runs_now(vertex)]
        if vertex.kind in ("if_statement", "ternary_expression"):
            return self._evaluated([vertex.children[0], *self._taken(vertex)])
        if vertex.kind == "binary_expression" and vertex.text in ("&&", "||"):
            is_cut_short = self._truth(vertex.children[0]) is (vertex.text == "||")
            return self._evaluated(vertex.children[: 1 if is_cut_short else 2])
        return self._evaluated(vertex.children)

    def _evaluated(self, nodes: list[Node]) -> Iterator[Node]:
        """Without functions that are only defined here, or statements after a certain exit."""
        for node in nodes:
            if own_children(node):
                yield node
            if node in self.exits and node.is_in("statement_block"):
                return

    def _taken(self, choice: Node) -> list[Node]:
        """A branch that rules out selecting, such as a restart, belongs to no first tap."""
        test, *branches = choice.children
        truth = self._truth(test)
        if truth is not None:
            return branches[:1] if truth else branches[1:]
        if choice in self.selecting and test not in self.selecting:
            return [branch for branch in branches if branch in self.selecting]
        if choice.function in self.setters and choice not in self.after_set:
            return [branch for branch in branches if branch not in self.exits]
        return branches

    def _exits(self, node: Node) -> bool:
        """Whether a statement always leaves its function on a first tap."""
        if node.kind == "if_statement":
            test, *branches = node.children
            leaves = [branch in self.exits for branch in branches] + [False]
            truth = self._truth(test)
            return all(leaves[:2]) if truth is None else leaves[0 if truth else 1]
        if node.kind in ("statement_block", "else_clause"):
            return not self.exits.isdisjoint(node.children)
        return node.kind in ("return_statement", "throw_statement")

    def _truth(self, test: Node, depth: int = 0) -> bool | None:
        """A test's result when nothing is selected; None if that does not decide it."""
        if (test, depth) not in self.truths:
            self.truths[test, depth] = self._decide(test, depth)
        return self.truths[test, depth]

    def _decide(self, test: Node, depth: int) -> bool | None:
        if self._reads_empty(test):
            return False
        test = self.program.value(test)
        if depth > MAX_HOPS or test.kind not in ("unary_expression", "binary_expression"):
            return None
        if test.text == "!":
            truth = self._truth(test.children[0], depth + 1)
            return None if truth is None else not truth
        if test.text in ("&&", "||"):
            sides = {self._truth(side, depth + 1) for side in test.children}
            decisive = test.text == "||"
            return decisive if decisive in sides else None if None in sides else not decisive
        return self._comparison(test)

    def _comparison(self, test: Node) -> bool | None:
        left, right = test.children[0], test.children[-1]
        if any(map(self._reads_empty, test.children)) and any(map(_is_empty, test.children)):
            return _EQUALITY.get(test.text)
        is_index_test = self._reads_empty(left) and (right.kind, right.text) == ("number", "0")
        return _AGAINST_ZERO.get(test.text) if is_index_test else None

    def _reads_empty(self, node: Node) -> bool:
        """The selection, or a copy of it, as it was before this tap set it."""
        return any(
            self._is_selection(alias) and alias not in self.after_set
            for alias in self.program.aliases(node)
        )


def _enclosing(node: Node) -> list[Node]:
    return [node.parent] if node.parent and node.parent is not node.function else []


def _is_empty(node: Node) -> bool:
    is_minus_one = node.text == "-" and [child.text for child in node.children] == ["1"]
    return node.kind in ("null", "undefined") or is_minus_one
