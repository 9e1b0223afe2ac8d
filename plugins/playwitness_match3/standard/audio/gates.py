"""The audio gates as two sets: those that need no real time, and the live audit after them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from playwitness.hookspecs import Case, GateSet, SideRun
from playwitness_contracts.decision import GateResult
from playwitness_contracts.recording import Recording
from playwitness_contracts.verdict import TesterError
from playwitness_match3.standard.audio import plays
from playwitness_match3.standard.audio.live import Play, live_gate
from playwitness_match3.standard.audio.logic import logic_gate
from playwitness_match3.standard.audio.mix import MIX, mix_gate, mix_run
from playwitness_match3.standard.audio.music import music_gate
from playwitness_match3.standard.audio.readings import Hearing, Journal, Rehearsal
from playwitness_match3.standard.audio.results import judged
from playwitness_match3.standard.audio.theme import THEME_FILE, read_theme
from playwitness_match3.standard.outcomes import doubt


class _AudioGates:
    files = (THEME_FILE,)

    def system_at(self, file: str | None, function: str | None, *, in_play: bool) -> None:
        return None


class OfflineGates(_AudioGates):
    names = ("match3-audio-logic", "match3-audio-music", "match3-audio-mix")

    def side_runs(self, case: Case) -> dict[str, SideRun]:
        if isinstance(theme := read_theme(case.files[THEME_FILE]), str):
            return {}
        take = case.reading.take
        return {MIX: mix_run(theme), **plays.stepped_plays(take.recording, take.side_runs)}

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterator[GateResult]:
        for name, result in zip(self.names, self._results(case), strict=True):
            yield result.model_copy(update={"gate": name})

    def _results(self, case: Case) -> list[GateResult]:
        if isinstance(theme := read_theme(case.files[THEME_FILE]), str):
            return [judged([theme], "", THEME_FILE), *[doubt("There is no valid theme.")] * 2]
        played = case.reading.take.side_runs
        rehearsal = rehearsal_in(played)
        return [
            logic_gate(theme, {n: played[n] for n in plays.STEPPED if n in played}),
            music_gate(theme.bgm, rehearsal.music_file),
            mix_gate(rehearsal),
        ]


@dataclass(frozen=True)
class LiveGate(_AudioGates):
    """Real time is dear, so it is spent only on a roll that all the `earlier` sets pass."""

    earlier: Sequence[GateSet]
    names = ("match3-audio-live",)

    def side_runs(self, case: Case) -> dict[str, SideRun]:
        played = case.reading.take.side_runs
        # Once it is played, the earlier sets need not be checked again to know that it was wanted.
        if plays.WIN + plays.LIVE not in played and self._obstacle(case):
            return {}
        return {
            name + plays.LIVE: plays.live_play(boot, plays.first_level(end), name == plays.LOSS)
            for name, (boot, end) in _stepped(played).items()
        }

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterator[GateResult]:
        played = case.reading.take.side_runs
        if not (wanted := self.side_runs(case)):
            result = doubt(f"The live audit was not played, as {self._obstacle(case)}.")
        elif any(played[name].actions != run.actions for name, run in wanted.items()):
            raise TesterError("evidence_invalid", "The live audit did not play what was planned.")
        else:
            result = live_gate(live_plays(played), music_peak_db(played))
        yield result.model_copy(update={"gate": self.names[0]})

    def _obstacle(self, case: Case) -> str | None:
        if any(each.status != "satisfied" for each in case.reading.candidates):
            return "the roll's proof is incomplete"
        played = case.reading.take.side_runs
        if any(name not in played for each in self.earlier for name in each.side_runs(case)):
            return "other side runs come first"
        results = (result for each in self.earlier for result in each.check(case, {}))
        return next(
            (f"{result.gate} did not pass" for result in results if not result.passed), None
        )


def rehearsal_in(played: Mapping[str, Recording]) -> Rehearsal:
    return Rehearsal.model_validate_json(played[MIX].samples[0].reading)


def music_peak_db(played: Mapping[str, Recording]) -> float:
    mix = rehearsal_in(played).mix
    return max(mix.music) if mix else 0


def live_plays(played: Mapping[str, Recording]) -> dict[str, Play]:
    return {
        name: Play(
            Hearing.model_validate_json(last.reading), plays.first_level(end), last.at_ms / 1000
        )
        for name, (_, end) in _stepped(played).items()
        if name + plays.LIVE in played
        for last in played[name + plays.LIVE].samples[-1:]
    }


def _stepped(played: Mapping[str, Recording]) -> dict[str, tuple[Journal, Journal]]:
    """Each play on the virtual clock, as it was after the boot and at the end."""
    read = {name: plays.journals(played[name]) for name in plays.STEPPED if name in played}
    return {name: (boot, end) for name, (boot, *_, end) in read.items() if boot and end}
