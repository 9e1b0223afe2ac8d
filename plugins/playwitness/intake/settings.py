"""What the caller asks for: the settings file, with options laid over it."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Field

from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game, absolute, names_in
from playwitness.intake.typed import (
    PathText,
    TypedHash,
    TypedPath,
    TypedText,
    TypedViewport,
    read_toml,
    refuse_misnamed,
    validated,
)
from playwitness.proof.mistakes import MISSPELT, nearest
from playwitness_contracts.actions import QUANTUM_MS, Duration
from playwitness_contracts.base import Record
from playwitness_contracts.models import CostCaps, ModelConfig
from playwitness_contracts.obligations import spelt
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.references import ReferenceTrust
from playwitness_contracts.request import AcceptanceRequest, GamePath, Mode, SolverMode, Words
from playwitness_contracts.rounds import RoundLimits
from playwitness_contracts.service import ServiceLimits
from playwitness_contracts.writing import WriterSettings

SETTINGS_FILE = "playwitness.toml"
PYPROJECT = "pyproject.toml"
TABLE = "playwitness"
_REQUEST = AcceptanceRequest.model_fields

Name = Annotated[str, Field(min_length=1)]
"""An empty one is usually an unset shell variable, and must not pass for "not given"."""
ModelName = Annotated[str, spelt(r"[\w.-]{1,60}", "use only letters, digits, ., - and _")]
NOT_OF_A_CHECK = {"round", "writer", "references", "reference_policy", "serve"}
"""Settings that only other commands read."""


class Settings(Record):
    profile: Name | None = None
    brief: TypedText | None = None
    seed: Annotated[int, Field(ge=0, lt=2**31, strict=True)] = _REQUEST["seed"].default
    viewport: TypedViewport | None = None
    actor: str = _REQUEST["actor"].default
    fallback_actor: Name | None = None
    solver: SolverMode = _REQUEST["solver"].default
    judges: Annotated[tuple[str, ...], Field(min_length=1, max_length=2)] = ("events", "pixels")
    max_actions: Annotated[int, Field(ge=1, strict=True)] = _REQUEST["max_actions"].default
    quantum_ms: Duration = QUANTUM_MS
    skip_paint: bool = True
    words: Words = Words()
    shadow: bool = False
    allow_inconclusive: bool = False
    resume: bool = False
    task: Name | None = None
    key: Name | None = None
    out: TypedPath = Path("reports/playwitness")
    root: TypedPath | None = None
    plugins: tuple[PathText, ...] = ()
    profiles: tuple[TypedPath, ...] = ()
    lock: TypedPath = Path("playwitness.lock")
    cdn_hosts: tuple[Annotated[str, Field(pattern=r"^[a-z0-9.-]+(:\d+)?$")], ...] = ()
    locked_files: dict[GamePath, TypedHash] = Field(default_factory=dict)
    plugin_settings: dict[str, dict[str, Any]] = Field(default_factory=dict)
    models: dict[ModelName, ModelConfig] = Field(default_factory=dict)
    cost: CostCaps = CostCaps()
    round: RoundLimits = RoundLimits()
    writer: WriterSettings = WriterSettings()
    references: ReferenceTrust = ReferenceTrust()
    reference_policy: Name | None = None
    serve: ServiceLimits = ServiceLimits()

    @property
    def own_files(self) -> tuple[Path, ...]:
        """The profiles, and the plugins that are files."""
        return (*self.profiles, *(Path(name) for name in self.plugins if name.endswith(".py")))

    @property
    def mode(self) -> Mode:
        return "shadow" if self.shadow else "enforce"

    @property
    def clock(self) -> VirtualClock:
        return VirtualClock(quantum_ms=self.quantum_ms, skip_paint=self.skip_paint)


def load_settings(
    config: Path | None = None, options: Mapping[str, Any] = {}, games: Iterable[Game] = ()
) -> Settings:
    """An option that is None was not given. Without `config`, the nearest settings file counts."""
    file = absolute(config) if config else _nearest(list(games))
    from_file = _read(file) if file else Settings()
    given = {name: value for name, value in options.items() if value is not None}
    typed = validated(Settings, given, "Option")
    merged = from_file.model_copy(update={name: getattr(typed, name) for name in given})
    return _anchored(merged, Path.cwd())


def _nearest(games: list[Game]) -> Path | None:
    for folder in (Path.cwd(), *Path.cwd().parents):
        refuse_misnamed(SETTINGS_FILE, names_in(folder), str(folder))
        for file in (folder / SETTINGS_FILE, folder / PYPROJECT):
            if file.is_file() and _table(file) is not None:
                _refuse_a_strangers(file)
                _refuse_inside_a_game(file, games)
                return file
    return None


def _refuse_a_strangers(file: Path) -> None:
    """Settings load code, and anyone may leave a file in a folder such as the temporary one."""
    is_open_to_all = file.parent.stat().st_mode & stat.S_ISVTX
    if is_open_to_all and file.lstat().st_uid not in (0, os.getuid()):
        raise UsageError(
            f"{file} belongs to another user, in a folder that all share. Put a {SETTINGS_FILE} "
            "of your own nearer, or name it with --config (--game-config in pytest) to trust it."
        )


def _refuse_inside_a_game(file: Path, games: list[Game]) -> None:
    """Settings load code and can lower the bar, and a game's writer can edit its folder."""
    for game in games:
        if game.home and file.resolve().is_relative_to(game.home.resolve()):
            raise UsageError(
                f"{file} is inside the game {game.id}, which may not choose its own settings. "
                "Move it out, or name it with --config (--game-config in pytest) if it is yours."
            )


def _read(file: Path) -> Settings:
    if (table := _table(file)) is None:
        raise UsageError(f"{file} has no [tool.playwitness] table.")
    return _anchored(validated(Settings, table, str(file)), file.parent)


def _table(file: Path) -> dict[str, Any] | None:
    try:
        values = read_toml(file.read_bytes(), str(file))
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
    tools = values["tool"] if isinstance(values.get("tool"), dict) else {}
    if TABLE in tools and (file.name.lower() == PYPROJECT or values == {"tool": tools}):
        return cast(dict[str, Any], tools[TABLE])
    if file.name.lower() != PYPROJECT:
        return values
    for name in (*values, *(f"tool.{each}" for each in tools)):
        if nearest(name.removeprefix("tool."), [TABLE], MISSPELT):
            raise UsageError(f"{file}: [{name}] is not read. Did you mean [tool.{TABLE}]?")
    return None


def _anchored(settings: Settings, base: Path) -> Settings:
    """The paths that were given, made absolute against the place where they were written."""

    def beneath(path: Path | str) -> Path:
        return absolute(base / Path(path).expanduser())

    trust = settings.references
    paths = {
        "references": trust.model_copy(update={"root": trust.root and beneath(trust.root)}),
        "out": beneath(settings.out),
        "lock": beneath(settings.lock),
        "root": settings.root and beneath(settings.root),
        "profiles": tuple(map(beneath, settings.profiles)),
        "plugins": tuple(str(beneath(p)) if p.endswith(".py") else p for p in settings.plugins),
    }
    return settings.model_copy(update=paths)
