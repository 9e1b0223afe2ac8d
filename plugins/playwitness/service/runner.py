"""What a job does, through the same `Checker` as every other entry point."""

from collections.abc import Callable
from pathlib import Path

from playwitness.browser.sealed import SealedBrowser
from playwitness.intake.checker import Checker
from playwitness.intake.errors import as_usage_error
from playwitness.intake.games import Game
from playwitness.intake.publishing import refusal_for
from playwitness.intake.request import AUTO
from playwitness.intake.settings import Settings
from playwitness.intake.typed import validated
from playwitness.service.store import Store
from playwitness.service.uploads import game_in
from playwitness.writer.choosing import writer_for
from playwitness.writer.loop import Order, generate
from playwitness.writer.project import Project
from playwitness_contracts.result import Result
from playwitness_contracts.service import Job, PublishRequest, Terms, WriteRequest
from playwitness_contracts.verdict import TesterError


class Runner:
    """The settings are read once, so all jobs share them, their plugins and their cost cap."""

    def __init__(self, config: Path | None, out: Path | None) -> None:
        # With a root, one upload could ask for files that are not its own.
        self._checker = Checker([], config, {"out": out}).derived(root=None, key=None, resume=False)
        self.limits = self._checker.settings.serve
        self.store = Store(self._checker.output_folder())

    def checker_for(self, terms: Terms) -> Checker:
        """Raises `UsageError` for wrong terms. No request can lift the settings' shadow mode."""
        given = terms.model_dump(include=set(Terms.model_fields), exclude_defaults=True)
        typed = validated(Settings, given, "The request")
        if typed.profile not in (None, AUTO):
            with as_usage_error():
                self._checker.plugins.registry.select(typed.profile)
        return self._checker.derived(**{name: getattr(typed, name) for name in given})

    def need_writer(self) -> None:
        writer_for(self._checker.settings)

    def run(self, job: Job, browser: SealedBrowser, on_progress: Callable[[str], None]) -> Result:
        checker = self.checker_for(job.request)
        if job.kind != "check" and isinstance(job.request, WriteRequest):
            order = Order(job.kind, job.request.brief, job.request.reference_ids)
            return generate(self.store.project(job.game), order, checker, browser, on_progress)
        game = Game(job.game, game_in(self.store.upload(job)).path)
        # Under this key, a job that runs again finds the run that it had sealed.
        checker = checker.derived(key=f"{job.id}-{job.request_hash}-{job.attempt}")
        return checker.check(game, browser, checker.settings.clock, checker.judges, on_progress)

    def blame_tester(self, job: Job, error: Exception) -> Result:
        reason = f"The service failed: {type(error).__name__}: {error}. Its log has the traceback."
        fault = (
            error if isinstance(error, TesterError) else TesterError("environment_error", reason)
        )
        return self.checker_for(job.request).refuse(Game(job.game, Path()), fault)

    def restore(self, job: Job) -> None:
        Project(self.store.project(job.game)).restore()

    def publish_refusal(self, result: Result, path: Path, asked: PublishRequest) -> str | None:
        settings = self.checker_for(Terms(task=asked.task)).settings
        allowed = [asked.profile] if asked.profile else []
        return refusal_for(result.run_dir, Game(result.game, path), allowed, settings)
