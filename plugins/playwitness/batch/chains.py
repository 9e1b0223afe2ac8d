"""A game and its repairs count as one game."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from playwitness_contracts.result import Result
from playwitness_contracts.verdict import Outcome


@dataclass(frozen=True)
class Chain:
    runs: tuple[Result, ...]
    """The latest, then each parent that was found."""

    @property
    def latest(self) -> Result:
        return self.runs[0]

    @property
    def repaired(self) -> bool:
        return self.latest.parent_run_id is not None

    @property
    def first_pass(self) -> Outcome:
        """Only a reject is ever repaired."""
        return "reject" if self.repaired else self.latest.outcome


def chains(results: Sequence[Result], earlier: Iterable[Result] = ()) -> list[Chain]:
    """One for each result that no other repairs. `earlier` are parents outside the batch."""
    by_run_id = {each.run_dir.name: each for each in (*earlier, *results)}
    repaired = {each.parent_run_id for each in results}
    return [_chain(each, by_run_id) for each in results if each.run_dir.name not in repaired]


def _chain(latest: Result, by_run_id: Mapping[str, Result]) -> Chain:
    runs = [latest]
    while (parent := by_run_id.get(runs[-1].parent_run_id or "")) and parent not in runs:
        runs.append(parent)
    return Chain(tuple(runs))
