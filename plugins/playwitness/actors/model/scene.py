"""One frozen frame, with all that a model may choose from on it."""

import string
from dataclasses import dataclass

import cv2

from playwitness.actors.keys import USUAL
from playwitness.hookspecs import Offer
from playwitness.vision.guide import GUIDE_VERSION, draw_guide, visible_targets
from playwitness.vision.pictures import Pictures
from playwitness.vision.targets import find_targets
from playwitness_contracts.actions import QUANTUM_MS
from playwitness_contracts.base import sha256
from playwitness_contracts.recording import Frame
from playwitness_contracts.selection import FORMS, ActorSelection, GuideManifest
from playwitness_contracts.targets import Target, VisualTargetSet
from playwitness_contracts.verdict import TesterError

SAFE_KEYS = (*USUAL, "Backspace", "Escape", *string.ascii_lowercase, *string.digits)
"""None of these reloads the page, leaves it or opens anything of the browser's."""


@dataclass(frozen=True)
class Abilities:
    """What the device and the page allow, beyond taps, drags and waits."""

    touch: bool = False
    scrolls: tuple[str, ...] = ()
    takes_text: bool = False
    quantum_ms: int = QUANTUM_MS

    @property
    def safe_keys(self) -> tuple[str, ...]:
        return () if self.touch else SAFE_KEYS

    @property
    def gestures(self) -> tuple[str, ...]:
        return ("tap", "drag") if self.touch else ("tap", "drag", "move")

    @property
    def selections(self) -> tuple[str, ...]:
        others = {"key": self.safe_keys, "scroll": self.scrolls, "text": self.takes_text}
        return (*self.gestures, *filter(others.get, others), "wait")


@dataclass(frozen=True)
class Scene:
    frame: bytes
    targets: VisualTargetSet
    visible: tuple[Target, ...]
    guide: bytes
    manifest: GuideManifest
    abilities: Abilities
    offer: Offer | None
    """A plugin's compound moves. Where there are any, nothing else is legal."""

    @property
    def forms(self) -> dict[str, type[ActorSelection]]:
        return {self.offer.name: self.offer.form} if self.offer else FORMS

    @property
    def legal_selections(self) -> tuple[str, ...]:
        return (self.offer.name,) if self.offer else self.abilities.selections


def scene_of(png: bytes, abilities: Abilities | None = None, offer: Offer | None = None) -> Scene:
    """The same arguments always give the same scene. By default the device is a desktop."""
    pictures = Pictures()
    digest = pictures.add(png)
    try:
        targets = find_targets(pictures, digest)
        visible = visible_targets(targets)
        guide = cv2.imencode(".png", draw_guide(pictures.image(digest), visible))[1].tobytes()
    except (ValueError, cv2.error) as error:
        reason = f"No targets could be proposed for the model: {error}"
        raise TesterError("target_helper_error", reason) from error
    manifest = GuideManifest(
        guide_version=GUIDE_VERSION,
        frame_ref=Frame(hash=digest).ref,
        frame_hash=digest,
        target_set_ref=f"targets/{targets.target_set_hash[:20]}.json",
        target_set_hash=targets.target_set_hash,
        guide_ref=f"guides/{sha256(guide)[:20]}.png",
        guide_hash=sha256(guide),
        target_ids=tuple(each.id for each in visible),
    )
    return Scene(png, targets, visible, guide, manifest, abilities or Abilities(), offer)
