"""A whole batch in words, the same for pytest and the command line."""

from collections import Counter
from collections.abc import Sequence

from playwitness.harness.wording import OUTCOME_WORDS, printable, shown
from playwitness.review.index import INDEX, is_index
from playwitness_contracts.money import total_cost
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import Outcome


def tally(counts: Counter[Outcome]) -> str:
    return ", ".join(f"{counts[key]} {word}" for key, word in OUTCOME_WORDS.items() if counts[key])


def spent(results: Sequence[Result]) -> str:
    cost = total_cost(result.cost for result in results)
    return f"; models cost {cost.normalize():f}" if cost else ""


def where_to_look(results: Sequence[Result]) -> str:
    out = results[0].run_dir.parents[1]
    if is_index(out / INDEX):
        return printable(f"See them all in {shown(out / INDEX)}")
    why = f"{shown(out)} holds games, or an {INDEX} of its own"
    return printable(f"No index was written: {why}. Choose another output folder.")
