"""Writes the JSON Schema of each record that is read from or written to a file."""

import json
import sys
from pathlib import Path

from playwitness_contracts.base import Record
from playwitness_contracts.baseline import Baseline, BaselineGate
from playwitness_contracts.decision import Playtest
from playwitness_contracts.evaluation import Evaluation, RunManifest
from playwitness_contracts.judging import JudgePackage, JudgeResult
from playwitness_contracts.pins import Lock
from playwitness_contracts.profile import Profile
from playwitness_contracts.recording import Take
from playwitness_contracts.references import (
    ReferenceAssetConsumptionManifest,
    ReferenceAssetRegistry,
)
from playwitness_contracts.request import AcceptanceRequest
from playwitness_contracts.result import Result
from playwitness_contracts.rounds import Convergence, RunRecord
from playwitness_contracts.service import Job
from playwitness_contracts.shard import ShardRecord
from playwitness_contracts.writing import ProjectManifest

RECORDS: dict[str, type[Record]] = {
    "acceptance-request": AcceptanceRequest,
    "baseline": Baseline,
    "baseline-gate": BaselineGate,
    "convergence": Convergence,
    "decision": Playtest,
    "evaluation": Evaluation,
    "evaluation-run": RunManifest,
    "job": Job,
    "judge-package": JudgePackage,
    "judge-result": JudgeResult,
    "lock": Lock,
    "profile": Profile,
    "reference-manifest": ReferenceAssetConsumptionManifest,
    "reference-registry": ReferenceAssetRegistry,
    "project": ProjectManifest,
    "result": Result,
    "run-record": RunRecord,
    "shard": ShardRecord,
    "take": Take,
}
DIALECT = "https://json-schema.org/draft/2020-12/schema"


def write_schemas(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, record in RECORDS.items():
        schema = {"$schema": DIALECT, **record.model_json_schema()}
        text = json.dumps(schema, indent=2, ensure_ascii=False) + "\n"
        (folder / f"{name}.schema.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
