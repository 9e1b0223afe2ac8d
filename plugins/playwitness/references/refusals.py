"""Why references were refused: a code, a record and a path, and never a file's content."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from playwitness.proof.values import printable
from playwitness_contracts.verdict import TesterError

Code = Literal[
    "reference_policy_missing",
    "reference_registry_untrusted",
    "reference_registry_invalid",
    "reference_path_invalid",
    "reference_path_escape",
    "reference_symlink",
    "reference_missing",
    "reference_not_regular",
    "reference_unreadable",
    "reference_oversize",
    "reference_changed_during_read",
    "reference_artifact_hash_mismatch",
    "reference_manifest_hash_mismatch",
    "reference_entry_hash_mismatch",
    "reference_declaration_mismatch",
]


class Refusal(TesterError):
    """`path` starts from the trusted root, whose own place on disk is never told."""

    def __init__(
        self, code: Code, why: str, path: str | None = None, record_id: str | None = None
    ) -> None:
        subject = f"the reference {record_id}" if record_id else "the references"
        place = "" if path is None else f" at {path!r}"
        super().__init__(code, printable(f"Cannot use {subject}{place}: {why}."))
        self.code = code
        self.why = why
        self.path = path
        self.record_id = record_id


@contextmanager
def naming(record_id: str) -> Iterator[None]:
    """Put this record's id on any refusal."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(refusal.code, refusal.why, refusal.path, record_id) from None
