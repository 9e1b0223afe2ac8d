"""The samples of one round, as they are put to the models in their seats."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from playwitness.evaluation.actor_samples import ActorSample
from playwitness.evaluation.code import code_files
from playwitness.evaluation.fixtures import Fixtures, files_hash
from playwitness.evaluation.gates import gate
from playwitness.evaluation.judge_samples import JudgeSample
from playwitness.evaluation.samples import SEED_STRATEGY, Sample
from playwitness.evidence.seal import encode_json
from playwitness.intake.errors import UsageError
from playwitness.intake.models import identities
from playwitness.judges.exhibits import exhibits
from playwitness.judges.panel import SLOTS
from playwitness.models.question import Question, request_body, worst_case
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.evaluation import Binding, Evaluation, Seat
from playwitness_contracts.models import ModelConfig
from playwitness_contracts.money import total_cost

USUAL_IMAGES = ModelConfig.model_fields["max_images"].default


@dataclass(frozen=True)
class Exam:
    """With no seats it has every sample, and can be checked only offline."""

    fixtures: Fixtures
    seats: Mapping[Seat, str]
    models: Mapping[str, ModelConfig]

    @cached_property
    def samples(self) -> dict[str, Sample]:
        """By their folders in a bundle."""
        return {
            f"sample-{number:04}-{sha256(each.input.eval_key.encode())[:12]}": each
            for number, each in enumerate(self._samples(), 1)
        }

    def model(self, seat: Seat) -> ModelConfig:
        return self.models[self.seats[seat]]

    def offline_gate(self) -> Evaluation:
        marked = (sample.mark_own_answer() for sample in self.samples.values())
        return gate("offline", [score for each in marked for score in each.scores])

    @property
    def questions(self) -> list[tuple[Seat, Question]]:
        return [pair for sample in self.samples.values() for pair in sample.questions.items()]

    @property
    def worst_case(self) -> Decimal:
        """Of one round without retries."""
        return total_cost(worst_case(self.model(seat), each) for seat, each in self.questions)

    @cached_property
    def prompt_files(self) -> dict[str, bytes]:
        firsts = dict(sorted(dict(self.questions).items()))
        body = "".join(f"[{seat}]\n{each.system}\n" for seat, each in firsts.items())
        entry = {
            seat: {"prompt_hash": content_hash(each.system), "schema": each.schema}
            for seat, each in firsts.items()
        }
        return {"body.txt": body.encode(), "registry-entry.json": encode_json(entry)}

    @cached_property
    def binding(self) -> Binding:
        bodies = (request_body(self.model(seat), each) for seat, each in self.questions)
        return Binding(
            prompts=files_hash(self.prompt_files),
            fixtures=self.fixtures.hash,
            models=sha256(encode_json(identities(dict(sorted(self.models.items()))))),
            seed_strategy=SEED_STRATEGY,
            code=files_hash(code_files()),
            requests=content_hash(list(map(sha256, bodies))),
        )

    def _samples(self) -> Iterator[Sample]:
        fixtures, pictures = self.fixtures, self.fixtures.pictures
        if "actor" in self.seats or not self.seats:
            yield from (ActorSample(given, label, pictures) for given, label in fixtures.actor)
        if SLOTS[0] in self.seats or not self.seats:
            most = min(self.model(s).max_images for s in SLOTS) if self.seats else USUAL_IMAGES
            for given, label in fixtures.judge:
                try:
                    exhibits(given.package, most, pictures)
                except ValueError as error:
                    raise UsageError(f"In the sample {given.eval_key}, {error}.") from error
                yield from (
                    JudgeSample(given, label, pictures, most, n) for n in range(given.seeds)
                )
