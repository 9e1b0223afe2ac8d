import pytest

from playwitness.intake.games import Game
from playwitness.intake.manifest import MAX_MANIFEST_BYTES, read_manifest
from playwitness_contracts.actions import Drag, Key, Move, Scroll, Tap, Text, Wait
from playwitness_contracts.recording import MOBILE, Viewport
from playwitness_contracts.verdict import TesterError
from tests.support.trees import write_tree


@pytest.fixture
def read(tmp_path):
    return lambda text: read_manifest(Game("g", write_tree(tmp_path, {"game.toml": text})))


def test_a_walkthrough_is_typed_one_action_to_a_line(read):
    lines = [
        "Tap 10, 20",
        "drag 1 2 3 4",
        "",
        "move 5 6",
        "key a Space",
        "type 你 好",
        "scroll down",
    ]
    assert read('walkthrough = """\n' + "\n".join(lines) + '\nwait\n"""').walkthrough == (
        Tap(x=10, y=20),
        Drag(x=1, y=2, to_x=3, to_y=4),
        Move(x=5, y=6),
        Key(keys=("a", "Space")),
        Text(text="你 好"),
        Scroll(direction="down"),
        Wait(ms=600),
    )


def test_a_list_may_mix_lines_and_tables(read):
    text = 'walkthrough = ["tap 1 2", { type = "key", keys = ["d"], keep_down = true }]'
    assert read(text).walkthrough == (Tap(x=1, y=2), Key(keys=("d",), keep_down=True))


@pytest.mark.parametrize(("ms", "count"), [(100, 1), (601, 2), (1250, 3), (60000, 100)])
def test_a_long_wait_becomes_several_that_add_up(read, ms, count):
    waits = read(f'walkthrough = "wait {ms}ms"').walkthrough
    assert (len(waits), sum(wait.ms for wait in waits)) == (count, ms)


@pytest.mark.parametrize(
    ("typed", "viewport"),
    [
        ('"mobile"', MOBILE),
        ('"390x844 touch"', MOBILE),
        ('"800 × 600"', Viewport(width=800, height=600)),
        ("[800, 600]", Viewport(width=800, height=600)),
        ("{ width = 390, height = 844, touch = true }", MOBILE),
    ],
)
def test_a_viewport_has_several_spellings(read, typed, viewport):
    assert read(f"viewport = {typed}").viewport == viewport


def test_a_file_saved_by_notepad_reads_the_same(read):
    assert read('\ufeffprofile = "puzzle"\r\nbrief = "连连看"\r\n').brief == "连连看"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('profil = "puzzle"', "Did you mean profile?"),
        ('judges = ["mine"]', "judges is not a known key"),
        ("max_actions = 99999", "max_actions is not a known key"),
        ("profile = puzzle", "line 1"),
        ('brief = "连连看"'.encode("gbk"), "Save it as UTF-8"),
        ('entry = "../other/index.html"', "inside the game's folder"),
        ('walkthrough = ["tap start"]', "'tap start' is not an action"),
        ('walkthrough = ["wait 2s"]', "'wait 2s' is not an action"),
        ('walkthrough = ["wait 2"]', "100 to 60000 ms"),
        ('walkthrough = ["tap -1 5"]', "walkthrough.1.tap.x"),
        ('viewport = "big"', "desktop, mobile"),
        pytest.param("#" * (MAX_MANIFEST_BYTES + 1), "Shorten it", id="huge"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="nested"),
    ],
)
def test_a_broken_manifest_is_a_tester_error_that_says_what_is_wrong(read, text, message):
    with pytest.raises(TesterError) as raised:
        read(text)
    assert raised.value.verdict.subtype == "profile_contract_error"
    assert message in str(raised.value)


def test_a_lone_page_ignores_the_manifest_of_another_page(tmp_path):
    write_tree(tmp_path, {"a.html": "", "b.html": "", "game.toml": 'entry="a.html"\nbrief="A"'})
    briefs = [read_manifest(Game(name, tmp_path / f"{name}.html")).brief for name in "ab"]
    assert briefs == ["A", ""]
