"""Each case is a small change to one good scene, with the rules that it then breaks."""

import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from playwitness_contracts.verdict import TesterError
from playwitness_rich.source import SourceCheck, SourceNames, check_source

GOOD = Path(__file__).with_name("good_scene.js").read_text("utf-8")
CHECKS = get_args(SourceCheck)
FACTORY = "export function createPlayScene(deps) {"
BIND = "bindInput(handleNormalizedInput);"
CONFIG = "{ handleNormalizedInput, render, update(dt) { tick(dt); } }"
TIMER = "timerScheduler.after(200, fade);"
COMMIT = "commit(state.selection, cell);"
EMIT = "window.playwitness?.event"
REVISIONS = "boardRevisionBefore: before, boardRevisionAfter: state.revision,"
SELECT = "if (!state.selection) { state.selection = cell; return; }"
OVERLAY = "if (state.selection) drawSelectionOverlay(ctx, state.selection);"


def changed(old, new):
    assert old in GOOD
    return GOOD.replace(old, new)


def rules(check, text, **names):
    report = check_source(check, text, SourceNames(**names))
    assert report.ok == (not report.violations)
    return " ".join(sorted({violation.rule for violation in report.violations}))


@pytest.mark.parametrize("check", CHECKS)
def test_the_good_scene_passes(check):
    assert rules(check, GOOD) == ""
    assert rules(check, "\ufeff// 消 \ud800\r\n" + GOOD.replace("\n", "\r\n")) == ""


@pytest.mark.parametrize(
    ("check", "broken"),
    [
        ("play_scene", "factory"),
        ("synchronous_events", "handle_tap"),
        ("revision", "revision_event"),
        ("first_tap", "handle_tap render"),
    ],
)
@pytest.mark.parametrize("text", ["", f"/* {GOOD} */", f"`{GOOD}`"], ids=["empty", "note", "text"])
def test_a_check_without_its_subject_fails(check, broken, text):
    assert rules(check, text) == broken


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        (BIND, f"// {BIND}", "bind_input"),
        (BIND, f'"{BIND}";', "bind_input"),
        (BIND, f"function unused() {{ {BIND} }}", "bind_input"),
        (BIND, f"function wire() {{ {BIND} }} wire();", ""),
        (BIND, "deps?.bindInput?.(handleTap);", ""),
        (BIND, "const { bindInput: bind = null } = deps; bind(handleTap);", ""),
        ("tick(dt);", "", "tick"),
        ("tick(dt);", "tick;", "tick"),
        ("tick(dt);", "requestAnimationFrame(() => tick(dt));", ""),
        (FACTORY, "export const createPlayScene = ({ ...deps }) => {", ""),
        (FACTORY, "window.createPlayScene = function (deps) {", ""),
        (FACTORY, "export default function createPlayScene(deps) {", ""),
        ("(deps) {", "() {", "dependencies"),
        ("export function", "export async function", "config"),
        (CONFIG, "new (class extends Phaser.Scene {})()", "subclass tick"),
        (f"return {CONFIG}", "tick()", "config"),
        (f"return {CONFIG}", f"const config = Object.freeze({CONFIG}); return config", ""),
        (f"return {CONFIG}", f"const base = {CONFIG}; return {{ ...base }}", ""),
        (
            f"return {CONFIG}",
            "const s = {}; s.update = () => tick(); s.handleNormalizedInput = handleTap; return s",
            "",
        ),
        ("{ handleNormalizedInput,", "{", "handle_normalized_input"),
        ("{ handleNormalizedInput,", '{ a: "handleNormalizedInput",', "handle_normalized_input"),
        ("{ handleNormalizedInput,", "{ handleNormalizedInput: null,", "handle_normalized_input"),
        ("{ handleNormalizedInput,", '{ "handleNormalizedInput"(input) {},', ""),
    ],
)
def test_the_play_scene_is_a_wired_factory(old, new, broken):
    assert rules("play_scene", changed(old, new)) == broken


def test_a_scene_subclass_is_no_factory():
    text = "class Play extends Phaser.Scene { create() { bindInput(); tick(); } }"
    assert rules("play_scene", text) == "factory subclass"


@pytest.mark.parametrize(
    "root",
    [
        "setTimeout(WORK, 9);",
        "window.setInterval(() => WORK(), 9);",
        "requestAnimationFrame(function () { [1].forEach(WORK); });",
        "timerScheduler.schedule({ delay: 9, run: WORK });",
        "deps.timerScheduler?.after(9, () => { const go = WORK; go(); });",
        "const { every } = timerScheduler; every(9, WORK);",
        "timerScheduler.sequence([{ delay: 9, run() { WORK(); } }]);",
        "const steps = []; steps.push({ run: WORK }); timerScheduler.sequence(steps);",
        "timerScheduler.sequence([1].map((delay) => ({ delay, run: WORK })));",
        "const fx = { go() { this.end(); }, end: WORK }; setTimeout(() => fx.go());",
    ],
)
def test_a_timer_may_draw_but_not_emit(root):
    visual, emitting = (changed(TIMER, root.replace("WORK", work)) for work in ("fade", "commit"))
    assert rules("synchronous_events", visual) == ""
    assert rules("synchronous_events", emitting) == "event_from_timer"


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        (COMMIT, "", "unreachable_event"),
        (COMMIT, "const never = () => commit();", "unreachable_event"),
        (COMMIT, "setTimeout(() => commit());", "event_from_timer unreachable_event"),
        (COMMIT, "commit.call(null, cell);", ""),
        (f'{EMIT}("puzzle.match', 'console.log("puzzle.match', "unreachable_event"),
        ("tick(dt);", "commit();", "event_from_update"),
        ("tick(dt);", "const commit = fade; commit();", ""),
        ("tick(dt);", f'{EMIT}("puzzle.level-completed", {{}});', ""),
        (BIND, 'setTimeout(() => addEventListener("click", handleTap));', ""),
        (BIND, "const a = { go: commit }, b = { go: fade }; setTimeout(b.go);", ""),
    ],
)
def test_input_results_come_from_the_tap_alone(old, new, broken):
    assert rules("synchronous_events", changed(old, new)) == broken


@pytest.mark.parametrize(
    "helper",
    [
        f"function emit(type, payload) {{ {EMIT}(type, payload); }}",
        f"const send = (...all) => {EMIT}(...all), emit = (type, p) => send(type, p);",
        "const { event: emit } = window.playwitness;",
    ],
)
def test_an_emit_helper_is_judged_by_what_each_caller_gives_it(helper):
    text = helper + changed(EMIT, "emit") + 'const TYPES = { swap: "puzzle.swap-committed" };'
    assert rules("revision", text) == ""
    assert rules("synchronous_events", text + 'setTimeout(() => emit("glow"));') == ""
    late = text + "setTimeout(() => emit(TYPES.swap));"
    assert rules("synchronous_events", late) == "event_from_timer"


@pytest.mark.parametrize(
    ("before", "after", "broken"),
    [
        ("before", "before + 1", ""),
        ("1", "2", ""),
        ("-2", "-1", ""),
        ("state.revision", "(state ?. revision /* new */)", "revision_identical"),
        ("before", "copy", "revision_identical"),
        ("1", "1.0", "revision_equal"),
        ("16", "0x10", "revision_equal"),
        ("2", "ONE", "revision_decreasing"),
    ],
)
def test_the_revision_must_be_able_to_rise(before, after, broken):
    text = changed(REVISIONS, f"boardRevisionBefore: {before}, boardRevisionAfter: {after}")
    text = text.replace("board.swap", "const ONE = 1, copy = before; board.swap")
    assert rules("revision", text) == broken


@pytest.mark.parametrize(
    ("fields", "broken"),
    [
        ("boardRevisionBefore, boardRevisionAfter", ""),
        (f"...{{ {REVISIONS} }}", ""),
        (f"detail: {{ {REVISIONS} }}", "revision_field"),
        ("boardRevisionBefore: before", "revision_field"),
        (f"// {REVISIONS}", "revision_field"),
    ],
)
def test_both_revisions_are_top_level_fields(fields, broken):
    assert rules("revision", changed(REVISIONS, fields)) == broken


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        ("if (state.selection === null) { state.selection = { ...cell }; return render(); }", ""),
        ("const { selection: was } = state; state.selection = cell; if (!was) return;", ""),
        ("if (!state.selection || !near(cell)) { state.selection = cell; return; }", ""),
        ("const pick = (c) => { state.selection = c; }; if (!state.selection) return pick(1);", ""),
        (f"if (state.over) {{ board.reset(); return; }} {SELECT}", ""),
        (f"let n = board.indexOf(cell); n++; {SELECT}", ""),
        (f"state.score++; {SELECT}", "first_tap_effect"),
        (SELECT.replace("return", "fade(); return"), "first_tap_effect"),
        (SELECT.replace("return", "hud.flash(); return"), "first_tap_effect"),
        (SELECT.replace("return", "if (cell.x) return fade(); return"), "first_tap_effect"),
        (SELECT.replace("return", "if (state.selection) fade(); return"), "first_tap_effect"),
        (SELECT.replace("return;", ""), "first_tap_effect"),
        ("state.selection = cell; if (!state.selection) return;", "first_tap_effect"),
        ("if (!state.selection) return;", "selection"),
    ],
)
def test_the_first_tap_only_sets_the_selection(new, broken):
    assert rules("first_tap", changed(SELECT, new)) == broken


@pytest.mark.parametrize(
    ("added", "broken"),
    [
        ("if (state.selection) drawBoard(ctx);", "conditional"),
        ("state.selection && hud.show(1);", "conditional"),
        ("if (state.selection) hud.text = 'pick';", "conditional"),
        ("switch (state.selection) { case null: hud.show(1); break; }", "conditional"),
        ("drawBoard(ctx, state.selection);", "selection_passed"),
        ("ctx.fillRect(state.selection?.x, 0, 9, 9);", "selection_passed"),
        ("hud.show(`at ${state['selection']}`);", "selection_passed"),
        ("let n = 0; if (state.selection) n = 1; hud.show(n);", "selection_passed"),
        ("const { selection: s } = state, { x } = s; hud.show(x);", "selection_passed"),
        ("const all = []; all.push(state.selection); hud.show(all);", "selection_passed"),
        ("const on = (c) => c === state.selection; hud.show(on(1));", "selection_passed"),
        ("hud.show(board.cells.filter((c) => c !== state.selection));", "selection_passed"),
        ("function tip(at = state.selection) { hud.show(at); } tip();", "selection_passed"),
        ("new Tooltip(state.selection);", "selection_passed"),
        ("ctx.globalAlpha = state.selection ? 0.5 : 1;", "selection_write"),
        ("if (!state.selection) return;", "early_return"),
        (
            "[1].forEach((c) => { if (c === state.selection) return; hud.show(c); });",
            "early_return",
        ),
        ("hud.show('state.selection'); // hud.show(state.selection)", ""),
        ("const cell = state.selection; drawBoard(ctx);", ""),
        ("function tab(selected) { hud.show(selected); } tab(true);", ""),
        ("function unused() { hud.show(state.selection); }", ""),
        (
            "function mid(c) { return c.x + 20; } hud.show(mid(board.first));"
            "drawSelectionOverlay(ctx, Math.round(mid(state.selection)));",
            "",
        ),
    ],
)
def test_the_selection_changes_no_other_drawing(added, broken):
    assert rules("first_tap", changed(OVERLAY, f"{added}\n{OVERLAY}")) == broken


@pytest.mark.parametrize(
    ("added", "broken"),
    [
        ("", ""),
        ("let x = cell.x; x += 1;", ""),
        ("state.glow = 1;", "wrapper"),
        ("ctx.fillRect(0, 0, 9, 9);", "wrapper"),
        ("fade();", "wrapper"),
        ("const n = board.cells.pop();", "wrapper"),
        ("return cell;", "leaked_return"),
    ],
)
def test_a_wrapper_draws_the_overlay_and_nothing_else(added, broken):
    wrappers = (
        "const inner = (c, at) => at && drawSelectionOverlay(c, at);"
        f"function outer(cell) {{ if (!cell) return; inner(ctx, cell); {added} }}"
    )
    assert rules("first_tap", changed(OVERLAY, f"{wrappers} outer(state.selection);")) == broken


def test_the_selection_may_choose_where_the_overlay_is_drawn():
    loop = "for (const c of board.cells) if (c === state.selection) drawSelectionOverlay(ctx, c);"
    assert rules("first_tap", changed(OVERLAY, loop)) == ""
    assert rules("first_tap", changed(OVERLAY, "drawSelectionOverlay(ctx, 1);")) == "overlay"


def test_only_the_render_entry_that_the_scene_returns_counts():
    assert rules("first_tap", changed(", render,", ", render: drawBoard,")) == "overlay"


def test_a_game_written_as_a_class_is_followed_through_this():
    text = """class Game {
      handleTap = (cell) => { if (this.selected) this.swap(cell); else this.selected = cell; };
      swap(cell) { this.moves--; }
      ring(ctx) { if (!this.selected) return; kit.drawSelectionOverlay(ctx, this.selected); }
      render(ctx) { ctx.fillRect(0, 0, 9, 9); this.ring(ctx); }
    }"""
    assert rules("first_tap", text) == ""
    assert rules("first_tap", text.replace("return;", "return; this.swap();")) == "early_return"


@pytest.mark.parametrize("check", CHECKS)
def test_every_name_can_be_changed(check):
    text, names = GOOD, {}
    for field, default in SourceNames():
        many = isinstance(default, tuple)
        renamed = [f"{name}2" for name in (default if many else [default])]
        names[field] = renamed if many else renamed[0]
    for word in {
        name.split(".")[-1] for v in names.values() for name in ([v] if isinstance(v, str) else v)
    }:
        text = re.sub(rf"\b{word[:-1]}\b", word, text)
    assert rules(check, text, **names) == ""
    assert rules(check, text) != ""


def test_a_violation_gives_its_line_and_what_to_change():
    text = changed("tick(dt);", "commit();")
    violation = check_source("synchronous_events", text, SourceNames()).violations[0]
    assert violation.line == 9
    assert violation.message.startswith("`puzzle.move-applied` can be emitted from `update`.")
    assert "emit it in `handleTap`" in violation.message


@pytest.mark.parametrize("check", CHECKS)
def test_source_that_does_not_parse_fails_at_its_line(check):
    report = check_source(check, changed("revision += 1", "revision += * 1"), SourceNames())
    assert [(violation.rule, violation.line) for violation in report.violations] == [("syntax", 8)]


@pytest.mark.parametrize("check", CHECKS)
def test_nesting_deeper_than_pythons_stack_is_checked(check):
    depth = sys.getrecursionlimit() + 100
    nested = "if (state.selection) {" * depth + OVERLAY + "}" * depth
    assert rules(check, changed(OVERLAY, nested)) == ""


def test_without_the_parser_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "tree_sitter_javascript", None)
    with pytest.raises(TesterError, match=r"playwitness\[rich\]") as raised:
        check_source("revision", GOOD, SourceNames())
    assert raised.value.verdict.subtype == "environment_error"


def test_importing_the_package_does_not_load_the_parser():
    code = "import sys, playwitness_rich.source; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
