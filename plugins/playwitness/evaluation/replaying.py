"""A bundle's round again, from its inputs and raw responses, with no model and no browser."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from playwitness.evaluation.bundle import CALLS, MANIFEST, beneath, read_bundle, sample_files
from playwitness.evaluation.exam import Exam
from playwitness.evaluation.fixtures import Fixtures
from playwitness.evaluation.rounds import no_verdict, result_of
from playwitness.evaluation.samples import Sample
from playwitness.evidence.seal import BrokenEvidence, decode_json, need
from playwitness.models.question import request_body
from playwitness.models.replies import find_problem, read_reply
from playwitness.models.transport import Response
from playwitness_contracts.base import sha256
from playwitness_contracts.evaluation import Evaluation, RunManifest, Score
from playwitness_contracts.models import Call, ModelConfig


def replay(folder: Path) -> Evaluation:
    """The round's own result, or no verdict and the reasons. The bundle's code is never run."""
    try:
        manifest, files = read_bundle(folder)
        exam = Exam(Fixtures.read(beneath("fixtures", files)), manifest.seats, manifest.models)
        _check(exam, manifest, files)
    except BrokenEvidence as error:
        return no_verdict(error.problems)
    return result_of(manifest)


def _check(exam: Exam, manifest: RunManifest, files: Mapping[str, bytes]) -> None:
    scores: list[Score] = []
    for name, sample in exam.samples.items():
        try:
            scores += _replayed(exam, sample, beneath(f"samples/{name}", files))
        except BrokenEvidence as error:
            problems = [f"samples/{name}/{problem}" for problem in error.problems]
            if exam.binding.code != manifest.binding.code:
                problems.append("The round ran other code. Replay it with that in code/files/.")
            raise BrokenEvidence(*problems) from error
    if (tuple(scores), tuple(exam.samples)) != (manifest.scores, manifest.samples):
        raise BrokenEvidence(f"{MANIFEST} has other samples or scores than the replay gives.")


def _replayed(exam: Exam, sample: Sample, files: Mapping[str, bytes]) -> tuple[Score, ...]:
    calls = decode_json(files, CALLS, tuple[Call, ...])
    bodies = [request_body(exam.model(seat), each) for seat, each in sample.questions.items()]
    if list(map(sha256, bodies)) != [call.request_hash for call in calls]:
        raise BrokenEvidence(f"{CALLS} has other requests than the input gives.")
    for seat, call in zip(sample.questions, calls, strict=True):
        if list(_answers(exam.model(seat), call, files))[-1:] != [call.text]:
            raise BrokenEvidence(f"{CALLS} has another answer than the raw response gives.")
    marked = sample.mark(calls)
    again = sample_files(sample, calls, marked)
    if differing := [name for name in again if again[name] != files.get(name)]:
        raise BrokenEvidence(*(f"{name} is not what the replay gives." for name in differing))
    return marked.scores


def _answers(config: ModelConfig, call: Call, files: Mapping[str, bytes]) -> Iterator[str | None]:
    """Of each attempt."""
    for attempt in call.attempts:
        body = need(files, f"attempts/{attempt.response_file}") if attempt.response_file else None
        response = Response(attempt.status, attempt.headers, body)
        reply = read_reply(config, None, response)
        yield None if find_problem(config, response, reply) else reply.text
