"""Reading a model's key, and keeping it out of everything that is stored or shown."""

import os
import re
import shlex
import stat
from pathlib import Path

from playwitness_contracts.models import ModelConfig
from playwitness_contracts.verdict import TesterError

MIN_KEY_LENGTH = 6
"""A shorter key could not be removed from a response without damaging the answer."""
MAX_KEY_LENGTH = 8192
"""Servers refuse a longer header."""
REDACTED = "[key removed]"


class Key:
    """Not a string, so that no repr or traceback shows it."""

    def __init__(self, secret: str) -> None:
        self._secret = secret.strip()

    def __repr__(self) -> str:
        return "Key()"

    def __len__(self) -> int:
        return len(self._secret)

    @property
    def fits_a_header(self) -> bool:
        return len(self) <= MAX_KEY_LENGTH and re.fullmatch("[!-~]+", self._secret) is not None

    def reveal(self) -> str:
        return self._secret

    def redact(self, text: str) -> str:
        """Also finds the key escaped for a URL, or for JSON inside JSON."""
        return re.sub("".join(map(_spellings, self._secret)), REDACTED, text)


def _spellings(character: str) -> str:
    plain = character if character.isalnum() else rf"\\{{0,7}}{re.escape(character)}"
    return rf"(?:{plain}|(?:\\{{1,4}}u00|%)(?i:{ord(character):02x}))"


def read_key(name: str, config: ModelConfig) -> Key | None:
    """The variable wins over the file. None if the model names neither."""
    if not config.key_env and not config.key_file:
        return None
    key, source = Key(os.environ.get(config.key_env or "", "")), f"the variable {config.key_env}"
    if not key and config.key_file:
        key, source = _from_file(name, Path(config.key_file).expanduser()), config.key_file
    if not key:
        raise _unusable(name, f"{source} is not set or is empty. Put the key in it.")
    if not key.fits_a_header:
        raise _unusable(
            name,
            f"{source} holds a line break, a space, a character outside ASCII or too much text. "
            "Put the key alone in it, as UTF-8.",
        )
    if len(key) < MIN_KEY_LENGTH:
        raise _unusable(
            name,
            f"{source} holds fewer than {MIN_KEY_LENGTH} characters. Put the whole key in it, "
            "or remove key_env and key_file if the server needs none.",
        )
    return key


def _from_file(name: str, path: Path) -> Key:
    quoted = shlex.quote(str(path))
    try:
        if problem := _exposure(path.stat(), quoted):
            raise _unusable(name, f"{path} {problem}")
        return Key(path.read_text("utf-8-sig", errors="replace"))
    except OSError as error:
        raise _unusable(
            name,
            f"{path} cannot be read ({error.strerror}). Put the key in it, "
            f"then run: chmod 600 {quoted}",
        ) from error


def _exposure(status: os.stat_result, quoted: str) -> str | None:
    if not stat.S_ISREG(status.st_mode):
        return "is not a regular file. Set key_file to a file that holds the key."
    if status.st_uid != os.getuid():
        return f'belongs to another user. Run: sudo chown "$USER" {quoted}'
    if status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return f"is open to other users. Run: chmod 600 {quoted}"
    return None


def _unusable(name: str, problem: str) -> TesterError:
    return TesterError("environment_error", f"[models.{name}] has no usable key: {problem}")
