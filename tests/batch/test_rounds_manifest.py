from decimal import Decimal

import pytest

from playwitness.batch.rounds import Attempt
from playwitness.batch.rounds_manifest import written_games
from playwitness.intake.errors import UsageError
from tests.support.trees import write_tree

HEADER = "path;model;variant;Cost;Tokens out;wall_seconds;finished;repairs\n"


def read(folder, rows):
    write_tree(folder, {"a.html": "<p>", "round.csv": HEADER + rows})
    return written_games(folder / "round.csv")


def test_the_generators_figures_go_with_the_result(tmp_path):
    made, unwritten = read(tmp_path, "a.html;m;x;1.25;900;60;TRUE;1\nb.html;m;y;;;;no;")
    assert made.attempt(lambda game: game.path.name) == Attempt(
        "a.html", cost=Decimal("1.25"), earlier_seconds=60, tokens_out=900, repairs=1
    )
    assert unwritten.attempt(pytest.fail) == Attempt(None, finished=False)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.html;m;y;1,25;;;;", 'line 3: cost is "1,25". Write an amount such as 1.25'),
        ("a.html;m;y;;12.000;;;", "line 3: tokens_out is 12.000. Write a whole number"),
        ("a.html;m;;;;;;", "line 3: .*needs a model and a variant"),
        ("b.html;m;y;;;;;", "line 3: there is no game at .*set finished to false"),
        ("a.html;n;y;;;;;", "has the models m, n"),
    ],
)
def test_a_wrong_row_is_named_before_any_game_is_played(tmp_path, row, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, f"a.html;m;x;;;;;\n{row}")


def test_a_game_is_not_a_manifest(tmp_path):
    with pytest.raises(UsageError, match="is not a batch manifest"):
        written_games(write_tree(tmp_path, {"a.html": "<p>"}))
