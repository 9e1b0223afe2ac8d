import json
import shutil

import pytest

from tests.support.invoking import invoke
from tests.support.model_servers import KEY, prose, serving

pytestmark = pytest.mark.xdist_group("evaluation")


@pytest.fixture
def evaluate(made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(made.out, tmp_path / "reports" / "eval")
    monkeypatch.setattr("playwitness.evaluation.making.SealedBrowser", None)

    def run(*arguments, settings=""):
        (tmp_path / "playwitness.toml").write_text(settings)
        return invoke("eval", *arguments)

    return run


def test_an_oracle_passes_and_its_bundle_replays(evaluate, oracle):
    with serving("openai", oracle) as server:
        names = ("--actor", "eye", "--judge", "eye", "--judge", "eye")
        done = evaluate(*names, settings=server.toml("eye"))
    assert (done.returncode, len(server.seen), server.refused) == (0, 21, []), done.stdout
    assert done.stderr.startswith("Models: up to 21 calls, which cost at most 1.")
    for line in ("actor behaviour     5/5", "judge-b behaviour   6/6", "cost      0.00420"):
        assert line in done.stdout
    assert KEY not in done.stdout + done.stderr
    again = evaluate("--replay", done.stdout.split()[-1])
    assert (again.returncode, again.stdout) == (0, done.stdout.partition("  cost")[0])


def test_baseline_runs_four_rounds_of_the_settings_own_actor(evaluate, oracle):
    with serving("anthropic", oracle) as server:
        done = evaluate("--baseline", "--json", settings=f'actor = "eye"\n{server.toml("eye")}')
    states = [json.loads(line)["baseline"]["state"] for line in done.stdout.splitlines()]
    assert (done.returncode, states) == (0, ["building", "building", "created", "confirmed"])


def test_baseline_stops_at_the_first_round_that_fails(evaluate):
    with serving("openai", prose()) as server:
        done = evaluate("--actor", "eye", "--baseline", settings=server.toml("eye"))
    assert (done.returncode, len(server.seen)) == (1, 5)
    assert "actor schema        0/5  needs 5" in done.stdout


def test_the_offline_gate_needs_no_model(evaluate):
    done = evaluate("--offline", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["verdict"], len(result["measures"])) == (0, "pass", 11)


def test_a_folder_that_is_no_bundle_has_no_verdict(evaluate, tmp_path):
    (tmp_path / "empty").mkdir()
    done = evaluate("--replay", "empty")
    assert done.returncode == 4
    assert "seal.json is missing" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "changes", "said"),
    [
        ("", {}, "No model to evaluate"),
        ("--judge pixels", {}, "no [models.pixels]. Their models are: eye."),
        ("--judge eye --judge eye --judge eye", {}, "once or twice"),
        ("--offline --actor eye", {}, "ask no model"),
        ("--actor eye", {"price_in": None}, "has no price"),
        ("--actor eye", {"key_env": "NOT_SET_ANYWHERE"}, "has no usable key"),
        ("--judge eye", {"max_images": 1}, "Raise max_images"),
    ],
)
def test_a_mistake_is_a_usage_error_before_any_call(evaluate, arguments, changes, said):
    with serving("openai", "") as server:
        done = evaluate(*arguments.split(), settings=server.toml("eye", **changes))
    assert (done.returncode, server.seen) == (2, [])
    assert said in done.stderr
