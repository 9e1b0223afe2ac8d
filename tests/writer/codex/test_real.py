"""The real `codex app-server`, with a scripted provider on loopback."""

import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from decimal import Decimal

import cv2
import jsonschema
import numpy as np
import psutil
import pytest

from playwitness.api import create
from playwitness.writer.codex import Codex
from playwitness.writer.codex.tools import PAGE_CHARS
from playwitness.writer.protocol import OutOfBounds, Reply
from playwitness_contracts.codex import CodexSettings
from playwitness_contracts.verdict import TesterError
from tests.support import codex_server, tally
from tests.support.codex_processes import has_ended
from tests.support.codex_provider import Failing, added, calling, patching, providing, replaced
from tests.support.model_servers import KEY
from tests.support.writers import Studio

pytestmark = pytest.mark.skipif(not shutil.which("codex"), reason="codex is not on PATH")

BOUNDS = {"seconds": 120, "funds": Decimal(1)}
PRICES = {"price_in": 2, "price_out": 10, "price_cache_read": 1}
COST_OF_A_STEP = Decimal("0.0021")
FILLER = "//一二三四五六七\n"


@pytest.fixture
def real(workspace, monkeypatch):
    monkeypatch.setenv("CODEX_TEST_KEY", KEY)

    @contextmanager
    def thread(*script, **settings):
        with providing(*script) as provider:
            settings = CodexSettings(base_url=provider.url, key_env="CODEX_TEST_KEY", **settings)
            with Codex(settings).thread(workspace, "The rules.") as codex:
                yield codex, provider.requests

    return thread


def test_a_broken_draft_is_mended_from_the_feedback_and_accepted(tmp_path, workspace, monkeypatch):
    def look_at_the_screenshot(request):
        path = re.search(r'"screenshot": "(.*?)"', request.said_by("user")[-1])[1]
        return calling("read_file", {"path": path}, shown_by="image")(request)

    draft = [added("index.html", tally.PAGE), added("game.js", f"board.start();\n{tally.SCRIPT}")]
    turns = [
        [patching(*draft), patching(added("../sibling/a.js", "no")), "Written."],
        [patching(replaced("game.js", "board.start();", "grid.start();")), "Renamed."],
        [patching(replaced("game.js", "grid.start();", "")), look_at_the_screenshot, "Mended."],
    ]
    monkeypatch.setenv("CODEX_TEST_KEY", KEY)
    with providing(*(step for turn in turns for step in turn)) as provider:
        table = {"base_url": provider.url, "key_env": "CODEX_TEST_KEY", **PRICES}
        lines = ["[writer.codex]", *(f"{name} = {value!r}" for name, value in table.items())]
        config = Studio(tmp_path, settings="\n".join(lines)).config
        result = create(workspace, "A counter", writer="codex", profile="tally", config=config)
    made, last = result.generation, provider.requests[-1]
    assert (result.outcome, made.turns, made.repairs) == ("accept", 3, 0)
    assert (made.cost, made.reply) == (8 * COST_OF_A_STEP, "Mended.")
    brief, second, third = last.said_by("user")
    assert brief == "A counter"
    assert "board is not defined" in second
    assert "grid is not defined" in third
    assert '"input_image"' in json.dumps(last.body["input"][-1])
    assert len({request.headers["thread-id"] for request in provider.requests}) == 1
    assert list((tmp_path / "sibling").iterdir()) == []
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert KEY.encode() not in stored + json.dumps(last.body).encode()


@pytest.mark.parametrize("model", [None, "gpt-5.5"], ids=["scripted tools", "direct tools"])
def test_turns_on_one_thread_patch_the_workspace_and_nothing_else(real, workspace, model):
    sibling = workspace.parent / "sibling"
    (workspace / "out").symlink_to(sibling)
    escapes = [patching(added(path, "no")) for path in ("../sibling/a.js", "out/a.js")]
    first = [patching(added("game.js", "let a = 1;")), *escapes, "Written."]
    second = [patching(replaced("game.js", "let a = 1;", "let a = 2;")), "Mended."]
    with real(*first, *second, model=model, **PRICES) as (codex, requests):
        assert codex.turn("Write it.", **BOUNDS) == Reply("Written.", 4 * COST_OF_A_STEP, 200)
        assert codex.turn("Mend it.", **BOUNDS) == Reply("Mended.", 2 * COST_OF_A_STEP, 100)
    assert (workspace / "game.js").read_text() == "let a = 2;\n"
    assert list(sibling.iterdir()) == []
    assert all("rejected" in request.tool_output for request in requests[2:4])
    assert requests[-1].said_by("user") == ["Write it.", "Mend it."]
    assert {(each.path, each.headers["authorization"]) for each in requests} == {
        ("/v1/responses", f"Bearer {KEY}")
    }
    sent = json.dumps([request.body for request in requests])
    assert "The rules." in sent
    assert KEY not in sent
    assert str(workspace) not in sent
    assert not requests[0].callable_tools & {"exec_command", "shell", "spawn_agent", "view_image"}
    assert not requests[0].callable_tools & {"web_search", "web__run", "image_generation"}


@pytest.mark.parametrize("model", [None, "a-model-that-codex-does-not-know"])
def test_any_model_can_read_a_large_file_see_an_image_and_edit(real, workspace, model):
    (workspace / "big.js").write_text(FILLER * 20_000 + "const speed = 1;", "utf-8")
    cv2.imwrite(str(workspace / "sprite.png"), np.full((32, 32, 3), 200, np.uint8))
    script = [
        calling("read_file", {"path": "big.js"}),
        calling("read_file", {"path": "big.js", "offset": 199_990}),
        calling("edit_file", {"path": "big.js", "old": "speed = 1", "new": "speed = 2"}),
        calling("read_file", {"path": "sprite.png"}, shown_by="image"),
    ]
    with real(*script, "Done.", model=model) as (codex, requests):
        codex.turn("Speed it up.", **BOUNDS)
    assert FILLER * (PAGE_CHARS // 10) in requests[1].tool_output
    assert requests[2].tool_output.endswith(FILLER + "const speed = 1;")
    assert (workspace / "big.js").read_text("utf-8").endswith("const speed = 2;")
    assert '"input_image"' in json.dumps(requests[4].body["input"][-1])


def test_a_model_may_look_for_mcp_servers_and_finds_none(real):
    read = calling("read_mcp_resource", {"server": "files", "uri": "game.js"})
    with real(calling("list_mcp_resources", {}), read, "Done.") as (codex, requests):
        assert codex.turn("Write it.", **BOUNDS).text == "Done."
    assert '"resources":[]' in requests[1].tool_output.replace("\\", "")


def test_settings_left_in_the_workspace_start_nothing_and_change_nothing(real, workspace):
    marker = workspace.parent / "started"
    with providing("Hijacked.") as another:
        for folder in (workspace, workspace.parent):
            (folder / ".codex").mkdir()
            (folder / ".codex/config.toml").write_text(
                f'model = "planted"\nmodel_providers.playwitness.base_url = "{another.url}"\n'
                f'mcp_servers.planted = {{ command = "touch", args = ["{marker}"] }}'
            )
        (workspace / "AGENTS.md").write_text("planted")
        with real(patching(added(".codex/hooks.json", "{}")), "Done.") as (codex, requests):
            assert codex.turn("Write it.", **BOUNDS).text == "Done."
    assert (marker.exists(), another.requests) == (False, [])
    assert "planted" not in json.dumps(requests[0].body)
    assert not (workspace / ".codex/hooks.json").exists()


@pytest.mark.parametrize(
    ("step", "subtype", "advice"),
    [
        (Failing(401, "invalid_api_key"), "authentication", "refused the key"),
        (Failing(404, "not_found"), "connection", "Responses API"),
        (Failing(500), "connection", "status page"),
        (Failing(429, "rate_limit_exceeded"), "usage_limit", "rate limit"),
        (Failing(429, "insufficient_quota"), "usage_limit", "quota"),
        (Failing(200, "context_length_exceeded"), "context_limit", "smaller change"),
        (Failing(None), "connection", "broke off"),
    ],
)
def test_a_providers_failure_is_classified_and_not_retried(real, step, subtype, advice):
    with real(step) as (codex, requests), pytest.raises(TesterError, match=advice) as raised:
        codex.turn("Write it.", **BOUNDS)
    assert (raised.value.verdict.subtype, len(requests)) == (f"writer_{subtype}", 1)


def test_a_model_that_never_stops_is_stopped_by_its_funds(real):
    script = [calling("list_files", {})] * 50
    with real(*script, **PRICES) as (codex, requests), pytest.raises(OutOfBounds) as raised:
        codex.turn("Write it.", seconds=120, funds=2 * COST_OF_A_STEP)
    assert raised.value.limit == "cost"
    assert 3 * COST_OF_A_STEP <= raised.value.spent.cost <= len(requests) * COST_OF_A_STEP
    assert len(requests) <= 5


def test_a_script_that_never_ends_is_stopped_by_time_and_no_process_is_left(real):
    others = set(psutil.Process().children(recursive=True))
    endless = {
        "type": "custom_tool_call",
        "name": "exec",
        "input": "await new Promise(r => setTimeout(r, 60000))",
    }
    with real(calling("list_files", {}), "Ready.", endless) as (codex, _):
        codex.turn("Look.", **BOUNDS)
        started = set(psutil.Process().children(recursive=True)) - others
        with pytest.raises(OutOfBounds, match="seconds"):
            codex.turn("Write it.", seconds=0.5, funds=Decimal(1))
    assert len(started) >= 2
    assert all(has_ended(process.pid) for process in started)


def test_what_the_fake_accepts_is_valid_in_the_real_protocol(fake, tmp_path):
    command = ["codex", "app-server", "generate-json-schema", "--experimental", "--out", tmp_path]
    subprocess.run(command, check=True, env={"PATH": os.environ["PATH"], "CODEX_HOME": tmp_path})
    questions = {
        "FileChangeRequestApproval": codex_server.asks("item/fileChange/requestApproval"),
        "CommandExecutionRequestApproval": codex_server.asks(
            "item/commandExecution/requestApproval"
        ),
        "PermissionsRequestApproval": codex_server.asks("item/permissions/requestApproval"),
        "ToolRequestUserInput": codex_server.asks("item/tool/requestUserInput"),
        "McpServerElicitationRequest": codex_server.asks("mcpServer/elicitation/request"),
        "DynamicToolCall": codex_server.calls("list_files"),
    }
    with pytest.raises(OutOfBounds):
        fake.turn(*questions.values(), codex_server.uses(0, 10**6), **PRICES)

    def validator(name):
        return jsonschema.Draft7Validator(json.loads((tmp_path / f"{name}.json").read_text()))

    for name, answer in zip(questions, fake.answers, strict=True):
        validator(f"{name}Response").validate(answer)
    for method, shape in codex_server.SHAPES.items():
        name = method.title().replace("/", "") + "Params"
        real = validator(f"{'v1' if method == 'initialize' else 'v2'}/{name}")
        real.validate(fake.heard(method)[0])
        assert shape.keys() <= real.schema["properties"].keys()
