import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.intake.submission import Shard, submitted
from playwitness.intake.tables import read_table
from tests.support.trees import write_tree

GAMES = {"a/snake.html": "", "b/snake.html": "", "宝石 1/index.html": ""}
CLEAN = """path,model,variant,profile,brief,label
a/snake.html,gpt,v1,smoke,"Eat, grow; win",good
b/snake.html,qwen,v1,,,bad
宝石 1,qwen,v2,,,
"""
EXPECTED = [
    ("gpt-v1-snake", "a/snake.html", "gpt", "v1", "smoke", "Eat, grow; win", "good"),
    ("qwen-v1-snake", "b/snake.html", "qwen", "v1", None, None, "bad"),
    ("宝石 1", "宝石 1", "qwen", "v2", None, None, None),
]
FROM_A_SPREADSHEET = (
    "\ufeffGames of May, by path;;;;;;\r\n;;;;;;\r\n"
    "Label ;PATH;Model;Variant;Profile;Brief;\r\n"
    'good;a\\snake.html;gpt;v1;Smoke;"Eat, grow; win";\r\n\r\n;;;;;;\r\n'
    "bad; ./b/snake.html ;qwen;v1\r\n;宝石 1/;qwen;v2;;;\r\n;;;;;;"
)
AS_LINES = "\r\n\r\n".join(
    json.dumps({key.title(): cell or None for key, cell in row.items()})
    for row in csv.DictReader(io.StringIO(CLEAN))
)


def listed(folder, text, name="games.csv"):
    (write_tree(folder, GAMES) / name).write_bytes(text if type(text) is bytes else text.encode())
    return submitted([folder / name])


def seen(folder, game):
    row, path = game.row, game.path.relative_to(folder).as_posix()
    return game.id, path, row.model, row.variant, row.profile, row.brief, row.label


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("games.csv", CLEAN),
        ("games.csv", f"```csv\n{CLEAN}```\n"),
        ("GAMES.CSV", FROM_A_SPREADSHEET),
        ("games.tsv", "sep=\t\n" + CLEAN.replace(",", "\t").replace("Eat\t", "Eat,")),
        ("games.csv", CLEAN.replace("\n", "\r") + CLEAN.splitlines()[0]),
        ("games.jsonl", "\ufeff" + AS_LINES),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, name, text):
    assert [seen(tmp_path, game) for game in listed(tmp_path, text, name)] == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,model\na,b", "has no column called path"),
        ("path,modle\na,b", "line 1: modle is not a known column. Rename it to model"),
        ("path,Path\na,b", "the column path is there twice"),
        ("path,model\na,x\n,y", "line 3: it has no path"),
        ("path,brief\na,Eat, grow", "line 2: it has more cells than the header"),
        ('path,brief\n\na,"Eat\nb,grow', "line 3: a quote is not closed"),
        ("path\na/snake.html\na", "line 3: it repeats line 2"),
        ("path\nsnake.html", "counts from the manifest's own folder"),
        ("path\n", "has no rows"),
        ("path\n宝石 1".encode("gbk"), "Save it as CSV UTF-8"),
        (CLEAN.encode("utf-16"), "Save it as CSV UTF-8"),
    ],
)
def test_a_manifest_that_cannot_be_read_names_the_cause(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        listed(tmp_path, text)


@pytest.mark.parametrize("line", ["[1]", '{"path": "a",}', "[" * 100_000])
def test_a_line_that_is_no_object_is_named(tmp_path, line):
    with pytest.raises(UsageError, match=r"line 2: .*one JSON object"):
        listed(tmp_path, '{"path": "a"}\n' + line, "games.jsonl")


def test_a_missing_game_keeps_its_place_and_a_folder_stands_for_its_games(tmp_path):
    games = listed(tmp_path, "path,Model,Tokens Out\na,gpt,7\nnever-written,gpt,")
    assert [(game.id, game.row.extra) for game in games] == [
        ("snake", {"tokens_out": "7"}),
        ("never-written", {}),
    ]


def test_ids_do_not_depend_on_where_the_batch_is(tmp_path):
    files = {"x/v1/snake.html": "", "y/v1/snake.html": ""}
    here, there = ([g.id for g in submitted([write_tree(tmp_path / d, files)])] for d in "ab")
    assert here == there
    assert len(set(here)) == 2


def test_a_wrong_profile_is_refused_with_its_line_before_any_play(tmp_path):
    games = listed(tmp_path, "path,profile\na,smoke\nb,smok")
    with pytest.raises(UsageError, match=r"games.csv, line 3: .*Choose from"):
        Checker(games, None, {"out": tmp_path / "out"})


@pytest.mark.parametrize(("option", "profile"), [(None, "play-loop"), ("smoke", "smoke")])
def test_an_option_prevails_over_a_row_and_a_row_over_the_settings(tmp_path, option, profile):
    class Asked(Exception): ...

    def player(request, snapshot, out):
        raise Asked(request.proof_profile_id, request.profile_source, request.brief)

    (game,) = listed(tmp_path, "path,profile,brief\na,play-loop,Slide")
    (tmp_path / "mine.toml").write_text('profile = "trpg"\nbrief = "Roll"\nout = "out"')
    with pytest.raises(Asked) as asked:
        Checker([game], tmp_path / "mine.toml", {"profile": option}).decide(game, "0" * 64, player)
    assert asked.value.args == (profile, "caller", "Slide")


@given(
    cells=st.lists(st.text(st.sampled_from('a宝 ,;\t"\n='), max_size=6), min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
)
def test_any_cell_survives_being_saved(tmp_path_factory, cells, separator):
    file = tmp_path_factory.getbasetemp() / "cells.csv"
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        rows = [("path", "brief"), *(("a", cell) for cell in cells)]
        csv.writer(stream, delimiter=separator).writerows(rows)
    read = [row.get("brief", "") for _, row in read_table(file, ("path", "brief"))]
    assert read == [cell.strip() for cell in cells]


@given(ids=st.sets(st.text(max_size=3), max_size=20), of=st.integers(1, 7))
def test_shards_share_out_every_game_once_and_evenly(ids, of):
    shares = [Shard(number, of).share(ids) for number in range(1, of + 1)]
    assert sorted(each for share in shares for each in share) == sorted(ids)
    assert max(map(len, shares)) - min(map(len, shares)) <= 1


@pytest.mark.parametrize("typed", ["0/4", "5/4", "1", "1/0", "", "a/b"])
def test_a_wrong_shard_is_refused(typed):
    with pytest.raises(UsageError, match="from 1/4 to 4/4"):
        Shard.parse(typed)
