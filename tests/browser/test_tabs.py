import gc
import weakref

from playwitness.vision.pictures import Pictures
from tests.support.pages import PAD, SMALL, TAP, page, said

REMEMBERS = page(
    f"{PAD}<div style='height:2000px'></div>",
    """say([localStorage.length, sessionStorage.length, document.cookie, scrollY, Math.random()]);
    pad.onclick = () => { sessionStorage.a = 1; document.cookie = 'a=1'; scrollTo(0, 500) };
    onpagehide = () => localStorage.saved = 1;""",
)


def first_words(browser, snapshot, **options):
    with browser.open(snapshot, viewport=SMALL, **options) as session:
        return said(session.act(TAP)), session._driver.tab


def test_a_scouts_second_try_reuses_its_tab_and_starts_as_clean_as_the_first(chromium):
    (first, tab), (second, again) = (first_words(chromium, REMEMBERS, throwaway=True) for _ in "12")
    assert again is tab
    assert second == first
    assert first[0][:4] == [0, 0, "", 0]


def test_evidence_and_other_games_never_get_a_used_tab(chromium):
    _, tab = first_words(chromium, REMEMBERS, throwaway=True)
    assert first_words(chromium, REMEMBERS)[1] is not tab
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
