"""Adds to a take the text that the tap cannot see, such as a bitmap font's or a texture's."""

from collections.abc import Sequence

from playwitness.vision import ocr
from playwitness.vision.boxes import shared_area
from playwitness.vision.pictures import Image, Pictures
from playwitness.vision.words import Vocabulary
from playwitness.witness.readout import announcements
from playwitness_contracts.recording import Control, ScreenText, Step, Take


def with_ocr(tapped: Sequence[ScreenText], image: Image) -> tuple[ScreenText, ...]:
    read = ocr.read_text(image)
    return (*tapped, *(r for r in read if not any(shared_area(r.box, t.box) for t in tapped)))


def legible(take: Take, pictures: Pictures, words: Vocabulary) -> Take:
    """OCR is slow, so it reads the frames that the take marks, and those around any ending.

    An ending is known by where it starts and stops, and an unread frame would pass for either.
    """
    steps, waiting, done = list(take.recording.steps), set(take.read_by_ocr), set()
    while waiting:
        done.add(at := waiting.pop())
        if 0 <= at < len(steps):
            steps[at] = step = _read(steps[at], pictures)
            if step.frame and announcements(step.frame.text, words):
                waiting |= {at - 1, at + 1} - done

    def read(control: Control) -> Control:
        played = (_read(s, pictures) if n in done else s for n, s in enumerate(control.steps))
        return control.model_copy(update={"steps": tuple(played)})

    recording = take.recording.model_copy(update={"steps": tuple(steps)})
    return take.model_copy(
        update={"recording": recording, "controls": tuple(map(read, take.controls))}
    )


def _read(step: Step, pictures: Pictures) -> Step:
    if step.frame is None:
        return step
    text = with_ocr(step.frame.text, pictures.image(step.frame.hash))
    return step.model_copy(update={"frame": step.frame.model_copy(update={"text": text})})
