"""Makes the fixtures by playing the example games, once, and keeps them for later rounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import Field

from playwitness.actors.model.outlook import progress_of
from playwitness.actors.opening import WAIT
from playwitness.actors.scout import Scout, Trial
from playwitness.assessment import Assessor
from playwitness.browser.sealed import SealedBrowser
from playwitness.browser.stage import Stage
from playwitness.collecting.controls import run_controls
from playwitness.evaluation.code import code_files
from playwitness.evaluation.fixtures import Fixtures, files_hash
from playwitness.evidence.seal import BrokenEvidence, read_sealed, write_sealed
from playwitness.evidence.snapshot import Snapshot
from playwitness.intake.games import one_game
from playwitness.intake.request import build_request, read_game
from playwitness.intake.settings import Settings
from playwitness.intake.typed import TypedViewport, read_toml, validated
from playwitness.judges.panel import Panel
from playwitness.judges.results import result_of
from playwitness.plugins import Plugins
from playwitness.vision.boxes import centre
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Key, Planned, Tap, Wait
from playwitness_contracts.base import Record, content_hash
from playwitness_contracts.evaluation import ActorInput, ActorLabel, JudgeInput, JudgeLabel
from playwitness_contracts.judging import JudgePackage, JudgeResult
from playwitness_contracts.recording import MOBILE, Box, Take, VirtualClock
from playwitness_contracts.verdict import TesterError

SAMPLES = Path(__file__).with_name("samples.toml")
SCRIPT = "game.js"

Place = str | int


class _Recipe(Record):
    eval_key: str
    game: str
    brief: str | None = None
    viewport: TypedViewport = MOBILE
    changes: dict[str, str] = Field(default_factory=dict)
    walkthrough: tuple[Place, ...] = ()


class _ActorRecipe(_Recipe):
    right: tuple[Place, ...] = ()
    action: Key | Wait | None = None
    response: str
    """The event or the screen text that a right action must really bring about."""


class _JudgeRecipe(_Recipe):
    label: JudgeLabel
    seeds: int = 1


class _Recipes(Record):
    actor: tuple[_ActorRecipe, ...]
    judge: tuple[_JudgeRecipe, ...]


@dataclass
class _Clerk:
    """Sits as a built-in judge only to be handed the package."""

    name: str = "clerk"
    built_in: bool = True
    package: JudgePackage | None = None

    def judge(self, package: JudgePackage, pictures: Pictures, seed: int) -> JudgeResult:
        self.package = package
        return result_of(package, lambda _: ())


def stored_fixtures(games: Path, out: Path) -> Fixtures:
    """They are made again whenever the code or the recipes have changed."""
    folder = out / "fixtures" / files_hash(code_files())[:20]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with SealedBrowser() as browser:
                write_sealed(folder, make_fixtures(games, browser).files)
    try:
        return Fixtures.read(read_sealed(folder))
    except BrokenEvidence as error:
        raise BrokenEvidence(*error.problems, f"Remove {folder} to have it made again.") from error


def make_fixtures(games: Path, browser: SealedBrowser) -> Fixtures:
    recipes = validated(_Recipes, read_toml(SAMPLES.read_bytes(), SAMPLES.name), SAMPLES.name)
    maker = _Maker(games, browser, Plugins(), Pictures())
    actor = tuple(map(maker.actor_sample, recipes.actor))
    return Fixtures(actor, tuple(map(maker.judge_sample, recipes.judge)), maker.pictures)


@dataclass(frozen=True)
class _Maker:
    games: Path
    browser: SealedBrowser
    plugins: Plugins
    pictures: Pictures

    def actor_sample(self, recipe: _ActorRecipe) -> tuple[ActorInput, ActorLabel]:
        with self._walked(recipe, _Clerk()) as (trial, assessor):
            trial.act(WAIT)  # As a model is, it is shown a frame at rest.
            masks = tuple(_box(recipe, trial, place) for place in recipe.right)
            sample = ActorInput(
                eval_key=recipe.eval_key,
                brief=assessor.request.brief,
                frame_hash=trial.picture(),
                touch=recipe.viewport.touch,
                progress=progress_of(trial.scout, trial.turns),
            )
            right = [Planned(action=recipe.action)] if recipe.action else list(map(_tap, masks))
            _confirm(recipe, trial, right)
        return sample, ActorLabel(masks=masks, action=recipe.action)

    def judge_sample(self, recipe: _JudgeRecipe) -> tuple[JudgeInput, JudgeLabel]:
        with self._walked(recipe, clerk := _Clerk()) as (trial, assessor):
            recording = trial.stage.play(trial.actions)
        probes = assessor.read(Take(recording=recording), hopeful=True).wanted_probes()
        controls = tuple(run_controls(trial.stage, recording, sorted(set(probes))))
        assessor.assess(1, [Take(recording=recording, controls=controls)])
        if clerk.package is None:
            raise _misfit(recipe, "its play never came before the judges")
        sample = JudgeInput(eval_key=recipe.eval_key, package=clerk.package, seeds=recipe.seeds)
        return sample, recipe.label

    @contextmanager
    def _walked(self, recipe: _Recipe, clerk: _Clerk) -> Iterator[tuple[Trial, Assessor]]:
        game, settings = one_game(self.games / recipe.game), Settings(brief=recipe.brief)
        manifest, original = read_game(game, settings)
        snapshot, registry = _changed(recipe, original), self.plugins.registry
        request = build_request(game, manifest, snapshot, settings, registry)
        panel = Panel.recorded((clerk, clerk), ())
        assessor = self.plugins.assessor(
            content_hash(recipe), request, registry, panel, self.pictures, snapshot
        )
        stage = Stage(
            self.browser, snapshot, VirtualClock(), self.pictures, request.seed, recipe.viewport
        )
        with Scout(stage, assessor.reporter, assessor.obligations, 1, request.seed) as scout:
            trial = scout.trial()
            for place in recipe.walkthrough:
                trial.act(_tap(_box(recipe, trial, place)))
            yield trial, assessor


def _changed(recipe: _Recipe, game: Snapshot) -> Snapshot:
    script = game.files[SCRIPT].decode()
    for old, new in recipe.changes.items():
        if script.count(old) != 1:
            raise _misfit(recipe, f"{SCRIPT} does not hold {old!r} exactly once")
        script = script.replace(old, new)
    return Snapshot({**game.files, SCRIPT: script.encode()}, game.entry)


def _box(recipe: _Recipe, trial: Trial, place: Place) -> Box:
    for number, element in enumerate(trial.session.hints.controls, 1):
        if place in (number, element.label):
            return element.box
    raise _misfit(recipe, f"the screen has no button {place!r}")


def _tap(box: Box) -> Planned:
    x, y = centre(box)
    return Planned(action=Tap(x=round(x), y=round(y)))


def _confirm(recipe: _ActorRecipe, trial: Trial, right: list[Planned]) -> None:
    """A label holds only if the game really answers each action that it calls right."""
    turns = tuple(trial.turns)
    if any(recipe.response in line.text for line in trial.text):
        raise _misfit(recipe, f"{recipe.response!r} is there before any action")
    for number, planned in enumerate(right):
        trial = trial.back_to(turns) if number else trial
        events = [each.type for each in trial.act(planned).emissions]
        if not any(recipe.response in each for each in (*events, *(n.text for n in trial.text))):
            raise _misfit(recipe, f"its right action did not bring {recipe.response!r}")


def _misfit(recipe: _Recipe, why: str) -> TesterError:
    reason = f"The sample {recipe.eval_key} does not fit the game {recipe.game}: {why}."
    return TesterError("environment_error", f"{reason} Restore the game, or mend {SAMPLES}.")
