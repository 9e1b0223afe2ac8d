"""Evaluating models and their prompts on labelled samples."""
