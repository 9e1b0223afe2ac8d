"""Taking keys and this machine's paths out of text that goes into a prompt."""

import os
import re
import string

REDACTED = "[redacted]"
MIN_SECRET_CHARS = 8
"""A shorter value of a variable would also be found in ordinary words."""
MIN_TOKEN_CHARS = 32
MIN_TOKEN_VARIETY = 10
"""Different characters. A level's map is as long as a key, but has few."""

SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|COOKIE", re.IGNORECASE)
WORD = re.compile(r"[\w-]{16,}", re.ASCII)
SVG_PATH = re.compile(r"[-\dMLHVCSQTAZ]+", re.IGNORECASE)
ISSUED = re.compile(
    r"(?:^|-)(?:sk[-_]|gh._|github_pat_|AKIA|AIza|xox.-|hf_|eyJ)[\w-]{13}", re.ASCII
)
"""How well-known kinds of key begin."""
IN_CONTEXT = tuple(
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----).*?(?=-----END|\Z)",
        r"""((?:api.?key|access.?key|secret(?:.?key)?|passw(?:or)?d|authorization|cookie"""
        r"""|(?:access|auth|api|refresh|session).?token)["'`]?\s{0,9}[:=]\s{0,9}["'`])[^"'`\n]{6,}""",
        r"((?-i:[A-Z_]{0,40}(?:KEY|TOKEN|SECRET|PASSWORD))=)[^\s\"'`]{6,}",
        r"((?:password|secret|api.?key|token)(?::| is) )(?=[\w./+-]{0,40}\d)[^\s\"'`(,;]{8,}",
        r"(\bBearer )[\w.~+/-]{8,}",
        r"(://)[^\s/:@]{1,200}:[^\s/@]{1,200}(?=@)",
        r"([?&][\w-]{0,20}(?:key|token|signature|sig|credential)=)[^\s&\"'`<>$]{6,}",
    )
)
"""Each keeps its first group, which says that a secret follows."""
HOST_FOLDERS = re.compile(
    r"(?<![\w./])(?:file://)?(?:/(?:home|Users|root|tmp|var|private|mnt)|[A-Z]:\\+\w+)"
    r"(?:[/\\]+[^\s/\\\"'`<>]+)*[/\\]+(?=[^\s/\\])"
)
"""The part of an absolute path before its last name."""


def without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if SECRET_NAME.search(name) and len(value.strip()) >= MIN_SECRET_CHARS:
            text = text.replace(value.strip(), REDACTED)
    for pattern in IN_CONTEXT:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return WORD.sub(lambda word: REDACTED if _is_token(word[0]) else word[0], text)


def redact(text: str) -> str:
    return HOST_FOLDERS.sub(".../", without_secrets(text))


def _is_token(word: str) -> bool:
    is_varied = len(set(word)) >= MIN_TOKEN_VARIETY and not SVG_PATH.fullmatch(word)
    is_long = len(word) >= MIN_TOKEN_CHARS and (is_varied or _is_hex(word))
    return any(map(str.isdigit, word)) and (is_long or ISSUED.search(word) is not None)


def _is_hex(word: str) -> bool:
    return not word.isdigit() and set(word) <= set(string.hexdigits)
