#!/bin/sh
# Puts Allure's generator into a virtual environment, at the version that playwitness names.
# Safe to repeat. Only `playwitness report` and its tests need it, so no npm is not a failure.
set -eu
venv=$1
version=$("$venv/bin/python" -c 'from playwitness.review.allure_site import ALLURE_VERSION as v; print(v)')

[ "$("$venv/bin/allure" --version 2>/dev/null)" = "$version" ] && exit 0
if ! command -v npm >/dev/null; then
    echo "No npm, so no Allure. For 'playwitness report' and its tests, install Node.js 26 or later and run 'make setup' again." >&2
    exit 0
fi
npm install --global --prefix "$venv" --ignore-scripts --no-audit --no-fund --loglevel error "allure@$version"
