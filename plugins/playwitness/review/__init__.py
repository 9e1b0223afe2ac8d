"""A run as people and coding agents read it. Nothing here decides anything."""

from collections.abc import Mapping, Sequence

from playwitness.evidence.folder import AUDIT, Evidence
from playwitness.hookspecs import Figure
from playwitness.review.feedback import feedback as _feedback
from playwitness.review.feedback import needs_feedback
from playwitness.review.page import pages

FEEDBACK = "feedback.md"


def documents(
    evidence: Evidence,
    section: Sequence[str] = (),
    audit: Mapping[str, str] = {},
    figures: Sequence[Figure] = (),
) -> dict[str, str]:
    """The documents of a run folder, by file name. All but `evidence` is the plugins'."""
    written = {f"{AUDIT}/{name}": text for name, text in audit.items()}
    written |= pages(evidence, section, figures)
    if needs_feedback(evidence.playtest):
        written[FEEDBACK] = _feedback(evidence, section)
    return written
