"""Strategies for parsers: text that hurts, any JSON, and a good value with one part changed."""

import json

from hypothesis import strategies as st

SHARP = ["\ud83d", "\0", "\n", "\u2028", "\ufeff", "%", "%2e", "%00", "\\", '"', "..", "/", "宝"]
TEXT = st.lists(st.sampled_from(SHARP) | st.text(max_size=4), max_size=3).map("".join)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | TEXT
JSON = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
SPLICES = ["[" * 3000, "9" * 5000, "1e999", "NaN", "```", "```json\n", ",", "}", '"\\ud83d"']


def _changed(draw, value):
    if not (value and isinstance(value, dict | list) and draw(st.integers(0, 5))):
        return draw(SCALARS | JSON)
    copy = value.copy()
    at = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    match draw(st.sampled_from(["within"] * 4 + ["gone", "moved"])):
        case "within":
            copy[at] = _changed(draw, value[at])
        case "moved" if isinstance(value, dict):
            copy[draw(TEXT)] = copy.pop(at)
        case _:
            del copy[at]
    return copy


@st.composite
def damaged(draw, values):
    """A good value's JSON, with one part replaced or gone, or with its text cut or added to."""
    value = draw(values)
    if draw(st.integers(0, 3)):
        return json.dumps(_changed(draw, value), ensure_ascii=draw(st.booleans()))
    text = json.dumps(value)
    at = draw(st.integers(0, len(text)))
    return (
        text[:at] + draw(st.sampled_from(SPLICES) | TEXT) + draw(st.sampled_from([text[at:], ""]))
    )
