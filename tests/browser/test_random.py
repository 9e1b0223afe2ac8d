from playwitness_contracts.actions import Move, Wait
from tests.support.pages import PAD, TAP, page, play, said


def test_the_seed_fixes_every_source_of_randomness(chromium):
    script = """say(Math.random()); say(crypto.randomUUID());
        say([...crypto.getRandomValues(new Uint32Array(2))])"""
    first, again, other = (
        said(*play(chromium, page(script=script), Wait(), seed=seed).steps) for seed in (1, 1, 2)
    )
    assert first == again
    assert [a != b for a, b in zip(first, other, strict=True)] == [True] * 3


def test_first_draws_of_frames_are_spread_evenly(chromium):
    script = """const bins = [0, 0, 0, 0]; let n = 0;
        setInterval(() => { bins[Math.random() * 4 | 0]++; if (++n == 160) say(bins) }, 4)"""
    [bins] = said(*play(chromium, page(script=script), Wait()).steps)
    assert all(25 <= count <= 55 for count in bins)


def test_what_an_input_draws_does_not_shift_later_numbers(chromium):
    snapshot = page(script="onclick = Math.random; setInterval(() => say(Math.random()), 300)")
    tapped, idle = (said(*play(chromium, snapshot, action).steps) for action in (TAP, Wait()))
    assert tapped == idle
    assert len(set(idle)) == 2


def test_a_resting_pointer_sends_the_game_nothing(chromium):
    script = """onmouseover = (event) => say(event.target.id);
        setTimeout(() => pad.outerHTML = '<p id=later style="margin:0;height:200px">', 300)"""
    recording = play(chromium, page(PAD, script), Move(x=50, y=50), Wait(), Wait())
    assert said(*recording.steps) == ["pad"]
