import asyncio
import json
import logging
import socket
import threading
import tomllib
from dataclasses import replace
from decimal import Decimal
from urllib.parse import quote

import pytest
from pydantic import ValidationError

from playwitness.models import question as questions
from playwitness.models import transport
from playwitness.models.ledger import Account, Book, FileLedger
from playwitness.models.purse import Purse
from playwitness.models.question import answer_json, request_body, worst_case
from playwitness_contracts.base import canonical_json, sha256
from playwitness_contracts.models import Call, CostCaps, CostReservation, ModelConfig
from playwitness_contracts.money import total_cost
from playwitness_contracts.verdict import TesterError
from tests.support import model_servers as servers
from tests.support.model_servers import KEY, Reply, failing, purse_for, saying, serving
from tests.support.questions import QUESTION

USUAL_COST = Decimal("0.0002")
"""100 tokens at 1 and 20 at 5, per million."""


@pytest.fixture
def ask(api, tmp_path):
    """Asks once, and checks what must hold for every call."""

    def ask(answer, question=QUESTION, caps=None, **changes):
        with serving(api, answer) as ask.server:
            ask.config = ask.server.config(**changes)
            ask.purse = purse_for(tmp_path, caps, eye=ask.config)
            call = ask.purse.ask("eye", question)
        assert ask.purse.calls == [call]
        assert (call.text is None) != (call.error is None)
        assert Call.model_validate_json(canonical_json(call)) == call
        assert spent(tmp_path) == total_cost([call.cost])
        return call

    return ask


def spent(tmp_path):
    return Book(FileLedger(tmp_path / "cost.jsonl"), servers.ACCOUNT).total("batch")


def bases(call):
    return [settlement.basis for settlement in call.reservation.settlements]


def test_a_question_arrives_whole_and_its_remainder_is_released(ask):
    call = ask(saying({"a": 1}, thinking="Hmm."))
    (seen,), (attempt,) = ask.server.seen, call.attempts
    assert (seen.system, tuple(seen.parts)) == (QUESTION.system, QUESTION.parts)
    assert call.image_hashes == (sha256(seen.images[0]),)
    assert call.request_hash == sha256(seen.raw) == sha256(request_body(ask.config, QUESTION))
    assert (call.text, call.cost) == ('{"a": 1}', USUAL_COST)
    assert call.reservation.settlements[0].released == worst_case(ask.config, QUESTION) - USUAL_COST
    assert attempt.request_id == f"req_{ask.server.server_port}_1"
    assert attempt.headers.keys().isdisjoint({"server", "date"})
    assert b"Hmm." in ask.purse.files[attempt.response_file]
    assert sha256(ask.purse.files[attempt.response_file]) == attempt.response_hash


def test_every_option_is_sent_in_a_form_that_the_api_takes(ask, api):
    own = {
        "anthropic": {"thinking": "adaptive"},
        "openai": {"send_seed": True, "max_tokens_field": "max_tokens"},
    }
    assert ask("{}", temperature=0, effort="low", max_tokens=99, **own[api]).text == "{}"
    body = ask.server.seen[0].body
    assert (body["temperature"], body["max_tokens"]) == (0, 99)
    if api == "openai":
        assert (body["seed"], body["reasoning_effort"]) == (7, "low")
    else:
        assert (body["thinking"]["type"], body["output_config"]["effort"]) == ("adaptive", "low")


def test_the_servers_refuse_a_schema_that_was_not_converted(ask, monkeypatch):
    monkeypatch.setattr(questions, "wire_schema", lambda schema, all_required: schema)
    assert "HTTP 400" in ask("{}").error.reason
    assert "schema" in ask.server.refused[0]


@pytest.mark.parametrize(
    ("answer", "subtype", "words", "basis"),
    [
        (servers.html(), "model_answer_error", "Please sign in", "held"),
        (Reply(raw=b"All good \xff"), "model_answer_error", "All good", "held"),
        (Reply(raw=b"[" * 5000), "model_answer_error", "other than", "held"),
        (servers.thinking_only(), "model_answer_error", "only thinking", "usage"),
        (servers.refusal(), "model_answer_error", "refused to answer", "usage"),
        (servers.truncated("{}"), "model_answer_error", "Raise max_tokens", "usage"),
        (saying("{}", stop="tool_use"), "model_answer_error", "with tool_use", "usage"),
        (" ", "model_answer_error", "empty", "usage"),
        (failing(401), "environment_error", "authentication", "unbilled"),
        (failing(404), "environment_error", "no model test-model", "unbilled"),
        (failing(400, "Bad \ud800"), "environment_error", "Bad \\ud800", "unbilled"),
        (failing(307, headers={"location": "/v2"}), "environment_error", "redirects", "unbilled"),
        (saying("{}", status=500), "model_unavailable", "HTTP 500", "usage"),
        (saying("{}", tokens=(9000, 1)), "usage_above_bound", "9000 input", "usage"),
        (saying("{}", tokens=(1, 10_001)), "usage_above_bound", "10001 output", "usage"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_explained_settled_and_not_retried(ask, answer, subtype, words, basis):
    call = ask(answer)
    assert (call.error.subtype, bases(call)) == (subtype, [basis])
    assert words in call.error.reason
    assert (len(ask.server.seen), ask.server.refused, len(ask.purse.files)) == (1, [], 1)


def test_prose_from_the_model_is_paid_for_and_does_not_parse(ask):
    call = ask(servers.prose())
    assert call.cost == USUAL_COST
    with pytest.raises(ValueError, match="not JSON"):
        answer_json(call.text)


def test_lone_surrogates_and_blank_parts_do_no_harm(ask):
    call = ask("a\udfff", replace(QUESTION, system="\ud800", parts=("", "b\ud800")))
    assert (call.text, ask.server.seen[0].parts) == ("a\\udfff", ["b\\ud800"])


@pytest.mark.parametrize("tokens", [None, (0, 0), (-1, 5), (2**60, 1), ("9", 1)], ids=str)
def test_missing_or_senseless_usage_costs_the_worst_case(ask, tokens):
    call = ask(saying("{}", tokens=tokens))
    assert (call.text, call.usage, call.cost) == ("{}", None, worst_case(ask.config, QUESTION))


def test_cache_and_thinking_tokens_are_billed(ask, api):
    reply = saying("{}")
    anthropic = {"input_tokens": 100, "output_tokens": 50}
    anthropic |= {"cache_creation_input_tokens": 200, "cache_read_input_tokens": 400}
    openai = {"prompt_tokens": 700, "completion_tokens": 20, "total_tokens": 750}
    openai["prompt_tokens_details"] = {"cache_write_tokens": 200, "cached_tokens": 400}
    body = {
        "anthropic": servers.anthropic_body(reply) | {"usage": anthropic},
        "openai": servers.openai_body(reply) | {"usage": openai},
    }[api]
    call = ask(Reply(raw=json.dumps(body).encode()), price_cache_write=2, price_cache_read=0.1)
    assert call.cost == Decimal(100 + 400 + 40 + 250) / 10**6


def test_500_then_a_timeout_then_success_leaves_three_attempts(ask):
    call = ask([failing(500), servers.timing_out(), "{}"], timeout_seconds=2)
    assert [attempt.status for attempt in call.attempts] == [500, None, 200]
    assert {seen.raw for seen in ask.server.seen} == {request_body(ask.config, QUESTION)}
    assert bases(call) == ["held", "held", "usage"]
    assert call.reservation.retry_reserved_amount == 2 * worst_case(ask.config, QUESTION)
    assert call.cost == call.reservation.retry_reserved_amount + USUAL_COST


@pytest.mark.parametrize("retry_after", ["86400", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_429_is_retried_on_the_same_reservation_after_a_capped_wait(
    ask, monkeypatch, retry_after
):
    monkeypatch.setattr("playwitness.models.calling.MAX_BACKOFF_SECONDS", 0.01)
    call = ask([servers.rate_limited(retry_after), servers.rate_limited("nan"), "{}"])
    assert [attempt.backoff_ms for attempt in call.attempts] == [10, 0, 0]
    assert (bases(call), call.cost) == (["usage"], USUAL_COST)


def test_a_dripping_server_meets_the_deadline_and_retries_end(ask):
    call = ask(servers.dripping(), timeout_seconds=0.1)
    assert "no whole response in 0.1 s" in call.error.reason
    assert "Gave up after 3 attempts" in call.error.reason
    assert bases(call) == ["held"] * 3


def test_a_response_has_a_size_limit(ask, monkeypatch):
    monkeypatch.setattr(transport, "MAX_RESPONSE_BYTES", 1000)
    call = ask("x" * 1000)
    assert (call.error.subtype, bases(call), ask.purse.files) == (
        "model_answer_error",
        ["held"],
        {},
    )


def test_a_refused_connection_costs_nothing(ask):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        call = ask("{}", base_url=f"http://127.0.0.1:{not_listening.getsockname()[1]}")
    assert (call.error.subtype, len(call.attempts), call.cost) == ("model_unavailable", 3, 0)


def test_there_is_no_retry_without_funds(ask):
    call = ask([failing(500), "{}"], caps=CostCaps(roll="0.1"))
    assert (call.error.subtype, bases(call)) == ("budget_unavailable", ["held"])
    assert "Raise roll under [cost]" in call.error.reason
    assert len(ask.server.seen) == 1


@pytest.mark.parametrize(
    ("name", "parts", "words"),
    [
        ("eye", QUESTION.parts, "the roll has 0.1 left"),
        ("unpriced", QUESTION.parts, "price_out"),
        ("absent", QUESTION.parts, "no .models.absent."),
        ("eye", (b"GIF89a",), "no estimate"),
    ],
    ids=["funds", "price", "model", "estimate"],
)
def test_unless_all_are_reserved_nothing_is_sent(api, tmp_path, name, parts, words):
    with serving(api, "{}") as server:
        models = {"eye": server.config(), "unpriced": server.config(price_out=None)}
        purse = purse_for(tmp_path, CostCaps(roll="0.1"), **models)
        with pytest.raises(TesterError, match=words) as refused:
            purse.ask_together([("eye", QUESTION), (name, replace(QUESTION, parts=parts))])
    assert refused.value.verdict.subtype == "budget_unavailable"
    assert (server.seen, purse.calls, spent(tmp_path)) == ([], [], 0)


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"key_env": "TEST_MODEL_KEY"}, "TEST_MODEL_KEY is not set"), ({"max_images": 1}, "has 2")],
)
def test_if_one_cannot_be_sent_its_partner_is_not_paid_for(tmp_path, changes, words):
    question = replace(QUESTION, parts=QUESTION.parts * 2)
    with serving("openai", "{}") as server:
        purse = purse_for(tmp_path, a=server.config(), b=server.config(**changes))
        calls = purse.ask_together([("a", question), ("b", question)])
    assert [words in call.error.reason for call in calls] == [True, True]
    assert (server.seen, spent(tmp_path)) == ([], 0)


def test_calls_reserved_together_run_at_once_and_fail_alone(tmp_path):
    both = threading.Barrier(2, timeout=30)

    def meeting(answer):
        return lambda _: (both.wait(), answer)[1]

    with serving("anthropic", meeting("{}")) as a, serving("openai", meeting(failing(401))) as b:
        purse = purse_for(tmp_path, a=a.config(), b=b.config())
        first, second = purse.ask_together([("a", QUESTION), ("b", QUESTION)])
    assert (first.text, second.error.subtype) == ("{}", "environment_error")
    assert first.reservation.reservation_id == second.reservation.reservation_id
    assert (len(purse.files), spent(tmp_path)) == (2, USUAL_COST)


@pytest.mark.parametrize(
    "limit",
    [servers.spend_limit(), failing(400, "You have reached your specified API usage limits.")],
)
def test_a_spend_limit_stops_its_batch_and_no_other(ask, tmp_path, limit):
    call = ask(limit)
    assert (call.error.subtype, len(call.attempts), call.cost) == ("budget_unavailable", 1, 0)
    ledger = FileLedger(tmp_path / "cost.jsonl")
    later = Purse(ask.purse.models, CostCaps(), ledger, Account("batch", "other", "1"))
    with pytest.raises(TesterError, match="provider's spend limit"):
        later.ask("eye", QUESTION)
    Book(ledger, Account("next", "other", "1")).reserve({"a": Decimal(1)}, CostCaps())


def test_a_reservation_with_an_unreleased_remainder_is_not_a_record(ask):
    reservation = ask("{}").reservation.model_dump()
    kept = [reservation["settlements"][0] | {"released": 0}]
    for settlements, words in ((kept, "what remains"), ([], "do not cover")):
        with pytest.raises(ValidationError, match=words):
            CostReservation.model_validate(reservation | {"settlements": settlements})


def test_a_free_local_model_needs_no_key_or_funds_even_inside_an_event_loop(api, tmp_path):
    async def inside():
        return purse_for(tmp_path, CostCaps(roll=0), eye=config).ask("eye", QUESTION)

    with serving(api, "{}", key=None) as server:
        table = tomllib.loads(server.toml("eye", price_in=0, price_out=0))
        config = ModelConfig(**table["models"]["eye"])
        call = asyncio.run(inside())
    assert (call.text, call.cost) == ("{}", 0)
    assert server.seen[0].headers.keys().isdisjoint({"authorization", "x-api-key"})


ESCAPED = "".join(f"\\u{ord(character):04X}" for character in KEY)


@pytest.mark.parametrize(
    "echo",
    [
        failing(401, f"Bad key {KEY}", headers={"request-id": KEY, "set-cookie": KEY}),
        saying(f"{KEY} {ESCAPED} {quote(KEY, safe='')} " + KEY.replace("/", "\\/")),
        Reply(status=400, raw=f'{{"error": {{"message": "{ESCAPED}"}}}}'.encode()),
        Reply(headers={f"broken {KEY}": "header"}),
    ],
    ids=["error", "answer", "escaped", "protocol"],
)
def test_an_echoed_key_is_nowhere(ask, tmp_path, caplog, echo):
    caplog.set_level(logging.DEBUG)
    call = ask(echo)
    stored = b"".join([*ask.purse.files.values(), (tmp_path / "cost.jsonl").read_bytes()])
    everything = f"{call!r} {ask.config!r} {caplog.text} {stored.decode()}"
    assert "[key removed]" in repr(call)
    assert "sentinel" not in everything
    assert ESCAPED[:6] not in everything


@pytest.mark.parametrize("name", ["../a", "/a", "a/b/c", "é.png", "a b", "", "guides/1.png"])
def test_an_audit_file_has_a_plain_name_and_is_written_once(tmp_path, name):
    purse = purse_for(tmp_path)
    purse.keep("guides/1.png", b"first")
    with pytest.raises(ValueError, match=r"plain file name|already kept"):
        purse.keep(name, b"second")
    assert purse.files == {"guides/1.png": b"first"}
