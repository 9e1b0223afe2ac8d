"""The solver on a game that shares nothing with the example but the profile."""

import pytest

from playwitness.plugins import Plugins
from playwitness.verification import verify
from tests.support.checking import check_with
from tests.support.trees import write_tree

SMITHY = """<!doctype html><meta name=viewport content="width=device-width">
<body style="margin:0"><canvas id=c width=390 height=600></canvas><script>
const say = (name, payload) => window.playwitness?.event(`rich-business.${name}`, payload);
const g = c.getContext('2d'), slot = (n) => ({x: 50 + 95 * n, y: 300}), items = [];
let gold = 2, income = 0, id = 0, held = -1, ticks = 0, over = '', taps = [];
say('round-started', {goal: 7, balance: gold, seconds: 9, otherIncome: false,
  shops: [{kind: 1, cost: 1, at: {x: 195, y: 500}}], recipes: [{kind: 2, parts: [1, 1]}],
  prices: [{kind: 2, reward: 7}]});
say('order-opened', {orderId: 0, kind: 2, reward: 7, at: {x: 195, y: 150}});
c.onclick = (e) => setTimeout(() => taps.push(e), 700);
function answer({clientX: x, clientY: y}) {
  const n = Math.floor(x / 97), sword = items.findIndex((each) => each?.kind === 2);
  if (y > 400 && gold) {
    items.push({id: ++id, kind: 1});
    say('item-bought', {itemId: id, kind: 1, at: slot(items.length - 1),
      balanceBefore: gold, balanceAfter: --gold});
  } else if (y < 200 && sword >= 0) {
    say('order-filled', {orderId: 0, itemId: items[sword].id, balanceBefore: gold,
      balanceAfter: gold += 7, incomeBefore: 0, incomeAfter: income = 7});
    over = 'You win!'; say('round-won', {income});
  } else if (y > 200 && y < 400 && items[n]) {
    if (held < 0 || held === n) return held = n;
    say('items-merged', {sourceIds: [items[held].id, items[n].id], itemId: ++id, kind: 2,
      at: slot(n)});
    items[n] = {id, kind: 2}; items[held] = null; held = -1;
  }
}
setInterval(() => {
  if (!over) taps.splice(0).forEach(answer);
  if (!over && ++ticks >= 180) { over = 'Game over'; say('round-lost', {income}); }
  g.fillStyle = '#fed'; g.fillRect(0, 0, 390, 600); g.fillStyle = '#321';
  g.font = '28px sans-serif';
  g.fillText(over || `Gold ${gold}`, 20, 50); g.fillText(`Income ${income}`, 20, 100);
  g.fillRect(0, 590, 2 * ticks, 10); g.fillText('Dig ore', 150, 510);
  items.forEach((each, n) => each && g.fillRect(slot(n).x - 20, 280, 40, 30 * each.kind));
}, 50);
</script>"""


@pytest.mark.long
def test_a_canvas_game_of_taps_with_late_results_is_won(chromium, tmp_path):
    game = write_tree(tmp_path / "smithy", {"index.html": SMITHY})
    result = check_with(chromium, game, out=tmp_path / "out")
    assert (result.outcome, result.profile) == ("accept", "rich-business"), result.failure.reason
    roll = result.playtest.rolls[0]
    assert {entry.action.type for entry in roll.actions} == {"tap", "wait"}
    assert not [each.gate for each in roll.gates if each.gate.startswith("Contract")]
    assert verify(result.run_dir, Plugins()) == ()
