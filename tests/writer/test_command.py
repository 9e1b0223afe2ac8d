from decimal import Decimal

import pytest

from playwitness.intake.settings import Settings
from playwitness.writer.choosing import writer_for
from playwitness_contracts.verdict import TesterError

EYE = {"api": "openai", "base_url": "https://m.test", "model": "m", "key_env": "EYE"}


@pytest.fixture
def reply_of(tmp_path, monkeypatch):
    for name in ("EYE", "PLAYWITNESS_TOKEN", "AGENT"):
        monkeypatch.setenv(name, "set")

    def reply_of(command):
        writer = writer_for(Settings(models={"eye": EYE}, writer={"command": command}))
        with writer.thread(tmp_path, "") as thread:
            return thread.turn("Go", seconds=60, funds=Decimal(1)).text

    return reply_of


def test_a_command_gets_the_environment_without_the_keys_of_others(reply_of):
    assert reply_of('echo "${EYE-no} ${PLAYWITNESS_TOKEN-no} $AGENT"') == "no no set"


def test_a_command_that_fails_is_told_what_it_was_not_given(reply_of):
    with pytest.raises(TesterError, match="not given EYE, PLAYWITNESS_TOKEN"):
        reply_of("exit 1")
