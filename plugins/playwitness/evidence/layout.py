"""What the names in a game's folder mean. Collection uses this too, so it imports nothing heavy."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath

DEFAULT_ENTRY = "index.html"
PACKAGES = "node_modules"
OUTPUT_MARKER = ".playwitness-output"
"""A folder that holds this file is our own output, and never part of a game."""

PAGE_SUFFIXES = (".html", ".htm")
VERSION_CONTROL = frozenset({"CVS", "_darcs"})
"""The others start with a dot."""
PRIVATE_KEY = re.compile(r"id_(rsa|dsa|ecdsa|ed25519)|.+\.(pem|key|p12|pfx)", re.IGNORECASE)
"""Run folders are shared, and no game needs one of these."""
WEB_ASSET_KINDS = {
    "code": "html htm js mjs cjs jsx ts tsx css wasm glsl vert frag wgsl",
    "data": "json webmanifest xml txt csv bin data pck tmx tmj tsj atlas fnt skel",
    "images": "png apng jpg jpeg gif webp avif svg ico cur bmp hdr exr ktx ktx2 basis",
    "media": "mp3 ogg oga opus wav m4a aac flac mid midi mp4 webm ogv vtt",
    "fonts": "woff woff2 ttf otf",
    "models": "gltf glb obj mtl fbx stl",
}
"""A lone page may sit among private files, so it can ask for these kinds only."""
WEB_ASSET_SUFFIXES = frozenset(f".{s}" for kind in WEB_ASSET_KINDS.values() for s in kind.split())


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in VERSION_CONTROL or bool(PRIVATE_KEY.fullmatch(name))


def is_page(name: str) -> bool:
    return name.lower().endswith(PAGE_SUFFIXES)


def is_web_asset(name: str) -> bool:
    return PurePath(name).suffix.lower() in WEB_ASSET_SUFFIXES


def index_page(names: Iterable[str]) -> str | None:
    """The index among a folder's names, in any letter case. `index.html` comes first."""
    pages = [name for name in names if is_page(name) and PurePath(name).stem.lower() == "index"]
    return max(pages, default=None)


def mark_output(folder: Path) -> None:
    """Create an output folder that snapshots and collection will pass over."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / OUTPUT_MARKER).touch()
