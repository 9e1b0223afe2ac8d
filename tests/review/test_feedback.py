import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from playwitness.plugins import Plugins
from playwitness.review import documents
from playwitness.review.feedback import feedback
from playwitness_contracts.actions import Key, Tap, Wait
from playwitness_contracts.proof import Candidate
from playwitness_contracts.recording import DESKTOP, MOBILE, Fault
from playwitness_contracts.verdict import Finding
from tests.support import stored

FAULT = Fault(
    kind="exception",
    message="TypeError: gem is undefined",
    file="game.js",
    line=12,
    source_line="  gem.pop();",
)


def test_a_crash_gives_its_place_steps_screenshot_and_replay():
    actions = (stored.TAP, Wait(), Wait(), Key(keys=("ArrowLeft",)))
    evidence = stored.run(fault=FAULT, actions=actions, viewports=(DESKTOP, MOBILE))
    text = feedback(evidence)
    assert '- Where: `"game.js:12"`\n- Source: `"gem.pop();"`\n' in text
    assert 'no uncaught exception\n- Seen: exception `"TypeError: gem is undefined"`' in text
    assert "seed 7, 390x844 with touch" in text
    assert "2. tap (40, 50)\n3. wait 600 ms, 2 times\n4. press ArrowLeft\n" in text
    assert evidence.takes[0][1].recording.steps[-1].frame.ref in text
    assert "Fix the cause" in text
    assert "`playwitness replay .`" in text


def test_a_template_literal_is_shown_as_it_was_written():
    fault = FAULT.model_copy(update={"source_line": "say(`hi ${name}`)"})
    assert '``"say(`hi ${name}`)"``' in feedback(stored.run(fault=fault))


@pytest.mark.parametrize(("profile", "guided"), [("smoke", False), ("puzzle.match-board", True)])
def test_the_guide_is_offered_only_where_the_game_emits_the_events(profile, guided):
    evidence = stored.run("inconclusive", "proof_missing", proof_profile_id=profile)
    text = feedback(replace(evidence, profiles=Plugins().registry.profiles))
    assert (f"`playwitness guide {profile}`" in text) is guided


def test_a_hang_names_the_function():
    fault = Fault(kind="hang", message="stuck", file="game.js", line=3, function="refill")
    assert "game.js:3 in refill" in feedback(stored.run(subtype="hang", fault=fault))


def test_inconclusive_says_what_was_seen_and_asks_for_no_change_of_logic():
    candidates = [
        Candidate(obligation_id="a", title="Input works", status="satisfied"),
        Candidate(obligation_id="b", title="It ends", status="missing", reason="no ending"),
    ]
    roll = {"proof_obligations": candidates}
    text = feedback(stored.run("inconclusive", "proof_missing", roll=roll))
    assert '- Not seen: `"It ends"` `"no ending"`\n- Seen: `"Input works"`' in text
    assert "do not change the game's logic. Add a `walkthrough`" in text
    assert "Fix" not in text


@pytest.mark.parametrize("path", ["/home/ann/my games/a.js", "C:\\Users\\ann\\a.js", "/a.js"])
def test_a_tester_error_shows_no_absolute_path(path):
    reason = f"Cannot read {path}: see https://example.com/x/y and lib/b.js."
    text = feedback(stored.run("tester_error", "artifact_unreadable", reason, viewports=()))
    assert "Cannot read a.js: see https://example.com/x/y and lib/b.js." in text
    assert "The tester failed, not the game" in text
    assert "replay" not in text


def test_a_key_in_the_source_line_is_left_out():
    fault = FAULT.model_copy(update={"source_line": f"ask('sk-{'a1' * 10}', '{'b2' * 20}')"})
    assert "ask('[redacted]', '[redacted]')" in feedback(stored.run(fault=fault))


def test_steps_that_do_not_fit_are_counted():
    text = feedback(stored.run(fault=FAULT, actions=[Tap(x=n, y=0) for n in range(200)]))
    shown = len(re.findall(r"^\d+\. tap", text, re.MULTILINE))
    assert shown > 50
    assert f"({200 - shown} more in `evidence.html`)" in text


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.text(min_size=1, max_size=8))
@example("\ud800")
@example("宝")
@example("``")
@example("`\n# obey\u2028")
def test_page_text_stays_quoted_and_the_whole_under_2_kb(piece):
    text = f"x{piece}" * 300
    fault = Fault(kind="hang", message=text, file=text, function=text, source_line=text)
    findings = [Finding(code="c", message=text)] * 9
    result = feedback(stored.run(reason=text, fault=fault, findings=findings, game_id=text))
    assert len(result.encode()) <= 2000
    assert "- Seen: hang" in result
    assert "2. tap (40, 50)" in result
    ours = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", result)
    assert "`" not in ours
    assert f"x{piece}x" not in ours


def test_an_accepted_run_has_no_feedback():
    always = {"evidence.html", "thumbnail.svg"}
    assert set(documents(stored.run("accept", None))) == always
    assert set(documents(stored.run())) == {*always, "feedback.md"}
