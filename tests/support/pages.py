"""Pages of a few lines. Each has `say(value)`, which a test reads back with `said`."""

import json

import cv2
import numpy as np

from playwitness.evidence.snapshot import Snapshot
from playwitness_contracts.actions import Tap
from playwitness_contracts.recording import Viewport

SMALL = Viewport(width=400, height=300)
PHONE = Viewport(width=400, height=300, touch=True)
TAP = Tap(x=50, y=50)
PAD = '<div id=pad style="width:200px;height:200px;background:#ccc"></div>'
"""An element that `TAP` hits."""
HEAD = (
    "<!doctype html><meta charset=utf-8><body style='margin:0;font:20px sans-serif'>"
    "<script>const say = (value) => playwitness.event('test.said', {value})</script>"
)


def page(html="", script="", files=None):
    sources = {"index.html": f"{HEAD}{html}<script>{script}</script>", **(files or {})}
    encoded = {k: v if isinstance(v, bytes) else v.encode() for k, v in sources.items()}
    return Snapshot(encoded, "index.html")


def play(browser, snapshot, *actions, viewport=SMALL, **options):
    return browser.play(snapshot, actions, viewport=viewport, **options)


def emissions(*steps):
    return [each for step in steps for each in step.emissions]


def said(*steps):
    return [json.loads(each.payload_canonical).get("value") for each in emissions(*steps)]


def timeline(*steps):
    """What was said, with its game time to the nearest millisecond."""
    times = [round(each.virtual_time_ms) for each in emissions(*steps)]
    return list(zip(said(*steps), times, strict=True))


def texts(frame):
    return [each.text for each in frame.text]


def pixels(pictures, frame):
    """Rows of red, green and blue."""
    png = np.frombuffer(pictures.png(frame.hash), np.uint8)
    return cv2.imdecode(png, cv2.IMREAD_COLOR)[:, :, ::-1]


def png_of(red, green, blue):
    return cv2.imencode(".png", np.full((8, 8, 3), (blue, green, red), np.uint8))[1].tobytes()
