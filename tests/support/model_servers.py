"""Loopback model servers that refuse what the real APIs refuse, and answer from a script.

    with serving("openai", answer=[failing(500), {"move": 1}]) as server:
        call = purse_for(tmp_path, eye=server.config()).ask("eye", question)

An answer is a string (the model's text), a dict (sent as JSON text), a `Reply` from the helpers
below, or a function from `Seen` to one of those. A list is a script; its last entry repeats.
"""

import base64
import json
import os
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwitness.models.ledger import Account, FileLedger
from playwitness.models.purse import Purse
from playwitness_contracts.models import CostCaps, ModelConfig

KEY = "sk-sentinel/7f3a+c91e-never-stored"
MODEL = "test-model"
ACCOUNT = Account("batch", "chain", "roll")
ROUTES = {"anthropic": "/v1/messages", "openai": "/v1/chat/completions"}
FIELDS = {
    "anthropic": {"model", "max_tokens", "system", "messages", "output_config", "thinking"}
    | {"temperature"},
    "openai": {"model", "max_completion_tokens", "max_tokens", "messages", "response_format"}
    | {"reasoning_effort", "seed", "temperature"},
}
SCHEMA_WORDS = {"type", "enum", "const", "description", "title", "anyOf", "items", "$ref", "$defs"}
SCHEMA_WORDS |= {"properties", "required", "additionalProperties"}


@dataclass
class Seen:
    """One request that passed the format's checks."""

    system: str
    parts: list
    schema: dict
    body: dict
    raw: bytes
    headers: dict

    @property
    def texts(self):
        return [part for part in self.parts if isinstance(part, str)]

    @property
    def text(self):
        return "\n".join(self.texts)

    @property
    def images(self):
        return [part for part in self.parts if isinstance(part, bytes)]


@dataclass
class Reply:
    text: str | None = None
    thinking: str | None = None
    stop: str = "normal"
    tokens: tuple | None = (100, 20)
    """Input and output; None leaves the usage out."""
    status: int = 200
    error: dict | None = None
    raw: bytes | None = None
    headers: dict = field(default_factory=dict)
    delay: float = 0
    drip: bool = False


def saying(answer, **options):
    return Reply(text=answer if isinstance(answer, str) else json.dumps(answer), **options)


def prose():
    """A model that ignores the schema."""
    return saying("Sure! The game looks fine to me.")


def html():
    """Not a model at all."""
    return Reply(raw=b"<html><h1>Please sign in</h1></html>", headers={"content-type": "text/html"})


def thinking_only():
    return Reply(thinking="Let me look closer.", stop="limit")


def refusal():
    return Reply(text="I cannot help with that.", stop="refusal")


def truncated(text='{"decision": "acc'):
    return Reply(text=text, stop="limit")


def failing(status, message="Something went wrong.", **options):
    return Reply(status=status, error={"type": "api_error", "message": message}, **options)


def rate_limited(retry_after="0"):
    return failing(429, "Too many requests.", headers={"retry-after": retry_after})


def spend_limit():
    return Reply(status=429, error={"type": "insufficient_quota", "message": "Quota exceeded."})


def timing_out():
    """Silent until the server closes: give the model a short `timeout_seconds`."""
    return Reply(delay=600)


def dripping():
    return Reply(drip=True)


class RefusedError(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def need(condition, message, status=400):
    if not condition:
        raise RefusedError(message, status)


def check_schema(node, root, strict):
    need(node.keys() <= SCHEMA_WORDS, f"schema: {sorted(node.keys() - SCHEMA_WORDS)} unsupported")
    need(node.keys() & {"type", "anyOf", "$ref", "enum", "const"}, "schema: a type is required")
    if "$ref" in node:
        need(len(node) == 1, "schema: $ref cannot have other keywords")
        need(node["$ref"].removeprefix("#/$defs/") in root["$defs"], "schema: unknown $ref")
    if node.get("type") == "object":
        need(node.get("additionalProperties") is False, "schema: additionalProperties not false")
        need(not strict or set(node["required"]) == set(node["properties"]), "schema: optional")
    children = [*node.get("properties", {}).values(), *node.get("$defs", {}).values()]
    children += [node["items"]] if node.get("type") == "array" else node.get("anyOf", [])
    for child in children:
        check_schema(child, root, strict)


def read_part(api, block):
    if block["type"] == "text":
        need(block.keys() == {"type", "text"} and block["text"].strip(), "bad text block")
        block["text"].encode()
        return block["text"]
    if api == "anthropic":
        source = block["source"]
        kind, data = (block["type"], source["type"], source["media_type"]), source["data"]
        need(kind == ("image", "base64", "image/png"), "bad image block")
    else:
        kind, _, data = block["image_url"]["url"].partition(",")
        need((block["type"], kind) == ("image_url", "data:image/png;base64"), "bad image block")
    image = base64.b64decode(data, validate=True)
    need(image.startswith(b"\x89PNG"), "the image is not a PNG")
    return image


def read_anthropic(body, headers):
    version = headers.get("anthropic-version")
    need(version in ("2023-06-01", "2026-10-21"), "anthropic-version is required")
    need(version == "2023-06-01" or "temperature" not in body, "temperature was removed")
    thinking, form = body.get("thinking", {"type": "disabled"}), body["output_config"]["format"]
    need(thinking["type"] in ("enabled", "adaptive", "disabled"), "bad thinking.type")
    need(body["max_tokens"] > 0, "bad max_tokens")
    if thinking["type"] == "enabled":
        need(1024 <= thinking["budget_tokens"] < body["max_tokens"], "bad budget_tokens")
    need(form.keys() == {"type", "schema"} and form["type"] == "json_schema", "bad format")
    return body.get("system", ""), body["messages"], form["schema"]


def read_openai(body, _headers):
    need(body["response_format"]["type"] == "json_schema", "bad response_format.type")
    form = body["response_format"]["json_schema"]
    need(re.fullmatch(r"[\w-]{1,64}", form["name"]) and form["strict"], "bad json_schema")
    system, *messages = body["messages"]
    need(system["role"] == "system", "the first message is not the system's")
    return system["content"], messages, form["schema"]


def read_request(api, key, path, headers, raw):
    need(path == ROUTES[api], "no such route", 404)
    name, value = ("x-api-key", key) if api == "anthropic" else ("authorization", f"Bearer {key}")
    need(key is None or headers.get(name) == value, "invalid key", 401)
    need(headers.get("content-type") == "application/json", "bad content-type")
    body = json.loads(raw)
    need(body.keys() <= FIELDS[api], f"unknown fields: {sorted(body.keys() - FIELDS[api])}")
    need(body["model"].startswith(MODEL), f"model: {body['model']}", 404)
    system, (user,), schema = (read_anthropic if api == "anthropic" else read_openai)(body, headers)
    need(user["role"] == "user" and user["content"], "a user message is required")
    need(schema.get("type") == "object", "schema: the root must be an object")
    check_schema(schema, schema, strict=api == "openai")
    parts = [read_part(api, block) for block in user["content"]]
    return Seen(system, parts, schema, body, raw, headers)


def anthropic_body(reply):
    content = [{"type": "thinking", "thinking": reply.thinking}] if reply.thinking else []
    content += [] if reply.text is None else [{"type": "text", "text": reply.text}]
    stop = {"normal": "end_turn", "limit": "max_tokens"}.get(reply.stop, reply.stop)
    body = {"type": "message", "role": "assistant", "content": content, "stop_reason": stop}
    if reply.tokens:
        body["usage"] = {"input_tokens": reply.tokens[0], "output_tokens": reply.tokens[1]}
    return body


def openai_body(reply):
    message = {"role": "assistant", "content": None, "reasoning_content": reply.thinking}
    message["refusal" if reply.stop == "refusal" else "content"] = reply.text
    stop = {"normal": "stop", "refusal": "stop", "limit": "length"}.get(reply.stop, reply.stop)
    body = {"created": 1_700_000_000, "choices": [{"message": message, "finish_reason": stop}]}
    if reply.tokens:
        body["usage"] = {"prompt_tokens": reply.tokens[0], "completion_tokens": reply.tokens[1]}
    return body


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        raw = self.rfile.read(int(self.headers["content-length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            seen = read_request(server.api, server.key, self.path, headers, raw)
        except (RefusedError, LookupError, TypeError, ValueError) as error:
            server.refused.append(repr(error))
            number, reply = 0, failing(getattr(error, "status", 400), repr(error))
        else:
            number, reply = server.reply_to(seen)
        if not server.closing.wait(reply.delay):
            with suppress(OSError):
                self.send(reply, f"{server.server_port}_{number}")

    def send(self, reply, identity):
        anthropic = self.server.api == "anthropic"
        message = (anthropic_body if anthropic else openai_body)(reply)
        body = {"id": f"msg_{identity}", "model": MODEL, **message}
        data = json.dumps({"error": reply.error} if reply.error else body).encode()
        self.send_response(reply.status)
        request_id = {"request-id" if anthropic else "x-request-id": f"req_{identity}"}
        for header in ({"content-type": "application/json"} | request_id | reply.headers).items():
            self.send_header(*header)
        self.end_headers()
        while reply.drip and not self.server.closing.wait(0.02):
            self.wfile.write(b" ")
        self.wfile.write(data if reply.raw is None else reply.raw)

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self, api, answer, key):
        super().__init__(("127.0.0.1", 0), Handler)
        self.api, self.answer, self.key = api, answer, key
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key_env = f"TEST_MODEL_KEY_{self.server_port}"
        self.seen, self.refused = [], []
        self.closing, self.lock = threading.Event(), threading.Lock()

    def reply_to(self, seen):
        with self.lock:
            self.seen.append(seen)
            number = len(self.seen)
        script = self.answer if isinstance(self.answer, list) else [self.answer]
        answer = script[min(number, len(script)) - 1]
        answer = answer(seen) if callable(answer) else answer
        return number, answer if isinstance(answer, Reply) else saying(answer)

    def settings(self, **changes):
        settings = {"api": self.api, "base_url": self.url, "model": MODEL, "backoff_seconds": 0}
        settings |= {"price_in": 1, "price_out": 5, "key_env": self.key and self.key_env}
        return {name: value for name, value in (settings | changes).items() if value is not None}

    def config(self, **changes):
        return ModelConfig(**self.settings(**changes))

    def toml(self, name, **changes):
        lines = (
            f"{key} = {json.dumps(value)}\n" for key, value in self.settings(**changes).items()
        )
        return f"[models.{name}]\n{''.join(lines)}"


@contextmanager
def serving(api, answer, key=KEY):
    """The key is in the environment meanwhile, so child processes have it. None needs no key."""
    with ModelServer(api, answer, key) as server:
        os.environ[server.key_env] = key or ""
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            os.environ.pop(server.key_env, None)


def purse_for(tmp_path, caps=None, **models):
    return Purse(models, caps or CostCaps(), FileLedger(tmp_path / "cost.jsonl"), ACCOUNT)
