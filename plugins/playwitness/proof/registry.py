"""Profile files, and the versioned set of profiles that a run can choose from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from playwitness.proof.mistakes import causes, is_unknown_key, key_advice, nearest, parse_toml
from playwitness_contracts.base import content_hash
from playwitness_contracts.profile import Profile
from playwitness_contracts.verdict import TesterError

MAX_REPORTED_ERRORS = 5  # One slip often causes several; the first few show it.
OWN_KEYS = {"id", "genre", "template_route", "description", "notes", "extends", "also_requires"}
"""All that an extending profile may set. The rest is the extended profile's."""


def load_profiles(paths: Iterable[Path]) -> list[Profile]:
    """A profile may extend any other of these that extends none."""
    tables = [(path, _read(path)) for path in paths]
    bases = [load_profile(path) for path, table in tables if "extends" not in table]
    return bases + [load_profile(path, bases) for path, table in tables if "extends" in table]


def load_profile(path: Path | str, bases: Sequence[Profile] = ()) -> Profile:
    """Read one profile's TOML file."""
    table = _read(path)
    with _blaming(path):
        return Profile.model_validate(_extended(table, bases) if "extends" in table else table)


def _read(path: Path | str) -> dict[str, Any]:
    with _blaming(path):
        try:
            return parse_toml(Path(path).read_bytes())
        except ValueError as error:
            raise ValueError(f"it {error}") from error


def _extended(table: dict[str, Any], bases: Sequence[Profile]) -> dict[str, Any]:
    found = [each for each in bases if each.genre == table["extends"]]
    if len(found) != 1:
        raise ValueError(f"extends must be the genre of one profile, not {table['extends']!r}")
    if foreign := sorted(table.keys() - OWN_KEYS):
        own, name = sorted(OWN_KEYS), foreign[0]
        close = name not in Profile.model_fields and nearest(name, own)
        hint = f" (Did you mean {close}?)" if close else ""
        raise ValueError(f"with extends, use only {', '.join(own)}, not {name}{hint}")
    base, also = found[0], table.get("also_requires")
    obligations = [
        each.model_copy(update={"default_required": True})
        if isinstance(also, list) and each.id in also
        else each
        for each in base.obligations
    ]
    inherited = {key: value for key, value in base if key not in OWN_KEYS}
    return {**inherited, "obligations": obligations, "fallback": False, **table}


@contextmanager
def _blaming(path: Path | str) -> Iterator[None]:
    try:
        yield
        return
    except ValidationError as error:
        problem = "; ".join(map(_explain, causes(error)[:MAX_REPORTED_ERRORS]))
    except ValueError as error:
        problem = str(error)
    except OSError as error:
        problem = f"it cannot be read: {error.strerror}"
    raise TesterError("registry_error", f"Profile {path}: {problem}.")


def _explain(error: ErrorDetails) -> str:
    location = error["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:]
    if is_unknown_key(error):
        return f"unknown key {key} ({key_advice(Profile, location)})"
    if error["type"] == "missing":
        return f"{key} is missing"
    message = error["msg"].removeprefix("Value error, ")
    if isinstance(error["input"], str | int | float):
        message += f", not {error['input']!r}"
    return f"{key}: {message}" if key else message


class Registry:
    """Its version depends on what the profiles say, and not on the order in which they came."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        self.profiles = tuple(sorted(profiles, key=lambda profile: profile.id))
        _refuse_clashes(self.profiles)
        self.version = content_hash([content_hash(profile) for profile in self.profiles])

    def select(self, name: str) -> Profile:
        """The profile with this id, or else the only one of this genre."""
        found = [profile for profile in self.profiles if profile.id == name]
        found = found or [profile for profile in self.profiles if profile.genre == name]
        if len(found) == 1:
            return found[0]
        problem = "Several profiles have the genre" if found else "No profile has the id or genre"
        choices = ", ".join(profile.id for profile in found or self.profiles)
        raise TesterError("profile_contract_error", f"{problem} {name!r}. Choose from: {choices}.")


def _refuse_clashes(profiles: tuple[Profile, ...]) -> None:
    bases = [profile for profile in profiles if not profile.extends]
    briefs = [rule.id for profile in bases for rule in profile.brief_optional_rules]
    interactions = [(p.genre, rule) for p in bases for rule in p.interaction_optional_rules]
    bound = {(genre, rule.interaction_profile_id) for genre, rule in interactions}
    names = {
        "Two profiles have the id": [profile.id for profile in profiles],
        "Two rules have the id": briefs + [rule.id for _, rule in interactions],
        "Two genres claim the interaction": sorted(name for _, name in bound),
    }
    for clash, values in names.items():
        if repeated := [name for name, count in Counter(values).items() if count > 1]:
            raise TesterError("registry_error", f"{clash} {repeated[0]!r}. Rename one of them.")
