"""The processes beneath one that a test started, by what each is for."""

import time
from contextlib import suppress

import psutil

from tests.support.commands import DEADLINE_S

MARKS = {
    "renderer": "--type=renderer",
    "gpu": "--type=gpu-process",
    "network": "network.mojom.NetworkService",
    "helper": "--type=",
    "browser": "--remote-debugging-pipe",
    "node": "run-driver",
    "worker": "sys.stdin.readline",
}
"""A process is of the first kind whose mark is in its command line."""


def kind_of(process):
    with suppress(psutil.Error):
        line = " ".join(process.cmdline())
        return next((kind for kind, mark in MARKS.items() if mark in line), None)
    return None


def of_kind(kind, processes):
    return [each for each in processes if kind_of(each) == kind]


def is_alive(process):
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def until(condition):
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
