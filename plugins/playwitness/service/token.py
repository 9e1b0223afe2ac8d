"""The bearer token: from a variable, or else from a private file that is made on first use."""

import os
import secrets
import shlex
import stat
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from playwitness.intake.errors import UsageError
from playwitness.models.keys import Key

MIN_TOKEN_LENGTH = 16
"""Any local program may guess, as fast as the service answers."""


def take_token(variable: str) -> tuple[Key, str]:
    """The token and where it is kept. Afterwards no child process can inherit it."""
    if variable in os.environ:
        token, source = Key(os.environ[variable]), f"the variable {variable}"
    else:
        path = user_config_path("playwitness") / "service-token"
        token, source = _from_file(path), str(path)
    if len(token) < MIN_TOKEN_LENGTH or not token.fits_a_header:
        raise UsageError(
            f"The token in {source} must be {MIN_TOKEN_LENGTH} or more ASCII characters with no "
            "space, saved as UTF-8. Replace it, or remove it to have one made."
        )
    for name in [name for name, value in os.environ.items() if token.reveal() in value]:
        del os.environ[name]
    return token, source


def _from_file(path: Path) -> Key:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        created = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(created, "w") as file:
            file.write(secrets.token_urlsafe() + "\n")
    status = path.lstat()
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise UsageError(
            f"{path} is not private to you, so others may know the token. "
            f"To have a new one made, run: rm {shlex.quote(str(path))}"
        )
    return Key(path.read_text("utf-8-sig", errors="replace"))
