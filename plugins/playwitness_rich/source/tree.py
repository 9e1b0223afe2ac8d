"""JavaScript as a plain tree, without comments or parentheses. Nothing here recurses."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import tree_sitter
import tree_sitter_javascript

FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
CLASSES = frozenset({"class", "class_declaration"})
_RENAMED = {
    "shorthand_property_identifier": "identifier",
    "shorthand_property_identifier_pattern": "identifier",
    "subscript_expression": "member",
    "member_expression": "member",
    "call_expression": "call",
    "new_expression": "new",
}
_IGNORED = frozenset({"comment", "html_comment", "optional_chain"})
_MODIFIERS = frozenset({"async", "var", "let", "const"})


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """The parser's own nodes find their parent by searching from the root, which is quadratic."""

    kind: str
    role: str | None
    """The grammar's name for its place in the parent, such as `condition`."""
    parent: Node | None
    function: Node | None
    """The nearest function around it."""
    start: int
    text: str = ""
    """A leaf's text, a string's value, an operator or modifier, or the name of a member."""
    children: list[Node] = field(default_factory=list)

    def get(self, role: str) -> Node | None:
        for child in self.children:
            if child.role == role:
                return child
        return None

    def all(self, *roles: str) -> list[Node]:
        return [child for child in self.children if child.role in roles]

    def inside(self, role: str) -> list[Node]:
        child = self.get(role)
        return child.children if child else []

    def is_in(self, *kinds: str) -> bool:
        return self.parent is not None and self.parent.kind in kinds

    @property
    def name(self) -> str:
        """`b` for each of `b`, `a.b`, `a?.b` and `a["b"]`."""
        return self.text if self.kind in ("identifier", "member") else ""


Problem = tuple[str, Node | None, str]
"""A rule, the place that breaks it (None for the whole file), and what to change."""


class ParseError(Exception):
    def __init__(self, start: int) -> None:
        self.start = start


def parse(source: bytes) -> list[Node]:
    """Every node in source order, the root first."""
    language = tree_sitter.Language(tree_sitter_javascript.language())
    tree = tree_sitter.Parser(language).parse(source)
    if tree.root_node.has_error:
        raise ParseError(_first_error(tree.root_node))
    nodes = [Node("program", None, None, None, 0)]
    stack = _children(tree.root_node, nodes[0], None)
    while stack:
        raw, role, parent = stack.pop()
        if raw.type == "parenthesized_expression":
            stack += _children(raw, parent, role)
            continue
        function = parent if parent.kind in FUNCTIONS else parent.function
        node = Node(_RENAMED.get(raw.type, raw.type), role, parent, function, raw.start_byte)
        parent.children.append(node)
        nodes.append(node)
        if _is_string(raw):
            node.kind = "string"
            node.text = source[raw.start_byte + 1 : raw.end_byte - 1].decode()
        elif raw.child_count:
            stack += _children(raw, node, None)
        else:
            node.text = source[raw.start_byte : raw.end_byte].decode()
        if role == "property" or (role == "index" and node.kind == "string"):
            parent.text = node.text
    return nodes


def _children(
    raw: tree_sitter.Node, parent: Node, role: str | None
) -> list[tuple[tree_sitter.Node, str | None, Node]]:
    """The named children, last first. An operator or modifier becomes the parent's text."""
    found = []
    cursor = raw.walk()
    more = cursor.goto_first_child()
    while more and (child := cursor.node):
        if child.is_named:
            if child.type not in _IGNORED:
                found.append((child, role or cursor.field_name, parent))
        elif not parent.text and (cursor.field_name == "operator" or child.type in _MODIFIERS):
            parent.text = child.type
        more = cursor.goto_next_sibling()
    return found[::-1]


def _is_string(raw: tree_sitter.Node) -> bool:
    if raw.type == "template_string":
        return all(part.type != "template_substitution" for part in raw.named_children)
    return raw.type == "string"


def _first_error(raw: tree_sitter.Node) -> int:
    while broken := next((child for child in raw.children if child.has_error), None):
        raw = broken
    return raw.start_byte


def reach[T](
    starts: Iterable[T], following: Callable[[T], Iterable[T]], seen: set[T] | None = None
) -> Iterator[T]:
    """Each thing once, depth first. Walks that share `seen` are linear together."""
    seen = set() if seen is None else seen
    stack = list(starts)[::-1]
    while stack:
        item = stack.pop()
        if item not in seen:
            seen.add(item)
            yield item
            stack += list(following(item))[::-1]


def own_children(node: Node) -> list[Node]:
    """A function's body runs when it is called, not where it is written."""
    return [] if node.kind in FUNCTIONS else node.children


def arguments(call: Node) -> list[Node]:
    return call.inside("arguments")


def parameters(function: Node) -> list[Node]:
    return function.all("parameter") or function.inside("parameters")


def callee(call: Node) -> Node:
    """What is called: `f` in `f()`, `new f()`, `f.call()` and `f.apply()`."""
    called = call.children[0]
    return (called.name in ("call", "apply") and called.get("object")) or called


def key_of(entry: Node) -> str:
    """The name of an entry of an object, a class or a pattern. Empty if it is computed."""
    key = entry if entry.kind == "identifier" else next(iter(entry.children), entry)
    if key.kind == "computed_property_name":
        return key.children[0].text if key.children[0].kind == "string" else ""
    return "" if entry.kind in ("spread_element", "rest_pattern") else key.text


def choices(expression: Node) -> list[Node]:
    """The expressions that one may evaluate to, through `?:`, `&&`, `||`, `??` and commas."""
    return [node for node in reach([expression], _branches) if not _branches(node)]


def _branches(node: Node) -> list[Node]:
    if node.kind == "ternary_expression":
        return node.children[1:]
    if node.kind == "sequence_expression":
        return node.children[-1:]
    return node.children if is_logical(node) else []


def is_logical(node: Node) -> bool:
    return node.kind == "binary_expression" and node.text in ("&&", "||", "??")


def returned(function: Node) -> list[Node]:
    """What a function returns. A bare `return` stands for itself."""
    (body,) = function.all("body")
    if body.kind != "statement_block":
        return [body]
    exits = (node for node in reach([body], own_children) if node.kind == "return_statement")
    return [next(iter(node.children), node) for node in exits]
