"""Exit statuses."""

EXIT_STATUS = {"accept": 0, "reject": 1, "usage": 2, "inconclusive": 3, "tester_error": 4}
INTERRUPTED = 130
"""What a shell reports after Ctrl-C."""
