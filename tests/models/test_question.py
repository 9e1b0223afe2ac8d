import json
from dataclasses import replace
from decimal import Decimal

import pytest

from playwitness.models.question import answer_json, input_bound, request_body, worst_case
from playwitness.models.schemas import wire_schema
from playwitness_contracts.models import ModelConfig
from tests.support.questions import QUESTION, png


def config(api="openai", **changes):
    return ModelConfig(api=api, base_url="http://127.0.0.1", model="m", **changes)


def test_the_content_hash_covers_everything_but_the_seed():
    changes = {"role": "actor", "system": "x", "parts": QUESTION.parts[::-1], "schema": {}}
    hashes = {replace(QUESTION, **{name: value}).content_hash for name, value in changes.items()}
    assert len(hashes | {QUESTION.content_hash}) == 5
    assert replace(QUESTION, seed=8).content_hash == QUESTION.content_hash


def test_nothing_optional_is_sent_unless_configured(api):
    body = json.loads(request_body(config(api), QUESTION))
    assert not body.keys() & {"temperature", "seed", "thinking", "reasoning_effort"}


def test_openai_gets_its_own_name_for_the_limit_and_the_nested_form_of_a_schema():
    body = json.loads(request_body(config(), QUESTION))
    assert (body["max_completion_tokens"], "max_tokens" in body) == (10_000, False)
    assert body["response_format"]["json_schema"].keys() == {"name", "strict", "schema"}


def test_limits_go_by_role():
    thinking = config("anthropic", thinking="budget")
    bodies = [request_body(thinking, replace(QUESTION, role=role)) for role in ("actor", "judge")]
    assert [
        (body["max_tokens"], body["thinking"]["budget_tokens"]) for body in map(json.loads, bodies)
    ] == [(20_000, 4000), (10_000, 2000)]


def test_bounds_become_words_and_fields_named_like_keywords_stay():
    schema = wire_schema(QUESTION.schema, all_required=False)
    assert list(schema["properties"]) == ["title", "action", "then", "minimum"]
    assert schema["properties"]["title"]["description"] == 'Why. {"maxLength": 40}'
    assert schema["properties"]["action"] == {
        "anyOf": [{"$ref": "#/$defs/Tap"}, {"$ref": "#/$defs/Wait"}]
    }
    assert schema["required"] == ["title", "action", "then"]
    assert "minimum" in wire_schema(QUESTION.schema, all_required=True)["required"]


@pytest.mark.parametrize(
    ("part", "tokens"),
    [(png(8, 8), 1600), (png(1280, 720), 2304), ("得分", len(',{"type":"text","text":""}') + 6)],
    ids=["small image", "frame", "text"],
)
def test_text_counts_by_bytes_and_an_image_by_its_dimensions(api, part, tokens):
    longer = replace(QUESTION, parts=(*QUESTION.parts, part))
    assert input_bound(config(api), longer) - input_bound(config(api), QUESTION) == tokens


def test_the_worst_case_uses_the_dearest_input_price():
    priced = config(price_in=1, price_cache_write=2, price_out=5)
    expected = Decimal(input_bound(priced, QUESTION) * 2 + 10_000 * 5) / 10**6
    assert worst_case(priced, QUESTION) == expected


@pytest.mark.parametrize(
    "text", ['{"a": 1}', '```json\n{"a": 1}\n```\n', '```json\r\n{"a": 1}\r\n```']
)
def test_bare_or_fenced_json_is_read(text):
    assert answer_json(text) == {"a": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("Sure!", "not JSON"),
        ('{"a": 1,}', "not JSON"),
        ('{"a": 1} Done.', "not JSON"),
        ("Here:\n```json\n{}\n```", "one complete json fence"),
        ("```json\n{}", "one complete json fence"),
        ("```\n{}\n```", "one complete json fence"),
        ("```json\n{}\n```\n```json\n{}\n```", "one complete json fence"),
        ('{"b": {"a": 1, "a": 2}}', "duplicate key 'a'"),
        ("[NaN]", "NaN"),
        ("[1e999]", "not a finite number"),
        ('["\\ud800"]', "surrogate"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
    ],
)
def test_nothing_else_is_repaired(text, cause):
    with pytest.raises(ValueError, match=cause):
        answer_json(text)
