"""The picture that `playwitness board` reads, and the one that it writes."""

import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from playwitness.intake.errors import UsageError
from playwitness.vision.pictures import Image

MAX_PIXELS = 40_000_000
"""More than an 8K screen. It is checked before decoding, since a small file can hold far more."""
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")


def load_picture(path: Path) -> Image:
    if not path.is_file():
        raise UsageError(f"{path} is not a file. Give the path of a screenshot.")
    too_large = UsageError(f"{path} has over {MAX_PIXELS:,} pixels. Crop it to the board.")
    try:
        with warnings.catch_warnings(action="ignore"), PIL.Image.open(path, "r", FORMATS) as file:
            pixels = None if file.width * file.height > MAX_PIXELS else file.convert("RGB")
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except PermissionError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        message = f"{path} is not a readable image. Give a file in one of: {', '.join(FORMATS)}."
        raise UsageError(message) from error
    if pixels is None:
        raise too_large
    return np.asarray(cv2.cvtColor(np.asarray(pixels), cv2.COLOR_RGB2BGR), np.uint8)


def save_picture(path: Path, picture: Image, *, source: Path) -> None:
    if path.suffix.lower() != ".png":
        raise UsageError(f"--draw writes a PNG, but {path} does not end in .png. Rename it.")
    if path.exists() and path.samefile(source):
        raise UsageError(f"--draw would overwrite the screenshot {source}. Give another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
