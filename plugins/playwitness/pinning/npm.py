"""The route that answers a CDN's URL from the npm package that it names, and contacts no CDN."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from playwitness.evidence.libraries import Library, pinned_url
from playwitness.pinning.addresses import PACKAGE_PATH, Address, address_of
from playwitness.pinning.download import Unresolved
from playwitness.pinning.references import LOCATED, join, rebased, rewritten
from playwitness.pinning.registry import Package, Registry
from playwitness_contracts.base import sha256
from playwitness_contracts.pins import Pin

SCRIPT_TYPE = "text/javascript; charset=utf-8"
SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
MODULE_HOST = "https://esm.sh"
"""Every module of a package gets one URL here, so that a page loads it once by whatever name."""
BUILD_FOLDERS = ("dist/", "build/", "umd/", "dist/browser/", "", "lib/")
CONDITIONS = ("browser", "import", "module", "default")
IS_MODULE = re.compile(
    rb"(?:^|[;}])\s{0,9}(?:export(?:\s*[{*]|\s+(?:default|const|let|var|class|function|async)\b)"
    rb"|import(?:\s*[{*\"']|\s+\w+\s*(?:,|from\b)))",
    re.MULTILINE,
)
HAS_DEFAULT = re.compile(
    rb"(?:^|[;}])\s{0,9}export(?:\s+default\b|\s*\{[^}]*\bdefault\s*[,}])", re.MULTILINE
)


def from_npm(url: str, registry: Registry) -> Library:
    address = address_of(url)
    package = registry.package(address.name, address.version)
    if address.style == "module":
        return _module(url, address, package)
    if address.style == "copy":
        return _copy(url, address, package)
    return _published(url, address, package)


def _published(url: str, address: Address, package: Package) -> Library:
    """unpkg and jsDelivr serve a package's files as they are."""
    path = address.path or _field(package, address.style, "browser", "main")
    exported = _exported(package, address.path) if address.style == "unpkg" else None
    minified = [_unminified(path)] if address.style == "jsdelivr" else []
    file = _first(package, [*_spellings(path), *minified, exported])
    is_exact = address.version == package.version
    if file is None:
        # With a range, a CDN may choose another version. It makes source maps by itself.
        if is_exact and address.path.endswith((*SCRIPT_SUFFIXES, ".css")):
            return Library(Pin(url=url, sha256=None, source=_source(package, path)))
        raise Unresolved(f"{package.name}@{package.version} has no {path}")
    body = package.files[file]
    if address.style == "unpkg" and file != address.path and file.endswith(SCRIPT_SUFFIXES):
        body = rebased(body, url, f"https://unpkg.com/{package.name}@{package.version}/{file}")
    return _library(url, package, file, body, stand_in=not (is_exact and file == address.path))


def _copy(url: str, address: Address, package: Package) -> Library:
    names = (address.path, _unminified(address.path))
    file = _first(package, [folder + name for name in names for folder in BUILD_FOLDERS])
    if file is None or address.version != package.version:
        raise Unresolved(f"no build in {package.name}@{address.version} is known to be that file")
    return _library(url, package, file, package.files[file], stand_in=True)


def _module(url: str, address: Address, package: Package) -> Library:
    """Only what is an ES module already: converting the rest is the CDN's own work."""
    path = address.path or _field(package, "module", "browser", "main")
    file = _first(package, [_exported(package, address.path), *_spellings(path)])
    if file is None:
        raise Unresolved(f"{package.name}@{package.version} has no {path}")
    body = package.files[file]
    if not IS_MODULE.search(body) or b"process.env." in body:
        raise Unresolved(f"only the CDN can build {_source(package, file)} for a browser")
    home = pinned_url(f"{MODULE_HOST}/{package.name}@{package.version}/{file}")
    if url == home:
        body = rewritten(body, lambda specifier: _located(specifier, home, package))
    else:
        default = f'export {{ default }} from "{home}";\n' if HAS_DEFAULT.search(body) else ""
        body = f'export * from "{home}";\n{default}'.encode()
    return _library(url, package, file, body, stand_in=True)


def _located(specifier: str, home: str, package: Package) -> str:
    found = PACKAGE_PATH.fullmatch(specifier)
    if specifier.startswith(LOCATED) or not found:
        return join(home, specifier)
    needs = {**_table(package, "peerDependencies"), **_table(package, "dependencies")}
    wanted = package.version if found[1] == package.name else str(needs.get(found[1], "latest"))
    return f"{MODULE_HOST}/{found[1]}@{quote(wanted, safe='')}{specifier.removeprefix(found[1])}"


def _exported(package: Package, path: str) -> str | None:
    exports = _table(package, "exports")
    if not any(key.startswith(".") for key in exports):
        exports = {".": package.manifest.get("exports")}
    wanted = f"./{path}" if path else "."
    if wanted in exports:
        return _target(exports[wanted])
    for key in sorted(exports, key=len, reverse=True):
        head, star, tail = key.partition("*")
        if star and wanted.startswith(head) and wanted.endswith(tail):
            middle = wanted.removeprefix(head).removesuffix(tail)
            return (_target(exports[key]) or "").replace("*", middle)
    return None


def _target(export: Any) -> str | None:
    if isinstance(export, dict):
        export = [value for condition, value in export.items() if condition in CONDITIONS]
    if isinstance(export, list):
        return next(filter(None, map(_target, export)), None)
    return export if isinstance(export, str) else None


def _table(package: Package, key: str) -> Mapping[str, Any]:
    value = package.manifest.get(key)
    return value if isinstance(value, dict) else {}


def _field(package: Package, *keys: str) -> str:
    values = (package.manifest.get(key) for key in keys)
    return next((value for value in values if isinstance(value, str)), "index.js")


def _spellings(path: str) -> list[str]:
    return [path, f"{path}.js", f"{path}.mjs", f"{path}/index.js"]


def _unminified(path: str) -> str:
    return re.sub(r"\.min(\.\w+)$", r"\1", path)


def _first(package: Package, paths: Iterable[str | None]) -> str | None:
    files = (posixpath.normpath(path) for path in paths if path)
    return next((file for file in files if file in package.files), None)


def _source(package: Package, file: str) -> str:
    return f"npm:{package.name}@{package.version}/{file}"


def _library(url: str, package: Package, file: str, body: bytes, *, stand_in: bool) -> Library:
    kind = SCRIPT_TYPE if file.endswith(SCRIPT_SUFFIXES) else ""
    source = _source(package, file)
    pin = Pin(url=url, sha256=sha256(body), content_type=kind, source=source, stand_in=stand_in)
    return Library(pin, body)
