"""One set of settings, ready to check games. pytest, the command line and the API all use it."""

import gc
import time
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from decimal import ROUND_DOWN, Decimal
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from playwitness import memory
from playwitness.acceptance import run_acceptance, seal_refusal
from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.folder import Run, began, new_run_id
from playwitness.evidence.history import finished_run
from playwitness.evidence.layout import mark_output
from playwitness.evidence.seal import SEAL
from playwitness.evidence.snapshot import Snapshot
from playwitness.hookspecs import Judges
from playwitness.intake.errors import UsageError, as_usage_error
from playwitness.intake.games import Game
from playwitness.intake.manifest import broken_contract
from playwitness.intake.models import estimate, identities, models_in_use
from playwitness.intake.plugin_settings import with_plugin_settings
from playwitness.intake.provenance import Provenance
from playwitness.intake.request import AUTO, build_request, read_game
from playwitness.intake.settings import Settings, load_settings
from playwitness.intake.typed import validated
from playwitness.models.keys import read_key
from playwitness.models.ledger import FileLedger
from playwitness.models.spending import COSTS_FILE, Spending
from playwitness.plugins import Plugins
from playwitness.review import markup
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

DEMANDS = (
    "brief",
    "interaction_binding",
    "assets",
    "locked_files",
    "plugin_settings",
    "reference_receipts",
)

Player = Callable[[AcceptanceRequest, Snapshot, Path], Run]
"""Plays a request, here or on another machine, and seals the run in the given folder."""


class Checker:
    """Raises `UsageError` at once for anything that would fail every game alike.

    Checkers with the same `batch` share its cost cap. Keys are read where models are called, so
    with remote workers it is they that need them.
    """

    def __init__(
        self,
        games: Sequence[Game],
        config: Path | None,
        options: Mapping[str, Any],
        *,
        batch: str | None = None,
        needs_keys: bool = True,
    ) -> None:
        self.settings = settings = load_settings(config, options, games)
        self._typed = {name for name, value in options.items() if value is not None}
        _refuse_output_in_a_game(settings.out, games)
        with as_usage_error():
            self.plugins = Plugins(settings.plugins, settings.profiles, settings.models)
            self.settings = with_plugin_settings(settings, self.plugins)
            registry = self.plugins.registry
            if settings.profile not in (None, AUTO):
                registry.select(settings.profile)
            self.plugins.actor(settings.actor)
            self.judges = _judges(settings, self.plugins)
            for name, model in (
                models_in_use(self.settings, self.judges).items() if needs_keys else ()
            ):
                read_key(name, model)
        if settings.fallback_actor not in (None, *settings.models):
            raise UsageError(f"The settings have no [models.{settings.fallback_actor}].")
        ledger = FileLedger(settings.out / COSTS_FILE)
        self.spending = Spending(ledger, batch or new_run_id(), settings.models, settings.cost)
        self.provenance = Provenance()
        for game in games:
            self._settings_for(game)

    def derived(self, **changes: object) -> Self:
        """The same plugins and budget, under settings that are changed and already valid."""
        other = copy(self)
        other.settings = self.settings.model_copy(update=changes)
        other.judges = _judges(other.settings, self.plugins)
        return other

    def check(
        self,
        game: Game,
        browser: SealedBrowser,
        clock: VirtualClock,
        judges: Judges,
        on_progress: Callable[[str], None] | None = None,
    ) -> Result:
        markup.warm_up()
        player = self.player(browser, clock, judges, on_progress)
        result = self.decide(game, self.tester_hash(clock, judges), player)
        gc.collect()  # Cycles hold a run's pictures, and the collector goes by counts, not sizes.
        memory.give_back()
        return result

    def player(
        self,
        browser: SealedBrowser,
        clock: VirtualClock,
        judges: Judges,
        on_progress: Callable[[str], None] | None = None,
    ) -> Player:
        return lambda request, snapshot, out: run_acceptance(
            request,
            snapshot,
            browser=browser,
            clock=clock,
            judges=judges,
            plugins=self.plugins,
            spending=self.spending,
            out=out,
            on_progress=on_progress,
        )

    def decide(self, game: Game, tester_hash: str, player: Player) -> Result:
        started = time.monotonic()
        out, settings = self.output_folder(), self._settings_for(game)
        try:
            manifest, snapshot = read_game(game, settings)
            request = build_request(game, manifest, snapshot, settings, self.plugins.registry)
            request = request.model_copy(update={"tester_hash": tester_hash})
            request = self.provenance.applied(request, settings, self.plugins)
            if settings.resume and (run := finished_run(out, request, snapshot)):
                return _result(game, run, _seconds_taken(run))
            run = player(request, snapshot, out)
            _refuse_another_question(request, run.playtest.request)
        except TesterError as error:
            return self.refuse(game, error)
        return _result(game, run, time.monotonic() - started)

    def refuse(self, game: Game, error: TesterError) -> Result:
        """Seal the record of a game that could not be played."""
        settings, out = self._settings_for(game), self.output_folder()
        profile = None if settings.profile == AUTO else settings.profile
        run = seal_refusal(
            game.id, error, mode=settings.mode, profile=profile, plugins=self.plugins, out=out
        )
        return _result(game, run, 0)

    def tester_hash(self, clock: VirtualClock, judges: Judges) -> str:
        names = [judge.name for judge in judges]
        models = identities(models_in_use(self.settings, judges))
        return content_hash([*self._code, clock.model_dump(mode="json"), names, models])

    def share_budget(self, shards: int) -> None:
        """Machines that share no ledger keep to a batch's cap by each keeping to a part of it."""
        caps = self.settings.cost
        part = (caps.batch / shards).quantize(Decimal("1e-10"), ROUND_DOWN)
        caps = caps.model_copy(update={"batch": part})
        self.settings = self.settings.model_copy(update={"cost": caps})
        self.spending = replace(self.spending, caps=caps)

    def estimate(self, games: int, *, plays: bool = True) -> str | None:
        return estimate(self.settings, self.judges, games, plays=plays)

    def output_folder(self) -> Path:
        out = self.settings.out
        try:
            mark_output(out)
        except OSError as error:
            raise UsageError(f"Cannot write to {out}: {error.strerror}. Change --out.") from error
        return out

    @cached_property
    def _code(self) -> list[str]:
        """A plugin file counts by its content, which is the same on every machine."""
        return [version("playwitness")] + [
            sha256(Path(name).read_bytes()) if name.endswith(".py") else name
            for name in self.settings.plugins
        ]

    def _settings_for(self, game: Game) -> Settings:
        """A game's row prevails over the settings file, and an option over both."""
        if (row := game.row) is None:
            return self.settings
        where = f"{row.file}, line {row.line}"
        cells = {"profile": row.profile, "brief": row.brief}
        said = {name: cell for name, cell in cells.items() if cell and name not in self._typed}
        typed = validated(Settings, said, where)
        if typed.profile not in (None, AUTO):
            with as_usage_error(where):
                self.plugins.registry.select(typed.profile)
        return self.settings.model_copy(update={name: getattr(typed, name) for name in said})


def _result(game: Game, run: Run, seconds: float) -> Result:
    result = Result.of(game.id, run.playtest, run.run_dir, seconds)
    cells = {name: getattr(game.row, name, None) for name in ("model", "variant", "label")}
    return result.model_copy(update=cells)


def _seconds_taken(run: Run) -> float:
    return max(0, (run.run_dir / SEAL).stat().st_mtime - began(run.playtest.run_id).timestamp())


def _judges(settings: Settings, plugins: Plugins) -> Judges:
    """One name takes the first slot, and the second keeps a built-in judge."""
    spare = [name for name in reversed(Settings().judges) if name not in settings.judges]
    first, second, *_ = *settings.judges, *spare
    return plugins.judge(first), plugins.judge(second)


def _refuse_another_question(asked: AcceptanceRequest, sealed: AcceptanceRequest) -> None:
    """A key that was first used for a smoke check must not answer for a genre."""
    same_source = (asked.profile_source == AUTO) == (sealed.profile_source == AUTO)
    same_profile = same_source and asked.proof_profile_id in (AUTO, sealed.proof_profile_id)
    same_demands = all(getattr(asked, name) == getattr(sealed, name) for name in DEMANDS)
    if asked.idempotency_key and not (same_profile and same_demands):
        raise broken_contract(
            f"The key {asked.idempotency_key!r} was already used for this game with another "
            "profile or brief, or other demands in game.toml. Use a new key."
        )


def _refuse_output_in_a_game(out: Path, games: Sequence[Game]) -> None:
    """A folder of its own inside a game is passed over. The game's own folder cannot be."""
    for game in games:
        if game.path.resolve() == out.resolve():
            raise UsageError(f"The output folder {out} is the game itself. Choose another.")
