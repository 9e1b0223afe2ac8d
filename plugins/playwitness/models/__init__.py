"""Asking a model a question, within a budget."""
