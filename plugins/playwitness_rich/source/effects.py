"""Which expressions change something that outlives their function: state, or the picture."""

import re
from collections.abc import Iterable

from playwitness_rich.source.program import MAX_HOPS, Callers, Program, Vertex
from playwitness_rich.source.scopes import WRITES, Slot, unpack
from playwitness_rich.source.tree import FUNCTIONS, Node, callee, is_logical, reach

_DRAWS = re.compile(r"(draw|render|paint|fill|stroke)($|[A-Z_])|clearRect$|putImageData$")
_MUTATORS = frozenset(
    {"push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill"}
    | {"set", "add", "delete", "clear", "assign"}
)


class Effects:
    """Judges the code that some entry points lead to."""

    def __init__(self, program: Program, vertices: set[Vertex]) -> None:
        self.program = program
        self.functions = {vertex for vertex in vertices if isinstance(vertex, Node)}
        self.nodes = [node for node in program.nodes if node.function in self.functions]
        self.callers = Callers(program, vertices)
        self._defined = set(self.callers.holding(self.functions, set()))
        self._owner: dict[Node | None, Node | None] = {None: None}
        for node in program.nodes:
            if node.kind in FUNCTIONS:
                is_inline = node.is_in("arguments") and node.function in self.functions
                self._owner[node] = self._owner[node.function] if is_inline else node
        statements: list[Vertex] = [node for node in self.nodes if self._is_statement(node)]
        self._unused = set(reach(statements, self._unused_parts))

    def _is_statement(self, node: Node) -> bool:
        return node.kind == "expression_statement" or (
            node.kind == "call" and callee(node).name == "forEach"
        )

    def _unused_parts(self, vertex: Vertex) -> Iterable[Vertex]:
        if isinstance(vertex, Slot):
            return self.program.held(vertex)
        if vertex.kind == "call":
            is_loop = callee(vertex).name == "forEach"
            return (
                self.program.runs_now(vertex) if is_loop else self.program.origins(callee(vertex))
            )
        if vertex.kind == "arrow_function":
            return vertex.all("body")
        if is_logical(vertex) or vertex.kind == "ternary_expression":
            return vertex.children[1:]
        passes_on = ("expression_statement", "sequence_expression", "await_expression")
        return vertex.children if vertex.kind in passes_on or vertex.text == "void" else []

    def is_unused(self, call: Node) -> bool:
        """A call whose result is dropped is made for its effect."""
        return call in self._unused

    def is_defined(self, call: Node) -> bool:
        return any(origin in self._defined for origin in self.program.origins(callee(call)))

    def local(self, target: Node, *, mutated: bool = False) -> Slot | None:
        """The variable behind a write, if the function itself made what is written to."""
        root = path_of(target)[-1]
        slot = self.program.scopes.variable.get(root)
        if not slot or self._owner[slot.function] is not self._owner[root.function]:
            return None
        if root is target and not mutated:
            return slot
        return slot if len(slot.values) == 1 and _is_fresh(slot.values[0]) else None

    def of(self, node: Node) -> str | None:
        """What this node itself does, in words that follow "it"; None if it does nothing."""
        for target in targets(node):
            if not self.local(target):
                return f"writes `{target.name or 'an element'}`"
        return self._of_call(node) if node.kind in ("call", "new") else None

    def _of_call(self, call: Node) -> str | None:
        called = callee(call)
        words = f"calls `{called.name or 'a function'}`"
        if mutated := mutated_by(call):
            return None if _is_fresh(mutated) or self.local(mutated, mutated=True) else words
        if self.program.calls_any(call, self.program.names.emit, *self.program.names.schedulers):
            return words
        if self.is_defined(call) or called.name == "forEach":
            return None
        if path_of(called)[-1].name == "console":
            return None
        return words if _DRAWS.match(called.name) or self.is_unused(call) else None


def path_of(node: Node) -> list[Node]:
    """`a.b.c`, `a.b` and `a`."""
    path = [node]
    while path[-1].kind == "member" and len(path) < MAX_HOPS:
        path.append(path[-1].children[0])
    return path


def targets(node: Node) -> list[Node]:
    """What an assignment, `++` or `delete` writes."""
    if node.kind in WRITES or (node.kind == "unary_expression" and node.text == "delete"):
        return [target for target, _ in unpack(node.children[0], node)]
    return []


def mutated_by(node: Node) -> Node | None:
    """The `a` of `a.push(b)` and `Object.assign(a, b)`."""
    if node.kind != "call" or callee(node).name not in _MUTATORS:
        return None
    receiver = callee(node).get("object")
    if receiver and receiver.name == "Object":
        return next(iter(node.inside("arguments")), None)
    return receiver


def _is_fresh(value: Node) -> bool:
    copies = ("slice", "map", "filter", "concat", "from", "Array")
    return value.kind in ("object", "array", "new") or (
        value.kind == "call" and callee(value).name in copies
    )
