"""The jobs: one for each idempotency key, handed out in order, one at a time for each project."""

import json
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http import HTTPStatus
from pathlib import Path

from playwitness.harness.wording import headline, printable
from playwitness.service.refusal import Refusal, try_later
from playwitness.service.store import Store
from playwitness_contracts.base import sha256
from playwitness_contracts.service import CheckRequest, Job, JobKind, WriteRequest

ID_LENGTH = 32

log = logging.getLogger(__name__)


def job_id_for(key: str) -> str:
    return sha256(key.encode())[:ID_LENGTH]


def new_job(
    job_id: str,
    kind: JobKind,
    game: str,
    request: CheckRequest | WriteRequest,
    files: dict[str, str],
) -> Job:
    """The files count by their hashes, so that zipping a game again makes no other request."""
    asked = [kind, game, request.model_dump(mode="json", exclude={"game_id"}), files]
    return Job(
        id=job_id,
        kind=kind,
        game=game,
        request=request,
        request_hash=sha256(json.dumps(asked, sort_keys=True).encode()),
        submitted_at=datetime.now(UTC),
    )


class Jobs:
    """Only jobs that have not ended are kept in memory."""

    def __init__(self, store: Store, queue_length: int) -> None:
        self.stopping = False
        """A plain flag, because a signal handler sets it and may take no lock."""
        self._store, self._queue_length = store, queue_length
        self._changed = threading.Condition()
        self._open = {job.id: job for job in store.unfinished()}

    def get(self, job_id: str) -> Job | None:
        if not re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", job_id):
            return None
        return self._open.get(job_id) or self._store.load(job_id)

    def in_state(self, state: str) -> list[Job]:
        with self._changed:
            return [job for job in self._open.values() if job.state == state]

    def need_room(self, job_id: str) -> None:
        """A repeated request takes no room."""
        with self._changed:
            if len(self.in_state("queued")) >= self._queue_length and not self.get(job_id):
                full = f"The queue is full at {self._queue_length}. Send this again later."
                raise try_later(HTTPStatus.TOO_MANY_REQUESTS, full)

    def submit(self, job: Job, draft: Path) -> Job:
        """Gives `job` itself if its key is new, and otherwise the key's job."""
        with self._changed:
            known = self.get(job.id)
            if known and known.request_hash != job.request_hash:
                used = "This Idempotency-Key was used for another request. Use a new key."
                raise Refusal(HTTPStatus.CONFLICT, used)
            if not known:
                self.need_room(job.id)
                self._store.add(job, draft)
                self._announce(job)
            return known or job

    def take(self) -> Job | None:
        """Waits for a job that may start, which is then running. None once the service stops."""
        with self._changed:
            self._changed.wait_for(lambda: self.stopping or self._next())
            job = None if self.stopping else self._next()
            if job:
                self._announce(job := job.model_copy(update={"state": "running"}))
            return job

    def report(self, job: Job, progress: str) -> None:
        with self._changed:
            self._open[job.id] = self._open[job.id].model_copy(update={"progress": progress})

    def record(self, job: Job) -> None:
        """If the disk refuses, the new state is still told for as long as the service lives."""
        with self._changed:
            try:
                self._store.save(job)
            finally:
                self._announce(job)
            if job.has_ended:
                del self._open[job.id]

    @contextmanager
    def at_rest(self, project: str) -> Iterator[None]:
        """No writer edits the project during the block."""
        with self._changed:
            if project.casefold() in self._busy_projects():
                busy = f"A writer is at work on {project}. Ask again when its job has ended."
                raise try_later(HTTPStatus.CONFLICT, busy)
            yield

    def stop(self) -> None:
        with self._changed:
            self.stopping = True
            self._changed.notify_all()

    def _next(self) -> Job | None:
        busy, queued = self._busy_projects(), self.in_state("queued")
        return next((j for j in queued if j.kind == "check" or j.game.casefold() not in busy), None)

    def _busy_projects(self) -> set[str]:
        """On some file systems, names that differ in case are one folder."""
        return {job.game.casefold() for job in self.in_state("running") if job.kind != "check"}

    def _announce(self, job: Job) -> None:
        self._open[job.id] = job
        self._changed.notify_all()
        state = printable(f"{job.game}: {job.state}{f': {job.error}' if job.error else ''}")
        log.info("%s %s %s", job.id, job.kind, headline(job.result) if job.result else state)
