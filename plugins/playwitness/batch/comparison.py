"""Accept rates by group, and the differences between groups on the tasks that they share. Pure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from playwitness.batch.chains import Chain, chains
from playwitness.batch.rates import holm, paired_interval, paired_p, wilson
from playwitness.intake.errors import UsageError
from playwitness.review.index import NO_GENRE
from playwitness_contracts.base import Record
from playwitness_contracts.result import Result

NO_VALUE = "(none)"
MAX_PAIRED_GROUPS = 30
"""That is 435 pairs. Nobody reads more, and their number grows with the square."""
SIGNIFICANCE = 0.05
"""The same level as the intervals'."""


class Rate(Record):
    games: int
    """The denominator: undecided games are in it, and shadow runs are not."""
    accepted: int
    """On the first pass. A game that needed a repair is among the rejected."""
    rejected: int
    inconclusive: int
    tester_error: int
    accepted_after_repair: int
    shadow: int
    rate: float | None
    """None, as is the interval, when every run was a shadow run."""
    low: float | None
    high: float | None


class Group(Record):
    name: str
    overall: Rate
    genres: dict[str, Rate]


class Pair(Record):
    """The first group's rate less the second's, each shared task counting once."""

    first: str
    second: str
    tasks: int
    first_better: int
    second_better: int
    games_left_out: int
    difference: float
    low: float
    high: float
    p: float
    p_holm: float

    @property
    def is_clear(self) -> bool:
        return self.p_holm < SIGNIFICANCE


class Comparison(Record):
    by: str
    groups: tuple[Group, ...]
    """The highest rate first."""
    pairs: tuple[Pair, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Sample(Chain):
    folder: str
    group: str
    task: str

    @property
    def is_shadow(self) -> bool:
        return self.latest.mode == "shadow"


Tasks = Mapping[str, Sequence[bool]]
"""Whether each sample of each task was accepted."""


def default_grouping(folders: Mapping[str, Sequence[Result]]) -> str:
    return "model" if any(r.model for results in folders.values() for r in results) else "folder"


def samples(folders: Mapping[str, Sequence[Result]], by: str) -> list[Sample]:
    """`by` is `folder`, or a field of the results."""
    found = [
        Sample(chain.runs, folder, _group(chain.latest, folder, by), _task(chain.latest, by))
        for folder, results in folders.items()
        for chain in chains(results)
    ]
    if not found:
        raise UsageError(f"There is no result in {', '.join(folders)}. Run check there first.")
    if all(each.group == NO_VALUE for each in found):
        raise UsageError(f"No game has a {by}. Add that column to the manifest, or change --by.")
    return sorted(found, key=lambda each: (each.group, each.latest.game, each.folder))


def compare(found: Sequence[Sample], by: str) -> Comparison:
    members = _split(found, lambda each: each.group)
    groups = sorted((_summary(*each) for each in members.items()), key=_best_first)
    tasks = {group.name: _tasks(members[group.name]) for group in groups}
    pairs = _pairs(tasks) if len(groups) <= MAX_PAIRED_GROUPS else ()
    notes = tuple(_notes(found, tasks, pairs))
    return Comparison(by=by, groups=tuple(groups), pairs=pairs, notes=notes)


def _group(result: Result, folder: str, by: str) -> str:
    return folder if by == "folder" else getattr(result, by) or NO_VALUE


def _task(result: Result, by: str) -> str:
    """Variants are compared on the models that they share."""
    return (result.model if by == "variant" else result.variant) or result.game


def _split(found: Iterable[Sample], key: Callable[[Sample], str]) -> dict[str, list[Sample]]:
    parts = defaultdict(list)
    for each in found:
        parts[key(each)].append(each)
    return dict(sorted(parts.items()))


def _summary(name: str, found: Sequence[Sample]) -> Group:
    genres = _split(found, lambda each: each.latest.genre or NO_GENRE)
    return Group(name=name, overall=_rate(found), genres={g: _rate(s) for g, s in genres.items()})


def _best_first(group: Group) -> float:
    return 1 if group.overall.rate is None else -group.overall.rate


def _rate(found: Sequence[Sample]) -> Rate:
    counted = [each for each in found if not each.is_shadow]
    outcomes = Counter(each.first_pass for each in counted)
    low, high = wilson(outcomes["accept"], len(counted)) if counted else (None, None)
    return Rate(
        games=len(counted),
        accepted=outcomes["accept"],
        rejected=outcomes["reject"],
        inconclusive=outcomes["inconclusive"],
        tester_error=outcomes["tester_error"],
        accepted_after_repair=sum(each.repaired and each.latest.accepted for each in counted),
        shadow=len(found) - len(counted),
        rate=outcomes["accept"] / len(counted) if counted else None,
        low=low,
        high=high,
    )


def _tasks(found: Sequence[Sample]) -> Tasks:
    by_task = _split((each for each in found if not each.is_shadow), lambda each: each.task)
    return {task: [each.first_pass == "accept" for each in part] for task, part in by_task.items()}


def _pairs(tasks: Mapping[str, Tasks]) -> tuple[Pair, ...]:
    pairs = [pair for names in combinations(tasks, 2) if (pair := _pair(*names, tasks))]
    adjusted = zip(pairs, holm([pair.p for pair in pairs]), strict=True)
    return tuple(pair.model_copy(update={"p_holm": p_holm}) for pair, p_holm in adjusted)


def _pair(first: str, second: str, tasks: Mapping[str, Tasks]) -> Pair | None:
    """Both sides give a task the same number of samples, or its sign would not be a fair coin."""
    ours, theirs = tasks[first], tasks[second]
    matched = [list(zip(ours[task], theirs[task], strict=False)) for task in ours if task in theirs]
    if not matched:
        return None
    differences = [Fraction(sum(a - b for a, b in games), len(games)) for games in matched]
    low, high = paired_interval(differences)
    played = sum(map(len, (*ours.values(), *theirs.values())))
    return Pair(
        first=first,
        second=second,
        tasks=len(matched),
        first_better=sum(each > 0 for each in differences),
        second_better=sum(each < 0 for each in differences),
        games_left_out=played - 2 * sum(map(len, matched)),
        difference=float(sum(differences) / len(differences)),
        low=low,
        high=high,
        p=(p := paired_p(differences)),
        p_holm=p,
    )


def _notes(
    found: Sequence[Sample], tasks: Mapping[str, Tasks], pairs: Sequence[Pair]
) -> Iterator[str]:
    if shadow := sum(each.is_shadow for each in found):
        yield f"Shadow runs are outside every rate and pair: {shadow} of {len(found)}."
    if repaired := sum(each.repaired and not each.is_shadow for each in found):
        yield f"Rates are of the first pass, so repaired games count as rejected: {repaired}."
    if any(len(games) > 1 for group in tasks.values() for games in group.values()):
        yield (
            "Some tasks have several samples. A group's interval holds for these tasks only; "
            "a paired difference counts each task once, and so speaks of other tasks like them."
        )
    rated = sum(map(bool, tasks.values()))
    if len(tasks) == 1:
        yield "There is only one group. Name another output folder, or change --by."
    elif len(tasks) > MAX_PAIRED_GROUPS:
        yield f"No pairs are compared among more than {MAX_PAIRED_GROUPS} groups."
    elif apart := rated * (rated - 1) // 2 - len(pairs):
        yield (
            f"Pairs of groups that share no task: {apart}. "
            "Games are paired by the manifest's variant column, or else by their ids."
        )
