"""The caller's tables for plugins, each held to the record that its plugin offers."""

from collections.abc import Iterator
from typing import Any, get_args

from pydantic import create_model

from playwitness.intake.settings import Settings
from playwitness.intake.typed import validated
from playwitness.plugins import Plugins
from playwitness_contracts.base import Record


def with_plugin_settings(settings: Settings, plugins: Plugins) -> Settings:
    """Defaults are written out, so that the sealed request says all that was demanded."""
    if not (given := settings.plugin_settings):
        return settings
    offered: dict[str, Any] = {name: (shape | None, None) for name, shape in plugins.tables.items()}
    tables = _checked(create_model("Tables", __base__=Record, **offered), given, "plugin_settings")
    complete = tables.model_dump(mode="json", include=set(given))
    return settings.model_copy(update={"plugin_settings": complete})


def _checked(shape: type[Record], values: dict[str, Any], where: str) -> Record:
    """Innermost first, so that a misspelt key is compared with the keys of its own table."""
    for key, field in shape.model_fields.items():
        inner = values.get(key)
        for record in _records(field.annotation):
            for table in inner if isinstance(inner, list) else [inner]:
                if isinstance(table, dict):
                    _checked(record, table, f"{where}.{key}")
    return validated(shape, values, where)


def _records(annotation: Any) -> Iterator[type[Record]]:
    """The record that a key takes, alone or in a list."""
    options = (annotation, *get_args(annotation)[:1])
    return (each for each in options if isinstance(each, type) and issubclass(each, Record))
