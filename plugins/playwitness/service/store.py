"""What the service keeps on disk, in a hidden folder beside the runs."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from playwitness.intake.errors import UsageError
from playwitness_contracts.service import Job

FOLDER = ".service"
JOB_FILE = "job.json"
GAME = "game"
"""The unpacked upload, in a job's folder. It is also the id of a game that has no other."""


class Store:
    def __init__(self, out: Path) -> None:
        self._home = out / FOLDER
        self._jobs, self._incoming = self._home / "jobs", self._home / "incoming"

    @contextmanager
    def held(self) -> Iterator[None]:
        """The system lets go of the lock when its holder dies, however that happens."""
        self._home.mkdir(mode=0o700, exist_ok=True)
        lock = FileLock(self._home / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            advice = "Stop it, or choose another folder with --out."
            raise UsageError(f"Another service is using {self._home.parent}. {advice}") from error
        try:
            shutil.rmtree(self._incoming, ignore_errors=True)
            self._incoming.mkdir(exist_ok=True)
            self._jobs.mkdir(exist_ok=True)
            yield
        finally:
            lock.release()

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A job's folder to be. It is deleted unless `add` takes it."""
        with tempfile.TemporaryDirectory(dir=self._incoming) as folder:
            yield Path(folder)

    def add(self, job: Job, draft: Path) -> None:
        """The job and its game appear together or not at all."""
        _write(job, draft)
        draft.rename(self._jobs / job.id)

    def save(self, job: Job) -> None:
        _write(job, self._jobs / job.id)
        if job.has_ended:  # The evidence has the game's files.
            shutil.rmtree(self.upload(job), ignore_errors=True)

    def load(self, job_id: str) -> Job | None:
        file = self._jobs / job_id / JOB_FILE
        try:
            with suppress(FileNotFoundError):
                return Job.model_validate(json.loads(file.read_bytes()))
        except ValueError as error:
            raise UsageError(f"{file} is damaged. Delete its folder, and submit again.") from error
        return None

    def unfinished(self) -> list[Job]:
        """In the order in which they came."""
        jobs = (self.load(file.parent.name) for file in self._jobs.glob(f"*/{JOB_FILE}"))
        return sorted((j for j in jobs if j and not j.has_ended), key=lambda j: j.submitted_at)

    def upload(self, job: Job) -> Path:
        return self._jobs / job.id / GAME

    def project(self, name: str) -> Path:
        return self._home / "projects" / name


def _write(job: Job, folder: Path) -> None:
    partial = folder / f".{JOB_FILE}.partial"
    with partial.open("w", encoding="ascii") as file:
        json.dump(job.model_dump(mode="json"), file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(folder / JOB_FILE)
