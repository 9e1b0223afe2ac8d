"""Whether the game has the registered kit: in its files, and as the host's probe finds it."""

from collections.abc import Mapping

from playwitness.proof.values import quote
from playwitness_contracts.base import sha256
from playwitness_match3.standard import registry
from playwitness_match3.standard.outcomes import Found, defect, drift, incompatible, measured
from playwitness_match3.standard.records import Producer, Report

NO_KIT = "The game is not built on the kit. Start from `playwitness init match3`."


def changed_files(files: Mapping[str, bytes | None]) -> list[str]:
    """Those that are absent, too."""
    hashes = {path: sha256(data) for path, data in files.items() if data is not None}
    return [path for path, known in registry.file_hashes().items() if hashes.get(path) != known]


def refuse_files(files: Mapping[str, bytes | None]) -> Found:
    """A kit that differs may be another version's, so the game is not blamed for it."""
    changed = changed_files(files)
    if any(files[path] is not None for path in registry.file_hashes()):
        raise drift(f"These are absent, or are not the registered kit's: {', '.join(changed)}.")
    yield incompatible(NO_KIT)


def identify(report: Report) -> Found:
    if report.failure:
        yield incompatible(f"Reading the game's state throws {quote(report.failure)}. Mend that.")
    elif not report.is_kit:
        raise drift("A probe was registered by the game's own code, and not by the kit.")
    elif report.producer is None:
        yield incompatible("No producer was found. Call match3ProducerProfile.expose at load.")
    else:
        _check_producer(report.producer)
        yield from _timeline(report)


def _check_producer(found: Producer) -> None:
    identity = registry.producer().identity | {"support_mask_hash": registry.support_mask_hash()}
    if (found.identity, found.geometry) != (identity, registry.geometry()):
        raise drift("The producer's identity or geometry is not the registered one.")


def _timeline(report: Report) -> Found:
    if (count := report.registered.count("timeline")) != 1:
        yield defect(f"The game has {count} timelines. Call match3VisualTimeline once, at load.")
    elif report.timeline != registry.timeline().identity:
        raise drift("The timeline's identity is not the registered one.")
    else:
        yield measured(f"{len(registry.file_hashes())} files and 2 probes match the registry.")
