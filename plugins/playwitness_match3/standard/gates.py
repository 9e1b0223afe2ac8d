"""The visual gates of `match3-standard`, in the order in which they rest on each other."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from playwitness.hookspecs import Case, SideRun
from playwitness_contracts.decision import GateResult
from playwitness_match3.standard import capability, preflight, registry, swaps
from playwitness_match3.standard.drain import audit_drain
from playwitness_match3.standard.effects import audit_effects
from playwitness_match3.standard.filmstrip import Film
from playwitness_match3.standard.lock import LockProbe
from playwitness_match3.standard.outcomes import Found, conclude, doubt
from playwitness_match3.standard.transactions import audit_transactions
from playwitness_match3.standard.watching import emitted, looks_of

KIT, PREFLIGHT = "match3-kit", "match3-preflight"
REPLAY, DRAIN, LOCK = "match3-transaction", "match3-drain", "match3-input-lock"
FILMSTRIP, EFFECTS = "match3-filmstrip", "match3-effects"
PROVEN = {
    KIT: "The kit's files and probes are the registered ones.",
    PREFLIGHT: "The first tap draws the ring exactly, and does nothing else.",
    REPLAY: "Each transaction follows the rules, the events and the screen.",
    DRAIN: "Each move settles in time, and nothing happens meanwhile.",
    LOCK: "Input is locked during a move, and resumes after it.",
    FILMSTRIP: "Pieces are seen to swap, fade, fall and settle.",
    EFFECTS: "Each cleared cell shows its core, ring and shards.",
}
RESTS_ON = {PREFLIGHT: KIT, REPLAY: PREFLIGHT, DRAIN: PREFLIGHT, LOCK: PREFLIGHT}
RESTS_ON |= {FILMSTRIP: REPLAY, EFFECTS: REPLAY}
SORTS = ("valid swap", "invalid swap", "cascade")


class VisualGates:
    names = tuple(PROVEN)

    @property
    def files(self) -> list[str]:
        return list(registry.file_hashes())

    def side_runs(self, case: Case) -> dict[str, SideRun]:
        return {} if capability.changed_files(case.files) else Audit(case).side_runs()

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterator[GateResult]:
        audit, results = Audit(case), dict[str, GateResult]()
        for name, proven in PROVEN.items():
            base = results.get(RESTS_ON.get(name, ""))
            if base and not base.passed:
                result = doubt(f"It was not tried, because {base.gate} did not pass.")
            else:
                result = conclude(audit.run(name), proven)
            results[name] = result.model_copy(update={"gate": name})
            yield results[name]

    def system_at(self, file: str | None, function: str | None, *, in_play: bool) -> str | None:
        return None


class Audit:
    """One roll. What to play follows from the roll alone, so all side runs are played together."""

    def __init__(self, case: Case) -> None:
        self._case, take = case, case.reading.take
        self._roll, self._runs = take.recording, take.side_runs
        self._played = swaps.swaps_of(self._roll, case.reading.timeline.events, case.pictures)
        self._swaps = swaps.watchable(self._played)
        first = self._swaps[0].move if self._swaps else None
        self._preflight = preflight.Preflight(self._roll, first)
        self._lock = LockProbe.of(self._roll, self._swaps)

    def side_runs(self) -> dict[str, SideRun]:
        watching = {swaps.RUN: swaps.side_run(self._roll, self._swaps)} if self._swaps else {}
        return (
            watching | self._preflight.side_runs() | (self._lock.side_runs() if self._lock else {})
        )

    def run(self, gate: str) -> Found:
        pictures = self._case.pictures
        if gate == KIT:
            yield from self._kit()
        elif gate == PREFLIGHT:
            yield from self._preflight.check(self._runs, pictures)
        elif gate == LOCK:
            yield from self._lock.check(self._runs, pictures) if self._lock else ()
        elif self._swaps and not self._is_repeated:
            yield doubt("The same taps gave other events a second time.", "nondeterministic")
        else:
            yield from self._of_the_swaps(gate)

    def _kit(self) -> Found:
        if capability.changed_files(self._case.files):
            return capability.refuse_files(self._case.files)
        ready, _ = looks_of(self._runs[preflight.RUNS[1]]).values()
        return capability.identify(ready.report)

    def _of_the_swaps(self, gate: str) -> Found:
        if gate == REPLAY:
            yield from audit_transactions(self._watched)
        elif gate == DRAIN:
            yield from audit_drain([each for each in self._watched if each.has_started])
            if len(self._swaps) < len(self._played):
                yield doubt(f"{self._swaps[-1].name} was followed too soon by the next swap.")
        else:
            for film in self._films:
                yield from film.analyse() if gate == FILMSTRIP else audit_effects(film)
            if gate == FILMSTRIP and (absent := self._unfilmed):
                yield doubt(f"The roll has no {absent[0]} to film.")

    @cached_property
    def _is_repeated(self) -> bool:
        end = self._swaps[-1].move.end + 1
        return emitted(self._runs[swaps.RUN].steps[:end]) == emitted(self._roll.steps[:end])

    @cached_property
    def _watched(self) -> list[swaps.Watched]:
        looks = looks_of(self._runs[swaps.RUN]) if self._swaps else {}
        every = (swaps.Watched.of(each, looks, self._case.pictures) for each in self._swaps)
        return [each for each in every if each.was_heard]

    @cached_property
    def _films(self) -> list[Film]:
        chosen = swaps.to_film(self._swaps).values()
        return [Film(each) for each in self._watched if each.swap in chosen]

    @property
    def _unfilmed(self) -> list[str]:
        chosen, filmed = swaps.to_film(self._swaps), [film.watched.swap for film in self._films]
        return [sort for sort in SORTS if chosen.get(sort) not in filmed]
