"""The gates for rich games. Each reads only sealed evidence."""
