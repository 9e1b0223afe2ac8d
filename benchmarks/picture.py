"""Checks an example game, and saves the top of its evidence page as the README's picture.

python -m benchmarks.picture
"""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from playwitness.api import check
from playwitness.browser.locate import find_browser

ROOT = Path(__file__).parents[1]
GAME = ROOT / "games/star-catcher"
PICTURE = ROOT / "docs/picture.png"
WIDTH = 1200
MARGIN = 11
"""Below the first obligation's card, and short of the next."""


def screenshot(evidence_page: Path) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser())
        page = browser.new_page(viewport={"width": WIDTH, "height": 2 * WIDTH})
        page.goto(evidence_page.as_uri(), wait_until="networkidle")
        card = page.locator(".proofs .card").first.bounding_box()
        height = card["y"] + card["height"] + MARGIN
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})


def main() -> None:
    with TemporaryDirectory() as out:
        png = screenshot(check(GAME, out=out).run_dir / "evidence.html")
    Image.open(io.BytesIO(png)).save(PICTURE, optimize=True)
    print(f"{PICTURE.relative_to(ROOT)}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
