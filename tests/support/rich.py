"""The rich example, and its sealed run with other events put in."""

import json

from playwitness.evidence.folder import open_run
from playwitness.hookspecs import Case
from playwitness.intake.checker import Checker
from playwitness.intake.games import one_game
from playwitness.proof.registry import Registry
from playwitness.witness.reading import Reading
from playwitness.witness.reported import Reporter
from playwitness_rich.gates.playing import PlayGates
from tests.support.defects import ROOT

CART = ROOT / "games" / "flower-cart"
CONTRACTS = ROOT / "tests" / "rich" / "settings" / "playwitness.toml"


def checked(browser, path, out):
    game = one_game(path)
    checker = Checker([game], CONTRACTS, {"out": out})
    return checker.check(game, browser, checker.settings.clock, checker.judges)


class Doctored:
    """`main` stands for the roll itself among the side runs."""

    def __init__(self, result):
        self.evidence = open_run(result.run_dir)
        self.take = self.evidence.takes[0][0]
        self.runs = {"main": self.take.recording, **self.take.side_runs}

    def steps(self, run, edit):
        steps = tuple(edit(n, step) for n, step in enumerate(self.runs[run].steps))
        self.runs[run] = self.runs[run].model_copy(update={"steps": steps})
        return self

    def events(self, name, edit, runs=("main",), rename=None):
        """`edit` gives the fields to change in a payload, or None to drop the event."""

        def edited(emission):
            payload = json.loads(emission.payload_canonical)
            if emission.type != f"rich-business.{name}":
                return emission
            if (changes := edit(payload)) is None:
                return None
            text, kind = json.dumps(payload | changes), f"rich-business.{rename or name}"
            return emission.model_copy(update={"payload_canonical": text, "type": kind})

        for run in runs:
            self.steps(run, lambda _, step: _emitting(step, map(edited, step.emissions)))
        return self

    def terms(self, **changes):
        return self.events("round-started", lambda _: changes, runs=tuple(self.runs))

    def lost(self):
        return self.events("round-won", lambda _: {}, rename="round-lost")

    def append(self, run, *events):
        model, last = self.take.recording.steps[0].emissions[0], len(self.runs[run].steps) - 1
        made = [
            model.model_copy(
                update={"type": f"rich-business.{name}", "payload_canonical": json.dumps(payload)}
            )
            for name, payload in events
        ]
        return self.steps(run, lambda n, step: _emitting(step, made) if n == last else step)

    def first(self, name):
        emissions = (each for step in self.runs["main"].steps for each in step.emissions)
        return next(json.loads(e.payload_canonical) for e in emissions if e.type.endswith(name))

    def case(self):
        request, pictures = self.evidence.playtest.request, self.evidence.pictures
        registry, sides = Registry(self.evidence.profiles), dict(self.runs)
        reporter = Reporter(request, registry.select(request.proof_profile_id), registry)
        take = self.take.model_copy(update={"recording": sides.pop("main"), "side_runs": sides})
        reading = Reading(take, reporter, reporter.profile.obligations, pictures, ())
        return Case(reading, reporter, pictures, {})

    def gates(self, **unproven):
        doubts = {f"rich-business.{k.replace('_', '-')}": why for k, why in unproven.items()}
        results = PlayGates().check(self.case(), doubts)
        return {each.gate: each for each in results}


def _emitting(step, emissions):
    return step.model_copy(update={"emissions": tuple(filter(None, emissions))})


def standing(gate):
    kind = "passed" if gate.passed else "defect" if gate.defect else "undecided"
    return kind, gate.fail_system
