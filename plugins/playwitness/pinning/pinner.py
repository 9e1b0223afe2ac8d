"""Finds what a game needs from outside, by reading it and by loading it, and pins that."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.site import ORIGIN, sources_of
from playwitness.decision.outside import failed_scripts, needed
from playwitness.evidence.libraries import Library, host_of, pinned_url
from playwitness.evidence.snapshot import Snapshot
from playwitness.pinning.download import Unresolved
from playwitness.pinning.references import import_map, imported_urls, named_urls
from playwitness.pinning.store import PinStore
from playwitness_contracts.actions import QUANTUM_MS, Wait
from playwitness_contracts.recording import Recording

MAX_LOADS = 8
"""Each load can reveal one more link in a chain of scripts that load scripts."""
MAX_URLS = 1000
"""For one game. A library that is published as single modules has several hundred."""
LOADING = (Wait(ms=QUANTUM_MS),) * 2
"""Long enough for a loader that starts from a timer."""


@dataclass(frozen=True)
class Answer:
    url: str
    state: Literal["pinned", "absent", "unresolved", "blocked"]
    detail: str
    needed: bool = False
    """The game asked for it as a script, or the caller named it."""

    @property
    def is_failure(self) -> bool:
        return self.needed and self.state in ("unresolved", "blocked")


@dataclass(frozen=True)
class Pinner:
    store: PinStore
    fetch: Callable[[str], Library]
    update: bool = False
    """Fetch even what is cached, and let the lock change."""
    keep_stand_ins: bool = True

    def pin_url(self, url: str) -> list[Answer]:
        url, answers = pinned_url(url), dict[str, Answer]()
        self._follow([url], {}, answers)
        answers[url] = replace(answers.get(url) or _blocked(url), needed=True)
        return list(answers.values())

    def pin_game(self, read: Callable[[], Snapshot], browser: SealedBrowser) -> list[Answer]:
        """`read` takes a fresh snapshot, which sees what has been pinned so far."""
        answers: dict[str, Answer] = {}
        self._follow_game(read(), answers)
        for _ in range(MAX_LOADS):
            snapshot, known = read(), len(answers)
            recording = browser.play(snapshot, LOADING)
            self._follow_game(snapshot, answers)
            if all(each.state == "unresolved" for each in list(answers.values())[known:]):
                break
        return list((answers | _still_wanted(recording, answers)).values())

    def _follow_game(self, snapshot: Snapshot, answers: dict[str, Answer]) -> None:
        sources, libraries = sources_of(snapshot).values(), snapshot.libraries
        imports = import_map(sources)
        urls = [*libraries.missed, *(pin.url for pin in libraries.served)]
        for source in sources:
            urls += (*named_urls(source), *imported_urls(source, ORIGIN, imports))
        self._follow(urls, imports, answers)

    def _follow(
        self, urls: Iterable[str], imports: Mapping[str, str], answers: dict[str, Answer]
    ) -> None:
        queue = deque(urls)
        while queue and len(answers) < MAX_URLS:
            url = pinned_url(queue.popleft())
            if url in answers or host_of(url) not in self.store.hosts:
                continue
            try:
                library = self._library(url)
            except Unresolved as error:
                answers[url] = Answer(url, "unresolved", str(error))
                continue
            pin = library.pin
            answers[url] = Answer(url, "pinned" if pin.sha256 else "absent", pin.source)
            queue += imported_urls(library.body, url, imports)

    def _library(self, url: str) -> Library:
        cached = None if self.update else self.store.find(url)
        if cached and (self.keep_stand_ins or not cached.pin.stand_in):
            return cached
        library, locked = self.fetch(url), self.store.pins.get(url)
        has_changed = locked is not None and locked.sha256 != library.pin.sha256
        is_upgrade = locked is not None and locked.stand_in and not library.pin.stand_in
        if has_changed and not (self.update or is_upgrade):
            raise Unresolved(f"it is not what {self.store.lock.name} says; --update accepts it")
        self.store.keep(library)
        return library


def _still_wanted(recording: Recording, answers: Mapping[str, Answer]) -> dict[str, Answer]:
    wanted = {url: _blocked(url) for url in needed(failed_scripts(recording, "blocked"))}
    for url in failed_scripts(recording, "unpinned"):
        answer = answers.get(url) or Answer(url, "unresolved", f"it is past {MAX_URLS} URLs")
        if answer.state == "pinned":
            detail = "the game asked for it and was not served, as when a stand-in fails integrity"
            answer = Answer(url, "unresolved", f"{detail}; pin it without --from npm")
        wanted[url] = answer
    return {url: replace(answer, needed=True) for url, answer in wanted.items()}


def _blocked(url: str) -> Answer:
    return Answer(url, "blocked", f"{host_of(url)} is not in cdn_hosts in the settings")
