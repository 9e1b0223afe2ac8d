import gc
import weakref
from threading import Lock

import pytest

from playwitness.browser.limits import Allowance
from playwitness.browser.sealed import SealedBrowser
from playwitness.vision.pictures import Pictures
from tests.support.pages import PAD, SMALL, TAP, page, said

REMEMBERS = page(
    f"{PAD}<div style='height:2000px'></div>",
    """say([localStorage.length, sessionStorage.length, document.cookie, scrollY, Math.random()]);
    pad.onclick = () => { sessionStorage.a = 1; document.cookie = 'a=1'; scrollTo(0, 500) };
    onpagehide = () => localStorage.saved = 1;""",
)
LARGE_SCENE = """window.gl = document.createElement('canvas').getContext('webgl');
    window.kept = [1, 2, 3].map(() => {
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 4096, 4096, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
        gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
        gl.clear(gl.COLOR_BUFFER_BIT);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        return texture;
    })"""


def first_words(browser, snapshot, **options):
    with browser.open(snapshot, viewport=SMALL, **options) as session:
        words = said(session.act(TAP))
        browser._meter.measure()  # An earlier test's large page has gone by now.
        return words, session._driver.tab


def test_a_scouts_second_try_reuses_its_tab_and_starts_as_clean_as_the_first(chromium):
    (first, tab), (second, again) = (first_words(chromium, REMEMBERS, throwaway=True) for _ in "12")
    assert again is tab
    assert second == first
    assert first[0][:4] == [0, 0, "", 0]


def test_evidence_and_other_games_never_get_a_used_tab(chromium):
    _, tab = first_words(chromium, REMEMBERS, throwaway=True)
    assert first_words(chromium, REMEMBERS)[1] is not tab
    _, tab = first_words(chromium, REMEMBERS, throwaway=True)  # The evidence ended the first.
    assert first_words(chromium, page(PAD), throwaway=True)[1] is not tab


def test_a_kept_tab_does_not_keep_the_pictures_of_its_last_play(chromium):
    pictures = Pictures()
    first_words(chromium, REMEMBERS, throwaway=True, pictures=pictures)
    kept = weakref.ref(pictures)
    del pictures
    gc.collect()
    assert kept() is None


def test_a_play_of_evidence_ends_the_scouts_tabs_at_its_size(chromium):
    _, tab = first_words(chromium, REMEMBERS, throwaway=True)
    first_words(chromium, REMEMBERS)
    assert first_words(chromium, REMEMBERS, throwaway=True)[1] is not tab


@pytest.mark.parametrize(
    ("script", "is_reused", "takes_turns"),
    [
        ("", True, False),
        ("window.kept = new Uint8Array(200 * 2 ** 20).fill(1)", False, False),
        (LARGE_SCENE, True, True),
    ],
    ids=["light", "large page", "large scene"],
)
def test_a_large_page_is_not_reused_and_a_large_scenes_plays_take_turns(
    script, is_reused, takes_turns
):
    game = page(PAD, script)
    allowance = Allowance()
    with SealedBrowser() as browser:  # Another test's pages would count.
        with browser.open(game, viewport=SMALL, throwaway=True, allowance=allowance) as session:
            browser._meter.measure()
        assert (first_words(browser, game, throwaway=True)[1] is session._driver.tab) == is_reused
    assert isinstance(allowance.room(), Lock) == takes_turns
