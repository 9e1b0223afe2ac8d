"""The contracts on a game's files. Only those that the caller asked for have a gate."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from playwitness.hookspecs import Case, SideRun
from playwitness.proof.values import printable
from playwitness_contracts.decision import GateResult
from playwitness_rich.gates.tables import Breach, Files, table_breaches
from playwitness_rich.settings import RichSettings, System
from playwitness_rich.source import SourceCheck, check_source

TABLES = "Contract: data tables"
SOURCE_GATES: dict[SourceCheck, tuple[str, System]] = {
    "play_scene": ("Contract: play scene", "presentation"),
    "synchronous_events": ("Contract: synchronous events", "presentation"),
    "revision": ("Contract: revision", "merge"),
    "first_tap": ("Contract: first tap", "presentation"),
}
MAX_DETAILS = 8
"""One mistake can break every row. The first few show it."""


@dataclass(frozen=True)
class ContractGates:
    settings: RichSettings

    @property
    def names(self) -> list[str]:
        checks = [SOURCE_GATES[check][0] for check in SOURCE_GATES if self._sources(check)]
        return [TABLES, *checks] if self.settings.tables else checks

    @property
    def files(self) -> list[str]:
        tables = [path for each in self.settings.tables for path in (each.file, each.schema_file)]
        return [*tables, *(each.file for each in self.settings.sources)]

    def side_runs(self, case: Case) -> dict[str, SideRun]:
        return {}

    def check(self, case: Case, unproven: Mapping[str, str]) -> Iterator[GateResult]:
        if tables := self.settings.tables:
            breaches = list(table_breaches(tables, case.files))
            yield _result(TABLES, [each.file for each in tables], breaches)
        for check, (name, _) in SOURCE_GATES.items():
            if paths := self._sources(check):
                breaches = [b for path in paths for b in self._breaches(check, path, case.files)]
                yield _result(name, paths, breaches)

    def system_at(self, file: str | None, function: str | None, *, in_play: bool) -> str | None:
        return next((each.system for each in self.settings.tables if each.file == file), None)

    def _sources(self, check: SourceCheck) -> list[str]:
        return [each.file for each in self.settings.sources if check in each.checks]

    def _breaches(self, check: SourceCheck, path: str, files: Files) -> list[Breach]:
        system = SOURCE_GATES[check][1]
        if (data := files[path]) is None:
            return [Breach(system, path, "the file does not exist.")]
        report = check_source(check, data.decode("utf-8-sig", "replace"), self.settings.names)
        return [Breach(system, path, each.message, each.line) for each in report.violations]


def _result(name: str, checked: Sequence[str], breaches: Sequence[Breach]) -> GateResult:
    if not breaches:
        return GateResult(gate=name, passed=True, reason=f"Checked: {', '.join(checked)}.")
    reason, *details = (
        printable(f"{each.file}{f':{each.line}' if each.line else ''}: {each.message}")
        for each in breaches[: MAX_DETAILS + 1]
    )
    return GateResult(
        gate=name,
        passed=False,
        reason=reason,
        details=tuple(details),
        defect="files",
        fail_system=breaches[0].system,
        file=breaches[0].file,
        line=breaches[0].line,
    )
