"""The sealed Chromium: clock, input and capture. Nothing outside this package uses Playwright."""
