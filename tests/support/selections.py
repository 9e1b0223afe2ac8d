"""What a scripted model actor reads and answers."""

import json

from tests.support.checking import check_with


def view_in(seen):
    return json.loads(seen.texts[0])


def selecting(kind, **fields):
    return {"selection": {"schema_version": "actor-selection-1", "type": kind, **fields}}


def pressing(key):
    return selecting("key", keys=[key], hold_ms=100)


def cell(name, row, column, anchor="center"):
    return {"id": name, "cell": {"row": row, "column": column}, "sub_anchor": anchor}


def tapping(target):
    """An answer for whichever frame is shown."""
    return lambda seen: selecting(
        "tap", target_set_hash=view_in(seen)["target_set_hash"], target=target
    )


def check_by(server, browser, game, **settings):
    """The server is the model `eye`."""
    models = {"eye": server.settings()}
    return check_with(browser, game, out=game.parent / "out", models=models, **settings)


def sealed_text(result):
    """Every file of the run that is not a picture, the audit or the record of calls."""
    files = (path for path in result.run_dir.iterdir() if path.is_file())
    return "".join(
        path.read_text("utf-8") for path in files if path.name not in ("seal.json", "calls.json")
    )
