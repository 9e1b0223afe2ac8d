"""A fake `codex app-server`, run as a script, and the steps that it can be given.

It refuses a message whose shape is not in `SHAPES`, which a test compares with the schema that
the real program prints. Each turn plays the next list of steps; all it hears goes to a log.
"""

import json
import os
import signal
import sys
import time

SHAPES = {
    "initialize": {"clientInfo": dict, "capabilities": dict},
    "thread/start": {
        **dict.fromkeys(["cwd", "modelProvider", "approvalPolicy", "approvalsReviewer"], str),
        **dict.fromkeys(["sandbox", "baseInstructions", "developerInstructions"], str),
        "model": str | None,
        "ephemeral": bool,
        "dynamicTools": list,
    },
    "turn/start": {"threadId": str, "input": list},
    "turn/interrupt": {"threadId": str, "turnId": str},
}
SANDBOX = {
    "type": "workspaceWrite",
    "writableRoots": [],
    "networkAccess": False,
    "excludeSlashTmp": True,
    "excludeTmpdirEnvVar": True,
}


def item(stage="completed", **fields):
    return ["notify", f"item/{stage}", {"item": fields}]


def says(text, id="message"):
    return item(type="agentMessage", id=id, text=text)


def uses(tokens_in, tokens_out, cached=0):
    """The totals of the thread so far."""
    total = {"inputTokens": tokens_in, "cachedInputTokens": cached, "outputTokens": tokens_out}
    return ["notify", "thread/tokenUsage/updated", {"tokenUsage": {"total": total}}]


def asks(method, **params):
    return ["ask", method, params]


def calls(tool, id="call", **arguments):
    return asks("item/tool/call", callId=id, tool=tool, arguments=arguments)


def changes(path, move_path=None, **params):
    change = {"path": str(path), "kind": {"type": "update", "move_path": move_path}, "diff": ""}
    return [
        item("started", type="fileChange", id="change", changes=[change], status="inProgress"),
        asks("item/fileChange/requestApproval", itemId="change", **params),
    ]


def ends(status="completed", code=None, message="See /srv/raw?sig=signed-url"):
    return ["end", status, code and {"codexErrorInfo": code, "message": message}]


class Server:
    def __init__(self, folder):
        self.log_path = f"{folder}/heard.jsonl"
        with open(f"{folder}/script.json") as file:  # noqa: PTH123 (pathlib is slow to import)
            self.script = json.load(file)
        self.thread_id, self.turn_id = f"thread-{os.getpid()}", None

    def log(self, entry):
        with open(self.log_path, "a+") as file:  # noqa: PTH123
            print(json.dumps(entry), file=file)
            file.seek(0)
            self.turns = file.read().count('"method": "turn/start"')

    def send(self, **message):
        print(json.dumps(message), flush=True)

    def hear(self):
        message = json.loads(sys.stdin.readline() or sys.exit())
        self.log(message)
        return message

    def serve(self):
        with open(f"{os.environ['CODEX_HOME']}/config.toml") as file:  # noqa: PTH123
            start = {"argv": sys.argv[2:], "env": dict(os.environ), "config": file.read()}
        self.log({"method": "(start)", "params": {**start, "pid": os.getpid()}})
        while True:
            message = self.hear()
            if message["method"] != "initialized":
                self.handle(message["id"], message["method"], message["params"])

    def handle(self, id, method, params):
        shape = SHAPES[method]
        assert params.keys() == shape.keys()
        assert all(isinstance(params[name], kind) for name, kind in shape.items())
        assert params.get("threadId", self.thread_id) == self.thread_id
        if method == self.script.get("refusing"):
            self.send(id=id, error={"code": -32600, "message": "See /srv/raw?sig=signed-url"})
        elif method == "thread/start":
            started = {**params, "thread": {"id": self.thread_id}, "sandbox": SANDBOX}
            self.send(id=id, result=started | self.script.get("started", {}))
        elif method == "turn/start":
            self.turn_id = f"turn-{self.turns}"
            self.send(id=id, result={"turn": {"id": self.turn_id}})
            for name, *arguments in self.script["turns"][self.turns - 1]:
                getattr(self, name)(*arguments)
        else:
            self.send(id=id, result={})
            if method == "turn/interrupt":
                self.end("interrupted", None)

    def notify(self, method, params, **more):
        ids = {"threadId": self.thread_id, "turnId": self.turn_id}
        self.send(method=method, params=ids | params, **more)

    def ask(self, method, params):
        self.notify(method, params, id="question")
        assert self.hear()["id"] == "question"

    def end(self, status, error):
        turn = {"id": self.turn_id, "status": status, "error": error}
        self.send(method="turn/completed", params={"threadId": self.thread_id, "turn": turn})

    def write(self, text, times=1):
        print(text * times, end="", flush=True)

    def exit(self):
        sys.exit("See /srv/raw?sig=signed-url")

    def leave_child(self):
        if pid := os.fork():
            self.log({"method": "(child)", "params": {"pid": pid}})
        else:
            self.hang()

    def press_ctrl_c(self):
        os.kill(os.getppid(), signal.SIGINT)

    def hang(self):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(60)
        os._exit(1)


if __name__ == "__main__":
    Server(sys.argv[1]).serve()
