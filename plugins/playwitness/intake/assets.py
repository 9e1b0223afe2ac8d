"""The images that `game.toml` registers. One that is not what it says stops the run."""

import posixpath
from collections.abc import Sequence

from playwitness.evidence.snapshot import Snapshot
from playwitness.intake.games import MANIFEST
from playwitness.intake.manifest import broken_contract
from playwitness.vision.pictures import has_visible_pixels
from playwitness_contracts.base import sha256
from playwitness_contracts.request import Asset


def bind_assets(assets: Sequence[Asset], snapshot: Snapshot, home: str) -> tuple[Asset, ...]:
    """The same images by their paths in the snapshot, in which the game's folder is `home`."""
    bound = []
    for asset in assets:
        path = posixpath.normpath(posixpath.join(home, asset.path))
        if problem := _problem(snapshot.read(path), asset.sha256):
            raise broken_contract(f"{MANIFEST} registers the image {asset.path}, {problem}")
        bound.append(Asset(path=path, sha256=asset.sha256))
    return tuple(dict.fromkeys(bound))


def _problem(data: bytes | None, expected: str) -> str | None:
    if data is None:
        return "which the game does not have. Add the file, or correct its path."
    if (actual := sha256(data)) != expected:
        return f"whose SHA-256 is now {actual}. Restore the file, or register it again."
    try:
        is_visible = has_visible_pixels(data)
    except ValueError:
        return "which cannot be decoded. Save it as PNG, JPEG or WebP."
    return None if is_visible else "which is wholly transparent. Replace it."
