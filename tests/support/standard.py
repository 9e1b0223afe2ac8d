"""The visual gates of match3-standard on a short play: no scouting, judges or audio."""

from playwitness.browser.stage import Stage
from playwitness.collecting.side_runs import play_side_runs
from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness.intake.request import build_request, read_game
from playwitness.judges.panel import Panel
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Planned, Tap, Wait
from playwitness_contracts.recording import MOBILE, Take
from playwitness_match3.choosing import illegal_pair
from playwitness_match3.reader import read_board
from playwitness_match3.results import cascades
from playwitness_match3.solver import legal_swaps
from playwitness_match3.standard.gates import VisualGates
from playwitness_match3.standard.surface import GRID
from playwitness_match3.standard.timing import duration_ms


def taps(pair):
    return [Tap(x=x, y=y) for x, y in (GRID.centre(*cell) for cell in pair)]


class Bench:
    def __init__(self, browser, folder, seed, pictures=None):
        game = one_game(folder)
        checker = Checker([game], None, {"profile": "match3-standard", "seed": seed})
        settings, plugins = checker.settings, checker.plugins
        manifest, snapshot = read_game(game, settings)
        request = build_request(game, manifest, snapshot, settings, plugins.registry)
        self.stage = Stage(browser, snapshot, settings.clock, pictures or Pictures(), seed, MOBILE)
        panel = Panel.recorded(checker.judges, ())
        self._assessor = plugins.assessor(
            "run", request, plugins.registry, panel, self.stage.pictures, snapshot
        )

    def script(self):
        """A cascade, and then an invalid swap. None if the deal has no sure cascade."""
        with self.stage.open() as session:

            def tiles():
                frame = session.steps[-1].frame if session.steps else session.boot_frame
                return read_board(self.stage.pictures.image(frame.hash), GRID).classes

            board = tiles()
            sure = [each.pair for each in legal_swaps(board) if cascades(board, each.pair)]
            if not sure:
                return None
            for tap in taps(sure[0]):
                session.act(tap, capture=False)
            rounds = sum(e.type == "puzzle.match-formed" for e in session.steps[-1].emissions)
            for _ in range(duration_ms(rounds) // 600 + 1):
                session.act(Wait())
            return [
                *(step.action for step in session.steps),
                *taps(illegal_pair(tiles(), ())),
                Wait(),
            ]

    def roll(self, actions):
        return Take(recording=self.stage.play([Planned(action=each) for each in actions]))

    def with_side_runs(self, take, only=None):
        wanted = VisualGates().side_runs(self.case(take))
        runs = play_side_runs(self.stage, {name: wanted[name] for name in only or wanted})
        assert not any(run.faults for run in (take.recording, *runs.values()))
        return take.model_copy(update={"side_runs": take.side_runs | runs})

    def case(self, take):
        return self._assessor.case(self._assessor.read(take))

    def results(self, take):
        return {each.gate: each for each in VisualGates().check(self.case(take), {})}
