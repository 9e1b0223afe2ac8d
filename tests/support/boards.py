"""Seeded screenshots of Match-3 boards, with the truth about each."""

import colorsys
import random
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

STYLES = ("plain", "sprites", "shapes", "symbols", "emoji", "photos")
BACKDROPS = ("flat", "cells", "chequer", "gradient", "scenic")
HIGHLIGHTS = ("ring", "frame", "glow", "grow")
FLAWS = ("look-alike", "covered", "missing", "special")
SHAPES = ("disc", "square", "triangle", "diamond", "star", "cross", "ring", "bar")
EMOJI = ("🍎🍊🍋🍇🍉🍓🥝🍑", "🐶🐱🐭🐸🐵🐼🦊🐷", "🔴🟠🟡🟢🔵🟣🟤", "💎⭐🔥🍀🌙💧🍩🎈")
EMOJI_FONT = Path("/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf")
PAGES = ((1280, 720), (1280, 720), (1280, 720), (390, 844), (800, 600), (1920, 1080))
ART = 96
"""Pieces are drawn at this size, then scaled."""


@dataclass
class Board:
    seed: int
    style: str
    backdrop: str
    highlight: str | None
    kinds: list
    """A matrix. `None` is a hole."""
    page: tuple
    origin: tuple
    pitch: float
    fill: float
    """How much of its cell a piece takes."""
    sway: float
    """How far idle animation moves a piece, in cells."""
    art: list = field(repr=False)
    marked: tuple
    """The cell that has the highlight or the flaw."""
    cover: bool = False

    def centre(self, row, column):
        x, y = self.origin
        return x + (column + 0.5) * self.pitch, y + (row + 0.5) * self.pitch

    def image(self):
        rng = random.Random(f"page {self.seed}")
        page = _page(rng, self)
        _draw_backdrop(rng, page, self)
        for row, line in enumerate(self.kinds):
            for column, kind in enumerate(line):
                dx, dy = (rng.uniform(-1, 1) * self.sway * self.pitch for _ in "xy")
                x, y = self.centre(row, column)
                selected = self.highlight if (row, column) == self.marked else None
                if kind is not None:
                    _draw_piece(page, self, self.art[kind], (x + dx / 3, y + dy), selected)
        if self.cover:
            _draw_cover(rng, page, self)
        return page


def generate(seed, flaw=None, **chosen):
    """Any of `style`, `backdrop`, `highlight`, `rows`, `columns`, `page` and `sway` may be set."""
    rng = random.Random(seed)
    rows = rng.randint(5, 12)
    drawn = {
        "style": rng.choice(STYLES),
        "backdrop": rng.choice(BACKDROPS),
        "highlight": rng.choice(HIGHLIGHTS) if rng.random() < 0.3 and not flaw else None,
        "rows": rows,
        "columns": rng.choice((rows, rng.randint(5, 12))),
        "page": rng.choice(PAGES),
        "sway": 0.03 if rng.random() < 0.1 else 0,
    } | chosen
    rows, columns = drawn.pop("rows"), drawn.pop("columns")
    (width, height), style = drawn["page"], drawn["style"]
    largest = min((width - 20) / columns, (height - 90) / rows, 110)
    pitch = rng.uniform(max(26, largest / 2), largest)
    pitch = rng.choice((pitch, int(pitch)))
    x = rng.uniform(10, width - 10 - columns * pitch)
    y = rng.uniform(80, height - 10 - rows * pitch)
    art = _art(rng, style, rng.randint(4, max(4, min(7, rows * columns // 8))))
    tiled = style in ("plain", "symbols", "photos")
    fill = rng.choice((0.86, 0.92, 0.96, 1.0)) if tiled else rng.uniform(0.6, 0.9)
    board = Board(
        seed=seed,
        kinds=_deal(rng, rows, columns, len(art)),
        origin=(x, y),
        pitch=pitch,
        fill=fill,
        art=art,
        marked=(rng.randrange(rows), rng.randrange(columns)),
        **drawn | ({"sway": 0} if tiled else {}),
    )
    if flaw:
        _spoil(rng, board, flaw)
    return board


def partition(matrix):
    """The matrix renamed by first appearance, so that two namings can be compared."""
    names = {None: None}
    return [[names.setdefault(kind, len(names)) for kind in row] for row in matrix]


def _deal(rng, rows, columns, count):
    kinds = [[None] * columns for _ in range(rows)]
    for r in range(rows):
        for c in range(columns):
            left = {kinds[r][c - 1]} & {kinds[r][c - 2]} if c > 1 else set()
            above = {kinds[r - 1][c]} & {kinds[r - 2][c]} if r > 1 else set()
            kinds[r][c] = rng.choice(sorted(set(range(count)) - left - above))
    return kinds


def _spoil(rng, board, flaw):
    row, column = board.marked
    piece = board.art[board.kinds[row][column]].copy()
    if flaw == "missing":
        board.kinds[row][column] = None
    elif flaw == "covered":
        board.cover = True
    elif flaw == "special":
        board.art.append(_special(rng, piece))
        board.kinds[row][column] = len(board.art) - 1
    else:
        channel, step = rng.randrange(3), rng.randint(10, 18)
        values = piece[..., channel].astype(int)
        brighter = values[piece[..., 3] > 0].mean() < 128
        piece[..., channel] = np.clip(values + (step if brighter else -step), 0, 255)
        board.art[(board.kinds[row][column] + 1) % len(board.art)] = piece


def _special(rng, piece):
    mark = rng.choice(("stripes", "bomb", "badge"))
    if mark == "stripes":
        stripes = np.arange(ART) // 12 % 2 == 1
        light = piece[piece[..., 3] > 0][:, :3].mean() > 170
        piece[stripes, :, :3] = 40 if light else 255
    else:
        centre, radius = ((48, 48), 26) if mark == "bomb" else ((74, 22), 18)
        cv2.circle(piece, centre, radius, (20, 20, 20, 255), cv2.FILLED)
        cv2.circle(piece, centre, radius // 2, (255, 255, 255, 255), cv2.FILLED)
    return piece


def _colour(hue, saturation, value):
    return tuple(round(255 * part) for part in colorsys.hsv_to_rgb(hue % 1, saturation, value))


def _art(rng, style, count):
    start, saturation, value = rng.random(), rng.uniform(0.5, 0.95), rng.uniform(0.75, 1)
    colours = [_colour(start + n / count, saturation, value) for n in range(count)]
    shapes = rng.sample(SHAPES, count)
    if style == "emoji" and EMOJI_FONT.exists():
        return [_emoji(each) for each in rng.sample(rng.choice(EMOJI), count)]
    if style == "photos":
        return [_opaque(_noise(rng, ART, ART, 5)) for _ in colours]
    if style == "plain":
        shape = rng.choice(("tile", "tile", "disc"))
        return [_shape(shape, colour) for colour in colours]
    if style == "shapes":
        return [_shape(shape, colours[0]) for shape in shapes]
    same_shape = rng.random() < 0.4
    shapes = [shapes[0] if same_shape else shape for shape in shapes]
    draw = _symbol if style == "symbols" else _sprite
    return [draw(shape, colour) for shape, colour in zip(shapes, colours, strict=True)]


def _shape(name, colour):
    mask = np.zeros((ART, ART), np.uint8)
    star = [(46 if n % 2 else 22, np.pi * (n / 5 + 0.3 + 1)) for n in range(10)]
    polygons = {
        "tile": [[(0, 0), (ART, 0), (ART, ART), (0, ART)]],
        "square": [[(8, 8), (87, 8), (87, 87), (8, 87)]],
        "triangle": [[(48, 4), (92, 88), (4, 88)]],
        "diamond": [[(48, 2), (84, 48), (48, 94), (12, 48)]],
        "star": [[(48 + r * np.cos(a), 50 + r * np.sin(a)) for r, a in star]],
        "cross": [[(34, 4), (62, 4), (62, 92), (34, 92)], [(4, 34), (92, 34), (92, 62), (4, 62)]],
        "bar": [[(4, 28), (92, 28), (92, 68), (4, 68)]],
    }
    for polygon in polygons.get(name, ()):
        cv2.fillPoly(mask, [np.array(polygon, np.int32)], 255, cv2.LINE_AA)
    if name in ("disc", "ring"):
        cv2.circle(mask, (48, 48), 44, 255, cv2.FILLED, cv2.LINE_AA)
    if name == "ring":
        cv2.circle(mask, (48, 48), 18, 0, cv2.FILLED, cv2.LINE_AA)
    return np.dstack([np.full((ART, ART, 3), colour, np.uint8), mask])


def _sprite(shape, colour):
    piece = _shape(shape, colour)
    y, x = np.indices((ART, ART))
    shine = np.exp(-((x - 36) ** 2 + (y - 34) ** 2) / 200)[..., None] * 0.7
    piece[..., :3] = piece[..., :3] * (1 - y[..., None] / 300) * (1 - shine) + 255 * shine
    edge = cv2.erode(piece[..., 3], np.ones((7, 7), np.uint8)) < 128
    piece[edge, :3] //= 2
    return piece


def _symbol(shape, colour):
    tile = _shape("tile", colour)[..., :3].copy()
    _paste(tile, _shape(shape, (255, 255, 255)), (48, 48), 50)
    return _opaque(tile)


def _opaque(pixels):
    return np.dstack([pixels, np.full((ART, ART), 255, np.uint8)])


@cache
def _emoji(character):
    canvas = Image.new("RGBA", (136, 136))
    font = ImageFont.truetype(EMOJI_FONT, 109)  # The font's only size.
    ImageDraw.Draw(canvas).text((0, 4), character, font=font, embedded_color=True)
    return np.array(canvas.resize((ART, ART)))[..., [2, 1, 0, 3]]


def _noise(rng, width, height, grain):
    coarse = np.random.default_rng(rng.getrandbits(32)).integers(30, 226, (grain, grain, 3))
    return cv2.resize(coarse.astype(np.uint8), (width, height), interpolation=cv2.INTER_CUBIC)


def _paste(page, piece, centre, size):
    """At a fraction of a pixel, as a canvas draws."""
    side = round(size)
    alpha = piece[..., 3:] / np.float32(255)
    small = cv2.resize(np.dstack([piece[..., :3] * alpha, alpha]), (side, side), None, 0, 0, 3)
    (left, dx), (top, dy) = (divmod(max(each - side / 2, 0), 1) for each in centre)
    area = page[int(top) : int(top) + side + 1, int(left) : int(left) + side + 1]
    moved = cv2.warpAffine(small, np.array([[1.0, 0, dx], [0, 1, dy]]), area.shape[1::-1])
    area[:] = np.clip(area * (1 - moved[..., 3:]) + moved[..., :3] + 0.5, 0, 255)


def _page(rng, board):
    """A title, a score, and buttons and paragraphs wherever the board leaves room."""
    width, height = board.page
    dark = rng.random() < 0.5
    ends = [_colour(rng.random(), 0.25, 0.2 if dark else 0.95) for _ in range(2)]
    page = cv2.resize(np.array([[ends[0]], [rng.choice(ends)]], np.uint8), (width, height))
    if board.backdrop == "scenic":
        page = _scenery(rng, width, height)
    ink = (235, 235, 235) if dark else (30, 30, 30)
    (left, top), (right, bottom) = _corners(board, 8)
    cv2.putText(page, f"Score {rng.randrange(9999)}  Moves 20", (left, top - 20), 0, 0.8, ink, 2)
    for _ in range(rng.randint(2, 12)):
        x, y = rng.randrange(width), rng.randrange(height)
        if left - 190 < x < right and top - 130 < y < bottom:
            continue
        if rng.random() < 0.5:
            cv2.rectangle(page, (x, y, 150, 44), _colour(rng.random(), 0.7, 0.8), cv2.FILLED)
            cv2.putText(page, "New game", (x + 14, y + 29), 0, 0.7, (255, 255, 255), 2)
        else:
            for line in range(5):
                cv2.putText(page, "Swap two to match", (x, y + 18 + 22 * line), 0, 0.55, ink, 1)
    return page


def _scenery(rng, width, height):
    scene = _noise(rng, width, height, 4)
    for _ in range(25):
        centre = rng.randrange(width), rng.randrange(height)
        axes = rng.randint(20, 260), rng.randint(20, 120)
        colour = _colour(rng.random(), 0.5, rng.uniform(0.4, 1))
        cv2.ellipse(scene, centre, axes, rng.randrange(180), 0, 360, colour, -1, cv2.LINE_AA)
    return scene


def _corners(board, margin):
    x, y = board.centre(-0.5, -0.5)
    right, bottom = board.centre(len(board.kinds) - 0.5, len(board.kinds[0]) - 0.5)
    return (round(x) - margin, round(y) - margin), (round(right) + margin, round(bottom) + margin)


def _draw_backdrop(rng, page, board):
    dark, hue = rng.random() < 0.6, rng.random()
    values = (0.15, 0.15 + rng.uniform(0.04, 0.18)) if dark else (0.97, rng.uniform(0.82, 0.93))
    base, other = (_colour(hue, 0.3 if dark else 0.08, value) for value in values)
    (left, top), (right, bottom) = _corners(board, rng.randint(0, 8))
    panel = page[top:bottom, left:right]
    if board.backdrop == "scenic":
        veil = rng.uniform(0.4, 0.7)
        panel[:] = panel * (1 - veil) + np.array(base) * veil
    elif board.backdrop == "gradient":
        panel[:] = cv2.resize(np.array([[base], [other]], np.uint8), panel.shape[1::-1])
    else:
        panel[:] = base
    for row, column in np.ndindex(len(board.kinds), len(board.kinds[0])):
        if board.backdrop == "cells" or (board.backdrop == "chequer" and (row + column) % 2):
            half = board.pitch * (0.46 if board.backdrop == "cells" else 0.5)
            x, y = board.centre(row, column)
            page[round(y - half) : round(y + half), round(x - half) : round(x + half)] = other


def _draw_piece(page, board, piece, centre, highlight):
    x, y = map(round, centre)
    half, stroke = round(board.pitch / 2), max(2, round(board.pitch / 16))
    if highlight == "glow":
        glow = _shape("disc", (120, 240, 255))
        glow[..., 3] = cv2.GaussianBlur(glow[..., 3], (0, 0), 5) * 0.8
        _paste(page, glow, centre, board.pitch * 1.2)
    _paste(page, piece, centre, board.pitch * board.fill * (1.12 if highlight == "grow" else 1))
    if highlight == "ring":
        cv2.circle(page, (x, y), round(half * 0.9), (255, 255, 255), stroke, cv2.LINE_AA)
    if highlight == "frame":
        cv2.rectangle(page, (x - half, y - half), (x + half, y + half), (0, 215, 255), stroke)


def _draw_cover(rng, page, board):
    """A message over one cell or several."""
    x, y = board.centre(*board.marked)
    width, height = board.pitch * rng.uniform(0.8, 3), board.pitch * rng.uniform(0.6, 1.4)
    box = round(x - width / 2), round(y - height / 2), round(width), round(height)
    cv2.rectangle(page, box, rng.choice(((250, 250, 250), (25, 25, 25))), cv2.FILLED)
    cv2.putText(page, "+30", (box[0] + 2, round(y) + 4), 0, board.pitch / 90, (0, 140, 255), 2)
