"""What a request holds the writer to. It is fixed before the writer starts."""

import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.stage import Stage
from playwitness.collecting.guess import guess_profile
from playwitness.evidence.redaction import without_secrets
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.games import MANIFEST, Game
from playwitness.intake.manifest import Manifest, read_manifest
from playwitness.intake.request import AUTO, build_request, read_game
from playwitness.intake.typed import MAX_TEXT
from playwitness.proof.values import printable
from playwitness.writer.workspace import Files, holds, put, read_files, remove
from playwitness_contracts.base import sha256
from playwitness_contracts.profile import Profile
from playwitness_contracts.verdict import TesterError
from playwitness_contracts.writing import Version

WRITER_MAY_SET = {"walkthrough", "hints", "brief", "profile"}
"""In `game.toml`. The first two only guide the explorer. The others may be added, not changed."""


@dataclass(frozen=True)
class Order:
    kind: Literal["create", "modify"]
    brief: str
    reference_ids: tuple[str, ...] | None = None
    """Only cross-checked against the policy."""
    locked: tuple[str, ...] = ()
    """Files that must stay as they are now."""

    @property
    def words(self) -> str:
        return printable(without_secrets(self.brief.strip()))


@dataclass(frozen=True)
class Terms:
    game: Game
    profile: Profile
    brief: str
    """Of the whole game: what it was first asked to be, and each change since."""
    manifest: Manifest
    manifest_bytes: bytes | None
    locked: Files

    def put_back(self) -> list[str]:
        """Undo what the writer may not do, and say what that was."""
        folder, undone = self.game.path, []
        for path, data in self.locked.items():
            if not holds(folder, path, data):
                put(folder, path, data)
                undone.append(f"{path} is locked, so it was put back as it was.")
        if why := self._manifest_fault():
            remove(folder / MANIFEST)
            if self.manifest_bytes is not None:
                put(folder, MANIFEST, self.manifest_bytes)
            undone.append(f"{MANIFEST} was put back as it was: {why}")
        return undone

    def _manifest_fault(self) -> str | None:
        try:
            now = read_manifest(self.game)
        except TesterError as error:
            return str(error)
        mine, theirs = (each.model_dump(exclude=WRITER_MAY_SET) for each in (self.manifest, now))
        profiles = (self.manifest.profile, self.profile.id, self.profile.genre)
        if mine == theirs and now.profile in profiles and self.manifest.brief in ("", now.brief):
            return None
        return "you may add a walkthrough or hints there, and change nothing else."


def refuse_misplaced(order: Order, folder: Path, *, is_draft: bool) -> None:
    """Before anything is written. A create that failed may be tried again on its draft."""
    if not order.brief.strip() or len(order.words) > MAX_TEXT:
        raise UsageError(f"Write a brief of 1 to {MAX_TEXT} characters.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name the game's folder.")
    has_page = _page(Game("", folder)).is_file()
    if order.kind == "modify" and not has_page:
        raise UsageError(f"{folder} holds no game. Use create.")
    if order.kind == "create" and has_page and not is_draft:
        raise UsageError(f"{folder} already holds a game. Use modify, or another folder.")


def fix_terms(
    order: Order, game: Game, before: Version | None, checker: Checker, browser: SealedBrowser
) -> Terms:
    folder, settings = game.path, checker.settings
    manifest = read_manifest(game)
    profile = _profile(order, game, before, checker, browser)
    locked = _locked(order, read_files(folder), settings.locked_files)
    if order.kind == "create" and not (folder / MANIFEST).exists() and not profile.caller_only:
        # So that a later `check` asks what this request did.
        put(folder, MANIFEST, f"profile = {json.dumps(profile.id)}\n".encode())
        manifest = read_manifest(game)
    earlier = (before and before.brief) or manifest.brief
    brief = order.words if order.kind == "create" else f"{earlier}\nChange: {order.words}".strip()
    data = read_files(folder).get(MANIFEST)
    return Terms(game, profile, without_secrets(brief)[-MAX_TEXT:], manifest, data, locked)


def _page(game: Game) -> Path:
    try:
        entry = read_manifest(game).entry if game.path.is_dir() else None
    except TesterError as error:
        raise UsageError(str(error)) from error
    return game.path / entry if entry else game.page


def _profile(
    order: Order, game: Game, before: Version | None, checker: Checker, browser: SealedBrowser
) -> Profile:
    """Never guessed from what the writer makes, which would let it choose its own bar."""
    settings, registry = checker.settings, checker.plugins.registry
    manifest, snapshot = read_game(game, settings)
    if settings.profile is None and before and before.profile:
        return registry.select(before.profile)
    request = build_request(game, manifest, snapshot, settings, registry)
    if request.proof_profile_id != AUTO:
        return registry.select(request.proof_profile_id)
    if order.kind == "create":
        return next(each for each in registry.profiles if each.fallback)
    stage = Stage(browser, snapshot, settings.clock)
    return guess_profile(request, stage, registry, checker.plugins.guess).profile


def _locked(order: Order, files: Files, wanted: dict[str, str]) -> Files:
    paths = [*wanted, *(PurePosixPath(path.replace("\\", "/")).as_posix() for path in order.locked)]
    for path in paths:
        if path not in files:
            raise UsageError(f"The locked file {path} is not in the game's folder.")
        if sha256(files[path]) != wanted.get(path, sha256(files[path])):
            raise UsageError(f"The locked file {path} already differs from its hash. Restore it.")
    return {path: files[path] for path in paths}
