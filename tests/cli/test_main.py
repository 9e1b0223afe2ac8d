import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from playwitness.api import check
from playwitness.cli.main import main
from tests.support.commands import DOOR_PROFILE, PAGE, Project

pytestmark = pytest.mark.xdist_group("commands")
SCRIPT = """b.onclick = () => {
  h.textContent = "Open"; document.body.style.background = "gold";
  window.playwitness?.event("door.opened", {});
};"""


@pytest.fixture
def command(capsys, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["playwitness", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, "".join(capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    """An accepted lone page with a script beside it, whose manifest chose its profile."""
    files = {
        "playwitness.toml": 'profiles = ["door.toml"]\nmax_actions = 6\nout = "out"',
        "door.toml": DOOR_PROFILE,
        "site/door.html": PAGE % "" + '<script src="door.js"></script>',
        "site/door.js": SCRIPT,
        "site/game.toml": 'profile = "door"',
    }
    folder = Project(tmp_path_factory.mktemp("project"), files).folder
    result = check(folder / "site/door.html", config=folder / "playwitness.toml", task="order-7")
    assert result.outcome == "accept", result.failure.reason
    return folder, result.run_dir.relative_to(folder)


@pytest.fixture
def run_dir(sealed, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sealed[0], tmp_path / "copy"))
    return sealed[1]


def test_verify_passes_until_a_file_is_lost(command, run_dir):
    assert command("verify", run_dir)[0] == 0
    frame = next(run_dir.glob("frames/*.png"))
    frame.unlink()
    status, output = command("verify", run_dir)
    assert status == 1
    assert frame.name in output


def test_replay_gives_the_same_frames(command, run_dir):
    status, output = command("replay", run_dir, "--full-paint")
    assert (status, output[:8]) == (0, "The same")


def test_publishing_needs_the_same_task_the_same_bytes_and_an_allowed_profile(command, run_dir):
    ask = ["publishable", run_dir, "site/door.html"]
    assert command(*ask, "--task", "order-7", "--allow", "door") == (0, "Publishable.\n")
    assert command(*ask, "--task", "order-8", "--allow", "door")[0] == 1
    assert command(*ask, "--task", "order-7")[0] == 1
    Path("site/door.js").write_text(SCRIPT + " ")
    assert command(*ask, "--task", "order-7", "--allow", "door")[0] == 1


def test_doctor_tries_each_part(command):
    status, output = command("doctor")
    assert status == 0, output
    tried = [line.split()[1] for line in output.splitlines()]
    assert tried == ["browser", "sandbox", "clock", "webgl", "emoji", "CJK"]


def test_doctor_gives_the_fix_for_a_missing_browser(command, monkeypatch, tmp_path):
    monkeypatch.setenv("PLAYWITNESS_BROWSER", str(tmp_path / "no-chromium"))
    status, output = command("doctor")
    assert status == 4
    assert "chromium-headless-shell" in output


@pytest.mark.parametrize("genre", ["narrative", "trpg", "heritage", "puzzle", "sim-business"])
def test_each_genre_has_a_guide_and_a_template(command, tmp_path, genre):
    assert f"{genre}." in command("guide", genre)[1]
    assert command("init", genre, tmp_path / "new")[0] == 0
    assert f'profile = "{genre}"' in (tmp_path / "new/game.toml").read_text(encoding="utf-8")


def test_init_never_writes_over_anything(command, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert command("init", "puzzle", tmp_path)[0] == 2
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["init", "guide"])
def test_an_unknown_genre_is_a_usage_error_with_the_choices(command, name):
    status, output = command(name, "racing")
    assert status == 2
    assert "Choose from: heritage" in output


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [("--help", set()), ("init puzzle", {"pydantic"}), ("guide puzzle", {"pydantic"})],
)
def test_a_light_command_loads_nothing_heavy(tmp_path, arguments, needed):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    code += "from playwitness.cli.main import main; main()"
    command = [sys.executable, "-c", code, *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    heavy = {"cv2", "httpx", "jinja2", "numpy", "playwright", "pydantic", "pytest"}
    assert heavy & set(done.stderr.split()) == needed
