import json
import shlex
import shutil

import pytest

from tests.support.cdn import published, serving
from tests.support.commands import DOOR_PROFILE, GOOD, QUICK, Project
from tests.support.trees import write_tree


@pytest.fixture
def cdn(tmp_path):
    with serving(tmp_path / "cdn") as server:
        yield server


@pytest.fixture
def run(tmp_path, cdn):
    """`playwitness` in a project whose CDN and registry are both the server on loopback."""
    settings = QUICK.replace("smoke", "door")
    settings += f'profiles = ["door.toml"]\ncdn_hosts = ["{cdn.host}"]'
    project = Project(tmp_path, {"playwitness.toml": settings, "door.toml": DOOR_PROFILE})
    variables = {"PLAYWITNESS_CACHE": str(tmp_path / "cache"), "SSL_CERT_FILE": cdn.certificate}
    variables |= {"npm_config_registry": cdn.url, "NPM_CONFIG_REGISTRY": cdn.url}
    return lambda *arguments: project.run("playwitness", *arguments, **variables)


def check(run, *arguments):
    return json.loads(run("check", "--json", *arguments).stdout)


def test_the_named_command_makes_a_game_playable_and_its_run_needs_no_cache(tmp_path, cdn, run):
    cdn.answers["/a.js"] = b"function open_door() {}"
    page = f"{GOOD}<script src='{cdn.url}/a.js'></script><script>open_door()</script>"
    write_tree(tmp_path, {"door.html": page})
    before = check(run, "door.html", "--key", "k")
    assert (before["outcome"], before["subtype"]) == ("tester_error", "dependency_unpinned")
    assert cdn.asked == []
    assert run(*shlex.split(before["failure"]["reason"].split("`")[1])[1:]).returncode == 0
    after = check(run, "door.html", "--key", "k")
    assert after["outcome"] == "accept"
    assert after["artifact_hash"] != before["artifact_hash"]
    assert run("publishable", after["run_dir"], "door.html").returncode == 0
    shutil.rmtree(tmp_path / "cache")
    assert run("verify", after["run_dir"]).returncode == 0
    assert run("replay", after["run_dir"]).returncode == 0
    assert cdn.asked == ["/a.js"]


def test_pin_finds_import_maps_late_scripts_and_computed_urls(tmp_path, cdn, run):
    def adds(name):
        script = f"Object.assign(document.createElement('script'), {{src: HOME + '{name}.js'}})"
        return f"document.head.append({script});"

    cdn.answers |= {
        "/one.js": adds("two").encode(),
        "/two.js": b"",
        "/kit/late.js": b'import{a}from"./part.js"',
        "/kit/part.js": b"export const a = 1",
        "/after-start.js": b"",
        "/look.css": b"@import 'more.css';",
        "/more.css": b"",
    }
    with serving(tmp_path / "other") as other:
        page = f"""<script type=importmap>{{"imports": {{"kit/": "{cdn.url}/kit/"}}}}</script>
        <link rel=stylesheet href={cdn.url}/look.css><script src={other.url}/x.js></script>
        <script>const HOME = "{cdn.url}/"; {adds("one")}
        onclick = () => [import("kit/late.js"), fetch("{cdn.url}/after-start.js")]</script>"""
        write_tree(tmp_path, {"game/index.html": page})
        done = run("pin", "game")
        assert other.asked == []
    pins = json.loads((tmp_path / "playwitness.lock").read_text())["pins"]
    assert {p["url"].removeprefix(cdn.url) for p in pins if p["sha256"]} == set(cdn.answers)
    assert done.returncode == 4
    assert f"{other.host} is not in cdn_hosts" in done.stdout


def test_a_module_that_its_package_lacks_is_the_games_fault_once_pinned(tmp_path, cdn, run):
    cdn.answers |= published(cdn.url, {"kit": {"1.0.0": {"kit.js": ""}}})
    url = "https://unpkg.com/kit@1.0.0/gone.js"
    write_tree(tmp_path, {"door.html": f"<h1>Door</h1><script type=module>import '{url}'</script>"})
    assert run("pin", "--from", "npm", "door.html").returncode == 0
    result = check(run, "door.html")
    assert (result["outcome"], result["subtype"]) == ("reject", "floor_gate")
    assert f"The script {url} does not exist." in result["failure"]["reason"]


@pytest.mark.long
def test_a_key_and_a_publish_check_follow_all_that_a_lone_page_asked_for(tmp_path, run):
    page = f"{GOOD}<script src=a.js></script><script src=later.js></script>"
    write_tree(tmp_path, {"door.html": page, "a.js": ""})
    first = check(run, "door.html", "--key", "k")["run_dir"]
    assert check(run, "door.html", "--key", "k")["run_dir"] == first
    assert run("publishable", first, "door.html").returncode == 0
    write_tree(tmp_path, {"later.js": "throw 1"})
    assert "artifact_hash" in run("publishable", first, "door.html").stdout

    write_tree(tmp_path / first, {"extra.txt": ""})
    broken = check(run, "door.html", "--key", "k")
    assert (broken["outcome"], broken["subtype"]) == ("tester_error", "environment_error")
    assert "extra.txt was added" in broken["failure"]["reason"]
    assert run("verify", broken["run_dir"]).returncode == 0


def test_a_games_own_npmrc_does_not_choose_the_registry(tmp_path, cdn):
    cdn.answers |= published(cdn.url, {"kit": {"1.0.0": {"kit.js": ""}}})
    with serving(tmp_path / "other") as other:
        write_tree(tmp_path, {"user": f"registry={cdn.url}"})
        game = Project(tmp_path / "game", {"index.html": "", ".npmrc": f"registry={other.url}"})
        variables = {"PLAYWITNESS_CACHE": str(tmp_path / "cache"), "SSL_CERT_FILE": cdn.certificate}
        variables |= dict.fromkeys(["npm_config_registry", "NPM_CONFIG_REGISTRY"], "")
        variables |= dict.fromkeys(
            ["npm_config_userconfig", "NPM_CONFIG_USERCONFIG"], str(tmp_path / "user")
        )
        command = ["pin", "--from", "npm", "https://unpkg.com/kit@1.0.0/kit.js"]
        assert game.run("playwitness", *command, **variables).returncode == 0
        assert other.asked == []
