"""The least that Playwright can do with a page. Run as: bare.py URL CHROMIUM SANDBOXED FLAG..."""

import sys

from playwright.sync_api import sync_playwright

url, chromium, sandboxed, *flags = sys.argv[1:]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(
        executable_path=chromium or None, chromium_sandbox=sandboxed == "True", args=flags
    )
    page = browser.new_page()
    page.goto(url)
    page.screenshot()
    browser.close()
