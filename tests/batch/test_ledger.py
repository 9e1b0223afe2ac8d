import json
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from playwitness.batch.ledger import Ledger
from playwitness.batch.ledger_lines import as_line
from playwitness.intake.errors import UsageError
from tests.support.ledgers import line, lines_of, named, rounds_of, write_ledger


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ledger.jsonl"


def read(path, *lines):
    return Ledger(write_ledger(path, lines)).read()


@pytest.mark.parametrize(
    ("fields", "number"),
    [
        ({"run_id": "r1-v2"}, 1),
        ({"run_id": "gpt_r2_candy"}, 2),
        ({"run_id": "run-r10"}, 10),
        ({"run_id": "R3"}, 3),
        ({"run_id": "tower2/r04v1"}, 4),
        ({"run_id": "deepseek-r1-r3-candy", "model": "DeepSeek-R1"}, 3),
        ({"run_id": "deepseek-r1-r1-candy", "model": "deepseek-r1"}, 1),
        ({"run_id": "r21-r2d2", "variant": "r2d2"}, 21),
    ],
)
def test_the_round_is_found_anywhere_in_the_run_id(path, fields, number):
    assert read(path, line() | fields).records[0].round == number


def test_another_tools_spelling_reads_the_same(path):
    theirs = {"RUN_ID": "r1-a", "Decision": " Reject", "Pass_Gate": "FALSE", "finished": 1}
    theirs |= {"fail_system": "Merge", "cost": 0.1, "variant": 3, "repairs": None, "gpu": [1]}
    theirs |= {"infra_flags": {"step_cap_tripped": True, "design_timeout": False}}
    path.write_text(f"\ufeff\r\n{json.dumps(theirs)}\r\n \r\n", "utf-8", newline="")
    (record,) = Ledger(path).read().records
    assert record.model_dump(exclude_none=True) == {
        **{"run_id": "r1-a", "decision": "fix", "pass_gate": False, "finished": True},
        **{"fail_system": "merge", "cost": Decimal("0.1"), "variant": "3"},
        "infra_flags": ("step_cap_tripped",),
    }


def test_rounds_are_ordered_by_number_whatever_the_order_of_lines(path):
    history = read(path, line(10), line(2, fail_system=""), line(10, "farm"), line(9))
    assert [(each[0].round, len(each)) for each in history.rounds] == [(2, 1), (9, 1), (10, 2)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (line(run_id="tower2"), 'run_id is "tower2": it holds no round. Write the round once'),
        (line(run_id="x-r1-r2"), "run_id is .*more than one round"),
        (line(decision="acept"), 'decision is "acept". Write accept or fix'),
        (line(decision="tester_error"), "decision .*Leave out a game that ended in a tester error"),
        (line(pass_gate=None), "pass_gate is missing. Write true or false"),
        (line(finished="soon"), 'finished is "soon". Write true or false'),
        (line(fail_system="sound"), "fail_system .*Write presentation, resource, merge, order"),
        (line(cost=-1), "cost is -1. Write an amount"),
        (line(cost=float("nan")), "cost is NaN"),
        ([1], "is not an object"),
    ],
)
def test_a_bad_line_is_named_with_its_field_and_fix(path, bad, message):
    with pytest.raises(UsageError, match=f"ledger.jsonl, line 2:? {message}"):
        read(path, line(variant="farm"), bad)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"run_id": oops}', "line 1 is not JSON"),
        (b'{"run_id": "r1-\n{"run_id": "r1', "line 1 is not JSON"),
        (json.dumps(line()).encode("utf-16"), "line 1 is not UTF-8"),
    ],
)
def test_only_a_last_line_that_was_cut_off_is_forgiven(path, data, message):
    path.write_bytes(data)
    with pytest.raises(UsageError, match=message):
        Ledger(path).read()


def test_a_kill_at_any_byte_loses_no_saved_record(path):
    first, second, *_ = rounds_of(1)[0]
    saved, cut = f"{as_line(first)}\n".encode(), as_line(second).encode()
    for size in range(1, len(cut)):
        path.write_bytes(saved + cut[:size])
        history = Ledger(path).read()
        assert history.records == (first,)
        assert "line 2 was cut off" in history.notes[0]
    Ledger(path).append(second)
    assert path.read_bytes() == saved + cut + b"\n"
    assert path.with_name("ledger.jsonl.torn").read_bytes() == cut[:-1] + b"\n"


def test_a_whole_last_line_without_its_newline_is_kept(path):
    first, second, *_ = rounds_of(1)[0]
    path.write_text(as_line(first))
    Ledger(path).append(second)
    assert Ledger(path).read().records == (first, second)


def test_writers_side_by_side_lose_nothing(path):
    records = [record for each in rounds_of(0, 1, 2, 3) for record in each]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda record: Ledger(path).append(record), records))
    assert set(Ledger(path).read().records) == set(records)


def test_a_copied_line_counts_once_and_is_reported(path):
    history = read(path, line(), line(variant="farm"), line())
    assert len(history.records) == 2
    assert history.notes == (f"{path}, line 3 repeats line 1 and is not counted.",)


def test_a_run_id_that_is_only_the_round_is_no_copy(path):
    assert len(read(path, *[line(run_id="R3")] * 5).rounds[0]) == 5


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([line(), line(decision="fix")], "lines 1 and 2 are different records of r1-candy"),
        (
            [line(run_id="r1-a") | {"variant": "x"}, line(run_id="r1-b") | {"variant": "X"}],
            "different records of X in round 1",
        ),
        ([line(model="a"), line(2, model="b")], "line 2: model is b, but other lines have a"),
        ([*lines_of(0), line(1, "sixth")], "line 6: run_id r1-sixth is one too many"),
        (named([line(2, "zoo"), *lines_of(0)]), "line 1: variant zoo is unknown"),
    ],
)
def test_a_ledger_that_is_not_one_experiment_is_refused(path, lines, message):
    with pytest.raises(UsageError, match=message):
        read(path, *lines)


def test_a_name_is_the_same_in_any_case_or_unicode_form(path):
    assert read(path, line(model="Café"), line(2, model="cafe\u0301")).models == {"café"}
