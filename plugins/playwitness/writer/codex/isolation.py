"""The settings and environment under which Codex can edit one folder and call one provider."""

import json
import os
from pathlib import Path
from typing import Any

from playwitness.models.keys import Key
from playwitness_contracts.models import ModelConfig

PROVIDER = "playwitness"
KEY_VARIABLE = "PLAYWITNESS_CODEX_KEY"
NETWORK_VARIABLES = {"https_proxy", "http_proxy", "all_proxy", "no_proxy"}
NETWORK_VARIABLES |= {"ssl_cert_file", "ssl_cert_dir", "codex_ca_certificate"}


def write_config(home: Path, workspace: Path, provider: ModelConfig, key: Key | None) -> None:
    lines = [
        Path(__file__).with_name("config.toml").read_text("utf-8"),
        # Codex starts the programs that a trusted folder's .codex/config.toml names, and trusts
        # any folder that it may write to unless it is told otherwise.
        f"[projects.{_quoted(str(workspace))}]",
        'trust_level = "untrusted"',
        f"[model_providers.{PROVIDER}]",
        f'name = "{PROVIDER}"',
        f"base_url = {_quoted(provider.base_url)}",
        f'env_key = "{KEY_VARIABLE}"' if key else "",
        # A repeated request could be billed without being counted.
        "request_max_retries = 0",
        "stream_max_retries = 0",
    ]
    (home / "config.toml").write_text("\n".join(lines), "utf-8", errors="replace")


def environment(home: Path, provider: ModelConfig, key: Key | None) -> dict[str, str]:
    """A relative entry of PATH would be looked up in the workspace."""
    path = os.pathsep.join(entry for entry in os.get_exec_path() if Path(entry).is_absolute())
    variables = {"PATH": path, "HOME": str(home), "CODEX_HOME": str(home)}
    if not provider.is_loopback:
        variables |= {k: v for k, v in os.environ.items() if k.lower() in NETWORK_VARIABLES}
    return variables | ({KEY_VARIABLE: key.reveal()} if key else {})


def permissions(workspace: Path) -> dict[str, Any]:
    """Asked for in `thread/start`, whose answer must repeat them."""
    return {
        "cwd": str(workspace),
        "modelProvider": PROVIDER,
        "approvalPolicy": "on-request",
        "approvalsReviewer": "user",
    }


def is_confined(started: dict[str, Any], workspace: Path) -> bool:
    match started.get("sandbox"):
        case {
            "type": "workspaceWrite",
            "writableRoots": [],
            "networkAccess": False,
            "excludeSlashTmp": True,
            "excludeTmpdirEnvVar": True,
        }:
            return all(started.get(name) == asked for name, asked in permissions(workspace).items())
    return False


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
