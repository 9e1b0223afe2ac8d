import os
from decimal import Decimal

import pytest
from pydantic import ValidationError

from playwitness.models.keys import read_key
from playwitness.models.transport import endpoint
from playwitness_contracts.models import ModelConfig
from playwitness_contracts.verdict import TesterError
from tests.support.model_servers import KEY


def config(**changes):
    return ModelConfig(**{"api": "openai", "base_url": "http://[::1]", "model": "m", **changes})


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"base_url": "https://me:secret@example.com"}, "user name"),
        ({"base_url": "https://example.com/v1?key=secret"}, "query"),
        ({"base_url": "https://example.com/#secret"}, "fragment"),
        ({"base_url": "localhost:8000"}, "http or https"),
        ({"base_url": "http://localhost:port"}, "http or https"),
        ({"base_url": "http://localhost.example.com", "key_env": "K"}, "unencrypted"),
        ({"base_url": "http://192.0.2.1", "key_file": "/k"}, "unencrypted"),
        ({"key_env": "sk_secret"}, "never the key"),
        ({"key_file": "model.key"}, "full path"),
        ({"price_in": -1}, "greater than or equal to 0"),
        ({"price_in": float("nan")}, "finite"),
        ({"thinking": "adaptive"}, "Set effort"),
        ({"api": "anthropic", "send_seed": True}, "no seed"),
        ({"api": "anthropic", "thinking": "budget", "max_tokens": 3000}, "below max_tokens.actor"),
    ],
)
def test_a_bad_setting_is_refused_without_repeating_it(changes, advice):
    with pytest.raises(ValidationError, match=advice) as refused:
        config(**changes)
    assert "secret" not in str(refused.value)


def test_a_price_is_the_decimal_that_was_typed():
    assert config(price_in=0.1).price_in == Decimal("0.1")


@pytest.mark.parametrize(
    ("api", "path", "expected"),
    [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/v1/", "/v1/chat/completions"),
        ("openai", "/api", "/api/v1/chat/completions"),
        ("openai", "/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("openai", "/chat/completions", "/chat/completions"),
        ("anthropic", "/", "/v1/messages"),
        ("anthropic", "/v1", "/v1/messages"),
        ("anthropic", "/v1/gateway", "/v1/gateway/v1/messages"),
    ],
)
def test_a_base_url_works_with_or_without_its_version(api, path, expected):
    host = "https://v2.example.com"
    assert endpoint(config(api=api, base_url=host + path)) == host + expected


@pytest.fixture
def key_file(tmp_path):
    path = tmp_path / "my model.key"
    path.write_text(f"{KEY}\r\n", "utf-8-sig")
    path.chmod(0o600)
    return path


def test_the_variable_wins_over_the_file(key_file, monkeypatch):
    both = config(key_env="TEST_MODEL_KEY", key_file=str(key_file))
    assert read_key("eye", both).reveal() == KEY
    monkeypatch.setenv("TEST_MODEL_KEY", "another-key\n")
    assert read_key("eye", both).reveal() == "another-key"


def test_a_key_file_that_is_not_private_is_refused_with_the_fix(key_file, monkeypatch):
    key_file.chmod(0o640)
    with pytest.raises(TesterError, match=f"chmod 600 '{key_file}'"):
        read_key("eye", config(key_file=str(key_file)))
    monkeypatch.setattr(os, "getuid", lambda: key_file.stat().st_uid + 1)
    with pytest.raises(TesterError, match="chown"):
        read_key("eye", config(key_file=str(key_file)))


@pytest.mark.parametrize(("name", "cause"), [("absent", "cannot be read"), ("", "regular file")])
def test_a_key_file_must_be_a_file(tmp_path, name, cause):
    with pytest.raises(TesterError, match=cause):
        read_key("eye", config(key_file=str(tmp_path / name)))


@pytest.mark.parametrize("value", ["", "short", f"{KEY}\nmore", f"{KEY}é"], ids=range(4))
def test_an_unusable_key_is_in_no_frame_of_the_traceback(monkeypatch, value):
    monkeypatch.setenv("TEST_MODEL_KEY", value)
    with pytest.raises(TesterError, match=r"TEST_MODEL_KEY .* Put the") as refused:
        read_key("eye", config(key_env="TEST_MODEL_KEY"))
    assert refused.value.verdict.subtype == "environment_error"
    assert "sentinel" not in repr([entry.locals for entry in refused.traceback[1:]])
    assert "sentinel" not in str(refused.value)
