"""What each request asks of the jobs and the disk. All of it blocks, and none of it is HTTP."""

from http import HTTPStatus
from typing import Literal

from playwitness.evidence.seal import SEAL, read_sealed
from playwitness.evidence.snapshot import take_snapshot
from playwitness.intake.errors import UsageError
from playwitness.intake.games import is_game
from playwitness.service.jobs import Jobs, new_job
from playwitness.service.reading import game_id
from playwitness.service.refusal import Refusal, try_later
from playwitness.service.runner import Runner
from playwitness.service.store import GAME
from playwitness.service.uploads import Upload, unpack
from playwitness_contracts.result import Result
from playwitness_contracts.service import CheckRequest, Job, PublishRequest, WriteRequest
from playwitness_contracts.verdict import TesterError


class Desk:
    def __init__(self, jobs: Jobs, runner: Runner) -> None:
        self.jobs, self._runner, self._store = jobs, runner, runner.store

    def submit_check(self, job_id: str, asked: CheckRequest, upload: Upload) -> Job:
        if not self.jobs.get(job_id):
            self._runner.checker_for(asked)
        with self._store.draft() as draft:
            game, files = unpack(upload, draft / GAME, self._runner.limits)
            job = new_job(job_id, "check", game_id(asked.game_id or game.id), asked, files)
            return self.jobs.submit(job, draft)

    def submit_order(
        self, job_id: str, kind: Literal["create", "modify"], project: str, asked: WriteRequest
    ) -> Job:
        if not self.jobs.get(job_id):
            self._runner.checker_for(asked)
            try:
                self._runner.need_writer()
            except UsageError as error:
                raise Refusal(HTTPStatus.NOT_IMPLEMENTED, str(error)) from error
        with self._store.draft() as draft:
            return self.jobs.submit(new_job(job_id, kind, project, asked, {}), draft)

    def job(self, job_id: str) -> Job:
        if job := self.jobs.get(job_id):
            return job
        raise Refusal(HTTPStatus.NOT_FOUND, "There is no such job. Use the id from its submission.")

    def result(self, job_id: str) -> Result:
        job = self.job(job_id)
        if job.result:
            return job.result
        if job.has_ended:
            raise Refusal(HTTPStatus.NOT_FOUND, f"The job has no decision. {job.error}")
        raise try_later(HTTPStatus.CONFLICT, f"The job is {job.state}. Ask again when it is done.")

    def evidence(self, job_id: str) -> dict[str, bytes]:
        run_dir = self.result(job_id).run_dir
        return read_sealed(run_dir) | {SEAL: (run_dir / SEAL).read_bytes()}

    def project_files(self, project: str) -> dict[str, bytes]:
        folder = self._store.project(project)
        with self.jobs.at_rest(project):
            if not is_game(folder):
                raise Refusal(HTTPStatus.NOT_FOUND, f"{project} has no game yet. Create one.")
            return dict(take_snapshot(folder).files)

    def publish_refusal(self, result: Result, asked: PublishRequest, upload: Upload) -> str | None:
        with self._store.draft() as draft:
            game, _ = unpack(upload, draft / GAME, self._runner.limits)
            try:
                return self._runner.publish_refusal(result, game.path, asked)
            except TesterError as error:
                raise UsageError(str(error)) from error
