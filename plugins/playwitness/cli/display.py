"""What `check` shows: a live line while it plays, then a few lines for each game."""

import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal, Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.spinner import Spinner
from rich.text import Text

from playwitness.batch.results import as_json
from playwitness.evidence.folder import began
from playwitness.harness.totals import spent, tally, where_to_look
from playwitness.harness.wording import OUTCOME_WORDS, details, printable
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import Outcome

Shown = Literal["words", "json", "nothing"]

ESTIMATE_FROM_S = 600
"""Games differ so much in length that the time left is judged from many of them."""
COLOURS = {"accept": "green", "reject": "red", "inconclusive": "yellow", "tester_error": "magenta"}
LABEL_STYLES = {"seen": "green", "not seen": "yellow", "why": "bold", "next": "bold"}


class Display:
    """Results go to standard output, and progress to standard error when that is a terminal."""

    def __init__(self, total: int, shown: Shown) -> None:
        self._total = total
        self._shown = shown
        self._began = datetime.now(UTC)
        self._outcomes = Counter[Outcome]()
        self._kept = 0
        self._playing: list[str] = []
        self._out = Console(file=sys.stdout, soft_wrap=True)
        self._err = Console(file=sys.stderr, soft_wrap=True)
        self._spinner = Spinner("dots", "Starting")
        self._bar = Progress(
            BarColumn(24),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
            TextColumn("{task.description}"),
            speed_estimate_period=ESTIMATE_FROM_S,
        )
        self._task = self._bar.add_task("", total=total)
        self._live = Live(
            Group(self._bar, self._spinner) if total > 1 else self._spinner,
            console=self._err,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> Self:
        self._resume()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def started(self, game_id: str) -> None:
        self._playing.append(game_id)
        self.progress("playing")

    def progress(self, doing: str) -> None:
        line = printable(f"{', '.join(self._playing)}: {doing}")
        self._spinner.update(text=Text(line, no_wrap=True, overflow="ellipsis"))

    def result(self, result: Result) -> None:
        self._count(result)
        self._playing = [game_id for game_id in self._playing if game_id != result.game]
        was_live = self._live.is_started
        self._live.stop()
        if self._shown == "json":
            print(as_json(result), file=self._out.file, flush=True)
        elif self._shown == "words":
            self._show(result)
        if was_live and self._outcomes.total() < self._total:
            self.progress("playing")
            self._resume()

    def summary(self, results: Sequence[Result]) -> None:
        if self._shown != "words" or self._total == 1:
            return
        if not results:
            self._out.print("This shard has no games.")
            return
        kept = f" ({self._kept} kept from before)" if self._kept else ""
        counts = tally(Counter(result.outcome for result in results))
        self._out.print(Text(f"{len(results)} games: {counts}{kept}{spent(results)}", "bold"))
        self._out.print(Text(where_to_look(results)))

    def problem(self, text: str) -> None:
        self._err.print(Text("\n".join(map(printable, text.splitlines()))))

    def _count(self, result: Result) -> None:
        self._outcomes[result.outcome] += 1
        if began(result.run_dir.name) < self._began:
            self._kept += 1
            # It took no time, so it must not count towards the speed.
            self._bar.reset(self._task, completed=self._outcomes.total())
        done, counts = self._outcomes.total(), tally(self._outcomes)
        self._bar.update(self._task, completed=done, description=counts)

    def _resume(self) -> None:
        if self._err.is_terminal:
            self._live.start()

    def _show(self, result: Result) -> None:
        facts = [result.subtype, result.profile, "shadow" if result.mode == "shadow" else None]
        facts += [f"cost {result.cost.normalize():f}"] if result.cost else []
        self._out.print(
            Text.assemble(
                (OUTCOME_WORDS[result.outcome].upper(), f"bold {COLOURS[result.outcome]}"),
                (f"  {printable(result.game)}  ", "bold"),
                (", ".join([*filter(None, facts), f"{result.seconds:.1f} s"]), "dim"),
            )
        )
        for label, text in details(result):
            self._out.print(Text.assemble((f"  {label:<10}", LABEL_STYLES.get(label, "dim")), text))
        if self._total > 1:
            self._out.print()
