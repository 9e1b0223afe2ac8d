"""Joining the output folders of a batch that several machines shared."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from playwitness.batch.results import RESULTS_FILE, read_results, sole_writer, write_results
from playwitness.evidence.disk import replace_file
from playwitness.evidence.history import adopt_run
from playwitness.evidence.layout import mark_output
from playwitness.evidence.seal import BrokenEvidence, decode_json, encode_json, read_sealed
from playwitness.intake.errors import UsageError
from playwitness.intake.settings import NOT_OF_A_CHECK
from playwitness.intake.submission import Shard
from playwitness.review.index import write_index
from playwitness_contracts.base import content_hash
from playwitness_contracts.result import Result
from playwitness_contracts.shard import ShardRecord

if TYPE_CHECKING:
    from playwitness.intake.checker import Checker

SHARD_FILE = "shard.json"
MAY_DIFFER = {"out", "root", "lock", "plugins", "profiles", "resume", "allow_inconclusive"}


def shard_record(shard: Shard, ids: Sequence[str], checker: Checker) -> ShardRecord:
    settings = checker.settings
    # Paths differ between machines, so the files that they name count by their content.
    shared = settings.model_dump(mode="json", exclude=MAY_DIFFER | NOT_OF_A_CHECK)
    code = [checker.tester_hash(settings.clock, checker.judges), checker.plugins.registry.version]
    return ShardRecord(
        **shard._asdict(), games=tuple(sorted(ids)), settings_hash=content_hash([shared, code])
    )


def note_shard(out: Path, record: ShardRecord | None) -> None:
    if record:
        replace_file(out / SHARD_FILE, encode_json(record))
    else:
        (out / SHARD_FILE).unlink(missing_ok=True)


def merge(paths: Sequence[Path], out: Path) -> list[Result]:
    """Copy every run into `out`. Unless each game has exactly one record, nothing is written."""
    folders = list(dict.fromkeys(each for path in paths for each in _outputs(path, out)))
    parts = {folder: read_results(folder) for folder in folders}
    _check_shards({f: shard for f in folders if (shard := _shard_in(f))}, parts)
    results = sorted((each for part in parts.values() for each in part), key=lambda r: r.game)
    if not results:
        raise UsageError("These folders hold no records. Run the check again.")
    if twice := [game for game, count in Counter(r.game for r in results).items() if count > 1]:
        raise UsageError(f"{twice[0]} has a record in two folders. Leave one of them out.")
    mark_output(out)
    with sole_writer(out):
        merged = [_copied(result, out) for result in results]
        write_results(out, merged)
        note_shard(out, None)
        write_index(out, merged)
    return merged


def _outputs(path: Path, out: Path) -> list[Path]:
    """A CI job gets its shards as folders side by side."""
    path, out = path.resolve(), out.resolve()
    near = [file.parent for file in sorted(path.glob(f"*/{RESULTS_FILE}")) if file.parent != out]
    if near and (path == out or not (path / RESULTS_FILE).is_file()):
        return near
    if path == out:
        raise UsageError(f"{out} is one of the folders to merge. Choose another --out.")
    return [path]


def _shard_in(folder: Path) -> ShardRecord | None:
    if not (file := folder / SHARD_FILE).is_file():
        return None
    try:
        return decode_json({str(file): file.read_bytes()}, str(file), ShardRecord)
    except BrokenEvidence as error:
        raise UsageError(f"{error} Run that shard again with --resume.") from error


def _check_shards(shards: dict[Path, ShardRecord], parts: dict[Path, list[Result]]) -> None:
    if not shards:
        return
    home, first = next(iter(shards.items()))
    for folder, shard in shards.items():
        if (shard.of, shard.games) != (first.of, first.games):
            raise UsageError(f"{folder} and {home} are not shards of the same games.")
        if shard.settings_hash != first.settings_hash:
            raise UsageError(f"{folder} and {home} were checked with different settings.")
        decided = {result.game for result in parts[folder]}
        if left := Shard(shard.number, shard.of).share(shard.games) - decided:
            raise UsageError(
                f"{folder} has no record of {min(left)} ({len(left)} in all). "
                f"Finish it with --shard {shard.number}/{shard.of} --resume."
            )
    if absent := set(range(1, first.of + 1)) - {shard.number for shard in shards.values()}:
        raise UsageError(f"Shard {min(absent)}/{first.of} is missing. Name its folder too.")


def _copied(result: Result, out: Path) -> Result:
    try:
        run = adopt_run(out, read_sealed(result.run_dir))
    except BrokenEvidence as error:
        raise UsageError(f"Cannot merge {result.run_dir}: {error}") from error
    if (run.playtest.request.game_id, run.playtest.outcome) != (result.game, result.outcome):
        raise UsageError(f"The record of {result.game} is not what {result.run_dir} decided.")
    return result.model_copy(update={"run_dir": run.run_dir})
