"""The writer's settings, the versions that it makes, and the account of one request."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.codex import CodexSettings
from playwitness_contracts.money import Money
from playwitness_contracts.verdict import Outcome

MAX_TURNS = 3
"""To write, to answer the evidence, and one last correction."""

Stop = Literal["turns", "seconds", "cost", "error"]


class WriterSettings(Record):
    """The `[writer]` table."""

    kind: Literal["command", "codex"] = "command"
    command: Annotated[str, Field(pattern=r"^[^\x00]*\S[^\x00]*$")] | None = None
    turns: Annotated[int, Field(ge=1, le=MAX_TURNS, strict=True)] = MAX_TURNS
    repair: bool = True
    seconds: Annotated[float, Field(gt=0, le=86_400)] = 2700
    """For a whole request."""
    prompt_bytes: Annotated[int, Field(ge=16_000, le=4_000_000, strict=True)] = 120_000
    codex: CodexSettings = CodexSettings()


class WriterUsage(Record):
    """What a writer command may say of one turn."""

    cost: Money | None = None
    tokens_out: Annotated[int, Field(ge=0, lt=10**12)] | None = None


class Version(Record):
    id: str
    parent: str | None
    files: dict[str, Hash]
    executable: tuple[str, ...] = ()
    profile: str | None = None
    brief: str = ""
    outcome: Outcome | None = None
    """Of its latest acceptance run, if it has had one."""
    run_id: str | None = None


class ProjectManifest(Record):
    """`.playwitness/project.json`."""

    format_version: Literal["project-1"] = "project-1"
    current: str | None = None
    versions: tuple[Version, ...] = ()
    draft: Hash | None = None
    """Of the files that a writer last left without their becoming a version."""
    guarded: dict[str, Hash | None] | None = None
    """While a request is at work: the files to put back if it is killed. None for an absent one."""
    messages: dict[str, str] = Field(default_factory=dict)
    """Each request's brief and final reply, as `<source>:<turn>:user` and `:assistant`."""


class Generation(Record):
    """How a `create` or `modify` went. The outcome is the result's own."""

    writer: str
    finished: bool
    """The writer's checks were green for the game that was then decided."""
    stopped_by: Stop | None = None
    turns: int
    repairs: int
    version: str | None
    """What the folder now holds. None for a draft that did not become a version."""
    advanced: bool
    last_good: str | None
    """The version that `restore` brings back."""
    first_run_dir: Path | None = None
    """The reject that the repair answered."""
    cost: Decimal
    """Of the whole chain: the writer, and the models of every run."""
    tokens_out: int | None
    reply: str
    """The writer's last words. Nothing is concluded from them."""
