"""What the names in one file stand for, and which function calls which."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from playwitness_rich.source.records import SourceNames
from playwitness_rich.source.scopes import Scopes, Slot
from playwitness_rich.source.tree import (
    CLASSES,
    FUNCTIONS,
    Node,
    arguments,
    callee,
    choices,
    key_of,
    reach,
    returned,
)

MAX_HOPS = 16
"""Aliases or spreads followed from one place: more than anyone writes, and it keeps time linear."""

Vertex = Node | Slot
"""Calls lead to slots, so n calls of n methods of one name cost 2n, not n²."""


class Program:
    def __init__(self, nodes: list[Node], names: SourceNames) -> None:
        self.nodes = nodes
        self.names = names
        self.scopes = Scopes(nodes)
        self.calls = [node for node in nodes if node.kind in ("call", "new")]
        self._entries: dict[tuple[Node | None, str], Slot] = defaultdict(Slot)
        """By object or class body and name. Under None are the entries of them all."""
        self._spreads: dict[Node, list[Node]] = defaultdict(list)
        self._values: dict[Node | None, list[Node]] = defaultdict(list)
        self._assigned: dict[str, Slot] = defaultdict(Slot)
        self._this: dict[Node | None, Node | None] = {None: None}
        self._calls_in: dict[Vertex, list[Node]] = defaultdict(list)
        for node in nodes:
            self._index(node)
        for target, value in self.scopes.stores:
            if target.kind == "member" and target.name:
                self._assigned[target.name].values.append(value)
        for target, value in self.scopes.stores:
            if target.kind == "member" and (holder := self.container(target.children[0])):
                self._add_entry(holder, target.name, value)

    def _add_entry(self, holder: Node | None, name: str, value: Node) -> None:
        self._entries[holder, name].values.append(value)
        self._values[holder].append(value)

    def _index(self, node: Node) -> None:
        if node.kind in ("call", "new"):
            self._calls_in[node.function or self.nodes[0]].append(node)
        elif node.kind == "spread_element" and node.parent:
            self._spreads[node.parent].append(node.children[0])
        elif node.is_in("object", "class_body") and (key := key_of(node)):
            value = node.get("value") or node
            self._add_entry(node.parent, key, value)
            self._entries[None, key].values.append(value)
        if node.kind in FUNCTIONS:
            entry = node.parent if node.role == "value" and node.parent else node
            is_method = entry.is_in("class_body") or (
                entry.is_in("object") and node.kind != "arrow_function"
            )
            self._this[node] = entry.parent if is_method else self._this[node.function]

    def aliases(self, node: Node) -> list[Node]:
        """An expression, then what it stands for, while it is a variable with one value."""
        chain = [node]
        while len(chain) < MAX_HOPS:
            slot = self.scopes.variable.get(node)
            if slot and len(slot.values) == 1:
                node = slot.values[0]
            elif node.kind == "call" and callee(node).name == "freeze" and arguments(node):
                node = arguments(node)[0]
            else:
                break
            chain.append(node)
        return chain

    def value(self, node: Node) -> Node:
        return self.aliases(node)[-1]

    def is_named(self, node: Node, dotted: str) -> bool:
        """Whether an expression ends in these names, itself or through aliases."""
        rest, _, last = dotted.rpartition(".")
        return any(
            not rest or (alias.kind == "member" and self.is_named(alias.children[0], rest))
            for alias in self.aliases(node)
            if alias.name == last
        )

    def calls_any(self, call: Node, *dotted: str) -> bool:
        return any(self.is_named(callee(call), name) for name in dotted)

    def container(self, node: Node) -> Node | None:
        """The object literal or class body that holds an expression's properties."""
        node = self.value(node)
        if node.kind == "new":
            node = self.value(callee(node))
        if node.kind == "this":
            return self._this[node.function]
        if node.kind in CLASSES:
            return node.get("body")
        return node if node.kind == "object" else None

    def entry(self, holder: Node, name: str) -> Node | None:
        """A top-level property's value, which may come from a spread."""
        for part in islice(reach([holder], self._spread_into), MAX_HOPS):
            if slot := self._entries.get((part, name)):
                return slot.values[-1]
        return None

    def property_values(self, holders: list[Node]) -> list[Node]:
        parts = reach(holders, self._spread_into)
        return [value for part in parts for value in self._values.get(part, [])]

    def _spread_into(self, holder: Node) -> list[Node]:
        return [self.value(part) for part in self._spreads.get(holder, [])[: -MAX_HOPS - 1 : -1]]

    def origins(self, expression: Node) -> Iterator[Vertex]:
        """The functions and slots that an expression's value may come from."""
        for node in choices(expression):
            if node.kind == "assignment_expression":
                node = node.children[0]
            if node.kind in FUNCTIONS:
                yield node
            elif node.kind in CLASSES:
                yield self._entries[node.get("body"), "constructor"]
            elif node.kind == "member" and node.name:
                yield from self._properties(node)
            elif slot := self.scopes.variable.get(node):
                yield slot
                if not slot.declared:
                    yield self._assigned[node.name]

    def _properties(self, member: Node) -> Iterator[Slot]:
        """If the object is not known, it may be any that has a property of this name."""
        holder = self.container(member.children[0])
        yield self._entries.get((holder, member.name)) or self._entries[None, member.name]
        yield self._assigned[member.name]

    def held(self, vertex: Vertex) -> list[Vertex]:
        values = vertex.values if isinstance(vertex, Slot) else []
        return [origin for value in values for origin in self.origins(value)]

    def functions(self, vertices: Iterable[Vertex]) -> list[Node]:
        return [vertex for vertex in reach(vertices, self.held) if isinstance(vertex, Node)]

    def slots_named(self, name: str) -> list[Slot]:
        return [*self.scopes.named[name], self._entries[None, name], self._assigned[name]]

    def entry_points(self, name: str) -> list[Node]:
        """The function that the play scene gives this name, or else every function so named."""
        factories = self.functions(self.slots_named(self.names.create_play_scene))
        configs = [self.value(value) for factory in factories for value in returned(factory)]
        exposed = filter(None, (self.entry(config, name) for config in configs))
        real = self.functions(origin for value in exposed for origin in self.origins(value))
        return real or self.functions(self.slots_named(name))

    def callbacks(self, calls: Iterable[Node], seen: set[Vertex]) -> list[Vertex]:
        """The functions that calls are handed, including the steps of `sequence([{run}])`."""
        given: list[Vertex] = [argument for call in calls for argument in arguments(call)]
        found = reach(given, self._packed, seen)
        return [part for part in found if isinstance(part, Node) and part.kind in FUNCTIONS]

    def _packed(self, part: Vertex) -> Iterable[Vertex]:
        if isinstance(part, Slot):
            return [*part.values, *filter(None, map(_pushed, part.uses))]
        if part.kind == "object":
            run = self.entry(part, "run")
            return [run] if run else []
        if part.kind in ("array", "spread_element", "arguments"):
            return part.children
        if part.kind == "call" and callee(part).name == "map":
            made = [given for given in arguments(part) if given.kind in FUNCTIONS]
            return [value for function in made for value in returned(function)]
        return [*choices(part), *self.origins(part)]

    def runs_now(self, call: Node) -> list[Vertex]:
        """What has run when a call returns: the callee, and callbacks such as forEach's."""
        called = list(self.origins(callee(call)))
        if self.calls_any(call, *self.names.schedulers, self.names.bind_input, "addEventListener"):
            return called
        return called + [origin for given in arguments(call) for origin in self.origins(given)]

    def run_from(
        self, functions: Iterable[Vertex], *, without: Iterable[Vertex] = ()
    ) -> set[Vertex]:
        return set(reach(functions, self.next_now, set(without)))

    def calls_in(self, vertex: Vertex) -> list[Node]:
        return self._calls_in.get(vertex, [])

    def next_now(self, vertex: Vertex) -> list[Vertex]:
        called = [target for call in self.calls_in(vertex) for target in self.runs_now(call)]
        return called + self.held(vertex)


def _pushed(use: Node) -> Node | None:
    """The arguments of `steps.push(...)`, given its `steps`."""
    method = use.parent
    if method and method.name == "push" and method.role == "function" and method.parent:
        return method.parent.get("arguments")
    return None


class Callers:
    """The call graph backwards, among the vertices given."""

    def __init__(self, program: Program, vertices: Iterable[Vertex]) -> None:
        self._holders: dict[Vertex, list[Vertex]] = defaultdict(list)
        self._calls: dict[Vertex, list[Node]] = defaultdict(list)
        for vertex in vertices:
            for origin in program.held(vertex):
                self._holders[origin].append(vertex)
            for call in program.calls_in(vertex):
                for target in program.runs_now(call):
                    self._calls[target].append(call)

    def holding(self, functions: Iterable[Vertex], seen: set[Vertex]) -> list[Vertex]:
        """These functions, and every slot that may hold one."""
        return list(reach(functions, self._holders.__getitem__, seen))

    def of(self, function: Vertex, seen: set[Vertex]) -> list[Node]:
        """The calls that run a function, except through vertices already seen."""
        return [call for vertex in self.holding([function], seen) for call in self._calls[vertex]]

    def leading_to(self, places: Iterable[Node]) -> set[Vertex]:
        """Everything that runs one of these places, however indirectly."""
        starts: list[Vertex] = [place.function for place in places if place.function]
        return set(reach(starts, self._previous))

    def _previous(self, vertex: Vertex) -> list[Vertex]:
        callers = [call.function for call in self._calls[vertex] if call.function]
        return [*self._holders[vertex], *callers]
