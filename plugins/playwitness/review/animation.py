"""Frames with their inputs drawn on them, for readers that can show only a picture."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

from playwitness.review.wording import describe_action
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Action, Drag, Move, Tap
from playwitness_contracts.recording import Box, Frame, Recording

PANEL_BOX = (640, 420)
"""Half a desktop window, in which a game's text can still be read."""
MAX_PANELS = 40
"""Each costs a decoding and an encoding, and nobody watches a loop for longer."""
PANEL_MS = 600
LAST_PANEL_MS = 2400
"""The pause that shows where the loop ends."""
QUALITY = 70
CAPTION_HEIGHT = 28
GAP = 8
RING_RADIUS = 13
BAR, LETTERS, MARK = "#1c2330", "white", "#ff2d78"


@dataclass(frozen=True)
class Panel:
    frame: Frame
    caption: str
    action: Action | None = None
    """The input that was made on this frame."""
    marks: tuple[Box, ...] = ()
    """Where it differs from the frame beside it."""


def animated_replay(recording: Recording, pictures: Pictures) -> bytes | None:
    """A looping WebP of each frame with the action that followed it. None if there is no frame."""
    if not (panels := _thinned(_panels(recording))):
        return None
    first, *rest = (_draw(panel, pictures) for panel in panels)
    durations = [*(PANEL_MS for _ in rest), LAST_PANEL_MS]
    webp = io.BytesIO()
    # Method 0 is the encoder's quickest.
    first.save(
        webp,
        "WEBP",
        save_all=True,
        append_images=rest,
        duration=durations,
        quality=QUALITY,
        method=0,
    )
    return webp.getvalue()


def side_by_side(panels: Sequence[Panel], pictures: Pictures) -> bytes:
    """A JPEG of frames of one size."""
    images = [_draw(panel, pictures) for panel in panels]
    width, height = images[0].size
    strip = Image.new("RGB", (len(images) * (width + GAP) - GAP, height), LETTERS)
    for index, image in enumerate(images):
        strip.paste(image, (index * (width + GAP), 0))
    jpeg = io.BytesIO()
    strip.save(jpeg, "JPEG", quality=QUALITY)
    return jpeg.getvalue()


def _panels(recording: Recording) -> list[Panel]:
    """A page that hung has no frame after its last action, so it ends on that action."""
    actions, frames = recording.actions, recording.frames
    panels = [
        Panel(frame, f"{number}/{len(actions)}  {describe_action(action)}", action)
        for number, (frame, action) in enumerate(zip(frames, actions, strict=False), 1)
    ]
    return panels + [Panel(frame, "the end") for frame in frames[len(actions) :]]


def _thinned(panels: list[Panel]) -> list[Panel]:
    """Evenly spaced, with the first and the last."""
    if len(panels) <= MAX_PANELS:
        return panels
    return [panels[n * (len(panels) - 1) // (MAX_PANELS - 1)] for n in range(MAX_PANELS)]


def _draw(panel: Panel, pictures: Pictures) -> Image.Image:
    with Image.open(io.BytesIO(pictures.png(panel.frame.hash))) as png:
        frame = png.convert("RGB")
    full_width = frame.width
    frame.thumbnail(PANEL_BOX, Image.Resampling.BOX)
    scale = frame.width / full_width
    _mark(frame, [(x * scale, y * scale) for x, y in _path(panel.action)])
    for x, y, width, height in panel.marks:
        corners = [scale * each for each in (x, y, x + width, y + height)]
        ImageDraw.Draw(frame).rectangle(corners, outline=MARK, width=2)
    image = Image.new("RGB", (frame.width, frame.height + CAPTION_HEIGHT), BAR)
    image.paste(frame, (0, CAPTION_HEIGHT))
    # Pillow's own font has little beyond ASCII.
    caption = panel.caption.encode("ascii", "backslashreplace").decode()
    font = ImageFont.load_default(CAPTION_HEIGHT // 2 + 1)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, image.width - 1, image.height - 1), outline=BAR)
    draw.text((GAP, CAPTION_HEIGHT / 2), caption, LETTERS, font, anchor="lm")
    return image


def _path(action: Action | None) -> list[tuple[int, int]]:
    if isinstance(action, Drag):
        return [(action.x, action.y), *action.via, (action.to_x, action.to_y)]
    return [(action.x, action.y)] if isinstance(action, Tap | Move) else []


def _mark(frame: Image.Image, path: list[tuple[float, float]]) -> None:
    """A ring where the pointer went down and a line along a drag, edged to show on any colour."""
    if not path:
        return
    draw = ImageDraw.Draw(frame)
    for colour, edge in ((LETTERS, 2), (MARK, 0)):
        draw.line(path, colour, 3 + 2 * edge, "curve")
        draw.circle(path[0], RING_RADIUS + edge, outline=colour, width=3 + 2 * edge)
