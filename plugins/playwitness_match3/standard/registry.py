"""What a game on the kit must match, computed from the kit that this package ships."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playwitness_contracts.base import canonical_json, sha256

KIT = Path(__file__).parents[1] / "kit"


@dataclass(frozen=True)
class Capability:
    config: Mapping[str, Any]

    @property
    def identity(self) -> dict[str, str | int]:
        """As the capability's probe must report it."""
        name = self.config["id"]
        config_hash = kit_hash(name, canonical_json(self.config).decode())
        return {"id": name, "version": self.config["version"], "config_hash": config_hash}


@cache
def producer() -> Capability:
    return _capability("producer-config.js")


@cache
def timeline() -> Capability:
    return _capability("timeline-config.js")


def kit_hash(*lines: str | int) -> str:
    """The kit's `hashOf`."""
    return sha256("\n".join(map(str, lines)).encode(errors="surrogatepass"))


def file_hashes() -> dict[str, str]:
    """By the path that each file has in a game."""
    return {f"kit/{path.name}": sha256(path.read_bytes()) for path in sorted(KIT.glob("*.js"))}


def selection_mask(scale: int = 1) -> NDArray[np.bool_]:
    """The pixels of a cell that the ring covers, on a canvas of that scale."""
    mask = np.array([[mark == "#" for mark in row] for row in producer().config["selection_mask"]])
    return mask.repeat(scale, axis=0).repeat(scale, axis=1)


def support_mask_hash() -> str:
    return kit_hash("match3-support-mask", *producer().config["selection_mask"])


def centres() -> list[dict[str, float]]:
    """Of the cells, row by row."""
    config = producer().config
    origin, pitch = config["origin"], config["pitch"]
    return [
        {"x": origin["x"] + (column + 0.5) * pitch, "y": origin["y"] + (row + 0.5) * pitch}
        for row in range(config["rows"])
        for column in range(config["columns"])
    ]


def geometry() -> dict[str, Any]:
    """As the producer's probe must report it."""
    names = ("width", "height", "rows", "columns", "pitch", "origin")
    geometry_hash = kit_hash("match3-geometry", canonical_json(centres()).decode())
    return {name: producer().config[name] for name in names} | {"geometry_hash": geometry_hash}


def _capability(name: str) -> Capability:
    exported = (KIT / name).read_text(encoding="utf-8").partition("export default")[2]
    return Capability(json.loads(exported.rstrip().removesuffix(";")))
