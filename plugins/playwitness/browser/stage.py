"""All that a play depends on but its actions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from playwitness.browser.limits import Allowance
from playwitness.browser.sampling import Study
from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.session import Session
from playwitness.evidence.snapshot import Snapshot
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Planned
from playwitness_contracts.recording import DESKTOP, Fault, Recording, Step, Viewport, VirtualClock


@dataclass(frozen=True)
class Stage:
    browser: SealedBrowser
    snapshot: Snapshot
    clock: VirtualClock
    pictures: Pictures = field(default_factory=Pictures)
    seed: int = 1
    viewport: Viewport = DESKTOP
    allowance: Allowance = field(default_factory=Allowance, compare=False)

    def open(
        self,
        *,
        capture: bool = True,
        hints: bool = False,
        throwaway: bool = False,
        study: Study | None = None,
    ) -> Session:
        return self.browser.open(
            self.snapshot,
            seed=self.seed,
            viewport=self.viewport,
            clock=self.clock,
            pictures=self.pictures,
            capture=capture,
            hints=hints,
            throwaway=throwaway,
            study=study,
            allowance=self.allowance,
        )

    def play(
        self,
        actions: Iterable[Planned],
        *,
        name_hangs: bool = False,
        on_step: Callable[[Step], None] = lambda _: None,
    ) -> Recording:
        return self.browser.play(
            self.snapshot,
            actions,
            seed=self.seed,
            viewport=self.viewport,
            clock=self.clock,
            pictures=self.pictures,
            name_hangs=name_hangs,
            on_step=on_step,
            allowance=self.allowance,
        )

    def load_plain(self, until: Callable[[Fault], bool]) -> Recording:
        return self.browser.load_plain(
            self.snapshot, self.viewport, self.pictures, self.allowance, until
        )
