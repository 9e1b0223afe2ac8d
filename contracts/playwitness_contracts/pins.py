"""Outside libraries: what each URL was found to hold."""

from typing import Annotated, Literal

from pydantic import Field

from playwitness_contracts.base import Hash, Record


class Pin(Record):
    url: str
    sha256: Hash | None
    """None when the URL is known not to exist."""
    content_type: Annotated[str, Field(pattern=r"^[ -~]*$")] = ""
    source: str
    """Where the answer came from: the URL after redirects, or `npm:NAME@VERSION/FILE`."""
    stand_in: bool = False
    """The same library, but perhaps not byte for byte what the URL serves."""


class Lock(Record):
    """`playwitness.lock`."""

    format_version: Literal["lock-1"] = "lock-1"
    pins: tuple[Pin, ...] = ()
