import json
import os
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.commands import Project
from tests.support.invoking import invoke
from tests.support.trees import write_tree
from tests.support.writers import GOOD, Studio


@pytest.mark.long
def test_create_prints_the_record_of_check_and_modify_says_what_it_did(tmp_path):
    studio = Studio(tmp_path, settings="writer.turns = 1")
    options = [
        "--config",
        studio.config,
        "--writer-command",
        studio.script(GOOD),
        "--brief",
        "Count",
    ]
    done = invoke("create", studio.game, "--profile", "tally", "--json", *options)
    assert (done.returncode, json.loads(done.stdout)["generation"]["turns"]) == (0, 1)
    assert done.stdout == (tmp_path / "out/results.jsonl").read_text()
    done = invoke("modify", studio.game, *options)
    assert (done.returncode, "changed no file" in done.stdout) == (4, True)


def test_with_no_writer_nothing_is_made(tmp_path):
    studio = Studio(tmp_path)
    done = invoke("create", studio.game, "--brief", "Count", "--config", studio.config)
    assert (done.returncode, "--writer-command" in done.stderr) == (2, True)
    assert not studio.game.exists()


@pytest.mark.long
def test_a_round_of_briefs_writes_the_records_that_converge_reads(tmp_path):
    studio = Studio(tmp_path, settings="writer.turns = 1")
    rows = ["Variant;Brief;Profile", "good;Count;tally", *(f"v{n};Overspend;" for n in range(4))]
    (tmp_path / "briefs.csv").write_text("\n".join(rows))
    usage = """echo '{"cost": 16, "tokens_out": 9}' > $PLAYWITNESS_USAGE"""
    command = studio.script({**GOOD, "": f'[ "${{PWD##*/}}" = good ] || {usage}'})
    ledger = tmp_path / "ledger.jsonl"
    options = ["--config", studio.config, "--writer-command", command, "--model", "small"]
    done = invoke("round", tmp_path / "briefs.csv", "--ledger", ledger, "--json", *options)
    good, spent, *_ = records = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, len(records)) == (0, 5)
    assert (good["run_id"], good["decision"], good["finished"]) == ("r1-good", "accept", True)
    assert (spent["finished"], spent["infra_flags"]) == (False, ["cost_cap_tripped"])
    assert (float(spent["cost"]), spent["tokens_out"]) == (16, 9)
    assert json.loads(invoke("converge", ledger, "--json").stdout)["exit"] == "r3_conditional"


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_killed_request_leaves_no_writer_and_no_forbidden_edit(tmp_path, ending):
    studio = Studio(tmp_path / "studio")
    write_tree(studio.game, {**GOOD, "rules.txt": "Fair", "game.toml": 'profile = "tally"'})
    (studio.game / "rules.txt").chmod(0o755)
    os.mkfifo(signal := tmp_path / "signal")
    edits = {"rules.txt": "None", "game.toml": "", "index.html": "half"}
    command = studio.script({**edits, "": f"echo $$ > {signal}; sleep 200; touch ../outlived"})
    options = ["--config", studio.config, "--brief", "x", "--lock", "rules.txt", "--writer-command"]
    with Project(tmp_path, {}).start(
        "playwitness", "modify", studio.game, *options, command
    ) as run:
        writer = psutil.Process(int(signal.read_text()))
        getattr(run, ending)()
    with suppress(psutil.NoSuchProcess):
        while writer.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
    assert not (studio.home / "outlived").exists()
    assert invoke("modify", studio.game, *options, "rm rules.txt; exit 1").returncode == 4
    assert (studio.game / "rules.txt").read_text() == "Fair"
    assert (studio.game / "game.toml").read_text() == 'profile = "tally"'
    assert invoke("restore", studio.game).returncode == 0
    assert (studio.game / "index.html").read_text() == GOOD["index.html"]
    assert os.access(studio.game / "rules.txt", os.X_OK)
