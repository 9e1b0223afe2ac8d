"""What the harness finds in a draft, before it may become a version."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from playwitness.browser.sealed import SealedBrowser
from playwitness.decision.assets import ASSET_GATE
from playwitness.evidence.layout import index_page
from playwitness.evidence.seal import SEAL
from playwitness.intake.checker import Checker
from playwitness.intake.settings import Settings
from playwitness.writer.project import STATE
from playwitness.writer.prompt import CODE
from playwitness.writer.terms import Terms
from playwitness.writer.workspace import Files, read_files
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError

PREVIEWS = f"{STATE}/previews"
PREVIEW_PROFILE = "smoke"
BUILT_IN = ("actor", "fallback_actor", "judges", "key", "resume")
"""Settings that a preview leaves at their defaults: it calls no model, and reuses no decision."""
OF_THE_DRAFT = (
    "artifact_unreadable",
    "dependency_unpinned",
    "event_contract_error",
    "profile_contract_error",
)
"""The tester errors that a writer causes, and can mend."""


@dataclass(frozen=True)
class Inspection:
    files: Files | None
    """None if they cannot be read, as when one is a link."""
    gap: str | None = None
    """What is lacking before a browser need be opened."""
    preview: Result | None = None
    failure: Result | None = None
    """The run that keeps the writer from finishing: a preview, or one with the profile's gates."""

    @property
    def is_green(self) -> bool:
        return self.preview is not None and self.failure is None


class Inspector:
    def __init__(self, terms: Terms, checker: Checker, browser: SealedBrowser) -> None:
        own = {name: getattr(Settings(), name) for name in BUILT_IN}
        self._terms, self._browser = terms, browser
        self._gated = checker.derived(out=terms.game.path / PREVIEWS, **own)
        self._previewing = self._gated.derived(profile=PREVIEW_PROFILE, viewport=None)
        self._last = Inspection(None)

    def inspect(self, *, is_last: bool) -> Inspection:
        """A finding holds for the very bytes that it was made on, and for no others."""
        try:
            files = read_files(self._terms.game.path)
        except TesterError:  # The preview meets it again, and seals it.
            files = None
        last = self._last.preview if self._last.is_green else None
        if last and files == self._last.files and (last.run_dir / SEAL).is_file():
            return self._last
        if files is not None and not is_last and (gap := self._gap(files)):
            return Inspection(files, gap)
        preview = self._run(self._previewing)
        self._last = Inspection(files, preview=preview, failure=self._failure(preview))
        return self._last

    def _failure(self, preview: Result) -> Result | None:
        if _is_hard_failure(preview):
            return preview
        gated = self._run(self._gated) if self._has_gates(preview) else None
        return gated if gated and not gated.accepted else None

    def _gap(self, files: Files) -> str | None:
        manifest = self._terms.manifest
        if (manifest.entry or index_page(path for path in files if "/" not in path)) not in files:
            return f"There is no {manifest.entry or 'index.html'} yet. Write the game's page."
        code = b"\n".join(data for path, data in files.items() if path.lower().endswith(CODE))
        names = [PurePosixPath(asset.path).stem.encode() for asset in manifest.assets]
        if names and not any(name in code for name in names):
            return "The code uses none of the caller's images. Draw them on the game's canvas."
        return None

    def _has_gates(self, preview: Result) -> bool:
        request, plugins = preview.playtest.request, self._gated.plugins
        own = request.model_copy(update={"proof_profile_id": self._terms.profile.id})
        its, any_profiles = (
            {n for s in plugins.gate_sets(r) for n in s.names} for r in (own, request)
        )
        return bool(its - any_profiles)

    def _run(self, checker: Checker) -> Result:
        game, clock = self._terms.game, checker.settings.clock
        result = checker.check(game, self._browser, clock, checker.judges)
        if result.outcome == "tester_error" and result.subtype not in OF_THE_DRAFT:
            raise TesterError(result.subtype or "environment_error", result.failure.reason)
        return result


def _is_hard_failure(preview: Result) -> bool:
    gates = (gate for roll in preview.playtest.rolls for gate in roll.gates)
    is_undrawn = not preview.accepted and any(g.gate == ASSET_GATE and not g.passed for g in gates)
    return is_undrawn or preview.outcome in ("reject", "tester_error")
