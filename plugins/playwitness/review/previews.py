"""Small copies of frames, for where `frames/` is out of reach or too heavy to load."""

import base64

import cv2

from playwitness.vision.pictures import Image

PREVIEW_SIDE = 640
"""Half of a desktop frame, at which a game's text can still be read."""
THUMBNAIL_SIDE = 320
"""A card of the index is no wider."""
JPEG_QUALITY = 70
"""About 10 KB a preview. WebP would be a third of that, and take twenty times as long."""


def preview(image: Image, side: int = PREVIEW_SIDE) -> str:
    """A `data:` URL. A whole factor is by far the quickest to shrink by."""
    factor = max(1, round(max(image.shape[:2]) / side))
    small = cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"


def thumbnail(image: Image) -> str:
    """An SVG, because a run's documents are text."""
    height, width = image.shape[:2]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}">'
        f'<image width="{width}" height="{height}" href="{preview(image, THUMBNAIL_SIDE)}"/></svg>'
    )
