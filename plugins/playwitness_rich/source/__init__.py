"""Structural checks of a game's JavaScript, made on its syntax tree."""

from importlib import import_module

from playwitness_contracts.verdict import TesterError
from playwitness_rich.source.records import SourceCheck, SourceNames, SourceReport, Violation

__all__ = ["SourceCheck", "SourceNames", "SourceReport", "Violation", "check_source"]


def check_source(check: SourceCheck, text: str, names: SourceNames) -> SourceReport:
    """Run one check on one file. It fails if the file does not parse or lacks its subject."""
    try:
        import_module("tree_sitter")
        import_module("tree_sitter_javascript")
    except ImportError as error:
        raise TesterError(
            "environment_error",
            f"Source checks need a JavaScript parser ({error}). "
            "Install it with: pip install 'playwitness[rich]'",
        ) from error
    from playwitness_rich.source.checks import violations_of

    violations = violations_of(check, text, names)
    return SourceReport(ok=not violations, violations=violations)
