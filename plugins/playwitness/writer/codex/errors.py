"""What went wrong, in our words. Codex's own can hold paths, keys and signed addresses."""

import re
from typing import Any

from playwitness_contracts.verdict import TesterError

INSTALL = "npm install -g @openai/codex@0.177"
"""The version whose protocol and switches the tests cover."""

_PROBLEMS = {
    "unreachable": (
        "connection",
        "Codex could not reach its provider, or the answer broke off. Check the network, "
        "HTTPS_PROXY, and base_url in [writer.codex].",
    ),
    "provider_down": (
        "connection",
        "Codex's provider is failing or overloaded. Look at its status page or log, "
        "or set another model in [writer.codex].",
    ),
    "not_understood": (
        "connection",
        "Codex's provider refused the request. Check that model in [writer.codex] is one that "
        "the key may use, and that base_url serves the Responses API (it usually ends in /v1).",
    ),
    "key_refused": (
        "authentication",
        "Codex's provider refused the key. Check that key_env or key_file in [writer.codex] "
        "names a current key for that provider.",
    ),
    "no_credit": (
        "usage_limit",
        "The key has used up its quota or spending limit. Raise the limit with the provider, "
        "or name another key in [writer.codex].",
    ),
    "too_fast": (
        "usage_limit",
        "The key is over the provider's rate limit. Run fewer writers at once, "
        "or set a model with a higher limit in [writer.codex].",
    ),
    "too_long": (
        "context_limit",
        "The conversation no longer fits the model. Ask for a smaller change, "
        "or set a model with a larger context in [writer.codex].",
    ),
    "sandbox_failed": (
        "sandbox",
        "Codex's sandbox failed. On Linux, install bubblewrap and allow user namespaces.",
    ),
    "sandbox_differs": (
        "sandbox",
        "Codex did not confine itself to the game's folder, so it was sent nothing. Look for "
        "managed settings in /etc/codex that change its sandbox, approvals or provider.",
    ),
    "edits_failed": (
        "tool_execution",
        "Every edit that Codex tried failed. Check that the game's folder is writable "
        "and that its disk has room.",
    ),
    "tool_not_off": (
        "command_verification",
        "Codex used a command, a search, a server or a sub-agent although they are off, and was "
        f"stopped. Look for managed settings in /etc/codex that turn them on, or run: {INSTALL}",
    ),
    "not_started": (
        "process_exit",
        f"Codex cannot be started. Set program in [writer.codex] to it, or run: {INSTALL}",
    ),
    "exited": (
        "process_exit",
        "Codex ended before it had finished. Check that `codex app-server` starts by hand. "
        f"It refuses settings that its version does not know; to get a known one, run: {INSTALL}",
    ),
    "silent": (
        "connection",
        "Codex started but does not answer. Check that program in [writer.codex] is Codex, "
        f"or run: {INSTALL}",
    ),
    "garbled": (
        "connection",
        "Codex sent a line that is too long or is not its protocol. Check that program in "
        f"[writer.codex] is Codex and that no wrapper prints anything, or run: {INSTALL}",
    ),
    "rejected": (
        "unknown_state",
        f"Codex refused to start a thread or a turn. Its protocol may differ; run: {INSTALL}",
    ),
    "policy": (
        "unknown_state",
        "Codex's provider stopped the turn under its usage policy. Reword the brief.",
    ),
    "unknown": (
        "unknown_state",
        "Codex ended the turn without finishing it or giving a known reason. Set diagnostics in "
        "[writer.codex] to a file, run again and read its last lines.",
    ),
}

# The first match wins. Codex calls several failures `other`, and then only its words tell.
_SIGNS = {
    "too_long": "contextWindowExceeded|context_length_exceeded",
    "no_credit": "(usage|Spend)LimitExceeded|sessionBudgetExceeded|insufficient_quota|status 402",
    "too_fast": "rateLimitExceeded|status:? 429",
    "key_refused": "unauthorized|status 40[13]",
    "sandbox_failed": "sandboxError",
    "policy": "(cyber|bio)Policy|misalignmentPolicyViolation",
    "not_understood": r"modelNotFound|badRequest|invalid_request_error|status 4\d\d",
    "provider_down": r"serverOverloaded|internalServerError|Unavailable|status 5\d\d",
    "unreachable": "ConnectionFailed|[sS]tream ?[dD]isconnected|TooManyFailedAttempts|timed out",
}


def failure(problem: str) -> TesterError:
    subtype, reason = _PROBLEMS[problem]
    return TesterError(f"writer_{subtype}", reason)


def problem_in(error: Any) -> str:
    """Of a turn's error. Its code outranks its words."""
    clues = (code_of(error), str(error.get("message"))) if isinstance(error, dict) else ()
    found = (name for clue in clues for name, sign in _SIGNS.items() if re.search(sign, clue))
    return next(found, "unknown")


def code_of(error: dict[str, Any]) -> str:
    match error.get("codexErrorInfo"):
        case str(code):
            return code
        case dict(codes):
            return " ".join(_with_status(code, details) for code, details in codes.items())
    return ""


def _with_status(code: str, details: Any) -> str:
    match details:
        case {"httpStatusCode": int(status)}:
            return f"{code} status {status}"
    return code
