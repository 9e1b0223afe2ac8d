"""The samples with their labels and frames, and the files that hold them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from playwitness.evidence.seal import decode_json, encode_json, need
from playwitness.vision.pictures import Pictures
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.evaluation import ActorInput, ActorLabel, JudgeInput, JudgeLabel

INPUTS, LABELS, MANIFEST = "inputs.jsonl", "labels.jsonl", "fixture-manifest.json"

Input = ActorInput | JudgeInput
Label = ActorLabel | JudgeLabel


@dataclass(frozen=True)
class Fixtures:
    actor: tuple[tuple[ActorInput, ActorLabel], ...]
    judge: tuple[tuple[JudgeInput, JudgeLabel], ...]
    pictures: Pictures

    @cached_property
    def files(self) -> dict[str, bytes]:
        samples = (*self.actor, *self.judge)
        frames = sorted(set(self._frames()))
        return {
            INPUTS: b"".join(encode_json(each, indent=None) for each, _ in samples),
            LABELS: b"".join(encode_json(each, indent=None) for _, each in samples),
            MANIFEST: encode_json({"labels": "model-labelled", "frames": frames}),
            **{f"images/{frame}.png": self.pictures.png(frame) for frame in frames},
        }

    @property
    def hash(self) -> str:
        return files_hash(self.files)

    @classmethod
    def read(cls, files: Mapping[str, bytes]) -> Self:
        pictures = Pictures()
        for name in filter(lambda name: name.startswith("images/"), files):
            pictures.add(files[name])
        inputs, labels = (
            {name: b"[%s]" % b",".join(need(files, name).splitlines())} for name in (INPUTS, LABELS)
        )
        pairs = list(
            zip(
                decode_json(inputs, INPUTS, list[Input]),
                decode_json(labels, LABELS, list[Label]),
                strict=False,
            )
        )
        return cls(
            tuple((i, n) for i, n in pairs if i.role == "actor" and n.role == "actor"),
            tuple((i, n) for i, n in pairs if i.role == "judge" and n.role == "judge"),
            pictures,
        )

    def _frames(self) -> Iterator[str]:
        yield from (each.frame_hash for each, _ in self.actor)
        for package in (each.package for each, _ in self.judge):
            yield package.boot_frame.hash
            yield from (each.post_frame.hash for each in package.actions)
            for comparison in package.comparisons:
                yield from (each.hash for each in (*comparison.played, *comparison.withheld))


def files_hash(files: Mapping[str, bytes]) -> str:
    return content_hash({name: sha256(data) for name, data in files.items()})
