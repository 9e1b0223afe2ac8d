"""Pictures for tests: a backdrop, shapes and text in a font that has English and Chinese."""

import subprocess
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from playwitness_contracts.recording import ScreenText

PHONE = (390, 844)
DESKTOP = (1280, 720)


@cache
def font(size, family="sans-serif:lang=zh-cn"):
    command = ["fc-match", "--format=%{file}", family]
    return ImageFont.truetype(subprocess.check_output(command, text=True), size)


class Drawing:
    def __init__(self, size=PHONE, top=(24, 28, 48), bottom=None):
        column = np.linspace(top, bottom or top, size[1]).astype(np.uint8)
        self._picture = Image.fromarray(np.repeat(column[:, None], size[0], axis=1))
        self._pen = ImageDraw.Draw(self._picture)
        self.lines = []

    def text(self, text, x, y, size=20, colour="white"):
        self._pen.text((x, y), text, colour, font(size))
        left, top, right, bottom = self._pen.textbbox((x, y), text, font(size))
        box = (left, top, right - left, bottom - top)
        self.lines.append(ScreenText(text=text, box=box, source="canvas"))
        return self

    def emoji(self, emoji, x, y, size):
        # The colour font holds bitmaps of this one size.
        tile = Image.new("RGBA", (136, 128))
        ImageDraw.Draw(tile).text((0, 0), emoji, font=font(109, "emoji"), embedded_color=True)
        tile = tile.resize((size, size), Image.Resampling.LANCZOS)
        self._picture.paste(tile, (x, y), tile)
        return self

    def box(self, x, y, width, height, colour="royalblue", radius=0):
        self._pen.rounded_rectangle((x, y, x + width - 1, y + height - 1), radius, colour)
        return self

    def disc(self, x, y, radius, colour="orange"):
        self._pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
        return self

    @property
    def image(self):
        return cv2.cvtColor(np.asarray(self._picture), cv2.COLOR_RGB2BGR)

    @property
    def png(self):
        return cv2.imencode(".png", self.image)[1].tobytes()
