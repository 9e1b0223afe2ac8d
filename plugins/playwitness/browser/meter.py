"""Measures the browser's processes from outside, where no page can delay or mislead it."""

import os
import threading
from contextlib import suppress
from itertools import count

import psutil

from playwitness.browser import limits
from playwitness.browser.locate import BROWSER_VARIABLE
from playwitness.browser.vitals import Vitals
from playwitness_contracts.verdict import TesterError

POLL_SECONDS = 0.2
POLLS_PER_LISTING = 5
"""Finding new processes reads every process of the machine, which costs more than the rest."""
HEAVY_MIB = 190
"""Resident. A usual page's process has 110 to 160, and the GPU's 100 until a 3D scene is open."""
PAGE, GPU = "--type=renderer", "--type=gpu-process"


class Meter:
    """For one launch of Chromium. A thread of its own, since a flood can keep the loop busy."""

    def __init__(self, pid: int, vitals: Vitals) -> None:
        self._vitals = vitals
        self.watchers = 0
        """How many pages are being waited for."""
        self.cpu_share = 0.0
        """Seconds of CPU time so far, each divided among the pages that were waited for."""
        self.pages_ended = 0
        """How many pages' processes have been ended for their size."""
        self.is_overgrown = False
        """A process that all pages share grew too large, so the browser was ended."""
        self.heavy: set[str] = set()
        """The kinds of process of which one is now so large that a few would fill a gigabyte."""
        self.ended = threading.Event()
        # A browser in a container reports an id that means another process here.
        ours = psutil.Process().children(recursive=True)
        if not (found := [each for each in ours if each.pid == pid]):
            reason = (
                "Chromium runs where its memory cannot be measured, as in a Flatpak. Install the "
                f"package chromium-headless-shell, or name another in {BROWSER_VARIABLE}."
            )
            raise TesterError("environment_chrome_startup", reason)
        self._browser = found[0]
        self._cpu_by_process: dict[psutil.Process, float] = {}
        self._processes: list[psutil.Process] = []
        self._measuring = threading.Lock()
        self.measure()
        threading.Thread(target=self._run, name="browser meter", daemon=True).start()

    def measure(self, *, relist: bool = True) -> None:
        with self._measuring:
            if relist:
                self._processes = [*self._family(), *self._playwright()]
            self._measure()

    def end_browser(self) -> None:
        """Closing politely would wait for whatever is stuck."""
        if self.ended.is_set():
            return
        self._vitals.forget()  # It is no harm of the machine's, and the next play gets another.
        self.ended.set()
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()

    def _run(self) -> None:
        for poll in count():
            if self.ended.wait(POLL_SECONDS):
                return
            self.measure(relist=poll % POLLS_PER_LISTING == 0)

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._browser, *self._browser.children(recursive=True)]
        return []

    def _playwright(self) -> list[psutil.Process]:
        """Its own process relays every message, so a flood piles up there."""
        with suppress(psutil.Error):
            return [each for each in self._browser.parents() if each.ppid() == os.getpid()]
        return []

    def _measure(self) -> None:
        before, self._cpu_by_process = self._cpu_by_process, {}
        heavy: set[str] = set()
        for process in self._processes:
            with suppress(psutil.Error):  # It has ended since it was listed.
                self._cpu_by_process[process] = cpu = sum(process.cpu_times()[:2])
                self.cpu_share += (cpu - before.get(process, 0)) / max(1, self.watchers)
                mebibytes = process.memory_info().rss / 2**20
                if mebibytes > HEAVY_MIB:
                    heavy.update(kind for kind in (PAGE, GPU) if _is_of(kind, process))
                if mebibytes > limits.MEMORY.most:
                    self._end_overgrown(process)
        self.heavy = heavy

    def _end_overgrown(self, process: psutil.Process) -> None:
        if _is_of(PAGE, process):
            self.pages_ended += 1
            self._vitals.excuse_page()
            process.kill()
        else:
            self.is_overgrown = True
            self.end_browser()


def _is_of(kind: str, process: psutil.Process) -> bool:
    return kind in " ".join(process.cmdline())
