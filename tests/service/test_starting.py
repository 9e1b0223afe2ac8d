import os
import stat

import pytest

from playwitness.intake.errors import UsageError
from playwitness.service.runner import Runner
from playwitness.service.token import take_token
from playwitness_contracts.service import Terms
from tests.support.invoking import invoke


@pytest.fixture
def token_file(tmp_path, monkeypatch):
    monkeypatch.setattr("playwitness.service.token.user_config_path", tmp_path.joinpath)
    return tmp_path / "playwitness" / "service-token"


def test_with_no_variable_a_private_token_file_is_made_once(token_file):
    first, source = take_token("NO_SUCH_TOKEN")
    assert (source, stat.S_IMODE(token_file.stat().st_mode)) == (str(token_file), 0o600)
    assert len(first) > 40
    assert take_token("NO_SUCH_TOKEN")[0].reveal() == first.reveal()


def test_a_token_file_that_others_can_read_is_refused(token_file):
    take_token("NO_SUCH_TOKEN")
    token_file.chmod(0o644)
    with pytest.raises(UsageError, match="is not private"):
        take_token("NO_SUCH_TOKEN")


@pytest.mark.parametrize("token", ["", "short", "long enough but with spaces"])
def test_a_weak_token_is_refused(token_file, monkeypatch, token):
    monkeypatch.setenv("MY_TOKEN", token)
    with pytest.raises(UsageError, match="the variable MY_TOKEN must be 16 or more"):
        take_token("MY_TOKEN")


def test_a_token_leaves_the_environment(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "t" * 20)
    assert take_token("MY_TOKEN")[0].reveal() == "t" * 20
    assert "MY_TOKEN" not in os.environ


def test_without_the_extra_the_command_gives_the_fix(monkeypatch):
    monkeypatch.setattr("playwitness.cli.serve.find_spec", lambda name: name != "fastapi")
    done = invoke("serve")
    assert done.returncode == 2
    assert "needs fastapi. Run: pip install 'playwitness[serve]'" in done.stderr


def test_all_jobs_share_one_budget_and_none_lifts_shadow_mode(tmp_path):
    (config := tmp_path / "playwitness.toml").write_text('shadow = true\nroot = "."')
    runner = Runner(config, tmp_path / "out")
    first, second = runner.checker_for(Terms(seed=0)), runner.checker_for(Terms(shadow=False))
    assert first.spending is second.spending
    assert (first.settings.seed, second.settings.seed) == (0, 1)
    assert (second.settings.mode, second.settings.root) == ("shadow", None)
