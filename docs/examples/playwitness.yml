# Copy to .github/workflows/. Set the repository variable PLAYWITNESS to what pip should install:
# a wheel's path, or git+ and the URL of a clone.
name: playwitness
on: [push, pull_request]
permissions:
  contents: read

jobs:
  check:
    # Later Ubuntu images forbid the user namespaces that Chromium's sandbox needs.
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - run: pip install "$PLAYWITNESS"
        env:
          PLAYWITNESS: ${{ vars.PLAYWITNESS }}
      - run: playwright install --with-deps --only-shell chromium
      - run: sudo apt-get install --yes fonts-noto-color-emoji fonts-noto-cjk
      - run: playwitness doctor
      - run: playwitness pin games/
      - run: playwitness check games/
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: evidence
          path: reports/playwitness
