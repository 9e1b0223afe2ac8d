"""Profile files, and the versioned set of profiles that a run can choose from."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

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
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))


def _extended(table: dict[str, Any], bases: Sequence[Profile]) -> dict[str, Any]:
    found = [each for each in bases if each.genre == table["extends"]]
    if len(found) != 1:
        raise ValueError(f"extends must be the genre of one profile, not {table['extends']!r}")
    if foreign := sorted(table.keys() - OWN_KEYS):
        raise ValueError(f"with extends, use only {', '.join(sorted(OWN_KEYS))}, not {foreign[0]}")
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
        problem = "; ".join(map(_explain, _causes(error)))
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text. Save it as UTF-8"
    except tomllib.TOMLDecodeError as error:
        problem = f"it is not valid TOML: {error}"
    except ValueError as error:
        problem = str(error)
    except OSError as error:
        problem = f"it cannot be read: {error.strerror}"
    raise TesterError("registry_error", f"Profile {path}: {problem}.")


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """Misspelt keys first. A list is not called too short because its entries were refused."""
    errors = [each for each in error.errors() if each["type"] != "too_short" or not each["input"]]
    errors = errors or error.errors()
    return sorted(errors, key=lambda each: each["type"] != "extra_forbidden")[:MAX_REPORTED_ERRORS]


def _explain(error: ErrorDetails) -> str:
    location = error["loc"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)[1:]
    if error["type"] == "extra_forbidden":
        known = _keys_beside(location)
        nearest = get_close_matches(str(location[-1]).lower(), known, n=1)
        advice = f"did you mean {nearest[0]!r}?" if nearest else f"use {', '.join(known)}"
        return f"unknown key {key} ({advice})"
    if error["type"] == "missing":
        return f"{key} is missing"
    message = error["msg"].removeprefix("Value error, ")
    if isinstance(error["input"], str | int | float):
        message += f", not {error['input']!r}"
    return f"{key}: {message}" if key else message


def _keys_beside(location: tuple[int | str, ...]) -> list[str]:
    model: type[BaseModel] = Profile
    for part in location[:-1]:
        if isinstance(part, str):
            model = next(_models_in(model.model_fields[part].annotation))
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for inner in get_args(annotation):
        yield from _models_in(inner)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation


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
