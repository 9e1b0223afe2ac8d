"""The `playwitness` command in this process, which saves starting an interpreter."""

import io
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from unittest.mock import patch

import pytest

from playwitness.cli.main import main


def invoke(*arguments):
    argv = ["playwitness", *map(str, arguments)]
    with (
        patch("sys.argv", argv),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return subprocess.CompletedProcess(argv, stopped.value.code, out.getvalue(), err.getvalue())
