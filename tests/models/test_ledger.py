import subprocess
import sys
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness.models.ledger import Account, Book, FileLedger
from playwitness_contracts.models import CostCaps
from playwitness_contracts.verdict import TesterError

CAPS = CostCaps(roll=2, chain=3, batch=5)
ONE = Decimal(1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out" / "cost.jsonl"


def book(path, chain="c", roll="1", batch="b"):
    return Book(FileLedger(path), Account(batch, chain, roll))


@pytest.mark.parametrize(
    ("chain", "roll", "message"),
    [
        ("c", "1", "1.5 USD, and the roll has 0 left of 2. Raise roll under"),
        ("c", "2", "the chain has 1 left of 3. Raise chain under"),
        ("e", "1", "the batch has 1 left of 5. Raise batch under"),
    ],
)
def test_a_refusal_names_the_need_what_is_left_and_the_setting(path, chain, roll, message):
    book(path).reserve({"a": Decimal(2)}, CAPS)
    book(path, "d").charge("writer", Decimal(2))
    with pytest.raises(TesterError, match=message):
        book(path, chain, roll).reserve({"x": ONE, "y": Decimal("0.5")}, CAPS)
    assert book(path).total("batch") == 4


def test_only_an_open_reservation_is_settled(path):
    mine = book(path)
    mine.reserve({"a": ONE}, CAPS)
    with pytest.raises(TesterError, match="already holds"):
        mine.reserve({"a": ONE}, CAPS)
    mine.settle("a", Decimal("0.25"))
    for name in ("a", "never reserved"):
        with pytest.raises(TesterError, match="no open reservation"):
            mine.settle(name, Decimal(0))
    assert mine.total("roll") == Decimal("0.25")


@pytest.mark.parametrize(
    ("items", "total"),
    [(["0.11684088"], "0.11684"), (["0.015625"], "0.01563"), (["0.000004"] * 2, "0.00001")],
)
def test_a_total_is_summed_exactly_and_rounded_once(path, items, total):
    for item in items:
        book(path, "name\udcff").charge("writer", Decimal(item))
    assert str(book(path, "name\udcff").total("chain")) == total


SPENDER = """
import os, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from playwitness.models.ledger import Account, Book, FileLedger
from playwitness_contracts.models import CostCaps
book = Book(FileLedger(Path(sys.argv[1])), Account("b", str(os.getpid()), "1"))
print(book.total("roll"), flush=True)
caps = CostCaps(roll=9, batch=5)
input()
with ThreadPoolExecutor(3) as pool:
    tries = [pool.submit(book.reserve, {str(n): "0.1"}, caps) for n in range(30)]
print(sum(each.exception() is None for each in tries))
"""


def test_caps_hold_across_processes_and_a_dead_ones_reservations_stay(path):
    command = [sys.executable, "-c", SPENDER, path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    spenders = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for spender in spenders:
        spender.stdout.readline()
    for spender in spenders:
        spender.stdin.write(b"\n")
    assert sum(int(spender.communicate(timeout=60)[0]) for spender in spenders) == 50
    assert book(path).total("batch") == 5


def test_a_line_is_read_once_and_damage_refuses_a_new_reader(path):
    mine = book(path)
    mine.charge("writer", ONE)
    path.write_bytes(b"!" + path.read_bytes()[1:])
    assert mine.total("batch") == 1
    with pytest.raises(TesterError, match="damaged"):
        book(path).reserve({"a": ONE}, CAPS)
    path.unlink()
    with pytest.raises(TesterError, match="damaged"):
        mine.reserve({"a": ONE}, CAPS)


def test_a_line_cut_short_by_a_crash_does_not_spoil_the_next(path):
    book(path).charge("writer", ONE)
    path.write_bytes(path.read_bytes() + b'{"kind":"res')
    book(path).charge("writer", ONE)
    assert book(path).total("batch") == 2


def test_a_ledger_that_cannot_be_written_funds_nothing(path):
    path.mkdir(parents=True)
    with pytest.raises(TesterError, match="cannot be used"):
        book(path).reserve({"a": ONE}, CAPS)


STEP = st.tuples(
    st.sampled_from("cd"),
    st.sampled_from("12"),
    st.decimals(0, 2, places=2),
    st.none() | st.decimals(0, 1, places=1),
)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(STEP, min_size=4, max_size=10))
def test_a_reservation_is_granted_exactly_when_it_fits_every_cap(tmp_path_factory, steps):
    path, spent = tmp_path_factory.mktemp("ledger") / "cost.jsonl", []
    for number, (chain, roll, amount, share) in enumerate(steps):
        fits = (
            amount + sum(cost for c, r, cost in spent if (c, r) == (chain, roll)) <= CAPS.roll
            and amount + sum(cost for c, _, cost in spent if c == chain) <= CAPS.chain
            and amount + sum(cost for *_, cost in spent) <= CAPS.batch
        )
        mine = book(path, chain, roll)
        with suppress(TesterError):
            mine.reserve({str(number): amount}, CAPS)
            assert fits
            if share is not None:
                mine.settle(str(number), amount * share)
        if fits:
            spent.append((chain, roll, amount if share is None else amount * share))
        assert mine.total("batch") == sum(cost for *_, cost in spent)
