"""The gates of `match3-standard`, for a game that is built on the kit."""
