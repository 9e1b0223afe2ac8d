"""A vision model as the actor."""
