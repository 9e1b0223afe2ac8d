"""The play scene is a factory that wires input and time, and returns a config object."""

from collections.abc import Iterator

from playwitness_rich.source.program import Program, Vertex
from playwitness_rich.source.tree import (
    CLASSES,
    Node,
    Problem,
    arguments,
    choices,
    parameters,
    reach,
    returned,
)


def check_play_scene(program: Program) -> Iterator[Problem]:
    name = program.names.create_play_scene
    slots = program.slots_named(name)
    classes = [value for slot in slots for value in slot.values if value.kind in CLASSES]
    factories = [] if classes else program.functions(slots)
    if not factories:
        advice = f"Write `function {name}(deps)` and return a config object from it."
        yield "factory", None, f"There is no function `{name}`. {advice}"
        for node in classes or filter(_is_scene_subclass, program.nodes):
            yield "subclass", node, f"The scene is a class. {advice}"
        return
    configs: list[Node] = []
    for factory in factories:
        results = [
            program.value(choice) for value in returned(factory) for choice in choices(value)
        ]
        configs += [result for result in results if result.kind == "object"]
        yield from _shape(name, factory, results)
    yield from _wiring(program, factories, configs)
    for config in dict.fromkeys(configs):
        yield from _handler(program, config)


def _is_scene_subclass(node: Node) -> bool:
    return node.kind == "class_heritage" and node.children[0].name.endswith("Scene")


def _shape(name: str, factory: Node, results: list[Node]) -> Iterator[Problem]:
    if not parameters(factory):
        yield "dependencies", factory, f"`{name}` takes nothing. Pass its dependencies to it."
    if factory.text == "async" or factory.kind.startswith("generator"):
        yield "config", factory, f"`{name}` does not return at once. Make it a plain function."
    for result in results or [factory]:
        if result.kind == "new" or result.kind in CLASSES:
            yield (
                "subclass",
                result,
                f"`{name}` returns a class or an instance. Return a plain config object.",
            )
        elif result.kind != "object":
            yield "config", result, f"`{name}` returns no config here. Return an object literal."


def _wiring(program: Program, factories: list[Node], configs: list[Node]) -> Iterator[Problem]:
    """A call counts if the factory or its config leads to it, so one in dead code does not."""
    seen: set[Vertex] = set()

    def following(vertex: Vertex) -> list[Vertex]:
        calls = program.calls_in(vertex)
        options = [given for call in calls for given in arguments(call) if given.kind == "object"]
        return [
            *program.next_now(vertex),
            *program.callbacks(calls, seen),
            *_held(program, options),
        ]

    reached = reach([*factories, *_held(program, configs)], following)
    calls = [call for vertex in reached for call in program.calls_in(vertex)]
    names = program.names
    for rule, name in (("bind_input", names.bind_input), ("tick", names.tick)):
        if not any(program.calls_any(call, name) for call in calls):
            yield (
                rule,
                factories[0],
                f"`{names.create_play_scene}` never calls `{name}`. "
                "Call it from the factory, or from a function of the config that it returns.",
            )


def _held(program: Program, objects: list[Node]) -> list[Vertex]:
    return [
        origin for value in program.property_values(objects) for origin in program.origins(value)
    ]


def _handler(program: Program, config: Node) -> Iterator[Problem]:
    name = program.names.handle_normalized_input
    handler = program.entry(config, name)
    slot = program.scopes.variable.get(handler) if handler else None
    is_unset = slot is not None and not slot.values
    not_callable = ("null", "undefined", "string", "number", "true", "false", "object", "array")
    if not handler or is_unset or program.value(handler).kind in not_callable:
        yield (
            "handle_normalized_input",
            handler or config,
            f"The config has no function `{name}`. Add it to the object that is returned.",
        )
