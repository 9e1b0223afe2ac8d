"""The records of `playwitness serve`."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from playwitness_contracts.base import Hash, Record
from playwitness_contracts.obligations import spelt
from playwitness_contracts.result import Result

Count = Annotated[int, Field(ge=1, strict=True)]
Label = Annotated[str, Field(min_length=1, max_length=200)]
VariableName = Annotated[str, spelt("[A-Z_][A-Z0-9_]*", "write the variable's name, not its value")]
JobKind = Literal["check", "create", "modify"]
JobState = Literal["queued", "running", "done", "failed", "interrupted"]


class ServiceLimits(Record):
    """The `[serve]` table of the settings."""

    upload_bytes: Count = 64 * 2**20
    """Of a request's whole body."""
    unpacked_bytes: Count = 128 * 2**20
    """No snapshot holds more."""
    files: Count = 10_000
    """A folder counts as one."""
    depth: Count = 32
    queue: Count = 100
    """The jobs that wait. Each may keep `unpacked_bytes` on disk."""
    zip_names: Literal["utf-8", "gbk", "big5", "cp932", "cp949", "cp437"] = "utf-8"
    """The encoding of names in a zip that does not state one."""
    token_env: VariableName = "PLAYWITNESS_TOKEN"


class PublishRequest(Record):
    profile: Label | None = None
    task: Label | None = None


class Terms(PublishRequest):
    """The only settings that a request may choose."""

    brief: str | None = None
    seed: int | None = None
    shadow: bool = False


class CheckRequest(Terms):
    game_id: Label | None = None


class WriteRequest(Terms):
    brief: Annotated[str, spelt(r"(?s)\s*\S.*", "say what to write")]
    reference_ids: tuple[Label, ...] | None = None


class Job(Record):
    id: str
    kind: JobKind
    game: str
    """The game's id, which for create and modify is the project's name."""
    request: CheckRequest | WriteRequest
    request_hash: Hash
    """Of the kind, the game's id, the request and the uploaded files."""
    submitted_at: datetime
    state: JobState = "queued"
    progress: str = ""
    attempt: int = 1
    """It goes up when stopping the service spoilt a run."""
    result: Result | None = None
    """Present exactly when the state is `done`."""
    error: str | None = None
    """Why a job that has ended has no result."""

    @property
    def has_ended(self) -> bool:
        return self.state not in ("queued", "running")
