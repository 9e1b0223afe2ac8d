import hashlib

import pytest

from playwitness.vision.pictures import MAX_DECODED, Pictures
from tests.support.drawing import Drawing


def test_a_png_is_stored_once_under_its_hash():
    pictures, png = Pictures(), Drawing((8, 4), top=(1, 2, 3)).png
    digest = pictures.add(png)
    assert pictures.add(png) == digest == hashlib.sha256(png).hexdigest()
    assert (pictures.hashes, pictures.png(digest)) == ((digest,), png)
    assert digest in pictures
    assert "0" * 64 not in pictures
    assert pictures.image(digest)[0, 0].tolist() == [3, 2, 1]
    assert not pictures.image(digest).flags.writeable


def test_only_recent_decodes_are_kept():
    pictures = Pictures()
    first, *rest = (pictures.add(Drawing((n + 1, 2)).png) for n in range(MAX_DECODED + 1))
    decoded = pictures.image(first)
    assert pictures.image(first) is decoded
    for digest in rest:
        pictures.image(digest)
    assert pictures.image(first) is not decoded


@pytest.mark.parametrize("data", [b"", b"not a picture"])
def test_a_corrupt_png_is_named(data):
    pictures = Pictures()
    digest = pictures.add(data)
    with pytest.raises(ValueError, match=digest):
        pictures.image(digest)
