"""A game's versions, kept in a hidden folder beside it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from playwitness.evidence.layout import is_hidden
from playwitness.evidence.seal import BrokenEvidence, decode_json, encode_json
from playwitness.intake.errors import UsageError, as_usage_error
from playwitness.writer.workspace import (
    Files,
    hashes_of,
    holds,
    is_executable,
    put,
    read_files,
    remove,
    remove_links,
)
from playwitness_contracts.base import content_hash, sha256
from playwitness_contracts.result import Result
from playwitness_contracts.verdict import TesterError
from playwitness_contracts.writing import ProjectManifest, Version

STATE = ".playwitness"
PROJECT_FILE = f"{STATE}/project.json"
LOCK_WAIT_S = 5
"""A request holds the lock for minutes, so a longer wait would only hide that one is running."""


class Project:
    """While it is held, what is in memory is the truth: a writer can reach the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = ProjectManifest()
        self._blobs: dict[str, bytes] = {}

    @contextmanager
    def held(self) -> Iterator[None]:
        if (self.folder / STATE).is_symlink():
            raise UsageError(f"{self.folder / STATE} is a link. Remove it.")
        try:
            (self.folder / STATE).mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder / STATE / "lock").acquire(LOCK_WAIT_S)
        except Timeout as error:
            raise UsageError(
                f"Another request is working on {self.folder}. Wait for it."
            ) from error
        except OSError as error:
            raise UsageError(f"Cannot write to {self.folder}: {error.strerror}.") from error
        with lock:
            self.load()
            for version in filter(None, (self.current, self.last_good)):
                self._blobs |= self._stored(version.files.values())
            if self.manifest.guarded is not None:
                self._recover(self.manifest.guarded)
            yield

    def load(self) -> None:
        file = self.folder / PROJECT_FILE
        try:
            stored = {str(file): file.read_bytes() if file.exists() else b"{}"}
            self.manifest = decode_json(stored, str(file), ProjectManifest)
        except BrokenEvidence as error:
            raise UsageError(f"{error} Move {STATE} away to start a new history.") from error

    @property
    def current(self) -> Version | None:
        return self._version(self.manifest.current)

    @property
    def last_good(self) -> Version | None:
        """Going back from the current version, the first that was accepted or that you made."""
        line: list[Version] = []
        version = self.current
        while version and version not in line:
            line.append(version)
            version = self._version(version.parent)
        yours = (v for v in line if v.id.startswith("edited") or not (v.parent or v.profile))
        good = {v.id for v in (*yours, *(v for v in line if v.outcome == "accept"))}
        return next((v for v in line if v.id in good and v.outcome != "reject"), None)

    @property
    def at_hand(self) -> str | None:
        """The hash of the folder's files. None if they cannot be read."""
        try:
            return content_hash(hashes_of(read_files(self.folder)))
        except TesterError:
            return None

    @property
    def holds_current(self) -> bool:
        return self.current is not None and self.at_hand == content_hash(self.current.files)

    @property
    def holds_draft(self) -> bool:
        """What a writer left broken must not later be taken for the user's own work."""
        return self.manifest.draft is not None and self.at_hand == self.manifest.draft

    def advance(self, kind: str, files: Files, **known: str | None) -> Version:
        """A new version, unless these are the current one's files."""
        current, hashes = self.current, hashes_of(files)
        if current and current.files == hashes:
            return current
        version = self._add(kind if current else "initial", files, known)
        self._save(current=version.id)
        return version

    def note(self, result: Result) -> None:
        """The decision on the current version."""
        decided = {"outcome": result.outcome, "run_id": result.run_dir.name}
        versions = self.manifest.versions
        self._save(
            versions=tuple(
                v.model_copy(update=decided) if v == self.current else v for v in versions
            )
        )

    def begin(self, guarded: Mapping[str, bytes | None]) -> None:
        """Before a writer starts."""
        self._blobs |= {sha256(data): data for data in guarded.values() if data is not None}
        self._save(
            guarded={p: None if data is None else sha256(data) for p, data in guarded.items()}
        )

    def conclude(self, source: str, brief: str, reply: str) -> None:
        """At the end of a request."""
        turn = len(self.manifest.messages) // 2 + 1
        said = {f"{source}:{turn}:user": brief, f"{source}:{turn}:assistant": reply}
        draft = None if self.holds_current else self.at_hand
        self._save(messages=self.manifest.messages | said, draft=draft, guarded=None)

    def mend(self) -> bool:
        """Put back what a writer changed in our own folder. Says whether there was anything."""
        ours = {f"{STATE}/blobs/{name}": data for name, data in self._blobs.items()}
        ours[PROJECT_FILE] = encode_json(self.manifest)
        harmed = [path for path, data in ours.items() if not holds(self.folder, path, data)]
        for path in harmed:
            put(self.folder, path, ours[path])
        return bool(harmed)

    def restore(self, version_id: str | None = None) -> Version:
        """By default the last good version. What the folder holds now is kept as a draft."""
        if not (self.folder / PROJECT_FILE).is_file():
            raise UsageError(f"{self.folder} has no versions. They come from create and modify.")
        with self.held(), as_usage_error():
            version = self._version(version_id) if version_id else self.last_good
            if version is None:
                known = ", ".join(each.id for each in self.manifest.versions) or "none"
                raise UsageError(f"There is no {version_id or 'good version'}. Versions: {known}.")
            blobs = self._stored(version.files.values())
            if lost := [
                p for p, name in version.files.items() if not (name in blobs and _is_own(p))
            ]:
                raise UsageError(f"{version.id} is damaged: its copy of {lost[0]} cannot be used.")
            for path in self._keep_draft().keys() - version.files.keys():
                remove(self.folder / path)
            for path, name in version.files.items():
                put(self.folder, path, blobs[name], executable=path in version.executable)
            self._save(current=version.id)
            return version

    def _recover(self, guarded: Mapping[str, str | None]) -> None:
        """After a request that was killed, do what it would have done at its end."""
        with as_usage_error():
            self._keep_draft()
        blobs = self._stored(filter(None, guarded.values()))
        for path, name in guarded.items():
            if _is_own(path) and name is None:
                remove(self.folder / path)
            elif _is_own(path) and name in blobs:
                put(self.folder, path, blobs[name])
        self._save(draft=None if self.holds_current else self.at_hand, guarded=None)

    def _keep_draft(self) -> Files:
        remove_links(self.folder)
        now = read_files(self.folder)
        if now and all(hashes_of(now) != each.files for each in self.manifest.versions):
            self._add("draft", now, {})
        return now

    def _add(self, kind: str, files: Files, known: dict[str, str | None]) -> Version:
        hashes, versions, parent = hashes_of(files), self.manifest.versions, self.current
        self._blobs |= {hashes[path]: data for path, data in files.items()}
        inherited = parent.model_dump(include={"profile", "brief"}) if parent else {}
        name = f"{kind}-{len(versions) + 1}-{content_hash(hashes)[:8]}"
        fields: dict[str, object] = {"id": name, "parent": parent and parent.id, "files": hashes}
        fields["executable"] = [path for path in hashes if is_executable(self.folder / path)]
        version = Version.model_validate(inherited | known | fields)
        self._save(versions=(*versions, version))
        return version

    def _save(self, **changes: object) -> None:
        self.manifest = self.manifest.model_copy(update=changes)
        self.mend()

    def _version(self, version_id: str | None) -> Version | None:
        return next((each for each in self.manifest.versions if each.id == version_id), None)

    def _stored(self, hashes: Iterable[str]) -> dict[str, bytes]:
        """Those that are still whole."""
        paths = (self.folder / STATE / "blobs" / name for name in hashes)
        read = {file.name: file.read_bytes() for file in paths if file.is_file()}
        return {name: data for name, data in read.items() if sha256(data) == name}


def _is_own(path: str) -> bool:
    posix = PurePosixPath(path)
    return bool(posix.parts) and not posix.is_absolute() and not any(map(is_hidden, posix.parts))
