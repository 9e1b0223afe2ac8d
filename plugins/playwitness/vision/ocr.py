"""Reading text from pixels, with the two models that the rapidocr wheel carries.

The models run directly on onnxruntime: nothing can be downloaded, and a short crop is not padded
to the length of a long one.
"""

import hashlib
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import cv2
import numpy as np

from playwitness import memory
from playwitness.vision.boxes import centre, enclosing, shared_area
from playwitness.vision.compare import has_ink, window
from playwitness.vision.pictures import Image
from playwitness_contracts.recording import Box, ScreenText

THREADS = 2  # The browser needs the other cores.
LINE_HEIGHT = 48  # What the recognition model was trained on.
MAX_LINE_WIDTH = 1920  # At that height; about 80 letters, and it bounds the cost of one crop.
MIN_CONFIDENCE = 0.6  # Below this, icons and textures come out as letters.
DETECTION_STRIDE = 32  # The detection model's input sides are multiples of this.
MAX_DETECTION_PIXELS = 520_000  # Cost follows area; a desktop frame at 3/4 still shows 12 px text.
TEXT_PROBABILITY = 0.3  # The detection model's own threshold for a pixel.
LINE_PROBABILITY = 0.5  # And for the mean over a line.
UNSHRINK = 1.6  # The model marks a shrunk core of each line; this is its ratio for growing it back.
LETTER_ASPECT = 1.7  # With its margin, a box around one letter is narrower than this.
MAX_LINES = 80  # The tallest are kept. It bounds the cost of a page full of text.
MAX_REMEMBERED = 4096  # Results are small, and frames of one game repeat most of their crops.

_loading = Lock()


@dataclass(frozen=True)
class Reading:
    """One line, and how sure the model is of its least certain character."""

    text: str
    confidence: float


def warm_up() -> None:
    """Start loading the models, so that the first reading need not wait."""
    # Not a daemon: onnxruntime aborts the process if Python exits under it.
    Thread(target=_models, name="playwitness-ocr").start()


def read_text(image: Image, boxes: Sequence[Box] | None = None) -> tuple[ScreenText, ...]:
    """The legible lines, top to bottom. With `boxes`, each is read as one line, in that order."""
    lines = find_lines(image) if boxes is None else boxes
    readings = ((box, read_line(image, box)) for box in lines)
    return tuple(
        ScreenText(text=reading.text, box=box, source="ocr")
        for box, reading in readings
        if reading.text
    )


def find_lines(image: Image, within: Box | None = None) -> tuple[Box, ...]:
    """Where text seems to be, in the picture or one part of it, top to bottom."""
    left, top, *_ = area = within or (0, 0, image.shape[1], image.shape[0])
    if not has_ink(image, area):
        return ()
    found = _detect(_Crop(image[window(area)]))
    return tuple((x + max(0, left), y + max(0, top), w, h) for x, y, w, h in found)


def read_line(image: Image, box: Box) -> Reading:
    """The text in a box that holds one line; empty if there is nothing legible."""
    return _recognise(_Crop(image[window(box)])) if has_ink(image, box) else Reading("", 0)


class _Crop:
    """Pixels as a cache key. They are handed over once, so that the cache keeps only a digest."""

    def __init__(self, pixels: Image) -> None:
        self._pixels = [pixels]
        self._key = pixels.shape, hashlib.sha256(np.ascontiguousarray(pixels).data).digest()

    def take(self) -> Image:
        return self._pixels.pop()

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Crop) and self._key == other._key


@lru_cache(MAX_REMEMBERED)
def _detect(crop: _Crop) -> tuple[Box, ...]:
    pixels = crop.take()
    height, width = pixels.shape[:2]
    scale = min(1.0, math.sqrt(MAX_DETECTION_PIXELS / (width * height)))
    small = cv2.resize(
        pixels, (math.ceil(width * scale), math.ceil(height * scale)), interpolation=cv2.INTER_AREA
    )
    below, right = (-side % DETECTION_STRIDE for side in small.shape[:2])
    padded = cv2.copyMakeBorder(small, 0, below, 0, right, cv2.BORDER_REPLICATE)
    probability = _run(_models().detection, padded)[0]
    memory.give_back()
    boxes = [_unshrink(core, scale, width, height) for core in _cores(probability)]
    tallest = sorted((b for b in boxes if min(b[2:]) > 0), key=lambda b: (-b[3], b))[:MAX_LINES]
    return tuple(sorted(_letters_joined(tallest), key=lambda box: (box[1], box[0])))


def _letters_joined(boxes: Sequence[Box]) -> list[Box]:
    """The model parts wide-set titles. Parts that touch, or three lone marks, are a line."""
    rows: list[list[Box]] = []
    for box in sorted(boxes):
        if row := next((each for each in rows if _is_next_letter(each[-1], box)), None):
            row.append(box)
        else:
            rows.append([box])
    pairs = [row for row in rows if len(row) == 2 and not shared_area(*row)]
    return [box for row in rows for box in (row if row in pairs else [enclosing(row)])]


def _is_next_letter(last: Box, box: Box) -> bool:
    is_lone = any(width < LETTER_ASPECT * height for *_, width, height in (last, box))
    is_level = abs(centre(last)[1] - centre(box)[1]) < box[3] / 4 and box[3] < 1.5 * last[3]
    return is_level and box[0] - last[0] - last[2] < box[3] * is_lone


def _cores(probability: Any) -> list[Box]:
    marked = (probability > TEXT_PROBABILITY).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marked)
    boxes: list[Box] = [(x, y, w, h) for x, y, w, h, _ in stats.tolist()]
    return [
        box
        for label, box in enumerate(boxes[1:], 1)
        if probability[window(box)][labels[window(box)] == label].mean() >= LINE_PROBABILITY
    ]


def _unshrink(core: Box, scale: float, width: int, height: int) -> Box:
    x, y, w, h = core
    margin = UNSHRINK * w * h / (2 * (w + h)) + 1
    left, top = (max(0, round((edge - margin) / scale)) for edge in (x, y))
    right = min(width, round((x + w + margin) / scale))
    bottom = min(height, round((y + h + margin) / scale))
    return left, top, right - left, bottom - top


@lru_cache(MAX_REMEMBERED)
def _recognise(crop: _Crop) -> Reading:
    pixels, models = crop.take(), _models()
    width = min(MAX_LINE_WIDTH, math.ceil(pixels.shape[1] * LINE_HEIGHT / pixels.shape[0]))
    line = cv2.resize(pixels, (width, LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
    # The model expects mid-grey after the end of a line.
    line = cv2.copyMakeBorder(line, 0, 0, 0, LINE_HEIGHT // 2, cv2.BORDER_CONSTANT, value=[128] * 3)
    scores = _run(models.recognition, line)
    best = scores.argmax(axis=1)
    # A character is the first of a run of equal classes, and class 0 is the gap between two.
    kept = (best != 0) & (np.diff(best, prepend=0) != 0)
    text = "".join(models.alphabet[index] for index in best[kept])
    sureness = [p for p, c in zip(scores[kept].max(axis=1), text, strict=False) if c != " "]
    if not sureness or np.mean(sureness) < MIN_CONFIDENCE:
        return Reading("", 0)
    return Reading(text.strip(), float(min(sureness)))


def _run(session: Any, pixels: Any) -> Any:
    import onnxruntime

    batch = cv2.dnn.blobFromImage(pixels, 1 / 127.5, mean=(127.5, 127.5, 127.5))
    options = onnxruntime.RunOptions()
    # Or the 100 MB in which a whole frame was searched would be kept for good.
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    return session.run(None, {session.get_inputs()[0].name: batch}, options)[0][0]


@dataclass(frozen=True)
class _Models:
    detection: Any
    recognition: Any
    alphabet: tuple[str, ...]


def _models() -> _Models:
    with _loading:
        return _load()


@cache
def _load() -> _Models:
    recognition = _session("rec")
    characters = recognition.get_modelmeta().custom_metadata_map["character"].splitlines()
    return _Models(_session("det"), recognition, ("", *characters, " "))


def _session(task: str) -> Any:
    # Its official builds report to their maker unless this is set before the import.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
    if (model := max(folder.glob(f"*_{task}_*.onnx"), default=None)) is None:
        raise FileNotFoundError(f"no OCR model matches *_{task}_* in {folder}; reinstall rapidocr")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = THREADS
    options.enable_mem_pattern = False  # It would plan and keep a buffer for each size of crop.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
