"""The gates that every game under `rich-business` must pass in play."""

import re
from collections.abc import Callable, Iterator, Mapping

from playwitness.hookspecs import Case, SideRun
from playwitness_contracts.decision import GateResult
from playwitness_rich.gates import response
from playwitness_rich.gates.economy import economy
from playwitness_rich.gates.latch import latch
from playwitness_rich.gates.linkage import linkage
from playwitness_rich.gates.plays import Plays
from playwitness_rich.gates.results import undecided
from playwitness_rich.settings import System

GATES: dict[str, Callable[[Plays], GateResult]] = {
    "E_live": response.live,
    "F_wiring": response.wiring,
    "G_input": response.input_effect,
    "H_progress": response.progress,
    "I_control": response.control,
    "Linkage": lambda plays: linkage(plays.heard),
    "Economy": economy,
    "Latch": latch,
}
"""Each tends to rest on those before it, so the first that fails is the likeliest cause."""
NO_ROUND = "No rich-business.round-started event came. See `playwitness guide rich-business`."
STEMS: dict[System, tuple[str, ...]] = {
    "presentation": ("draw", "render", "paint", "show", "view", "hud", "scene"),
    "resource": ("resource", "buy", "shop", "spend", "coin", "energy", "balance", "econom"),
    "merge": ("merg", "combin", "recipe"),
    "order": ("order", "customer", "deliver"),
}
"""How the words in a function's or a file's name begin, by the system that it belongs to."""


class PlayGates:
    names = tuple(GATES)
    files = ()

    def side_runs(self, case: Case) -> dict[str, SideRun]:
        plays = Plays.of(case, {})
        return dict(plays.side_runs()) if plays else {}

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterator[GateResult]:
        plays = Plays.of(case, unproven)
        for name, gate in GATES.items():
            result = gate(plays) if plays else undecided("presentation", NO_ROUND)
            yield _allowing_for_clocks(result, case).model_copy(update={"gate": name})

    def system_at(self, file: str | None, function: str | None, *, in_play: bool) -> str | None:
        """A game that fails before play, or draws nothing, has shown the player no system."""
        words = re.findall("[A-Z]?[a-z]+", f"{function or ''} {file or ''}")
        named = (system for w in words for system in STEMS if w.lower().startswith(STEMS[system]))
        return next(named, None if in_play else "presentation")


def _allowing_for_clocks(result: GateResult, case: Case) -> GateResult:
    """Side runs can be compared with the roll only if all of the game's time is ours."""
    take = case.reading.take
    played = (take.recording, *take.side_runs.values())
    clocks = sorted({clock for each in played for clock in each.environment.uncontrolled_clocks})
    if not (result.defect and clocks):
        return result
    reason = f"{result.reason} That may be due to a clock that cannot be driven: {clocks[0]}."
    doubt = undecided("presentation", reason, *result.details)
    return doubt.model_copy(update={"fail_system": result.fail_system})
