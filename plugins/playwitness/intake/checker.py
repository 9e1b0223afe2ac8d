"""One set of settings, ready to check games. pytest, the command line and the API all use it."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from playwitness.acceptance import run_acceptance, seal_refusal
from playwitness.browser.sealed import SealedBrowser
from playwitness.evidence.layout import mark_output
from playwitness.hookspecs import Judge
from playwitness.intake.errors import UsageError, as_usage_error
from playwitness.intake.games import Game
from playwitness.intake.manifest import broken_contract
from playwitness.intake.request import AUTO, build_request, read_game
from playwitness.intake.settings import Settings, load_settings
from playwitness.plugins import Plugins
from playwitness_contracts.recording import VirtualClock
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError


class Checker:
    """Raises `UsageError` at once for anything that would fail every game alike."""

    def __init__(
        self, games: Sequence[Game], config: Path | None, options: Mapping[str, Any]
    ) -> None:
        self.settings = settings = load_settings(config, options, games)
        _refuse_output_in_a_game(settings.out, games)
        with as_usage_error():
            self.plugins = Plugins(settings.plugins, settings.profiles)
            registry = self.plugins.registry
            if settings.profile not in (None, AUTO):
                registry.select(settings.profile)
            self.plugins.actor(settings.actor)
            self.judges = _judges(settings, self.plugins)

    def check(
        self,
        game: Game,
        browser: SealedBrowser,
        clock: VirtualClock,
        judges: tuple[Judge, Judge],
        on_progress: Callable[[str], None] | None = None,
    ) -> Result:
        started = time.monotonic()
        out = self.output_folder()
        try:
            manifest, snapshot = read_game(game, self.settings)
            request = build_request(game, manifest, snapshot, self.settings, self.plugins.registry)
            run = run_acceptance(
                request,
                snapshot,
                browser=browser,
                clock=clock,
                judges=judges,
                plugins=self.plugins,
                out=out,
                on_progress=on_progress,
            )
            _refuse_another_question(request, run.playtest.request)
        except TesterError as error:
            return self.refuse(game, error)
        return Result.of(game.id, run.playtest, run.run_dir, time.monotonic() - started)

    def refuse(self, game: Game, error: TesterError) -> Result:
        """Seal the record of a game that could not be played."""
        run = seal_refusal(game.id, error, plugins=self.plugins, out=self.output_folder())
        return Result.of(game.id, run.playtest, run.run_dir, 0)

    def output_folder(self) -> Path:
        out = self.settings.out
        try:
            mark_output(out)
        except OSError as error:
            raise UsageError(f"Cannot write to {out}: {error.strerror}. Change --out.") from error
        return out


def _judges(settings: Settings, plugins: Plugins) -> tuple[Judge, Judge]:
    """One name takes the first slot, and the second keeps a built-in judge."""
    spare = [name for name in reversed(Settings().judges) if name not in settings.judges]
    first, second, *_ = *settings.judges, *spare
    return plugins.judge(first), plugins.judge(second)


def _refuse_another_question(asked: AcceptanceRequest, sealed: AcceptanceRequest) -> None:
    """A key that was first used for a smoke check must not answer for a genre."""
    same_source = (asked.profile_source == AUTO) == (sealed.profile_source == AUTO)
    same_profile = same_source and asked.proof_profile_id in (AUTO, sealed.proof_profile_id)
    same_demands = all(
        getattr(asked, name) == getattr(sealed, name)
        for name in ("brief", "interaction_binding", "assets")
    )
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
