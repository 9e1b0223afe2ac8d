"""Which npm package, version and file a CDN's URL names."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qs, unquote, urlsplit

from playwitness.pinning.download import Unresolved

Style = Literal["unpkg", "jsdelivr", "module", "copy"]
"""`module` is a package rebuilt as an ES module; `copy` is one of its builds under another path."""

PACKAGE_PATH = re.compile(r"((?:@\w[\w.-]*/)?\w[\w.-]*)(?:@([^/]+))?(?:/(.*))?", re.ASCII)
LIBRARY_PATH = re.compile(r"ajax/libs/([^/]+)/(r?\d[^/]*)/(.+)")
JQUERY_PATH = re.compile(r"jquery-(\d+\.\d+\.\d+)((?:\.slim)?(?:\.min)?\.js)")
MODULE_HOSTS = ("esm.sh", "esm.run", "cdn.skypack.dev")
REBUILDING_OPTIONS = {"alias", "conditions", "deps", "external", "exports", "meta", "raw", "worker"}
"""Queries that change what a module means."""
SAME_NAMES = """
    aframe animate.css animejs axios babylonjs bootstrap canvas-confetti chess.js chroma-js d3 gsap
    howler jquery konva matter-js phaser phaser-ce pixi.js react react-dom seedrandom tone vue
"""
COPIED_PACKAGES = {name: name for name in SAME_NAMES.split()} | {
    "Chart.js": "chart.js",
    "babel-standalone": "@babel/standalone",
    "cannon.js": "cannon",
    "dat-gui": "dat.gui",
    "font-awesome": "@fortawesome/fontawesome-free",
    "hammer.js": "hammerjs",
    "lodash.js": "lodash",
    "normalize": "normalize.css",
    "p5.js": "p5",
    "three.js": "three",
    "threejs": "three",
    "tween.js": "@tweenjs/tween.js",
    "twitter-bootstrap": "bootstrap",
}
"""cdnjs has names of its own, and the npm package of the same name may be something else."""


@dataclass(frozen=True)
class Address:
    style: Style
    name: str
    version: str
    """A version, a range, a tag or nothing."""
    path: str


def address_of(url: str) -> Address:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise Unresolved("it is not a URL") from error
    host, path = parts.netloc, unquote(parts.path)[1:]
    if ".." in path.split("/"):
        raise Unresolved("its path has .., which may lead to another package; write it without")
    options = parse_qs(parts.query, keep_blank_values=True).keys()
    if rebuilding := REBUILDING_OPTIONS & options:
        raise Unresolved(f"only the CDN can build it with ?{min(rebuilding)}")
    if host == "unpkg.com":
        return _in_package("module" if "module" in options else "unpkg", path)
    if host.endswith(".jsdelivr.net") and path.startswith("npm/"):
        style: Style = "module" if path.endswith("/+esm") else "jsdelivr"
        return _in_package(style, path.removeprefix("npm/").removesuffix("/+esm"))
    if host in MODULE_HOSTS:
        return _in_package("module", re.sub(r"^(v\d+|stable)/", "", path))
    if host == "code.jquery.com" and (found := JQUERY_PATH.fullmatch(path)):
        return Address("copy", "jquery", found[1], f"jquery{found[2]}")
    is_copy = host in ("cdnjs.cloudflare.com", "ajax.googleapis.com")
    if is_copy and (found := LIBRARY_PATH.fullmatch(path)) and found[1] in COPIED_PACKAGES:
        version = re.sub(r"^r(\d+)$", r"0.\1.0", found[2])
        return Address("copy", COPIED_PACKAGES[found[1]], version, found[3])
    raise Unresolved("no npm package is known to be the same; pin it without --from npm")


def _in_package(style: Style, path: str) -> Address:
    if not (found := PACKAGE_PATH.fullmatch(path)):
        raise Unresolved("it names no npm package")
    return Address(style, found[1], found[2] or "", found[3] or "")
