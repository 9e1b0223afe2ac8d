"""The caller's tables for plugins, each held to the record that its plugin offers."""

from typing import Any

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
    tables = validated(create_model("Tables", __base__=Record, **offered), given, "plugin_settings")
    complete = tables.model_dump(mode="json", include=set(given))
    return settings.model_copy(update={"plugin_settings": complete})
