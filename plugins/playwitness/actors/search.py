"""The search: play on while that gets somewhere, else return by replay to a promising state."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol

from playwitness.actors.moves import Move
from playwitness.actors.opening import WAIT
from playwitness.actors.policy import NO_EFFECT, Policy
from playwitness.actors.scout import Scout, Trial, Turn
from playwitness.actors.view import View
from playwitness.vision.numbers import wording

MAX_SETTLING_WAITS = 5
MAX_IDLE_WAITS = 2
MAX_IDLE_MOVES = 20
"""Moves in a row that change nothing. Meanwhile the game's own clock may run out."""
MAX_STALE_MOVES = 90
"""Moves in a row that find no new state. There is then little left to find."""
MAX_WASTED_ACTIONS = 5
"""Past this, playing a good move again without them is quicker than sealing them."""
TELLING_CHANGES = 2
MAX_PATH = 400
"""Actions in one roll, which is four minutes of play."""


@dataclass(frozen=True)
class Standing:
    """How far a play has come."""

    progress: int
    """Steps of the objective."""
    merit: float = 0
    """Nearness to the next step, such as a score."""
    successes: int = 0
    setbacks: int = 0
    is_over: bool = False
    is_done: bool = False
    state: tuple[Hashable, ...] | None = None
    """The game's own account of its state, where it gives one."""


class Goal(Protocol):
    patience: int
    """Moves without a gain, after which the search tries elsewhere."""

    def standing(self, turns: Sequence[Turn], view: View) -> Standing: ...


@dataclass
class Node:
    turns: tuple[Turn, ...]
    standing: Standing
    view: View
    state: Hashable
    parent: Node | None = None
    move: Move | None = None
    returns: float = 0
    moves_since_gain: int = 0
    is_novel: bool = False
    """Some part of the game's state has a value that it never had before."""

    @property
    def anchor(self) -> Node:
        """Where this state was entered, before the moves that changed nothing."""
        node = self
        while node.parent and node.parent.state == node.state:
            node = node.parent
        return node

    @property
    def worth_sealing(self) -> tuple[bool, int, int]:
        """Short of the goal, a few changes of state at least show that the game answers."""
        node, changes = self, 0
        while node.parent and changes < TELLING_CHANGES:
            changes += node.state != node.parent.state
            node = node.parent
        return self.standing.is_done, self.standing.progress, changes

    @property
    def rank(self) -> tuple[int, float]:
        return self.standing.progress, self.standing.merit


class Search:
    def __init__(self, scout: Scout, goal: Goal, trial: Trial) -> None:
        self._scout, self._goal, self._stage = scout, goal, trial.stage
        self._policy = Policy(scout.words, trial.stage.pictures, scout.random)
        self._archive: dict[Hashable, Node] = {}
        self._idle_waits: Counter[int] = Counter()
        self._ever_busy: set[int] = set()
        """Steps of the objective at which a timer is always about to end, and so says nothing."""
        self._facts: set[Hashable] = set()
        self._visits: Counter[Hashable] = Counter()
        self._ambient: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        self.trial = trial

    def run(self, until: float) -> Node:
        """The first node that meets the goal, else the nearest by the time `until` is spent."""
        self._settle(0, at_least=1)
        best = node = self._note(None, None)
        idle = fruitless = stale = 0
        while not node.standing.is_done and self._scout.spent < until and stale < MAX_STALE_MOVES:
            known = len(self._archive)
            parent, node = node, self._step(node)
            stale = 0 if len(self._archive) > known else stale + 1
            best = max(best, node, key=lambda each: each.worth_sealing)
            idle = idle + 1 if node.state == parent.state else 0
            fruitless = 0 if node.rank > parent.rank else fruitless + 1
            has_failed = node.standing.is_over or node.standing.setbacks > parent.standing.setbacks
            is_stuck = idle >= MAX_IDLE_MOVES or fruitless >= self._goal.patience
            if not node.standing.is_done and (has_failed or is_stuck or len(node.turns) > MAX_PATH):
                node, idle, fruitless = self._return_from(node, has_failed, idle), 0, 0
        return best

    def _step(self, node: Node) -> Node:
        anchor, screen = node.anchor, _screen(node)
        before = anchor.parent.view if anchor.parent else None
        played = self._policy.choose(node.view, node.state, screen, before, anchor.move)
        child = self._play(node, played)
        reward = self._reward(node, child)
        self._policy.learn(played, screen, reward)
        # A result often comes one move after the choice that earned it.
        if child.state != node.state and abs(reward) >= 1 and anchor.parent and anchor.move:
            self._policy.learn(anchor.move, _screen(anchor.parent), reward / 2)
        if child.standing.successes > node.standing.successes and child.standing.state is None:
            self._policy.remember_recipe(*_since_last_success(child))
        is_wasteful = len(node.turns) - len(anchor.turns) > MAX_WASTED_ACTIONS
        return self._without_waste(child) if is_wasteful and reward > 0 and played.spots else child

    def _play(self, node: Node, played: Move) -> Node:
        for planned in played.actions:
            self.trial.act(planned)
        self._policy.remember_faces(played, self.trial.view)
        standing = self._goal.standing(self.trial.turns, self.trial.view)
        is_busy = self.trial.view.hints.busy and standing.progress not in self._ever_busy
        if is_busy or self._state(standing, self.trial.view) != node.state:
            self._settle(standing.progress, at_least=standing.progress > node.standing.progress)
        return self._note(node, played)

    def _without_waste(self, child: Node) -> Node:
        """The same move straight from the anchor, unless it was time that made it work."""
        assert child.parent is not None
        assert child.move is not None
        anchor, longer = child.parent.anchor, self.trial
        self.trial = self._scout.trial(anchor.turns, self._stage)
        shorter = self._play(anchor, child.move)
        is_as_good = shorter.state != anchor.state and shorter.rank >= child.rank
        if is_as_good and not shorter.standing.is_over:
            longer.close()
            return shorter
        self.trial.close()
        self.trial = longer
        return child

    def _settle(self, progress: int, at_least: int) -> None:
        """Wait while the screen moves. What keeps on moving is scenery, and is then ignored."""
        for count in range(MAX_SETTLING_WAITS):
            before = self.trial.view
            is_busy = before.hints.busy and progress not in self._ever_busy
            # A canvas does not say whether it is busy, so it is waited for until that proves idle.
            is_prompt = not count and self._idle_waits[progress] >= MAX_IDLE_WAITS
            if (
                count >= at_least
                and not is_busy
                and (is_prompt or not (before.hints.canvases or before.hints.busy))
            ):
                return
            step, after = self.trial.act(WAIT), self.trial.view
            ambient = self._ambient[_layout(progress, after)]
            moved = {key for key, _ in before.marks.items() ^ after.marks.items()} - ambient
            has_news = bool(step.emissions) or _layout(0, before) != _layout(0, after)
            if not count:
                self._idle_waits[progress] += -MAX_IDLE_WAITS if moved or has_news else 1
            elif not has_news:
                ambient |= moved
            is_busy = after.hints.busy and progress not in self._ever_busy
            if not (has_news or is_busy or (moved and not count)):
                return
        if is_busy and not has_news:
            self._ever_busy.add(progress)

    def _state(self, standing: Standing, view: View) -> Hashable:
        if standing.state is not None:
            looks = tuple(spot.looks for spot in view.spots if spot.kind in ("button", "cell"))
            return hash((standing.progress, standing.state, looks, standing.is_over))
        ambient = self._ambient[_layout(standing.progress, view)]
        marks = frozenset(item for item in view.marks.items() if item[0] not in ambient)
        return hash((standing.progress, standing.successes, marks, view.hints.state))

    def _note(self, parent: Node | None, played: Move | None) -> Node:
        view, turns = self.trial.view, tuple(self.trial.turns)
        standing = self._goal.standing(turns, view)
        node = Node(turns, standing, view, self._state(standing, view), parent, played)
        facts = set(enumerate(standing.state or ()))
        node.is_novel = not facts <= self._facts
        self._facts |= facts
        if parent and node.rank <= parent.rank and not node.is_novel:
            node.moves_since_gain = parent.moves_since_gain + 1
        self._visits[node.state] += 1
        known = self._archive.get(node.state)
        is_sound = not standing.is_over and (
            not parent or standing.setbacks == parent.standing.setbacks
        )
        if (is_sound or not parent) and (known is None or len(turns) < len(known.turns)):
            node.returns = known.returns if known else 0
            self._archive[node.state] = node
        return node

    def _reward(self, parent: Node, child: Node) -> float:
        before, after = parent.standing, child.standing
        if after.setbacks > before.setbacks:
            return -1.5
        if after.progress > before.progress:
            return 2.0
        if after.is_over:
            return -1.5
        if child.state == parent.state:
            return NO_EFFECT
        gain = (after.merit > before.merit) + 0.5 * (after.successes > before.successes)
        return gain + (0.3 if self._visits[child.state] == 1 else -0.4)

    def _return_from(self, node: Node, has_failed: bool, idle: int) -> Node:
        doubted: Node | None = node
        for blame in (1.0, 1.0, 0.6, 0.3) if has_failed else (0.3,):
            if doubted:
                self._archive.get(doubted.state, doubted).returns += blame
                doubted = doubted.parent
        same = self._archive.get(node.state) if idle else None
        target = same if same and same.returns < 4 else self._promising()
        target.returns += 1
        self.trial = self.trial.back_to(target.turns)
        return target

    def _promising(self) -> Node:
        nodes = list(self._archive.values())
        furthest = max(node.standing.progress for node in nodes)
        merits = sorted({node.standing.merit for node in nodes}, reverse=True)
        behind = {merit: place for place, merit in enumerate(merits)}
        weights = [
            0.08 ** min(furthest - node.standing.progress, 2)
            * math.exp(-0.7 * min(behind[node.standing.merit], 6))
            / (1 + node.returns) ** 1.3
            / (1 + node.moves_since_gain) ** 1.5
            for node in nodes
        ]
        return self._scout.random.choices(nodes, weights)[0]


def _since_last_success(node: Node) -> tuple[View, list[Move]]:
    """Where the way to this success began, and those of its moves that did something."""
    moves: list[Move] = []
    while node.parent and node.move:
        moves += [node.move] * (node.state != node.parent.state)
        node = node.parent
        if node.parent and node.standing.successes > node.parent.standing.successes:
            break
    return node.view, moves[::-1]


def _layout(progress: int, view: View) -> Hashable:
    """Stays the same while only numbers and pictures change."""
    return progress, frozenset(wording(spot.label) for spot in view.spots if spot.kind == "button")


def _screen(node: Node) -> Hashable:
    """The situation in which a move is learnt about: the step reached, and the longest wording."""
    longest = max((wording(line.text) for line in node.view.text), key=len, default="")
    return _layout(node.standing.progress, node.view), longest
