from hypothesis import given, settings
from hypothesis import strategies as st

from playwitness.collecting.shrinking import shrink


def needing(wanted):
    def fails(actions):
        rest = list(wanted)
        for count, action in enumerate(actions, 1):
            if action == rest[0]:
                rest.pop(0)
            if not rest:
                return count
        return None

    return fails


@settings(derandomize=True, max_examples=200)
@given(st.data())
def test_only_the_needed_actions_remain(data):
    actions = list(range(data.draw(st.integers(1, 30))))
    wanted = sorted(data.draw(st.sets(st.sampled_from(actions), max_size=3)) | {actions[-1]})
    assert shrink(actions, needing(wanted), tries=500) == wanted


def test_it_stops_at_its_budget_with_a_list_that_still_fails():
    calls = []
    fails = needing([3, 17, 29])
    result = shrink(list(range(30)), lambda actions: calls.append(1) or fails(actions), tries=5)
    assert len(calls) == 5
    assert fails(result) == len(result)
