import cv2
import numpy as np
import pytest

from playwitness.intake.games import Game
from playwitness.intake.request import build_request, read_game
from playwitness.intake.settings import Settings
from playwitness.plugins import Plugins
from playwitness_contracts.base import sha256
from playwitness_contracts.request import Asset
from playwitness_contracts.verdict import TesterError
from tests.support.pages import png_of
from tests.support.trees import write_tree

RED = png_of(255, 0, 0)
CLEAR = cv2.imencode(".png", np.full((8, 8, 4), (9, 9, 9, 0), np.uint8))[1].tobytes()


def ask(folder, data=RED, path="./a.png", digest=None, page="", **given):
    manifest = f'assets = [{{ path = "{path}", sha256 = "{digest or sha256(data)}" }}]'
    write_tree(folder, {"index.html": "page", "a.png": data, "game.toml": manifest})
    game, settings = Game("gem", folder / page), Settings(**given)
    manifest, snapshot = read_game(game, settings)
    request = build_request(game, manifest, snapshot, settings, Plugins().registry)
    assert request.artifact_hash == snapshot.artifact_hash
    return request


@pytest.mark.parametrize("page", ["", "index.html"], ids=["folder", "lone page"])
def test_the_request_binds_each_image_by_its_path_in_the_snapshot(tmp_path, page):
    assert ask(tmp_path / "gem", page=page).assets == (Asset(path="a.png", sha256=sha256(RED)),)
    assert ask(tmp_path / "gem", page=page, root=tmp_path).assets[0].path == "gem/a.png"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"path": "b.png"}, "does not have"),
        ({"path": "../a.png"}, "does not have"),
        ({"digest": "0" * 64}, f"is now {sha256(RED)}"),
        ({"digest": "abc"}, "assets.1.sha256"),
        ({"data": b""}, "cannot be decoded"),
        ({"data": RED[:40]}, "cannot be decoded"),
        ({"data": CLEAR}, "wholly transparent"),
    ],
)
def test_an_image_that_is_not_what_it_says_fails_closed(tmp_path, change, message):
    write_tree(tmp_path, {"a.png": RED})
    with pytest.raises(TesterError, match=message) as raised:
        ask(tmp_path / "gem", **change)
    assert raised.value.verdict.subtype == "profile_contract_error"
