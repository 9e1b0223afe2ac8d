"""What a game was not given, and whether that can explain its failure."""

import re
import shlex
from collections.abc import Iterable
from urllib.parse import urlsplit

from playwitness_contracts.recording import Fault, Recording
from playwitness_contracts.verdict import Verdict

INCIDENTAL_HOSTS = re.compile(
    r"(^|\.)(google-analytics\.com|googletagmanager\.com|googletagservices\.com|doubleclick\.net"
    r"|googlesyndication\.com|googleadservices\.com|amazon-adsystem\.com|carbonads\.com"
    r"|cloudflareinsights\.com|clarity\.ms|hotjar\.com|plausible\.io|umami\.is|statcounter\.com"
    r"|gc\.zgo\.at|hm\.baidu\.com|cnzz\.com|51\.la|busuanzi\.ibruce\.info|mc\.yandex\.ru"
    r"|connect\.facebook\.net|platform\.twitter\.com|addthis\.com|buttons\.github\.io"
    r"|kit\.fontawesome\.com|use\.typekit\.net)$"
)
"""Analytics, adverts, share buttons and font kits: many players block them, and games run."""
INCIDENTAL_NAMES = re.compile(
    r"ReferenceError: (ga|gtag|_gaq|_gat|dataLayer|adsbygoogle|googletag|_hmt|_czc|LA|fbq|FB|twttr"
    r"|ym|umami|plausible|clarity|Typekit) is not defined"
)
"""What those scripts would have defined."""
ASSET = re.compile(
    r"\.(png|jpe?g|gif|webp|svg|mp3|ogg|wav|m4a|json|xml|wasm|glb|gltf|bin|obj|fbx|hdr)$",
    re.IGNORECASE,
)
MAX_URLS_IN_COMMAND = 8


def withheld_code(recording: Recording, fault: Fault | None = None) -> Verdict | None:
    """The game asked for something that we kept from it, so what went wrong may be our doing."""
    if above := [each.url for each in recording.failed_requests if each.cause == "above_root"]:
        reason = f"The game asks for {above[0]} above its own folder. Pass that folder as --root."
        return Verdict(outcome="tester_error", subtype="artifact_unreadable", reason=reason)
    if unpinned := failed_scripts(recording, "unpinned"):
        command = shlex.join(["playwitness", "pin", *unpinned[:MAX_URLS_IN_COMMAND]])
        return _unpinned(
            f"The game loads a script that is not pinned, and the browser has no network. Run "
            f"`{command}`, or give `playwitness pin` the game's path to pin all that it needs."
        )
    blocked = failed_scripts(recording, "blocked")
    is_missed = fault is not None and INCIDENTAL_NAMES.match(fault.message)
    if wanted := blocked if is_missed else needed(blocked):
        return _unpinned(
            f"The game loads {wanted[0]}, and `playwitness pin` does not fetch from that host. "
            f"Copy the script into the game, or add {urlsplit(wanted[0]).netloc} to cdn_hosts "
            "in the settings and pin the game."
        )
    return None


def withheld_asset(recording: Recording, fault: Fault) -> str | None:
    """An engine throws on an asset that it could not fetch, and a game may wait for an image."""
    waits = fault.kind == "blank"
    urls = (
        each.url
        for each in recording.failed_requests
        if each.cause == "blocked"
        and (
            (each.resource in ("xhr", "fetch") and ASSET.search(each.url))
            or (waits and each.resource in ("image", "media", "stylesheet", "document"))
        )
    )
    return next(iter(needed(urls)), None)


def failed_scripts(recording: Recording, *causes: str) -> list[str]:
    requests = recording.failed_requests
    return [each.url for each in requests if each.resource == "script" and each.cause in causes]


def needed(urls: Iterable[str]) -> list[str]:
    return [url for url in urls if not INCIDENTAL_HOSTS.search(urlsplit(url).hostname or "")]


def _unpinned(reason: str) -> Verdict:
    return Verdict(outcome="tester_error", subtype="dependency_unpinned", reason=reason)
