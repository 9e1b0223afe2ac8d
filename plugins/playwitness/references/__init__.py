"""Approved example games, which reach a writer only as verified bytes."""

from playwitness.references.verifier import Consumed, confirm, consume

__all__ = ["Consumed", "confirm", "consume"]
