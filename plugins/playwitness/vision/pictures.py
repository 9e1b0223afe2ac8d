"""The screenshots of a run, by hash."""

from collections import OrderedDict
from threading import Lock

import cv2
import numpy as np
from numpy.typing import NDArray

from playwitness_contracts.base import sha256

Image = NDArray[np.uint8]
"""Rows, columns and the channels blue, green and red."""

MAX_DECODED = 12  # About 33 MB at desktop size, and more than one comparison or claim looks at.


class Pictures:
    """A thread-safe store of PNGs by SHA-256. An unknown hash is a `KeyError`."""

    def __init__(self) -> None:
        self._pngs: dict[str, bytes] = {}
        self._decoded: OrderedDict[str, Image] = OrderedDict()
        self._lock = Lock()

    def add(self, png: bytes) -> str:
        digest = sha256(png)
        with self._lock:
            self._pngs.setdefault(digest, png)
        return digest

    def png(self, digest: str) -> bytes:
        return self._pngs[digest]

    def image(self, digest: str) -> Image:
        """The decoded picture. It is shared between callers, so it is read-only."""
        with self._lock:
            if digest in self._decoded:
                self._decoded.move_to_end(digest)
                return self._decoded[digest]
        image = _decode(self.png(digest), digest)
        with self._lock:
            self._decoded[digest] = image
            if len(self._decoded) > MAX_DECODED:
                self._decoded.popitem(last=False)
        return image

    @property
    def hashes(self) -> tuple[str, ...]:
        """In the order of first addition."""
        with self._lock:
            return tuple(self._pngs)

    def __contains__(self, digest: object) -> bool:
        return digest in self._pngs


def has_visible_pixels(data: bytes) -> bool:
    """For an image file of any format. Raises `ValueError` if it cannot be decoded."""
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    except cv2.error as error:
        raise ValueError("the image is empty or too large") from error
    if image is None:
        raise ValueError("the bytes are not an image")
    return image.shape[2:] != (4,) or bool(image[:, :, 3].any())


def _decode(png: bytes, digest: str) -> Image:
    decoded = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR) if png else None
    if decoded is None:
        raise ValueError(f"picture {digest} is not a readable PNG; run the game again to retake it")
    image = np.asarray(decoded, np.uint8)
    image.flags.writeable = False
    return image
