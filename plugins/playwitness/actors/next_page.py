"""The page for a scout's next return by replay, loaded while it plays in the last."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from playwitness.browser.session import Session
from playwitness.browser.stage import Stage


class NextPage:
    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(1)
        self._ready: tuple[Stage, Future[Session]] | None = None

    def take(self, stage: Stage) -> Session:
        """A throwaway page that has just booted."""
        load = partial(stage.open, capture=False, throwaway=True)
        if self._ready and self._ready[0] == stage:
            loading, self._ready = self._ready[1], None
            session = loading.result()
        else:
            self._drop()
            session = load()
        self._ready = stage, self._pool.submit(load)
        return session

    def close(self) -> None:
        self._drop()
        self._pool.shutdown()

    def _drop(self) -> None:
        if self._ready:
            loading, self._ready = self._ready[1], None
            if not loading.exception():
                loading.result().close()
