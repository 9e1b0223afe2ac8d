import json
import tomllib
import traceback
from decimal import Decimal
from pathlib import Path

import pytest

from playwitness.writer.codex import connection, thread, turn
from playwitness.writer.protocol import OutOfBounds, Reply
from playwitness_contracts.verdict import TesterError
from tests.support.codex_processes import has_ended
from tests.support.codex_server import SANDBOX, asks, calls, changes, ends, item, says, uses
from tests.support.model_servers import KEY

BOUNDS = {"seconds": 60, "funds": Decimal(1)}
PRICES = {"price_in": 2, "price_out": 10, "price_cache_read": 1}


def assert_nothing_is_left(fake):
    assert all(has_ended(each["pid"]) for each in fake.heard("(start)") + fake.heard("(child)"))
    assert not any(Path(start["env"]["CODEX_HOME"]).exists() for start in fake.heard("(start)"))


def test_each_message_is_one_turn_on_the_same_thread_and_is_priced_alone(fake):
    first = [uses(1000, 100), says("One."), ends()]
    second = [uses(2000, 120, cached=500), uses(3000, 150, cached=500), says("Two."), ends()]
    with fake.thread(first, second, model="a-model", **PRICES) as codex:
        replies = [codex.turn(text, **BOUNDS) for text in ("Write it.", "Mend it.")]
    assert replies == [Reply("One.", Decimal("0.003"), 100), Reply("Two.", Decimal("0.004"), 50)]
    assert [each["input"][0]["text"] for each in fake.heard("turn/start")] == [
        "Write it.",
        "Mend it.",
    ]
    (started,) = fake.heard("thread/start")
    expected = {"baseInstructions": "The rules.", "model": "a-model", "ephemeral": True}
    expected |= {"sandbox": "workspace-write", "approvalPolicy": "on-request"}
    assert started.items() >= {**expected, "cwd": str(fake.workspace)}.items()
    assert_nothing_is_left(fake)


def test_without_prices_or_counts_the_cost_is_unknown(fake):
    with fake.thread([uses(10**9, 7), ends()], [ends()]) as codex:
        assert [codex.turn("Go.", **BOUNDS) for _ in range(2)] == [Reply("", None, 7), Reply("")]


def test_deltas_repeats_and_other_turns_do_not_change_the_reply(fake):
    delta = ["notify", "item/agentMessage/delta", {"itemId": "b", "delta": "Done."}]
    stale = says("Stale.", "c")
    stale[2]["turnId"] = "an-earlier-turn"
    steps = [says("Working.", "a"), delta, says("Done.", "b"), says("Working.", "a"), stale]
    assert fake.turn(*steps, ends()).text == "Done."


def test_long_text_and_lone_surrogates_pass_both_ways(fake):
    text = "é\u2028" * 100_000
    with fake.thread([says(text + "\ud83d"), ends()]) as codex:
        assert codex.turn(text + "\ud83d", **BOUNDS).text.startswith(text)
    assert fake.heard("turn/start")[0]["input"][0]["text"] == text + "?"


def test_only_changes_that_stay_in_the_workspace_are_accepted(fake, workspace):
    sibling = workspace.parent / "sibling"
    (workspace / "out").symlink_to(sibling)
    (sibling / "back").symlink_to(workspace / "game.js")
    allowed = [changes(workspace / "js/game.js"), changes("a.js", str(workspace / "b.js"))]
    refused = [
        changes(sibling / "a.js"),
        changes(workspace / "../sibling/a.js"),
        changes(f"{workspace}-2/a.js"),
        changes(workspace / "out/a.js"),
        changes(sibling / "back"),
        changes(workspace / "a.js", str(sibling / "a.js")),
        changes(sibling / "a.js", str(workspace / "a.js")),
        changes(workspace / ".codex/config.toml"),
        changes(workspace / "a.js", grantRoot=str(sibling)),
        changes(workspace / "a.js", threadId="another"),
        [asks("item/fileChange/requestApproval", itemId="never-announced")],
    ]
    fake.turn(*(step for steps in allowed + refused for step in steps), ends())
    assert [each["decision"] for each in fake.answers] == ["accept"] * 2 + ["decline"] * 11


def test_every_other_request_is_refused_and_the_turn_goes_on(fake):
    refusals = {
        "item/commandExecution/requestApproval": {"decision": "decline"},
        "item/permissions/requestApproval": {"permissions": {}},
        "item/tool/requestUserInput": {"answers": {}},
        "mcpServer/elicitation/request": {"action": "decline"},
        "account/chatgptAuthTokens/refresh": "error",
        "execCommandApproval": "error",
        "a/future/request": "error",
    }
    declined = item(type="commandExecution", id="command", status="declined")
    assert fake.turn(*map(asks, refusals), declined, says("Done."), ends()).text == "Done."
    assert fake.answers == list(refusals.values())


def test_a_repeated_tool_call_is_answered_again_but_not_run_again(fake, workspace):
    (workspace / "game.js").write_text("x")
    edit = calls("edit_file", path="game.js", old="x", new="xy")
    fake.turn(edit, edit, ends())
    assert (workspace / "game.js").read_text() == "xy"
    assert [each["success"] for each in fake.answers] == [True, True]


def http(status):
    return {"httpConnectionFailed": {"httpStatusCode": status}}


@pytest.mark.parametrize(
    ("steps", "subtype", "advice"),
    [
        ([ends("failed", http(None))], "connection", "base_url"),
        ([ends("failed", http(503))], "connection", "status page"),
        ([ends("failed", "modelNotFound")], "connection", "Check that model"),
        ([["write", "Welcome!\n"]], "connection", "wrapper"),
        ([["write", "x", 200_000]], "connection", "too long"),
        ([uses("many", 1)], "connection", "not its protocol"),
        ([ends("failed", http(401))], "authentication", "key_env"),
        ([ends("failed", "usageLimitExceeded")], "usage_limit", "quota"),
        ([ends("failed", http(429))], "usage_limit", "fewer writers"),
        ([ends("failed", "contextWindowExceeded")], "context_limit", "smaller change"),
        ([ends("failed", "sandboxError")], "sandbox", "bubblewrap"),
        (
            [item(type="fileChange", id="a", changes=[], status="failed"), ends()],
            "tool_execution",
            "writable",
        ),
        ([item(type="commandExecution", status="completed")], "command_verification", "are off"),
        ([["exit"]], "process_exit", "by hand"),
        ([ends("failed", "aFutureCode")], "unknown_state", "diagnostics"),
        ([ends("interrupted")], "unknown_state", "diagnostics"),
    ],
)
def test_each_failure_has_its_subtype_and_advice_and_none_of_the_raw_error(
    fake, monkeypatch, capfd, steps, subtype, advice
):
    monkeypatch.setattr(connection, "MAX_LINE_BYTES", 100_000)
    monkeypatch.setattr(connection, "EXIT_SECONDS", 0.1)
    with pytest.raises(TesterError, match=advice) as raised:
        fake.turn(*steps, diagnostics=str(fake.folder / "notes"))
    assert raised.value.verdict.subtype == f"writer_{subtype}"
    shown = [*traceback.format_exception(raised.value), *capfd.readouterr()]
    assert "signed-url" not in "".join(shown) + (fake.folder / "notes").read_text()
    assert_nothing_is_left(fake)


@pytest.mark.parametrize(
    ("script", "subtype"),
    [
        ({"started": {"sandbox": {"type": "dangerFullAccess"}}}, "writer_sandbox"),
        ({"started": {"sandbox": SANDBOX | {"writableRoots": ["/srv"]}}}, "writer_sandbox"),
        ({"started": {"modelProvider": "another"}}, "writer_sandbox"),
        ({"refusing": "thread/start"}, "writer_unknown_state"),
    ],
)
def test_a_thread_that_is_not_what_was_asked_for_gets_no_message(fake, script, subtype):
    fake.script = script
    with pytest.raises(TesterError) as raised:
        fake.turn(ends())
    assert (raised.value.verdict.subtype, fake.heard("turn/start")) == (subtype, [])


def test_a_program_that_never_answers_is_not_the_models_fault(fake, monkeypatch):
    monkeypatch.setattr(thread, "START_SECONDS", 0.05)
    fake.program.write_text("#!/bin/sh\nwhile read -r line; do :; done\n")
    with pytest.raises(TesterError, match="does not answer"):
        fake.turn()


def test_a_dead_process_is_replaced_by_the_next_message_and_nothing_is_sent_again(fake):
    with fake.thread([["exit"]], [says("Mended."), ends()]) as codex:
        with pytest.raises(TesterError):
            codex.turn("Write it.", **BOUNDS)
        assert len(fake.heard("(start)")) == 1
        assert codex.turn("Mend it.", **BOUNDS).text == "Mended."
    sent = [each["input"][0]["text"] for each in fake.heard("turn/start")]
    assert sent == ["Write it.", thread.RESTARTED + "Mend it."]
    assert_nothing_is_left(fake)


def test_a_process_that_died_between_turns_is_replaced_without_an_error(fake):
    with fake.thread([ends(), ["exit"]], [says("Mended."), ends()]) as codex:
        codex.turn("Write it.", **BOUNDS)
        assert has_ended(fake.heard("(start)")[0]["pid"])
        assert codex.turn("Mend it.", **BOUNDS).text == "Mended."


def test_a_turn_is_interrupted_when_its_funds_run_out(fake):
    with pytest.raises(OutOfBounds) as raised:
        fake.turn(says("So far."), uses(0, 100_000), uses(0, 100_001), **PRICES)
    assert raised.value.limit == "cost"
    assert raised.value.spent == Reply("So far.", Decimal("1.00001"), 100_001)
    assert [each["turnId"] for each in fake.heard("turn/interrupt")] == ["turn-1"]


def test_a_process_that_ignores_its_time_limit_is_ended_at_once(fake, monkeypatch):
    monkeypatch.setattr(turn, "INTERRUPT_SECONDS", 0.05)
    monkeypatch.setattr(connection, "EXIT_SECONDS", 0.05)
    with fake.thread([["leave_child"], ends(), ["hang"]]) as codex:
        codex.turn("Write it.", **BOUNDS)
        with pytest.raises(OutOfBounds, match="seconds"):
            codex.turn("More than a pipe holds. " * 10_000, seconds=0.1, funds=Decimal(1))
        assert_nothing_is_left(fake)


def test_ctrl_c_leaves_no_process_and_no_home(fake):
    with pytest.raises(KeyboardInterrupt):
        fake.turn(["leave_child"], ["press_ctrl_c"])
    assert len(fake.heard("(child)")) == 1
    assert_nothing_is_left(fake)


def test_the_key_is_in_one_variable_and_nowhere_else(fake, workspace, monkeypatch):
    monkeypatch.setenv("ANOTHER_SECRET", "kept-from-codex")
    (workspace / "game.js").write_text(f"// {KEY} kept-from-codex")
    steps = [calls("read_file", path="game.js"), says(f"It was {KEY}."), ends()]
    notes = fake.folder / "notes"
    with fake.thread(steps, instructions=f"Rules {KEY}", diagnostics=str(notes)) as codex:
        reply = codex.turn(f"Use {KEY}", **BOUNDS)
    log = fake.log
    assert log[0]["params"]["env"].pop("PLAYWITNESS_CODEX_KEY") == KEY
    everything = json.dumps(log) + notes.read_text() + reply.text
    assert KEY not in everything
    assert "kept-from-codex" not in everything
    assert everything.count("[key removed]") == 4
    outline = {"event": "received", "method": "turn/completed", "status": "completed"}
    assert outline in map(json.loads, notes.read_text().splitlines())


def test_openais_key_does_not_go_to_another_provider(fake):
    fake.turn(ends(), base_url="https://models.example/v1/")
    (start,) = fake.heard("(start)")
    provider = tomllib.loads(start["config"])["model_providers"]["playwitness"]
    assert (provider["base_url"], provider.get("env_key")) == ("https://models.example/v1", None)
    assert KEY not in json.dumps(start)
