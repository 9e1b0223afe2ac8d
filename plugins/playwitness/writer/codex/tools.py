"""The file tools that we serve.

Without its shell Codex cannot read, and it gives `apply_patch` only to the models that it knows.
"""

import base64
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from pydantic import BaseModel, Field, ValidationError

from playwitness.evidence.redaction import REDACTED
from playwitness.writer.project import STATE
from playwitness.writer.prompt import SENSITIVE

MAX_FILE_BYTES = 8 * 2**20
"""Larger than any game's script or sprite sheet."""
PAGE_CHARS = 12_000
"""Codex cuts the middle out of a tool's answer at 40,000 bytes, and Chinese takes three each."""
IMAGE_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp", ".gif": "gif"}

GUIDE = f"""\
There is no shell and no network. Paths are relative to the game's folder; nothing outside it can \
be used, and no hidden file but the screenshots in {STATE}/. Read with list_files and read_file. \
{REDACTED} stands for text that is still in the file, so edit around it and never write it back. \
Edit with edit_file and write_file, or with apply_patch if you have it. A patch looks like this:

*** Begin Patch
*** Add File: new.js
+every line of the new file
*** Update File: game.js
@@
 an unchanged line
-the old line
+the new line
*** Delete File: unused.js
*** End Patch
"""

Content = dict[str, str]
Redact = Callable[[str], str]


class Refusal(Exception):
    """Its text is for the model."""


def confined(workspace: Path, name: str, *, to_read: bool = False) -> Path:
    """Hidden names are out, as .codex and .git can start programs and .env holds keys."""
    try:
        path = (workspace / name).resolve()
        parts = path.relative_to(workspace).parts
    except ValueError, RuntimeError, OSError:
        raise Refusal("That path is not inside the game's folder.") from None
    is_screenshot = to_read and parts[:1] == (STATE,) and path.suffix == ".png"
    if any(map(_is_private, parts)) and not is_screenshot:
        raise Refusal("Hidden and private files cannot be used.")
    return path


def _is_private(name: str) -> bool:
    return name.startswith(".") or SENSITIVE.search(name) is not None


class Tool(BaseModel, defer_build=True):
    """A subclass's docstring and fields are what the model is told."""

    edits: ClassVar[bool] = False

    def run(self, workspace: Path, redact: Redact) -> Content:
        raise NotImplementedError


class ListFiles(Tool):
    """List the game's files, with their sizes in bytes."""

    offset: int = Field(default=0, ge=0, description="The character to start at.")

    def run(self, workspace: Path, redact: Redact) -> Content:
        lines = []
        for folder, folders, names in os.walk(workspace):
            folders[:] = sorted(name for name in folders if not _is_private(name))
            paths = [Path(folder, name) for name in sorted(names) if not _is_private(name)]
            lines += [f"{path.relative_to(workspace)} {path.lstat().st_size}" for path in paths]
        return _page(redact("\n".join(lines) or "There are no files yet."), self.offset)


class ReadFile(Tool):
    """Read a text file, a page at a time, or look at an image."""

    path: str
    offset: int = Field(default=0, ge=0, description="The character to start at.")

    def run(self, workspace: Path, redact: Redact) -> Content:
        data = _read(path := confined(workspace, self.path, to_read=True))
        if kind := IMAGE_TYPES.get(path.suffix.lower()):
            address = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
            return {"type": "inputImage", "imageUrl": address}
        return _page(redact(data.decode(errors="replace")), self.offset)


class WriteFile(Tool):
    """Create a text file, or replace all of it."""

    edits = True
    path: str
    text: str

    def run(self, workspace: Path, redact: Redact) -> Content:
        return _write(confined(workspace, self.path), self.text.encode())


class EditFile(Tool):
    """Replace one passage of a text file. `old` must occur exactly once."""

    edits = True
    path: str
    old: str = Field(min_length=1)
    new: str

    def run(self, workspace: Path, redact: Redact) -> Content:
        data = _read(path := confined(workspace, self.path))
        if (count := data.count(self.old.encode())) != 1:
            raise Refusal(f"`old` occurs {count} times, not once. Read the file and quote more.")
        return _write(path, data.replace(self.old.encode(), self.new.encode()))


TOOLS: dict[str, type[Tool]] = {
    "list_files": ListFiles,
    "read_file": ReadFile,
    "write_file": WriteFile,
    "edit_file": EditFile,
}


def specifications() -> list[dict[str, Any]]:
    return [
        {
            "type": "function",
            "name": name,
            "description": tool.__doc__,
            "inputSchema": tool.model_json_schema(),
        }
        for name, tool in TOOLS.items()
    ]


def parse_call(name: Any, arguments: Any) -> Tool:
    if str(name) not in TOOLS:
        raise Refusal(f"There is no such tool. The tools are: {', '.join(TOOLS)}.")
    try:
        return TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(": ".join([*map(str, first["loc"]), first["msg"]])) from None


def text_content(text: str) -> Content:
    return {"type": "inputText", "text": text}


def _page(text: str, offset: int) -> Content:
    end = offset + PAGE_CHARS
    more = f"\n[{len(text) - end} more characters: call again with offset {end}]"
    return text_content(text[offset:end] + (more if end < len(text) else ""))


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise Refusal("There is no such file. Call list_files.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise Refusal(f"The file is larger than {MAX_FILE_BYTES} bytes.")
    return path.read_bytes()


def _write(path: Path, data: bytes) -> Content:
    if path.exists() and not path.is_file():
        raise Refusal("That path is not a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return text_content("Done.")
