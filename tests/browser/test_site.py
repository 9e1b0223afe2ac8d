import pytest

from playwitness.evidence.libraries import Libraries
from tests.support.cdn import integrity, library
from tests.support.pages import TAP, page, play, said

URL = "https://cdn.test/a.js"
BODY = b"say('ran')"


def load(chromium, html, *pins):
    snapshot = page(html)
    snapshot.libraries = Libraries({each.pin.url: each for each in pins}.get, ["cdn.test"])
    recording = play(chromium, snapshot, TAP)
    return said(*recording.steps), [(each.url, each.cause) for each in recording.failed_requests]


@pytest.mark.parametrize(
    ("demanded", "stand_in", "heard", "failed"),
    [
        (BODY, False, ["ran"], []),
        (BODY, True, ["ran"], []),
        (b"other", False, [], []),
        (b"other", True, [], [(URL, "unpinned")]),
    ],
)
def test_only_the_real_bytes_can_fail_integrity(chromium, demanded, stand_in, heard, failed):
    tag = f'<script src="{URL}" integrity="{integrity(demanded, "sha384")}" crossorigin></script>'
    assert load(chromium, tag, library(URL, BODY, stand_in=stand_in)) == (heard, failed)


def test_each_outside_request_that_fails_has_its_cause(chromium):
    html = (
        f"<script src={URL}></script><script src='//cdn.test/b.js?v=1'></script>"
        "<script src='https://else.test/c.js?v=1'></script><img src='https://cdn.test/d.png'>"
        "<iframe src='https://cdn.test/e.html'></iframe>"
    )
    pins = library(URL, None), library("https://cdn.test/e.html", b"<p>Another game")
    assert load(chromium, html, *pins)[1] == [
        (URL, "absent"),
        ("https://cdn.test/b.js?v=1", "unpinned"),
        ("https://cdn.test/d.png", "blocked"),
        ("https://cdn.test/e.html", "blocked"),
        ("https://else.test/c.js", "blocked"),
    ]
