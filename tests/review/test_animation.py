import io

from PIL import Image, ImageColor

from playwitness.review.animation import CAPTION_HEIGHT, MARK, MAX_PANELS, animated_replay
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Tap, Text
from playwitness_contracts.recording import Frame, Recording, Step


def replay_of(actions, unfinished=None):
    """The frame after action n is grey, of shade 2n."""
    pictures = Pictures()

    def frame(shade):
        png = io.BytesIO()
        Image.new("RGB", (200, 200), (shade,) * 3).save(png, "PNG")
        return Frame(hash=pictures.add(png.getvalue()))

    steps = [Step.model_construct(action=a, frame=frame(2 * n)) for n, a in enumerate(actions, 1)]
    recording = Recording.model_construct(boot_frame=frame(0), steps=steps, unfinished=unfinished)
    return Image.open(io.BytesIO(animated_replay(recording, pictures)))


def shows(replay, index, place, colour):
    """WebP is lossy."""
    replay.seek(index)
    seen = replay.convert("RGB").getpixel((place[0], place[1] + CAPTION_HEIGHT))
    return all(abs(a - b) < 60 for a, b in zip(seen, colour, strict=True))


def test_an_input_is_drawn_on_the_frame_that_it_was_made_on():
    replay = replay_of([Tap(x=100, y=100), Text(text="宝石")])
    ring = [shows(replay, index, (112, 100), ImageColor.getrgb(MARK)) for index in range(3)]
    assert (replay.n_frames, ring) == (3, [True, False, False])


def test_a_long_roll_is_thinned_and_keeps_both_ends():
    replay = replay_of([Tap(x=20, y=20)] * 120)
    assert replay.n_frames == MAX_PANELS
    assert shows(replay, 0, (150, 150), (0, 0, 0))
    assert shows(replay, MAX_PANELS - 1, (150, 150), (240, 240, 240))


def test_a_hang_ends_on_the_input_that_caused_it():
    replay = replay_of([Tap(x=20, y=20)], unfinished=Tap(x=100, y=100))
    assert replay.n_frames == 2
    assert shows(replay, 1, (112, 100), ImageColor.getrgb(MARK))
