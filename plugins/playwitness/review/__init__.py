"""A run as people and coding agents read it. Nothing here decides anything."""

from playwitness.evidence.folder import Evidence
from playwitness.review.feedback import feedback as _feedback
from playwitness.review.feedback import needs_feedback
from playwitness.review.page import evidence_page

EVIDENCE_PAGE = "evidence.html"
FEEDBACK = "feedback.md"


def documents(evidence: Evidence) -> dict[str, str]:
    """The documents of a run folder, by file name."""
    page = {EVIDENCE_PAGE: evidence_page(evidence)}
    return {**page, FEEDBACK: _feedback(evidence)} if needs_feedback(evidence.playtest) else page
