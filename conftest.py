"""No test here depends on the time or on luck, so no property test may either."""

from hypothesis import settings

settings.register_profile("playwitness", derandomize=True, deadline=None, database=None)
settings.load_profile("playwitness")
settings.register_profile("thorough", settings.get_profile("playwitness"), max_examples=3000)
