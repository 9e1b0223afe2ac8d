"""A scripted Responses API on loopback, as the model provider of the real Codex.

Each step of the script answers one request: a string is the model's last message, `calling` and
`patching` use a tool, `Failing` is an HTTP error, and a function gets the `Request`.
"""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {
    "input_tokens": 1000,
    "input_tokens_details": {"cached_tokens": 400},
    "output_tokens": 50,
    "output_tokens_details": {"reasoning_tokens": 10},
    "total_tokens": 1050,
}


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def tools(self):
        """Newer models get their tools as an item of the input."""
        holders = [self.body, *self.body["input"]]
        listed = [tool for holder in holders for tool in holder.get("tools") or ()]
        return {
            each.get("name", each["type"]): each for t in listed for each in t.get("tools", [t])
        }

    @property
    def callable_tools(self):
        scripted = self.tools.get("exec", {}).get("description", "")
        return {*self.tools, *re.findall(r"### `(\w+)`", scripted)}

    @property
    def tool_output(self):
        outputs = [item for item in self.body["input"] if item["type"].endswith("_call_output")]
        return _text(outputs[-1]["output"])

    def said_by(self, role):
        return [
            _text(item["content"])
            for item in self.body["input"]
            if item.get("role") == role and "content" in item
        ]


def _text(content):
    return content if isinstance(content, str) else "".join(c.get("text", "") for c in content)


@dataclass
class Failing:
    status: int | None
    """None hangs up."""
    code: str = "server_error"
    """With status 200 the stream starts, and then fails with this code."""


def calling(tool, argument, shown_by="text"):
    """Like a real model, it uses only what the request offers: the tool, or a script for it."""

    def step(request):
        if tool not in request.tools:
            assert tool in request.callable_tools
            script = f"{shown_by}(await tools.{tool}({json.dumps(argument)}))"
            return {"type": "custom_tool_call", "name": "exec", "input": script}
        if isinstance(argument, str):
            return {"type": "custom_tool_call", "name": tool, "input": argument}
        return {"type": "function_call", "name": tool, "arguments": json.dumps(argument)}

    return step


def patching(*parts):
    return calling("apply_patch", "\n".join(["*** Begin Patch", *parts, "*** End Patch"]))


def added(path, text):
    return "\n".join([f"*** Add File: {path}", *(f"+{line}" for line in text.splitlines())])


def replaced(path, old, new):
    return f"*** Update File: {path}\n@@\n-{old}\n+{new}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.requests.append(request)
        step = self.server.script.pop(0)
        step = step(request) if callable(step) else step
        if isinstance(step, Failing):
            self._fail(step)
        else:
            self._answer(step, len(self.server.requests))

    def do_GET(self):
        self.server.requests.append(Request(self.path, dict(self.headers), {}))
        self.send_error(404)

    def _fail(self, step):
        error = {"type": step.code, "code": step.code, "message": "See /srv/raw?sig=signed-url"}
        if step.status == 200:
            self._stream({"type": "response.failed", "response": {"id": "failed", "error": error}})
        elif step.status:
            self._send(step.status, "application/json", json.dumps({"error": error}))

    def _answer(self, step, number):
        if isinstance(step, str):
            content = [{"type": "output_text", "text": step}]
            item = {
                "type": "message",
                "role": "assistant",
                "id": f"msg_{number}",
                "content": content,
            }
        else:
            item = {**step, "call_id": f"call_{number}"}
        self._stream(
            {"type": "response.created", "response": {"id": f"resp_{number}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": USAGE}},
        )

    def _stream(self, *events):
        text = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
        self._send(200, "text/event-stream", text)

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def providing(*script):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests = list(script), []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
