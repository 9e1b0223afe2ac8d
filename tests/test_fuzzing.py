"""The parsers that we wrote, on what games, models and servers might send.

For a longer search, pass `--hypothesis-profile thorough`.
"""

import json
import posixpath
from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from playwitness.actors.model.parser import parse_selection
from playwitness.decision.consensus import reach_consensus
from playwitness.evidence.libraries import host_of, pinned_url
from playwitness.judges.model import read_answer
from playwitness.models.keys import Key
from playwitness.models.replies import find_problem, read_reply
from playwitness.models.transport import Response
from playwitness.pinning.addresses import address_of
from playwitness.pinning.download import Unresolved
from playwitness.pinning.npm import from_npm
from playwitness.pinning.registry import Package
from playwitness.pinning.versions import choose
from playwitness.proof.emissions import admit
from playwitness.proof.values import ABSENT, resolve_pointer
from playwitness_contracts.base import canonical_json, content_hash, sha256
from playwitness_contracts.judging import JudgeResult, JudgeSlot
from playwitness_contracts.models import ModelConfig
from playwitness_contracts.recording import Emission
from playwitness_contracts.request import Adapter
from playwitness_contracts.selection import ProtocolError
from playwitness_contracts.verdict import TesterError
from tests.support import model_servers as servers
from tests.support.drawing import Drawing
from tests.support.fuzzing import JSON, SHARP, TEXT, damaged
from tests.support.judged import Roll
from tests.support.scripted import built_in
from tests.support.selections import cell, selecting

GOAL = "puzzle.goal-reached"
PAYLOAD = {"goalId": "a", "runs": [{"cells": [1, 2]}]}


def admitted(name, text, channel="native", requires=()):
    emission = Emission(
        type=name, payload_canonical=text, virtual_time_ms=0, in_handler=True, channel=channel
    )
    adapters = [Adapter(source="bus", name="won", event=GOAL, requires=requires)]
    return admit(emission, built_in().select("puzzle"), built_in(), adapters)


@given(st.just(GOAL) | TEXT, damaged(st.just(PAYLOAD)))
def test_a_report_is_an_object_of_a_known_type_or_a_contract_error(name, text):
    try:
        event = admitted(name, text)
    except TesterError as error:
        subtype, _ = error.verdict.subtype, canonical_json(error.verdict)
        event = None
    if event is None:
        assert subtype == "event_contract_error"
    else:
        assert (event.type, type(json.loads(event.payload_canonical))) == (GOAL, dict)
        assert content_hash(event.payload_canonical)


@given(st.dictionaries(TEXT, JSON, max_size=3), st.sampled_from([(GOAL, "native"), ("won", "bus")]))
def test_a_payload_arrives_as_it_was_sent(payload, route):
    text = json.dumps(payload)
    assert admitted(route[0], text, route[1]).payload_canonical == text


@given(damaged(st.just(PAYLOAD)), st.sampled_from(["/goalId", "/runs/0/cells/1"]) | TEXT)
def test_an_adapter_takes_only_a_report_that_has_what_it_requires(text, pointer):
    with suppress(TesterError):
        if event := admitted("won", text, "bus", (pointer,)):
            assert event.evidence_mode == "adapted"
            assert resolve_pointer(json.loads(text), pointer) is not ABSENT


HASH = "a" * 64
TARGETS = st.just({"id": "r01"}) | st.builds(cell, st.just("l01"), *[st.integers(1, 999)] * 2)
AIMED = {"target_set_hash": st.just(HASH)}
MS = st.integers(100, 600)
SELECTIONS = st.one_of(
    st.fixed_dictionaries(fields).map(lambda drawn, kind=kind: selecting(kind, **drawn))
    for kind, fields in {
        "tap": {**AIMED, "target": TARGETS},
        "move": {**AIMED, "target": TARGETS},
        "drag": {**AIMED, "from": TARGETS, "to": TARGETS, "ms": MS},
        "key": {"keys": st.lists(st.text(max_size=3), min_size=1, max_size=2), "hold_ms": MS},
        "scroll": {"direction": st.sampled_from(["up", "left"])},
        "text": {"text": st.text(min_size=1, max_size=32)},
        "wait": {"ms": MS},
    }.items()
)


def as_answer(selection):
    return {"selection": selection.model_dump(mode="json", by_alias=True)}


def unfenced(text):
    return json.loads(text.strip().removeprefix("```json").removesuffix("```"))


@given(SELECTIONS, st.sampled_from(["{}", " {}\n", "```json\r\n{}\r\n```"]), st.booleans())
def test_a_good_selection_is_read_as_it_was_written(answer, frame, escaped):
    text = frame.format(json.dumps(answer, ensure_ascii=escaped))
    assert as_answer(parse_selection(text)) == answer


@given(damaged(SELECTIONS))
def test_a_damaged_selection_is_refused_or_read_with_no_repair(text):
    read = parse_selection(text)
    if isinstance(read, ProtocolError):
        assert canonical_json(read).isascii()
        assert len(read.message) < 1000
    else:
        assert canonical_json(as_answer(read)) == canonical_json(unfenced(text))


SHOWN = Drawing().text("Gold 0", 20, 60), Drawing().text("Gold 12", 20, 60)
PACKAGE = Roll(SHOWN[0]).tap(SHOWN[1]).emit("toy.paid", revenue=12).wait().package()
ROWS = [
    each.model_dump(mode="json", include={"obligation_id", "status", "sequence_refs"})
    for each in PACKAGE.obligations
]
ACCEPT = {"decision": "accept", "obligations": ROWS, "summary": "See action-1."}


def sitting(slot, result):
    seat = {"slot": slot, "judge": "eye", "built_in": False, "session_id": slot}
    seed = int(slot == "judge-a")
    return JudgeSlot(**seat, policy_seed=seed, package_hash=content_hash(PACKAGE), result=result)


def outcome_of(result):
    """Of two judges that give this same answer."""
    slots = (sitting(slot, result) for slot in ("judge-a", "judge-b"))
    return reach_consensus(PACKAGE, *slots).verdict.outcome


def test_the_answer_that_is_damaged_below_is_an_accept():
    assert outcome_of(read_answer(json.dumps(ACCEPT), PACKAGE)) == "accept"


@given(damaged(st.just(ACCEPT)))
def test_a_damaged_answer_accepts_only_if_its_decision_and_every_citation_are_whole(text):
    try:
        result = read_answer(text, PACKAGE)
    except ValueError as error:
        result = str(error)
    if not isinstance(result, JudgeResult):
        assert canonical_json(result).startswith(b'"the answer')
    elif outcome_of(result) == "accept":
        said = unfenced(text)
        assert (said["decision"], said["obligations"]) == ("accept", ROWS)


SECRET = "sk-very-secret"
BODIES = {"anthropic": servers.anthropic_body, "openai": servers.openai_body}


@pytest.mark.parametrize("api", BODIES)
@given(data=st.data(), status=st.sampled_from([200] * 4 + [204, 307, 400, 429, 500]))
def test_a_response_is_usable_only_with_text_and_a_normal_stop(api, data, status):
    config = ModelConfig(api=api, base_url="https://model.test", model="m")
    body = BODIES[api](servers.saying(f"Yes {SECRET}", thinking="Hmm."))
    sent = data.draw(damaged(st.just(body))).encode("utf-8", "surrogatepass")
    response = Response(status=status, body=sent)
    reply = read_reply(config, Key(SECRET), response)
    assert SECRET not in reply.text
    assert canonical_json({**vars(reply), "usage": reply.usage and reply.usage.model_dump()})
    if problem := find_problem(config, response, reply):
        assert canonical_json(problem.reason)
    else:
        whole = json.loads(sent.decode(errors="replace"))
        stop = whole["choices"][0]["finish_reason"] if api == "openai" else whole["stop_reason"]
        assert (status, stop.strip() in ("stop", "end_turn")) == (200, True)
        assert reply.text.strip()


FILES = {"a.js": b"export default 1", "dist/b.js": b"export const b = 2", "index.js": b"index"}
HOSTS = ["unpkg.com", "cdn.jsdelivr.net/npm", "esm.sh", "cdnjs.cloudflare.com/ajax/libs"]
PARTS = [*SHARP, *FILES, ".", "%2e%2e", "%2F", "@", "+esm", "?module", "#", "[", "other@1.0.0"]
TAILS = st.lists(st.sampled_from(PARTS) | TEXT, max_size=4).map("/".join)
URLS = st.builds(
    "{}//{}/{}/{}".format,
    st.sampled_from(["https:", "HTTP:", ""]),
    st.sampled_from(HOSTS * 3) | TAILS,
    st.sampled_from(["kit@1.0.0", "kit@1.0.0", "@s/kit@^1", "kit", "three.js/r1"]) | TAILS,
    st.sampled_from(list(FILES)) | TAILS,
)


class OnePackage:
    def __init__(self, manifest):
        self._manifest = manifest

    def package(self, name, wanted):
        if (version := choose(wanted, ["0.1.0", "1.0.0"], {"latest": "1.0.0"})) is None:
            raise Unresolved("no such version")
        return Package(name, version, FILES, self._manifest)


@given(URLS)
def test_a_url_has_one_spelling_and_keeps_its_host(url):
    spelt = pinned_url(url)
    assert (pinned_url(spelt), host_of(spelt)) == (spelt, host_of(url))


@given(
    st.sampled_from(HOSTS[:3]),
    st.from_regex(r"(@[a-z]{1,3}/)?[a-z][a-z.-]{0,3}", fullmatch=True),
    st.sampled_from(["1.2.3", "^1.2", ">=1 <2", "next"]),
    st.sampled_from(["a.js", "dist/宝 石.js", "100%.js"]),
)
def test_a_packages_url_gives_back_its_name_version_and_file(host, name, version, path):
    address = address_of(pinned_url(f"//{host}/{name}@{quote(version)}/{quote(path)}"))
    assert (address.name, address.version, address.path) == (name, version, path)


@given(URLS, st.dictionaries(st.sampled_from(["main", "exports", "module"]), TAILS | JSON))
@example("//unpkg.com/kit@1.0.0/../other@1.0.0/a.js", {})
@example("//unpkg.com/kit@1.0.0/%2e%2e/other@1.0.0/a.js", {})
def test_a_url_is_answered_from_within_its_package_or_not_at_all(url, manifest):
    with suppress(Unresolved):
        library = from_npm(url := pinned_url(url), OnePackage(manifest))
        pin, address = library.pin, address_of(url)
        name, _, file = pin.source.removeprefix("npm:").partition(".0/")
        assert name.rpartition("@")[0] == address.name
        assert canonical_json(pin)
        if pin.sha256:
            assert (file in FILES, pin.sha256) == (True, sha256(library.body))
        else:  # This gets a game rejected, so the URL must have meant this package.
            assert file not in FILES
            assert not posixpath.normpath(file).startswith("../")
