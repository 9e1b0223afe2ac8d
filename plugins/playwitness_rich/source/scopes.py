"""Which variable each identifier means, and what is put into it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from playwitness_rich.source.tree import CLASSES, FUNCTIONS, Node, key_of, parameters, reach

WRITES = frozenset(
    {"assignment_expression", "augmented_assignment_expression", "update_expression"}
)
_BLOCKS = frozenset(
    {"statement_block", "for_statement", "for_in_statement", "switch_body", "catch_clause"}
)


@dataclass(eq=False, slots=True, repr=False)
class Slot:
    """A variable or a property. A value that the source does not show is an `unknown` node."""

    function: Node | None = None
    """The function that declares the variable."""
    declared: bool = False
    values: list[Node] = field(default_factory=list)
    uses: list[Node] = field(default_factory=list)


class Scopes:
    def __init__(self, nodes: list[Node]) -> None:
        self.variable: dict[Node, Slot] = {}
        self.named: dict[str, list[Slot]] = defaultdict(list)
        self.stores: list[tuple[Node, Node]] = []
        """Every identifier or member that is given a value, with that value."""
        self._declared: dict[Node | None, dict[str, Slot]] = defaultdict(dict)
        blocks: dict[Node | None, Node | None] = {None: None}
        for node in nodes:
            blocks[node] = node if node.kind in _BLOCKS else blocks[node.parent]
            self._declare(node, blocks[node])
        self._resolve(nodes[0])
        for target, value in self.stores:
            if target in self.variable:
                self.variable[target].values.append(value)

    def _declare(self, node: Node, block: Node | None) -> None:
        if node.kind in FUNCTIONS:
            for parameter in parameters(node):
                self._bind(parameter, _unknown(parameter), node, node)
        if (node.kind in FUNCTIONS or node.kind in CLASSES) and (name := node.get("name")):
            is_declaration = node.kind.endswith("declaration")
            self._bind(name, node, node.function if is_declaration else node, node.function)
        elif node.kind == "variable_declarator":
            scope = node.function if node.is_in("variable_declaration") else block
            self._bind(node.children[0], node.get("value"), scope, node.function)
        elif node.kind == "for_in_statement" and node.text in ("var", "let", "const"):
            scope = node.function if node.text == "var" else node
            self._bind(node.children[0], _unknown(node), scope, node.function)
        elif node.kind == "catch_clause" and (caught := node.get("parameter")):
            self._bind(caught, _unknown(caught), node, node.function)
        elif node.kind == "import_specifier":
            imported = _member(_unknown(node), node.children[0].text, node)
            self._bind(node.children[-1], imported, None, None)
        elif node.kind in WRITES:
            value = node.children[-1] if node.kind == "assignment_expression" else _unknown(node)
            self.stores += unpack(node.children[0], value)

    def _bind(
        self, pattern: Node, value: Node | None, scope: Node | None, function: Node | None
    ) -> None:
        for target, part in unpack(pattern, value or pattern):
            if target.text not in self._declared[scope]:
                self._declared[scope][target.text] = Slot(function, declared=True)
                self.named[target.text].append(self._declared[scope][target.text])
            if value:
                self.stores.append((target, part))

    def _resolve(self, root: Node) -> None:
        """One walk, with a stack of the visible variables for each name."""
        visible: dict[str, list[Slot]] = defaultdict(lambda: [Slot()])
        for name, slot in self._declared[None].items():
            visible[name].append(slot)
        stack = [(root, True)]
        while stack:
            node, entering = stack.pop()
            for name, slot in self._declared.get(node, {}).items():
                if entering:
                    visible[name].append(slot)
                else:
                    visible[name].pop()
            if not entering:
                continue
            if node.kind == "identifier":
                self.variable[node] = visible[node.text][-1]
                self.variable[node].uses.append(node)
            elif node in self._declared:
                stack.append((node, False))
            stack += [(child, True) for child in reversed(node.children)]
        for name, slots in visible.items():
            self.named[name].append(slots[0])


def unpack(pattern: Node, value: Node) -> Iterator[tuple[Node, Node]]:
    """Each target of a pattern with its value: `{a: b} = c` reads as `b = c.a`."""
    for target, part in reach([(pattern, value)], lambda pair: _parts(*pair)):
        if target.kind in ("identifier", "member"):
            yield target, part


def _parts(pattern: Node, value: Node) -> list[tuple[Node, Node]]:
    match pattern.kind:
        case "object_pattern":
            return [(entry, _member(value, key_of(entry), entry)) for entry in pattern.children]
        case "array_pattern":
            return [(entry, _unknown(entry)) for entry in pattern.children]
        case "pair_pattern" | "rest_pattern":
            return [(pattern.children[-1], value)]
        case "assignment_pattern" | "object_assignment_pattern":
            return [(pattern.children[0], value)]
    return []


def _unknown(place: Node) -> Node:
    return Node("unknown", None, place, place.function, place.start)


def _member(value: Node, name: str, place: Node) -> Node:
    return Node("member", "unpacked", place, place.function, place.start, name, [value])
