#!/bin/sh
# Gives this machine a Chromium and the fonts that games use. Safe to repeat.
set -eu
python=$1

has_browser() {
    "$python" -c 'from playwitness.browser.locate import find_browser; exit(not find_browser())'
}

# Never asks for a password: without the right to install, it just fails.
apt_install() {
    command -v apt-get >/dev/null || return 1
    [ "$(id -u)" = 0 ] && as_root= || as_root="sudo -n"
    $as_root apt-get update -qq &&
        $as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$@"
}

has_browser || apt_install chromium-headless-shell || "$python" -m playwright install chromium-headless-shell

# macOS and Windows come with these scripts covered.
[ "$(uname)" = Linux ] || exit 0
fonts="fonts-noto-color-emoji fonts-noto-cjk fonts-liberation"
for font in $fonts; do
    dpkg-query -W -f '${Status}' "$font" 2>/dev/null | grep -q 'ok installed' && continue
    apt_install $fonts || echo "Could not install $fonts. 'playwitness doctor' says whether you need them." >&2
    break
done
