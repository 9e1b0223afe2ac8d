"""Derives events and the action ledger from a take. It reads records and pictures, nothing else."""
