import json

import pytest

from playwitness.intake.errors import UsageError
from playwitness.writer import project as projects
from playwitness.writer.project import Project
from playwitness.writer.workspace import read_files
from tests.support.trees import write_tree


@pytest.fixture
def project(tmp_path):
    project = Project(write_tree(tmp_path / "game", {"index.html": "mine", "js/a.js": "a"}))
    with project.held():
        project.advance("edited", read_files(project.folder))
    return project


def test_restoring_keeps_the_draft_and_a_draft_can_be_restored(project):
    write_tree(project.folder, {"index.html": "draft", "b.js": "b"})
    mine = project.restore()
    assert read_files(project.folder) == {"index.html": b"mine", "js/a.js": b"a"}
    project.restore(project.manifest.versions[1].id)
    assert read_files(project.folder)["index.html"] == b"draft"
    assert project.last_good == mine


def test_a_link_that_a_writer_left_is_replaced_and_not_written_through(project, tmp_path):
    write_tree(tmp_path, {"outside/a.js": "theirs"})
    (project.folder / "js").rename(project.folder / "old")
    (project.folder / "js").symlink_to(tmp_path / "outside")
    project.restore()
    assert read_files(project.folder) == {"index.html": b"mine", "js/a.js": b"a"}
    assert (tmp_path / "outside/a.js").read_text() == "theirs"


@pytest.mark.parametrize("harm", ["blob", "path"])
def test_a_damaged_version_changes_nothing(project, harm):
    file = project.folder / ".playwitness/project.json"
    stored = json.loads(file.read_text())
    files = stored["versions"][0]["files"]
    if harm == "blob":
        (project.folder / ".playwitness/blobs" / files["index.html"]).write_text("other")
    else:
        files["../escaped"] = files["index.html"]
        file.write_text(json.dumps(stored))
    (project.folder / "index.html").write_text("draft")
    with pytest.raises(UsageError, match="is damaged"):
        Project(project.folder).restore()
    assert (project.folder / "index.html").read_text() == "draft"


def test_one_request_at_a_time(project, monkeypatch):
    monkeypatch.setattr(projects, "LOCK_WAIT_S", 0)
    with project.held(), pytest.raises(UsageError, match="Another request"):
        Project(project.folder).restore()
