"""What the core does with locked files, plugins' settings, and gates that find a defect."""

import pytest

from playwitness.decision.locked import locked_gate
from playwitness.decision.merge import needs_second_roll
from playwitness.intake.checker import Checker
from playwitness.intake.errors import UsageError
from playwitness.plugins import Plugins
from playwitness.verification import verify
from playwitness_contracts.base import sha256
from playwitness_contracts.decision import GateResult
from playwitness_contracts.verdict import TesterError
from tests.support import tally
from tests.support.checking import check_with
from tests.support.scripted import Run
from tests.support.trees import write_tree

RUN = Run()
TABLE = '[[plugin_settings.rich.tables]]\nfile = "a.json"\nschema_file = "b.json"\n'


def failed(gate, **fields):
    return GateResult(gate=gate, passed=False, reason="No.", fail_system="merge", **fields)


LATCH, LINKAGE = failed("Latch", defect="play"), failed("Linkage", defect="play")
DOUBT = failed("Economy", subtype="gate_undecided", is_doubt=True)
FILES = failed("Tables", defect="files", file="a.json")


@pytest.mark.parametrize(
    ("rolls", "expected"),
    [
        ([[LATCH], [DOUBT, LATCH]], ("reject", "gate_failed", True, "merge")),
        ([[LATCH]], ("inconclusive", "not_reproduced", False, None)),
        ([[LATCH], [LINKAGE]], ("inconclusive", "roll_conflict", False, None)),
        ([[LATCH], []], ("inconclusive", "roll_conflict", False, None)),
        ([[DOUBT], [DOUBT]], ("inconclusive", "gate_undecided", False, "merge")),
        ([[DOUBT], []], ("accept", None, False, None)),
        ([[LATCH, FILES]], ("reject", "gate_failed", True, "merge")),
    ],
)
def test_a_defect_rejects_only_if_it_recurs_or_is_in_a_file(rolls, expected):
    decided = RUN.decide(*(RUN.roll(roll_id=n, gates=each) for n, each in enumerate(rolls, 1)))
    failure = decided.failure
    assert (decided.outcome, decided.subtype) == expected[:2]
    assert (failure.repair_eligible, failure.fail_system) == expected[2:]


def test_a_guessed_profile_excuses_play_but_not_files():
    guessed = Run(profile_source="auto")
    assert guessed.roll(gates=[LATCH]).roll_outcome.outcome == "inconclusive"
    assert guessed.roll(gates=[FILES]).roll_outcome.outcome == "reject"
    assert not needs_second_roll(guessed.roll(gates=[FILES]))


def test_the_locked_gate_lists_what_was_changed_or_removed():
    locked = dict.fromkeys("abc", sha256(b"kept"))
    gate = locked_gate(locked, {"a": b"kept", "b": b"other", "c": None})
    assert gate.reason == 'The locked file "b" was changed. Restore it.'
    assert gate.details == ('"c" was removed.',)


@pytest.fixture
def counter(chromium, tmp_path):
    files = {"index.html": tally.PAGE, "game.js": tally.SCRIPT, "rules.json": "[]", "notes.md": "x"}
    write_tree(tmp_path / "site" / "tally", files)

    def run(path, **settings):
        game = tmp_path / "site" / path
        return check_with(chromium, game, out=tmp_path / "out", profile="smoke", **settings)

    return run


def test_a_locked_file_holds_under_any_profile_even_if_the_page_never_loads_it(counter, tmp_path):
    locked = {"game.js": sha256(tally.SCRIPT.encode()).upper(), "./rules.json": sha256(b"[1]")}
    result = counter("tally/index.html", locked_files=locked, root=tmp_path / "site")
    assert result.failure.reason.endswith('"rules.json" was changed. Restore it.')
    assert (result.subtype, result.failure.file) == ("gate_failed", "rules.json")
    assert verify(result.run_dir, Plugins()) == ()


def test_a_locked_file_that_no_snapshot_holds_is_not_blamed_on_the_game(counter):
    result = counter("tally/index.html", locked_files={"notes.md": sha256(b"x")})
    assert (result.outcome, result.subtype) == ("tester_error", "artifact_unreadable")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("[plugin_settings.rihc]", "Did you mean rich?"),
        ("[plugin_settings.rich]\ntable = []", "Did you mean tables?"),
        (TABLE + "referenses = {}", "tables.1.referenses is not a known key. Did you mean refer"),
        ('[plugin_settings.rich.names]\ntik = "a"', "Did you mean tick?"),
        (TABLE + 'references = { a = "c.json" }', "c.json, which is not among the tables"),
        (TABLE.replace("a.json", "../a.json"), "write a path from the game's folder"),
        ('[locked_files]\n"a.js" = "abc"', "as sha256sum prints it"),
    ],
)
def test_a_wrong_setting_is_a_usage_error_that_says_what_to_write(tmp_path, settings, said):
    write_tree(tmp_path, {"playwitness.toml": settings})
    with pytest.raises(UsageError) as error:
        Checker([], tmp_path / "playwitness.toml", {})
    assert said in str(error.value)


def test_the_request_seals_the_settings_with_their_defaults(cart):
    sealed = cart.playtest.request.plugin_settings["rich"]
    assert (sealed["tables"][0]["id"], sealed["names"]["tick"]) == ("id", "tick")


def test_a_schema_that_the_games_writer_could_loosen_is_refused():
    tables = {"rich": {"tables": [{"file": "a.json", "schema_file": "b.json"}]}}
    request = RUN.request.model_copy(update={"plugin_settings": tables})
    with pytest.raises(TesterError, match=r"b\.json is not locked"):
        Plugins().gate_sets(request)
    assert Plugins().gate_sets(request.model_copy(update={"locked_files": {"b.json": sha256(b"")}}))
