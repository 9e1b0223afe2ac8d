"""Money is a decimal, summed exactly and rounded once."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Annotated

from pydantic import Field

Money = Annotated[Decimal, Field(ge=0, lt=10**12, decimal_places=40)]
"""Bounded, so that a sum is exact within `_SUM_DIGITS`."""

_SUM_DIGITS = 64
_COST_PLACES = Decimal("0.00001")


def exact_sum(items: Iterable[Decimal]) -> Decimal:
    with localcontext(prec=_SUM_DIGITS):
        return sum(items, Decimal(0))


def total_cost(items: Iterable[Decimal]) -> Decimal:
    """Summed exactly, then rounded once."""
    return exact_sum(items).quantize(_COST_PLACES, ROUND_HALF_UP)
