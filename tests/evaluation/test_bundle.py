import json
import multiprocessing
import os
import shutil
import stat

import pytest

from playwitness.evaluation import bundle, rounds
from playwitness.evaluation.bundle import MANIFEST, bundle_folder, read_bundle, write_bundle
from playwitness.evaluation.fixtures import files_hash
from playwitness.evaluation.ledger import entries
from playwitness.evaluation.replaying import replay
from playwitness_contracts.base import sha256
from tests.support.model_servers import KEY, failing, serving, timing_out
from tests.support.selections import pressing, selecting

pytestmark = pytest.mark.xdist_group("evaluation")

RESPONSE = "samples/sample-0001-*/attempts/responses/*-attempt-3.txt"


@pytest.fixture(scope="module")
def sealed(exam_for, one_round, oracle, tmp_path_factory):
    """A round whose first call took three attempts, with a server that echoes the key."""
    out = tmp_path_factory.mktemp("sealed")
    with serving("anthropic", [failing(500, f"Bad {KEY}"), timing_out(), oracle]) as server:
        result = one_round(exam_for(server, timeout_seconds=2), out)
    return out, bundle_folder(out, result.run_id), result, server


@pytest.fixture
def copy(sealed, tmp_path):
    return shutil.copytree(sealed[1], tmp_path / "copy")


def test_a_500_a_timeout_and_a_success_leave_three_attempts(sealed):
    _, folder, _, server = sealed
    (call,) = json.loads(next(folder.glob("samples/sample-0001-*/attempts/calls.json")).read_text())
    assert [each["status"] for each in call["attempts"]] == [500, None, 200]
    assert {each["request_hash"] for each in call["attempts"]} == {sha256(server.seen[0].raw)}


def test_the_key_is_nowhere_and_the_bundle_is_private(sealed):
    out, folder, result, server = sealed
    stored = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    assert b"Bad [key removed]" in stored
    for secret in (KEY, sha256(KEY.encode()), server.key_env):
        assert secret.encode() not in stored + result.model_dump_json().encode()
    modes = {(p.is_dir(), stat.S_IMODE(p.stat().st_mode)) for p in (folder, *folder.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_replay_gives_the_same_result_with_the_server_gone(sealed):
    _, folder, result, _ = sealed
    assert result.verdict == "pass"
    assert replay(folder) == result.model_copy(update={"baseline": None})


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_text(path.read_text().replace("Enter", "Space")), "was changed"),
        (lambda path: os.truncate(path, 10), "was changed"),
        (lambda path: os.truncate(path, bundle.MAX_SAMPLE_BYTES), "is oversize"),
    ],
)
def test_a_damaged_file_leaves_no_verdict(copy, damage, said):
    damage(next(copy.glob(RESPONSE)))
    result = replay(copy)
    assert (result.verdict, result.measures) == (None, ())
    assert "samples/sample-0001" in result.faults[0]
    assert said in result.faults[0]


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("attempt-3.txt", b"Enter", b"Space", "another answer than the raw response"),
        ("inputs.jsonl", b"stormy", b"quiet", "other requests than the input"),
        ("labels.jsonl", b"Enter", b"Space", "is not what the replay gives"),
    ],
)
def test_replay_does_not_take_a_resealed_bundle_at_its_word(sealed, tmp_path, name, old, new, said):
    manifest, files = read_bundle(sealed[1])
    del files[MANIFEST]
    files = {n: data.replace(old, new) if n.endswith(name) else data for n, data in files.items()}
    forged = manifest.model_copy(update={"bundle_hash": files_hash(files)})
    write_bundle(tmp_path / "forged", files, forged)
    result = replay(tmp_path / "forged")
    assert result.verdict is None
    assert said in result.faults[0]


def test_an_oversize_round_has_no_verdict(exam_for, one_round, oracle, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_RUN_BYTES", 1000)
    with serving("openai", oracle) as server:
        result = one_round(exam_for(server), tmp_path)
    assert (result.verdict, result.baseline.state) == (None, "none")
    assert result.faults[0].startswith("The bundle is oversize")


@pytest.mark.parametrize(
    ("caps", "said", "requests"), [({}, "model_unavailable", 3), ({"chain": 0}, "budget_unav", 0)]
)
def test_a_round_that_cannot_ask_stops_with_no_verdict(
    exam_for, one_round, tmp_path, caps, said, requests
):
    with serving("openai", failing(503)) as server:
        result = one_round(exam_for(server), tmp_path, **caps)
    assert (result.verdict, len(server.seen)) == (None, requests)
    assert said in result.faults[0]
    assert replay(bundle_folder(tmp_path, result.run_id)).faults == result.faults


def in_children(*jobs):
    children = [multiprocessing.get_context("fork").Process(target=job) for job in jobs]
    for child in children:
        child.start()
    for child in children:
        child.join()
    return [child.exitcode for child in children]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(("module", "name"), [(bundle, "_sync"), (rounds, "enter")])
def test_a_crash_in_the_third_round_leaves_no_baseline(
    exam_for, one_round, oracle, tmp_path, module, name
):
    def crashing():
        setattr(module, name, lambda *_: os._exit(9))
        one_round(exam, tmp_path)

    with serving("openai", oracle) as server:
        exam = exam_for(server)
        one_round(exam, tmp_path), one_round(exam, tmp_path)
        assert in_children(crashing) == [9]
    assert [each.baseline.state for each in entries(tmp_path)] == ["building", "building"]
    assert len(list(tmp_path.glob("runs/raw/.tmp-*"))) == (name == "_sync")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_two_processes_never_mix(exam_for, one_round, tmp_path):
    with (
        serving("openai", pressing("Enter")) as one,
        serving("openai", selecting("wait", ms=600)) as two,
    ):
        jobs = [lambda s=server: one_round(exam_for(s), tmp_path) for server in (one, two)]
        assert in_children(*jobs) == [0, 0]
    answered = []
    for entry in entries(tmp_path):
        manifest, files = read_bundle(bundle_folder(tmp_path, entry.run_id))
        ids = [json.loads(files[name])["id"] for name in files if "/responses/" in name]
        port = manifest.models["eye"].base_url.rpartition(":")[2]
        assert ids == [f"msg_{port}_1", f"msg_{port}_2"]
        answered += [score.eval_key for score in manifest.scores if score.is_right]
    assert sorted(answered) == ["key", "wait"]
