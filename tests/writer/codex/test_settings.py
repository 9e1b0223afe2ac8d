import pytest

from playwitness.intake.errors import UsageError
from playwitness.intake.typed import validated
from playwitness.writer.codex import Codex
from playwitness_contracts.codex import CodexSettings
from playwitness_contracts.verdict import TesterError


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"base_url": "http://models.example/v1", "key_env": "KEY"}, "unencrypted"),
        ({"base_url": "https://me:sk-typed@models.example"}, "base_url: it holds a user name"),
        ({"key_env": "sk-typed"}, "key_env: write the variable's name"),
        ({"price_in": 1}, "both price_in and price_out"),
    ],
)
def test_the_rules_for_a_model_apply_and_no_key_is_repeated(values, advice):
    with pytest.raises(UsageError, match=advice) as raised:
        validated(CodexSettings, values, "playwitness.toml")
    assert "sk-typed" not in str(raised.value)


def test_a_missing_program_says_how_to_install_it(tmp_path):
    with pytest.raises(TesterError, match="npm install") as raised:
        Codex(CodexSettings(program=str(tmp_path / "missing"))).check()
    assert raised.value.verdict.subtype == "writer_process_exit"


def test_a_missing_or_exposed_key_says_how_to_supply_it(fake, monkeypatch, tmp_path):
    Codex(CodexSettings(program=str(fake.program))).check()
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(TesterError, match=r"\[writer.codex\].*OPENAI_API_KEY") as raised:
        Codex(CodexSettings(program=str(fake.program))).check()
    assert raised.value.verdict.subtype == "writer_authentication"
    (tmp_path / "key").write_text("a-whole-key")
    (tmp_path / "key").chmod(0o644)
    with pytest.raises(TesterError, match="chmod 600"):
        Codex(CodexSettings(program=str(fake.program), key_file=str(tmp_path / "key"))).check()
