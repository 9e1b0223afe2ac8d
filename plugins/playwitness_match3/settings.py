"""`[plugin_settings.match3]`."""

from playwitness_contracts.base import Record

TABLE = "match3"


class Match3Settings(Record):
    reader_model: str | None = None
    """The model that is asked for a board's kinds where the reader abstains."""
    live_audio: bool = True
    """Under `match3-standard`, also listen to the game in real time."""
