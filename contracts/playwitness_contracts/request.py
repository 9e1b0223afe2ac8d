"""What is asked of one run. It is fixed before play and sealed with the evidence."""

from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, JsonValue

from playwitness_contracts.actions import Action, Duration
from playwitness_contracts.base import Hash, Record, content_hash
from playwitness_contracts.recording import Fault, Viewport
from playwitness_contracts.references import ReferenceAssetVerificationReceipt

Mode = Literal["enforce", "shadow"]
SolverMode = Literal["off", "shadow", "enforce"]
"""A plugin's solver is left out, only writes its audit, or plays."""
Word = Annotated[str, Field(max_length=300)]
"""No screen text is longer. The limit also refuses half a character, which has no hash."""


def _within_the_game(text: str) -> str:
    path = PurePosixPath(text)
    if path.is_absolute() or "\\" in text or any(p.startswith(".") for p in path.parts or "."):
        raise ValueError("write a path from the game's folder, with / and no .. or dotfile")
    return path.as_posix()


GamePath = Annotated[Word, AfterValidator(_within_the_game)]


class InteractionBinding(Record):
    interaction_profile_id: str
    interaction_registry_version: str
    interaction_binding_hash: Hash


class Adapter(Record):
    """Maps one report that a game already makes to a registered event type."""

    source: Literal["bus", "console"]
    name: str
    """The exact name on `window.__EVENT_BUS__`, or the exact tag before a console line's JSON."""
    event: str
    requires: tuple[str, ...] = ()
    """JSON Pointers that the payload must have."""


class Asset(Record):
    """An image that the game is meant to draw."""

    path: str
    sha256: Hash


class Words(Record):
    """Words beyond the built-in lists."""

    start: tuple[Word, ...] = ()
    restart: tuple[Word, ...] = ()
    score: tuple[Word, ...] = ()
    win: tuple[Word, ...] = ()
    loss: tuple[Word, ...] = ()


class Repro(Record):
    """The failure that this game's last run was rejected for, and the way to it."""

    run_id: str
    seed: int
    viewport: Viewport
    quantum_ms: Duration
    actions: tuple[Action, ...]
    fault: Fault


class AcceptanceRequest(Record):
    game_id: str
    entry: str
    """The page's path within the snapshot."""
    artifact_hash: Hash
    """Of the game's files, and of the pins that it was served."""
    brief: str = ""
    proof_profile_id: str
    proof_registry_version: str
    profile_source: Literal["caller", "manifest", "auto"]
    interaction_binding: InteractionBinding | None = None
    task_binding_hash: Hash
    tester_hash: Hash | None = None
    """Of what else a decision depends on: our version, the plugins, the clock and the judges."""
    idempotency_key: str | None = None
    parent_run_id: str | None = None
    reference_receipts: tuple[ReferenceAssetVerificationReceipt, ...] = ()
    """Acceptance's own, for the approved examples that the writer was given."""
    judged_again: str | None = None
    """The run whose takes these are, if this one played nothing."""
    acceptance_mode: Mode = "enforce"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    viewport: Viewport | None = None
    """None for the profile's own."""
    actor: str = "explorer"
    fallback_actor: str | None = None
    """The model that takes over where the actor is stuck."""
    solver: SolverMode = "enforce"
    max_actions: Annotated[int, Field(ge=1)] = 600
    """How many actions the actor may spend on scouting in one roll."""
    walkthrough: tuple[Action, ...] = ()
    repro: Repro | None = None
    """It is tried before anything else."""
    adapters: tuple[Adapter, ...] = ()
    assets: tuple[Asset, ...] = ()
    """By their paths within the snapshot."""
    home: str = "."
    """The game's folder within the snapshot. The caller's paths start from it."""
    locked_files: dict[GamePath, Hash] = Field(default_factory=dict)
    plugin_settings: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    words: Words = Words()
    """From the caller's settings: they count for the judges too."""
    hints: Words = Words()
    """From `game.toml`: they only guide the explorer."""

    @property
    def interaction_id(self) -> str | None:
        return self.interaction_binding.interaction_profile_id if self.interaction_binding else None

    @property
    def acceptance_request_hash(self) -> str:
        return content_hash(self)
