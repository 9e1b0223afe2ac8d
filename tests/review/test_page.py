import re

from playwitness.review.page import evidence_page, moments
from playwitness.vision.pictures import Pictures
from playwitness_contracts.actions import Drag, Key, Wait
from playwitness_contracts.events import Event
from playwitness_contracts.judging import JudgeResult, JudgeSlot
from playwitness_contracts.proof import Candidate, StepRef
from playwitness_contracts.recording import DESKTOP, MOBILE, Control, Fault
from playwitness_contracts.verdict import Finding
from tests.support import stored


def judged():
    """A tap whose event comes during the wait after it."""
    event = Event(
        namespace="game/gem.popped",
        producer="game",
        seq=1,
        type="gem.popped",
        payload_canonical='{"score":30}',
        payload_hash=stored.HASH,
        virtual_time_ms=700,
        action_id="action-2",
    )
    ref = StepRef(step_id="pop", event_ref=1, action_ref="action-1", post_frame_ref="")
    candidate = Candidate(obligation_id="pop", title="Pop", status="satisfied", sequence_refs=[ref])
    common = {"built_in": True, "session_id": "s", "policy_seed": 1, "package_hash": stored.HASH}
    result = JudgeResult(decision="accept", obligations=(), summary="All there.")
    judges = [
        JudgeSlot(slot="judge-a", judge="events", result=result, **common),
        JudgeSlot(slot="judge-b", judge="pixels", result=None, error="It gave up.", **common),
    ]
    roll = {"events": [event], "proof_obligations": [candidate], "judges": judges}
    return stored.run("accept", None, actions=(stored.TAP, Wait()), roll=roll)


def test_an_obligation_shows_its_input_event_and_the_frame_after_the_event():
    evidence = judged()
    section = evidence_page(evidence).split("<h3>Obligations")[1].split("<h3>")[0]
    recording = evidence.takes[0][0].recording
    frames = [recording.boot_frame.ref, recording.steps[1].frame.ref]
    assert re.findall(r'src="(.*?)"', section) == frames
    for shown in ("tap (40, 50)", "gem.popped", "score", "satisfied"):
        assert shown in section


def test_both_judges_are_named_with_their_limit():
    section = evidence_page(judged()).split("<h3>Judges")[1]
    for shown in (
        "events",
        "All there.",
        "pixels",
        "It gave up.",
        "cannot tell whether a game fits",
    ):
        assert shown in section


def test_inputs_are_drawn_at_each_window_size():
    actions = (stored.TAP, Drag(x=1, y=2, to_x=3, to_y=4), Key(keys=("a",)))
    page = evidence_page(stored.run(actions=actions, viewports=(DESKTOP, MOBILE)))
    assert set(re.findall(r'viewBox="(.*?)"', page)) == {"0 0 1280 720", "0 0 390 844"}
    for drawn in ('cx="40" cy="50"', 'd="M1 2L3 4"', '"keycap">press a<'):
        assert drawn in page


def test_an_input_stands_beside_its_control_at_the_same_moment():
    pictures = Pictures()
    take = stored.take(pictures, (stored.TAP, Wait()))
    first, second = take.recording.steps
    late = stored.frame(pictures, 77)
    steps = [first.model_copy(update={"frame": None}), second.model_copy(update={"frame": late})]
    controls = (Control(withheld=(), steps=[first]), Control(withheld=["action-1"], steps=steps))
    tap, wait = moments(take.model_copy(update={"controls": controls}))
    assert (tap.step, tap.shown, tap.control) == (first, second, late)
    assert wait.control is None


def test_the_page_refers_to_its_own_frames_and_nothing_else():
    evidence = stored.run()
    page = evidence_page(evidence)
    frames = {f"frames/{each[:20]}.png" for each in evidence.pictures.hashes}
    assert set(re.findall(r'(?:src|href)="(.*?)"', page)) == frames
    assert not re.search(r"https?:|url\(|<script", page)


def test_text_from_the_game_stays_text():
    text = '"><blink>'
    evidence = stored.run(
        reason=text,
        game_id=text,
        brief=text,
        actions=[Key(keys=(text,))],
        fault=Fault(kind="exception", message=text, file=text, source_line=text),
        findings=[Finding(code=text, message=text)],
    )
    page = evidence_page(evidence)
    assert "<blink" not in page
    assert page.count("&lt;blink&gt;") == 11


def test_a_run_that_ended_before_play_shows_its_reason():
    page = evidence_page(stored.run("tester_error", "registry_error", "No such.", viewports=()))
    assert "tester error: registry_error" in page
    assert "No such." in page
    assert "Roll 1" not in page
