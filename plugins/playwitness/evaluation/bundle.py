"""The PromptEvalAudit bundle: its files, and how it is written and read."""

import os
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from playwitness.evaluation.code import code_files
from playwitness.evaluation.exam import Exam
from playwitness.evaluation.fixtures import files_hash
from playwitness.evaluation.samples import Marked, Sample
from playwitness.evidence.seal import (
    BrokenEvidence,
    decode_json,
    encode_json,
    read_sealed,
    write_sealed,
)
from playwitness.models.question import Question
from playwitness_contracts.base import sha256
from playwitness_contracts.evaluation import RunManifest
from playwitness_contracts.models import Call

MANIFEST = "run-manifest.json"
CALLS = "attempts/calls.json"
MAX_SAMPLE_BYTES = 8 * 2**20
"""A sample's frames and two long answers take about 1 MB."""
MAX_RUN_BYTES = 64 * 2**20
"""A bundle is read into memory. A usual one takes about 5 MB."""


def bundle_folder(out: Path, run_id: str) -> Path:
    return out / "runs" / "raw" / run_id


def within(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name}": data for name, data in files.items()}


def beneath(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)}


def shared_files(exam: Exam) -> dict[str, bytes]:
    code = code_files()
    return {
        **within("prompt", exam.prompt_files),
        **within("fixtures", exam.fixtures.files),
        **within("code/files", code),
        "code/code-manifest.json": encode_json({name: sha256(code[name]) for name in code}),
    }


def sample_files(sample: Sample, calls: Sequence[Call], marked: Marked) -> dict[str, bytes]:
    """All but the raw responses. A replay makes these again, and compares them."""
    questions = sample.questions
    images = (png for each in questions.values() for png in each.images)
    files = {
        "input.json": encode_json(sample.input),
        "label.json": encode_json(sample.label),
        "messages.json": encode_json({seat: _message(each) for seat, each in questions.items()}),
        **{_image_file(png): png for png in images},
        **sample.files,
        CALLS: encode_json(calls),
        "parser-result.json": encode_json(marked.parsed),
        "normalized-result.json": encode_json(marked.normalized),
    }
    manifest = {
        "eval_key": sample.input.eval_key,
        "request_hashes": dict(zip(questions, (c.request_hash for c in calls), strict=True)),
        "scores": marked.scores,
        "files": {name: sha256(data) for name, data in files.items()},
    }
    return {**files, "sample-manifest.json": encode_json(manifest)}


def oversize(sizes: Mapping[str, int]) -> list[str]:
    samples: Counter[str] = Counter()
    for name in (name for name in sizes if name.startswith("samples/")):
        samples["/".join(name.split("/")[:2])] += sizes[name]
    parts = [(name, size, MAX_SAMPLE_BYTES) for name, size in samples.items()]
    return [
        f"{name} is oversize: it has {size} bytes, and the limit is {limit}."
        for name, size, limit in (*parts, ("The bundle", sum(sizes.values()), MAX_RUN_BYTES))
        if size > limit
    ]


def write_bundle(folder: Path, files: Mapping[str, bytes], manifest: RunManifest) -> None:
    """The folder appears only once all of it is on the disk and has been read back."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    (private := folder.with_name(f".tmp-{folder.name}")).mkdir(mode=0o700)
    try:
        write_sealed(staged := private / folder.name, {**files, MANIFEST: encode_json(manifest)})
        for path in (*staged.rglob("*"), staged):
            path.chmod(0o700 if path.is_dir() else 0o600)
            _sync(path)
        read_sealed(staged)
        staged.rename(folder)
        _sync(folder.parent)
    finally:
        shutil.rmtree(private, ignore_errors=True)


def read_bundle(folder: Path) -> tuple[RunManifest, dict[str, bytes]]:
    """Raises `BrokenEvidence`, with every reason, unless the bundle is complete."""
    found = (path for path in folder.rglob("*") if not path.is_dir())
    if reasons := oversize({p.relative_to(folder).as_posix(): p.lstat().st_size for p in found}):
        raise BrokenEvidence(*reasons)
    files = read_sealed(folder)
    manifest = decode_json(files, MANIFEST, RunManifest)
    if (
        files_hash({name: files[name] for name in files if name != MANIFEST})
        != manifest.bundle_hash
    ):
        raise BrokenEvidence(f"{MANIFEST} has the bundle hash of other files than these.")
    if not manifest.audit_complete:
        raise BrokenEvidence(*manifest.incomplete_reasons)
    return manifest, files


def _message(question: Question) -> dict[str, object]:
    parts = [
        {"image": _image_file(part)} if isinstance(part, bytes) else {"text": part}
        for part in question.parts
    ]
    return {"system": question.system, "parts": parts, "seed": question.seed}


def _image_file(png: bytes) -> str:
    return f"images/{sha256(png)}.png"


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
