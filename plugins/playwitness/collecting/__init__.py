"""Plays a roll: the actor's plan as a sealed recording, then the experiments that it needs."""
