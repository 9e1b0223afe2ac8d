"""Proves that a generated browser game can really be played. See `playwitness.api`."""
