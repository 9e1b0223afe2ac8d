"""From a game and the caller's settings to the frozen request. The caller always prevails."""

from pathlib import PurePosixPath
from typing import Literal

from playwitness.evidence.snapshot import Snapshot, take_snapshot
from playwitness.intake.assets import bind_assets
from playwitness.intake.games import MANIFEST, Game
from playwitness.intake.manifest import Manifest, broken_contract, read_manifest
from playwitness.intake.settings import Settings
from playwitness.pinning.store import PinStore
from playwitness.proof.registry import Registry
from playwitness.proof.required import bind_interaction
from playwitness_contracts.base import content_hash
from playwitness_contracts.profile import Profile
from playwitness_contracts.request import AcceptanceRequest, InteractionBinding
from playwitness_contracts.verdict import TesterError

AUTO = "auto"


def read_game(game: Game, settings: Settings) -> tuple[Manifest, Snapshot]:
    manifest = read_manifest(game)
    libraries = PinStore(settings.lock, settings.cdn_hosts).libraries()
    return manifest, take_snapshot(game.path, settings.root, manifest.entry, libraries)


def task_binding_hash(game: Game, settings: Settings) -> str:
    """With no task named, the game's id stands for it."""
    return content_hash(settings.task or game.id)


def build_request(
    game: Game, manifest: Manifest, snapshot: Snapshot, settings: Settings, registry: Registry
) -> AcceptanceRequest:
    _check_manifest(manifest, settings)
    profile, source = _choose_profile(manifest, settings, registry)
    window_is_fixed = profile is not None and profile.caller_only
    # Before the artifact is hashed, because a lone page's snapshot grows by these files.
    home = _home(game, settings)
    assets = bind_assets(manifest.assets, snapshot, home)
    _read_locked_files(game, snapshot, settings, home)
    return AcceptanceRequest(
        game_id=game.id,
        entry=snapshot.entry,
        artifact_hash=snapshot.artifact_hash,
        brief=manifest.brief if settings.brief is None else settings.brief,
        proof_profile_id=profile.id if profile else AUTO,
        proof_registry_version=registry.version,
        profile_source=source,
        interaction_binding=_interaction(manifest, settings, registry, profile),
        task_binding_hash=task_binding_hash(game, settings),
        idempotency_key=settings.key,
        acceptance_mode=settings.mode,
        seed=settings.seed,
        viewport=settings.viewport or (None if window_is_fixed else manifest.viewport),
        actor=settings.actor,
        fallback_actor=settings.fallback_actor,
        solver=settings.solver,
        max_actions=settings.max_actions,
        walkthrough=manifest.walkthrough,
        adapters=manifest.adapters,
        assets=assets,
        home=home,
        locked_files=settings.locked_files,
        plugin_settings=settings.plugin_settings,
        words=settings.words,
        hints=manifest.hints,
    )


def _choose_profile(
    manifest: Manifest, settings: Settings, registry: Registry
) -> tuple[Profile | None, Literal["caller", "manifest", "auto"]]:
    name = settings.profile or manifest.profile or AUTO
    if name == AUTO:
        return None, "auto"
    profile = registry.select(name)
    if settings.profile:
        return profile, "caller"
    if profile.caller_only:
        raise broken_contract(
            f"{MANIFEST} may not choose the profile {name}. "
            f"Take that line out, or pass --profile {name} yourself."
        )
    return profile, "manifest"


def _home(game: Game, settings: Settings) -> str:
    """The path of the game's folder within its snapshot."""
    home = game.page.parent.resolve()
    return home.relative_to((settings.root or home).resolve()).as_posix()


def _read_locked_files(game: Game, snapshot: Snapshot, settings: Settings, home: str) -> None:
    """A file that no snapshot would hold must not be taken for one that the writer removed."""
    for path in settings.locked_files:
        is_absent = snapshot.read(PurePosixPath(home, path).as_posix()) is None
        if is_absent and (game.page.parent / path).is_file():
            raise TesterError(
                "artifact_unreadable",
                f"The locked file {path} is not part of this game's snapshot. "
                "Check the game's whole folder, or take the file out of locked_files.",
            )


def _interaction(
    manifest: Manifest, settings: Settings, registry: Registry, profile: Profile | None
) -> InteractionBinding | None:
    if manifest.interaction is None:
        return None
    if profile is None:
        raise broken_contract(
            f"{MANIFEST} names the interaction {manifest.interaction!r}, which needs a named "
            "profile. Set `profile` there, or pass --profile."
        )
    if settings.profile and not profile.interaction_optional_rules:
        return None  # The caller asks another question, such as a smoke check.
    return bind_interaction(registry, profile, manifest.interaction)


def _check_manifest(manifest: Manifest, settings: Settings) -> None:
    if len(manifest.walkthrough) > settings.max_actions:
        raise broken_contract(
            f"The walkthrough in {MANIFEST} has {len(manifest.walkthrough)} actions, and the limit "
            f"is {settings.max_actions}. Shorten it, or raise max_actions in the settings."
        )
