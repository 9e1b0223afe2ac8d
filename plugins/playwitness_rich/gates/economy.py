"""Economy, or `profit_path_win`: some play wins, and idle play does not."""

from collections import Counter
from collections.abc import Iterator

from playwitness.proof.values import quote
from playwitness_contracts.decision import GateResult
from playwitness_rich.books import ROUNDING, Books, figure, rounds
from playwitness_rich.events import OrderOpened, RoundWon, of_kind
from playwitness_rich.gates.plays import IDLE, MAX_IDLE_SECONDS, Plays
from playwitness_rich.gates.results import defect, passed, undecided
from playwitness_rich.settings import System

WIN = "rich-business.round-won"


def economy(plays: Plays) -> GateResult:
    best, side = plays.best, plays.side(IDLE)
    assert side is not None
    idle = [each for each in side.heard if each.at <= plays.idle_end]
    goal, waited = figure(best.terms.goal), figure(plays.idle_seconds)
    if wins := of_kind(idle, RoundWon):
        income = figure(wins[0].event.income)
        return defect("resource", f"With no input, the round is won: income {income} of {goal}.")
    if not best.is_won:
        return _no_win(best, rounds(idle))
    earned = f"{figure(best.income)} of the goal of {goal}"
    if best.income < best.terms.goal - ROUNDING:
        return defect("resource", f"The round is won when its orders have earned only {earned}.")
    if WIN in plays.unproven:
        why = plays.unproven[WIN].rstrip(".")
        return undecided("presentation", f"The reported win was not confirmed: {why}.")
    if (best.terms.seconds or 0) > MAX_IDLE_SECONDS and not rounds(idle)[0].ending:
        return undecided("resource", f"Idle play stops at {waited} s. Shorten the round.")
    return passed(f"A play won, earning {earned}. {waited} s of idle play did not.")


def _no_win(best: Books, idle: list[Books]) -> GateResult:
    goal, figures = figure(best.terms.goal), tuple(_figures(best))
    departures = [each for books in (best, *idle) for each in books.departures]
    ceiling, system, why = min(_ceilings(best), default=(best.terms.goal, "resource", ""))
    if ceiling < best.terms.goal - ROUNDING:
        if not departures:
            reason = f"No play can earn more than {figure(ceiling)} of the goal of {goal}: {why}."
            return defect(system, reason, *figures)
        figures += (f"The figures of round-started prove nothing, since {departures[0]}.",)
    reason = f"No win was found. The best play earned {figure(best.income)} of the goal of {goal}."
    is_poor = any(_is_too_dear(best, *each) for each in _unfilled(best))
    return undecided("resource" if is_poor else "order", reason, *figures)


def _ceilings(books: Books) -> Iterator[tuple[float, System, str]]:
    """Bounds on any play's income, which follow from the round's own terms."""
    terms = books.terms
    dearest = max((each.reward for each in terms.prices), default=0)
    if (limit := terms.order_limit) is not None:
        yield (
            limit * dearest,
            "order",
            f"{limit} orders come, paying at most {figure(dearest)} each",
        )
    if terms.other_income:
        return
    made = [(books.costs[p.kind], p) for p in terms.prices if p.kind in books.costs]
    balance, costs = figure(terms.balance), [cost for cost, _ in made]
    if not made:
        yield 0, "merge", "no shop or recipe gives anything that is ordered"
    elif min(costs) > terms.balance + ROUNDING:
        yield 0, "resource", f"any order costs {figure(min(costs))} or more, from {balance} in hand"
    elif all(price.reward < cost for cost, price in made):
        # Income is at most this share of what is spent, and only the balance and income can be.
        cost, price = max(made, key=lambda each: each[1].reward / each[0])
        yield (
            terms.balance * price.reward / (cost - price.reward),
            "resource",
            f"every order loses money, so the {balance} in hand run out. At best, "
            f"{quote(price.kind)} costs {figure(cost)} to make and pays {figure(price.reward)}",
        )


def _figures(best: Books) -> Iterator[str]:
    unfilled = _unfilled(best)
    yield (
        f"Best play: income {figure(best.income)} of {figure(best.terms.goal)}, from {best.filled} "
        f"of {best.filled + len(unfilled)} orders. It spent {figure(best.spent)} on items, and its "
        f"balance went from {figure(best.terms.balance)} to {figure(best.balance)}."
    )
    causes = [(_cause(best, order, balance), order.reward) for order, balance in unfilled]
    for cause, count in Counter(cause for cause, _ in causes).most_common():
        worth = figure(sum(reward for each, reward in causes if each == cause))
        yield f"Orders lost {cause}: {count}, worth {worth}."
    if best.ending is None:
        yield "That play came to no ending."
    elif seconds := best.terms.seconds:
        yield f"The round's time limit is {figure(seconds)} s."


def _unfilled(books: Books) -> list[tuple[OrderOpened, float]]:
    return [*books.lost, *((order, books.balance) for order in books.orders.values())]


def _cause(books: Books, order: OrderOpened, balance: float) -> str:
    if order.kind not in books.costs:
        return "to a kind that no shop or recipe gives"
    if _is_too_dear(books, order, balance):
        return "to a balance too low to make them"
    return "to the end of the play" if order.order_id in books.orders else "to their time limit"


def _is_too_dear(books: Books, order: OrderOpened, balance: float) -> bool:
    return books.costs.get(order.kind, 0) > balance + ROUNDING
