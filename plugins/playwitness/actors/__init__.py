"""The built-in actor, contributed through the same hook as anyone else's."""

from playwitness.hookspecs import Actor, hookimpl


@hookimpl
def playwitness_actors() -> list[Actor]:
    from playwitness.actors.explorer import Explorer

    return [Explorer()]
