from playwitness.batch.results import (
    RESULTS_FILE,
    append_result,
    read_results,
    set_aside_results,
    write_results,
)
from playwitness.intake.checker import Checker
from playwitness.intake.games import Game
from playwitness_contracts.verdict import TesterError


def test_records_outlast_a_torn_line_and_a_resumed_batch_that_is_killed_in_turn(tmp_path):
    checker, error = Checker([], None, {"out": tmp_path}), TesterError("environment_error", "No.")
    a, b, newer_a = (checker.refuse(Game(name, tmp_path / name), error) for name in "aba")
    write_results(tmp_path, [a, b])
    with (tmp_path / RESULTS_FILE).open("ab") as file:
        file.write(b'{"game": "c\0\0\xff')
    assert set_aside_results(tmp_path) == [a, b]
    append_result(tmp_path, newer_a)
    assert read_results(tmp_path) == [newer_a]
    assert set_aside_results(tmp_path) == [newer_a, b]
