"""Whether the registered images were drawn. This can block an accept, and never rejects."""

from collections.abc import Iterator, Sequence

from playwitness_contracts.decision import GateResult
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import DESKTOP, MOBILE, Recording, Viewport
from playwitness_contracts.request import AcceptanceRequest, Asset
from playwitness_contracts.verdict import Finding

ASSET_GATE = "assets"
NOT_DRAWN = "asset-not-drawn"


def second_size(request: AcceptanceRequest, profile: Profile, first: Viewport) -> Viewport:
    """The size to look at beside `first`, or `first` itself if there is none."""
    second = profile.also_at or first
    if second == first and request.assets:
        return DESKTOP if first.touch else MOBILE
    return second


def asset_gates(assets: Sequence[Asset], recordings: Sequence[Recording]) -> tuple[GateResult, ...]:
    """One drawn image is enough: a pack may hold a style sheet, or art for a level not reached."""
    if not assets:
        return ()
    if any(asset.path in each.drawn_images for asset in assets for each in recordings):
        return (GateResult(gate=ASSET_GATE, passed=True),)
    reason = f"No registered image was drawn on a visible canvas at {_sizes(recordings)}."
    return (GateResult(gate=ASSET_GATE, passed=False, reason=reason),)


def asset_findings(assets: Sequence[Asset], recordings: Sequence[Recording]) -> Iterator[Finding]:
    for asset in assets:
        if lacking := [each for each in recordings if asset.path not in each.drawn_images]:
            is_shown = any(asset.path in each.shown_images for each in lacking)
            hint = " It is only shown as an <img>." if is_shown else ""
            message = f"{asset.path} was not drawn on a visible canvas at {_sizes(lacking)}.{hint}"
            yield Finding(code=NOT_DRAWN, message=message)


def _sizes(recordings: Sequence[Recording]) -> str:
    return " or ".join(f"{each.viewport.width}x{each.viewport.height}" for each in recordings)
