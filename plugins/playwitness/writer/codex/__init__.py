"""Codex as a writer, through its app-server."""

from playwitness.writer.codex.writer import Codex

__all__ = ["Codex"]
