import json
from types import SimpleNamespace

import pytest

from playwitness.cli.templates import IN_A_CHECKOUT
from playwitness.evaluation.exam import Exam
from playwitness.evaluation.fixtures import Fixtures
from playwitness.evaluation.making import stored_fixtures
from playwitness.evaluation.rounds import run_round
from playwitness.models.ledger import FileLedger
from playwitness.models.spending import Spending
from playwitness_contracts.models import CostCaps
from tests.support.model_judges import agreeing
from tests.support.selections import pressing, selecting, view_in


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """An output folder whose samples were really played."""
    out = tmp_path_factory.mktemp("made")
    return SimpleNamespace(out=out, fixtures=stored_fixtures(IN_A_CHECKOUT, out))


@pytest.fixture(scope="session")
def oracle(made):
    """A model that knows each sample by its last picture, and is written apart from the scoring."""
    pictures = made.fixtures.pictures
    actor = {pictures.png(i.frame_hash): (i.eval_key, n) for i, n in made.fixtures.actor}
    endings = {
        pictures.png(i.package.actions[-1].post_frame.hash): i.eval_key
        for i, _ in made.fixtures.judge
    }
    scenes = {
        sample.input.eval_key: json.loads(sample.files["actor-targets/target-set.json"])["targets"]
        for sample in Exam(made.fixtures, {"actor": "any"}, {}).samples.values()
    }

    def answer(seen):
        if seen.images[0] in actor and "You play a browser game" in seen.system:
            key, label = actor[seen.images[0]]
            return _played(seen, key, label, scenes[key])
        return _judged(seen, [endings[each] for each in seen.images if each in endings][-1])

    return answer


def _played(seen, key, label, targets):
    if not label.masks:
        return pressing("Enter") if key == "key" else selecting("wait", ms=600)
    target = {"id": "l01", "cell": {"row": 3, "column": 2}, "sub_anchor": "center"}
    if key != "match3-pair":
        left, top, width, height = label.masks[-1]
        points = {each["id"]: each["safe_point"] for each in targets if each["kind"] == "region"}
        inside = (
            n for n, (x, y) in points.items() if 0 < x - left < width and 0 < y - top < height
        )
        target = {"id": next(inside)}
    return selecting("tap", target_set_hash=view_in(seen)["target_set_hash"], target=target)


def _judged(seen, key):
    answer = agreeing(seen)
    rows = answer["obligations"]
    if "racing" in seen.text:
        return answer | {"decision": "reject", "failure_class": "off_brief"}
    if key == "hollow":
        failed = [row | {"status": "failed"} for row in rows]
        return answer | {"decision": "reject", "failure_class": "hollow", "obligations": failed}
    if key in ("contradicted", "game-over"):
        rows[-1]["status"] = rows[-2]["status"] = "contradicted"
        answer["contradictions"] = ["The last screen opposes the report."]
    return answer | {"decision": "accept" if key in ("good", "off-brief") else "inconclusive"}


@pytest.fixture(scope="session")
def exam_for(made):
    """By default a short one: two of the actor's samples."""

    def exam(server, seats=("actor",), keys=("key", "wait"), **settings):
        whole = made.fixtures
        actor, judge = (
            tuple(each for each in samples if keys is None or each[0].eval_key in keys)
            for samples in (whole.actor, whole.judge)
        )
        fixtures = Fixtures(actor, judge, whole.pictures)
        return Exam(fixtures, dict.fromkeys(seats, "eye"), {"eye": server.config(**settings)})

    return exam


@pytest.fixture(scope="session")
def one_round():
    def play(exam, out, **caps):
        ledger = FileLedger(out / "costs.jsonl")
        return run_round(exam, Spending(ledger, "batch", exam.models, CostCaps(**caps)), out)

    return play
