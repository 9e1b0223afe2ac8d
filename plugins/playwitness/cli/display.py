"""What `check` shows: a live line while it plays, then a few lines for each game."""

import sys
from collections.abc import Sequence
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from playwitness.harness.recorder import as_json, tally, where_to_look
from playwitness.harness.wording import OUTCOME_WORDS, details, printable
from playwitness_contracts.result import Result

COLOURS = {"accept": "green", "reject": "red", "inconclusive": "yellow", "tester_error": "magenta"}
LABEL_STYLES = {"seen": "green", "not seen": "yellow", "why": "bold", "next": "bold"}


class Display:
    """Results go to standard output, and progress to standard error when that is a terminal."""

    def __init__(self, total: int, as_json: bool) -> None:
        self._total = total
        self._as_json = as_json
        self._done = 0
        self._playing: list[str] = []
        self._out = Console(file=sys.stdout, soft_wrap=True)
        self._err = Console(file=sys.stderr, soft_wrap=True)
        self._spinner = Spinner("dots", "Starting")
        self._live = Live(
            self._spinner,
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
        count = f"[{self._done}/{self._total}] " if self._total > 1 else ""
        line = printable(f"{count}{', '.join(self._playing)}: {doing}")
        self._spinner.update(text=Text(line, no_wrap=True, overflow="ellipsis"))

    def result(self, result: Result) -> None:
        self._done += 1
        self._playing = [game_id for game_id in self._playing if game_id != result.game]
        was_live = self._live.is_started
        self._live.stop()
        if self._as_json:
            print(as_json(result), file=self._out.file, flush=True)
        else:
            self._show(result)
        if was_live and self._done < self._total:
            self.progress("playing")
            self._resume()

    def summary(self, results: Sequence[Result]) -> None:
        if self._total > 1 and not self._as_json:
            self._out.print(Text(f"{len(results)} games: {tally(results)}", "bold"))
            self._out.print(Text(where_to_look(results)))

    def problem(self, text: str) -> None:
        self._err.print(Text("\n".join(map(printable, text.splitlines()))))

    def _resume(self) -> None:
        if self._err.is_terminal:
            self._live.start()

    def _show(self, result: Result) -> None:
        facts = [result.subtype, result.profile, "shadow" if result.mode == "shadow" else None]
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
