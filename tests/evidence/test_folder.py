import json
from dataclasses import replace

import pytest

from playwitness.evidence.folder import game_folder, new_run_id, open_run, seal_run
from playwitness.evidence.layout import OUTPUT_MARKER
from playwitness.evidence.seal import BrokenEvidence
from playwitness_contracts.actions import Key
from playwitness_contracts.base import sha256
from playwitness_contracts.recording import DESKTOP, MOBILE
from playwitness_contracts.verdict import TesterError
from tests.support import stored


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_sealed_run_opens_as_it_was(tmp_path):
    evidence = stored.run(viewports=(DESKTOP, MOBILE), reason="得分")
    run = seal_run(tmp_path, evidence, {"feedback.md": "text"})
    opened = open_run(run.run_dir)
    assert run.run_dir == tmp_path / "gem" / evidence.playtest.run_id
    assert (opened.playtest, opened.takes) == (evidence.playtest, evidence.takes)
    assert (opened.snapshot.files, opened.snapshot.entry) == (stored.FILES, "index.html")
    assert set(opened.pictures.hashes) == set(evidence.pictures.hashes)
    assert json.loads((run.run_dir / "summary.json").read_text())["accepted"] is False
    assert (run.run_dir / "feedback.md").read_text() == "text"
    assert (tmp_path / OUTPUT_MARKER).exists()


def test_only_cited_frames_are_kept_and_each_once(tmp_path):
    evidence = stored.run(viewports=(DESKTOP, MOBILE))
    scouted, recurred = (stored.frame(evidence.pictures, shade) for shade in (98, 99))
    first, second = evidence.takes[0]
    recurrence = first.recording.model_copy(update={"boot_frame": recurred})
    takes = ((first.model_copy(update={"recurrence": recurrence}), second),)
    run_dir = seal_run(tmp_path, replace(evidence, takes=takes), {}).run_dir
    assert len(names(run_dir / "frames")) == 4
    assert (run_dir / recurred.ref).exists()
    assert not (run_dir / scouted.ref).exists()


def test_game_files_are_named_by_hash_alone(tmp_path):
    run_dir = seal_run(tmp_path, stored.run(), {}).run_dir
    assert names(run_dir / "blobs") == {sha256(data) for data in stored.FILES.values()}


def test_a_run_that_ended_before_play_is_sealed_too(tmp_path):
    evidence = stored.run("tester_error", "artifact_unreadable", viewports=())
    opened = open_run(seal_run(tmp_path, evidence, {}).run_dir)
    assert (opened.playtest, opened.takes, opened.snapshot) == (evidence.playtest, (), None)


def test_a_lone_surrogate_in_a_take_or_a_document_survives(tmp_path):
    evidence = stored.run(actions=[Key(keys=("\ud800",))])
    run_dir = seal_run(tmp_path, evidence, {"feedback.md": "\ud800"}).run_dir
    assert open_run(run_dir).takes == evidence.takes
    assert (run_dir / "feedback.md").read_text() == "\\ud800"


def test_a_sealed_run_is_never_rewritten(tmp_path):
    evidence = stored.run()
    run_dir = seal_run(tmp_path, evidence, {"feedback.md": "first"}).run_dir
    with pytest.raises(TesterError, match="Cannot write"):
        seal_run(tmp_path, evidence, {"feedback.md": "second"})
    assert (run_dir / "feedback.md").read_text() == "first"
    assert names(run_dir.parent) == {run_dir.name}


@pytest.mark.parametrize("kind", ["frames", "blobs"])
def test_a_file_replaced_under_a_new_seal_is_not_the_one_cited(tmp_path, kind):
    run_dir = seal_run(tmp_path, stored.run(), {}).run_dir
    name = f"{kind}/{min(names(run_dir / kind))}"
    stored.reseal(run_dir, {name: b"other"})
    with pytest.raises(BrokenEvidence, match=f"{name} does not have the hash"):
        open_run(run_dir)


def test_every_game_id_gets_its_own_visible_folder_inside_the_output(tmp_path):
    ids = ["a-b", "a b", "a/b", "../a", "..", "", ".keys", "宝石", "宝" * 300, "\udc80"]
    folders = [game_folder(tmp_path, game_id) for game_id in ids]
    for folder in folders:
        folder.mkdir()
    assert names(tmp_path) == {folder.name for folder in folders}
    assert not any(name.startswith(".") for name in names(tmp_path))
    assert {"a-b", "宝石"} < names(tmp_path)


def test_run_ids_differ():
    assert len({new_run_id() for _ in range(100)}) == 100
