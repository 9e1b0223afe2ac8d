"""Every file that people write, as they save it and as they misspell it."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from playwitness.batch.baseline_evidence import read_rows
from playwitness.batch.baseline_input import load_gate
from playwitness.batch.ledger import Ledger
from playwitness.batch.rounds_manifest import written_games
from playwitness.intake.errors import UsageError
from playwitness.intake.games import Game
from playwitness.intake.manifest import read_manifest
from playwitness.intake.settings import load_settings
from playwitness.intake.submission import submitted
from playwitness.pinning.registry import registry_url
from playwitness.pinning.store import PinStore
from playwitness.proof.registry import load_profile, load_profiles
from playwitness.references.formats import parse_registry
from playwitness.references.refusals import Refusal
from playwitness_contracts.verdict import TesterError
from playwitness_match3.standard.audio.theme import read_theme
from tests.support.trees import write_tree

ROOT = Path(__file__).parents[2]
TRPG = ROOT / "proof_profiles/playwitness_profiles/trpg.toml"
HASH = "9f" * 32
GAME = f'''brief = """Café
连连看"""
entry = "pages/play.html"
viewport = {{ width = 640, height = 480 }}
walkthrough = [{{ type = "key", keys = ["d"], keep_down = true }}]
hints.start = ["Go"]
adapters = [{{ source = "bus", name = "won", event = "puzzle.goal-reached" }}]
assets = [{{ path = "art/a.png", sha256 = "{HASH}" }}]
'''
SETTINGS = """out = "build/tests"
words.win = ["Olé"]
cost.roll = 2
round.tokens_out = 9
serve.depth = 3
writer.codex.program = "codex"
references.policies.mine = { consumer_ref = "w", records = [{ record_id = "a", role = "harness_fixture" }] }
models.mine = { api = "openai", base_url = "https://m.test", model = "m", max_tokens.judge = 9 }
"""  # noqa: E501
RUN = {"run_id": "r1-é", "decision": "fix", "pass_gate": False, "finished": True, "cost": 1}
RUN |= {"fail_system": "merge", "variant": "é"}
RECORD = {"record_id": "a", "role": "harness_fixture", "lifecycle": "inactive"}
ROUND = "path,model,variant,finished,tokens_out\na.html,small,é,false,9\n"
ERRORS = (UsageError, TesterError, Refusal)


def theme(file):
    if isinstance(read := read_theme(file.read_bytes()), str):
        raise UsageError(read)
    return read


FILES = {
    "game.toml": (GAME, lambda file: read_manifest(Game("g", file.parent))),
    "playwitness.toml": (SETTINGS, load_settings),
    "pyproject.toml": (f"[tool.playwitness]\n{SETTINGS}", load_settings),
    "profile.toml": (TRPG.read_text("utf-8"), load_profile),
    "gate.toml": (
        '[[criteria]]\ntitle = "Café"\nmeasure = "games"\nbelow = 1\n',
        lambda file: load_gate(str(file)),
    ),
    "ledger.jsonl": (json.dumps(RUN, ensure_ascii=False) + "\n", lambda f: Ledger(f).read()),
    "round.csv": (ROUND, written_games),
    "registry.json": (
        json.dumps({"schema_version": 1, "registry_version": 1, "records": [RECORD]}, indent=1),
        lambda file: parse_registry(file.read_bytes(), file.name),
    ),
    "playwitness.lock": (
        json.dumps({"pins": [{"url": "https://unpkg.com/a", "sha256": None, "source": "a"}]}),
        lambda file: PinStore(file).pins,
    ),
    "audio-theme.json": ((ROOT / "games/gem/audio-theme.json").read_text("utf-8"), theme),
}


@pytest.fixture
def read(tmp_path):
    return lambda name, content: FILES[name][1](write_tree(tmp_path, {name: content}) / name)


@pytest.fixture
def refusal(read):
    def refusal(name, content):
        with pytest.raises(ERRORS) as raised:
            read(name, content)
        return str(raised.value)

    return refusal


@pytest.mark.parametrize("name", FILES)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(read, name):
    text = FILES[name][0]
    assert read(name, text.replace("\n", "\r\n").encode("utf-8-sig")) == read(name, text)


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"audio-theme.json"}))
def test_what_powershell_redirects_is_refused_with_the_encoding_to_use(refusal, name):
    assert "UTF-8" in refusal(name, FILES[name][0].encode("utf-16"))


def test_an_npmrc_saved_by_notepad_still_names_the_registry(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"npm_config_userconfig": str(tmp_path / "none")})
    write_tree(tmp_path, {".npmrc": "\ufeffregistry=https://own.test/\r\n"})
    assert registry_url(tmp_path) == "https://own.test/"


def slips(value):
    """Each key at any depth, with a copy of the whole in which its last letter is doubled."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from ((k, [*value[:index], v, *value[index + 1 :]]) for k, v in slips(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield key, {k + k[-1] * (k == key): v for k, v in value.items()}
            inner = () if key == "example" else slips(item)  # An example may hold any key.
            yield from ((k, {**value, key: v}) for k, v in inner)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k} = {as_toml(v)}" for k, v in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


@pytest.mark.parametrize(
    "name", sorted(FILES.keys() - {"round.csv", "pyproject.toml", "playwitness.lock"})
)
def test_a_misspelt_key_at_any_depth_names_the_right_one(refusal, name):
    is_toml = name.endswith(".toml")
    misspelt = dict(slips((tomllib.loads if is_toml else json.loads)(FILES[name][0])))
    misspelt.pop("mine", None)  # A name that the user chose.
    assert len(misspelt) > 3
    for key, whole in misspelt.items():
        lines = [f"{k} = {as_toml(v)}" for k, v in whole.items()]
        said = refusal(name, "\n".join(lines) if is_toml else json.dumps(whole))
        assert any(f"{words} {key}" in said for words in ("you mean", "Rename it to", "called"))


def test_a_misspelt_key_of_a_profile_that_extends_another_names_the_right_one(tmp_path):
    write_tree(tmp_path, {"a.toml": 'id = "a"\nextends = "trpg"\nalso_require = []'})
    with pytest.raises(TesterError, match="Did you mean also_requires"):
        load_profiles([TRPG, tmp_path / "a.toml"])


def test_a_misspelt_column_that_only_one_command_reads_is_refused_by_that_one(refusal, tmp_path):
    assert "Rename it to finished" in refusal("round.csv", ROUND.replace("finished", "finshed"))
    write_tree(tmp_path, {"games.csv": "path,stored_runs\na.html,b"})
    with pytest.raises(UsageError, match=r"line 2: .*Rename it to stored_run"):
        read_rows(submitted([tmp_path / "games.csv"]))


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {"a.html": ""}))


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        (r'out = "C:\Users\ann"', "Write a path with /"),
        (r'out = "build\tests"', "Write the path with /"),
        ("profile = \u201cpuzzle\u201d", "straight quotes"),
        ("seed =\xa01", "special space"),
        ("```toml\nseed = 1\n```", "Delete the lines with ```"),
        ("seed = 1\rshadow = true\r", "line ends"),
        ("shadow = True", "small letters"),
        ("seed = 1\r\nprofile = puzzle\r\n", "Put text in quotes"),
        ("seed = 1".encode("utf-16-le"), "as UTF-8"),
        ('judges = "eye"', "judges takes a list"),
        ('[words]\nwin = ["Olé"]\nmax_actions = 5', "belongs at the top level"),
    ],
)
def test_a_slip_in_toml_is_told_with_its_fix(refusal, text, fix):
    assert fix in refusal("playwitness.toml", text)


def test_paths_and_hashes_as_windows_writes_them_are_read(read):
    typed = GAME.replace(HASH, HASH.upper())
    for path in ("pages/play.html", "art/a.png"):
        typed = typed.replace(f'"{path}"', f"'{path}'".replace("/", "\\"))
    assert read("game.toml", typed) == read("game.toml", GAME)
    assert read("playwitness.toml", r"out = 'a\b'").out == Path.cwd() / "a/b"


@pytest.mark.parametrize("name", ["Game.toml", "game.TOML", "game.toml.txt"])
def test_a_misnamed_manifest_is_not_passed_over(tmp_path, name):
    with pytest.raises(TesterError, match=rf"{name} .* Rename it to game\.toml"):
        read_manifest(Game("g", write_tree(tmp_path, {name: 'profile = "puzzle"'})))


@pytest.mark.parametrize(
    ("name", "text", "fix"),
    [
        ("playwitness.toml.txt", "seed = 2", "Rename it to playwitness.toml"),
        ("pyproject.toml", "[tool.playwitnes]", "Did you mean .tool.playwitness."),
        ("pyproject.toml", "[playwitness]", "Did you mean .tool.playwitness."),
    ],
)
def test_settings_under_nearly_the_right_name_are_not_passed_over(tmp_path, name, text, fix):
    write_tree(tmp_path, {name: text})
    with pytest.raises(UsageError, match=fix):
        load_settings()


@pytest.mark.parametrize("text", ["tool = 1", "[tool.playwright]"])
def test_a_pyproject_with_nothing_of_ours_is_passed_over(tmp_path, text):
    write_tree(tmp_path, {"pyproject.toml": text})
    assert load_settings().seed == 1


def test_a_table_copied_from_pyproject_counts_in_our_own_file(read):
    assert read("playwitness.toml", "[tool.playwitness]\nseed = 2").seed == 2


def test_settings_that_a_stranger_left_in_a_shared_folder_count_only_when_named(
    tmp_path, monkeypatch
):
    file = write_tree(tmp_path, {"playwitness.toml": "seed = 2"}) / "playwitness.toml"
    if os.getuid() == 0:
        os.chown(file, 4321, -1)
    monkeypatch.setattr(os, "getuid", lambda: 1234)
    assert load_settings().seed == 2
    tmp_path.chmod(0o1777)
    with pytest.raises(UsageError, match="belongs to another user"):
        load_settings()
    assert load_settings(file).seed == 2


def test_a_workbook_is_refused_with_the_format_to_save_it_in(tmp_path):
    with pytest.raises(UsageError, match="CSV UTF-8"):
        submitted([write_tree(tmp_path, {"games.xlsx": b"PK"}) / "games.xlsx"])
