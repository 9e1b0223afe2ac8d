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
    assert shrink(actions, needing(wanted), tries=500, idle=-1) == wanted


def test_it_stops_at_its_budget_with_a_list_that_still_fails():
    calls = []
    fails = needing([3, 17, 29])
    result = shrink(
        list(range(30)), lambda actions: calls.append(1) or fails(actions), tries=5, idle=-1
    )
    assert len(calls) == 5
    assert fails(result) == len(result)


def test_actions_that_only_pass_the_time_become_idle():
    def fails(actions):
        return 6 if actions[:1] == ["start"] and actions[5:] == ["hit"] else None

    actions = ["start", "a", "b", "c", "d", "hit"]
    assert shrink(actions, fails, tries=100, idle="wait") == ["start", *["wait"] * 4, "hit"]
