"""What a control's text tap says counts only if the control's picture bears it out."""

import pytest

from playwitness.vision.pictures import Pictures
from playwitness.vision.words import vocabulary
from playwitness.witness.experiments import Experiments
from playwitness.witness.seen import Witness
from playwitness_contracts.actions import Key, Wait
from playwitness_contracts.recording import Control, Frame, Step, Take, action_id
from tests.support import stored
from tests.support.drawing import Drawing

LEFT, ENTER, WAIT = Key(keys=("ArrowLeft",)), Key(keys=("r",)), Wait()
GROUND = (24, 28, 48)


def showing(*lines):
    drawing = Drawing((300, 300), GROUND)
    for row, line in enumerate(lines):
        drawing.text(line, 20, 100 + 60 * row)
    return drawing


def witnessed(played, *controls):
    """`played` pairs each action with its screen. A control withholds one, and has its screen."""
    pictures = Pictures()

    def step(at, drawing):
        frame = drawing and Frame(hash=pictures.add(drawing.png), text=drawing.lines[::-1])
        return Step(
            action_id=action_id(at), action=played[at][0], time_advance=stored.ADVANCE, frame=frame
        )

    def control(at, drawing):
        steps = [*(step(n, None) for n in range(at)), step(at, drawing)]
        return Control(withheld=[action_id(at)], steps=steps)

    steps = tuple(step(at, drawing) for at, (_, drawing) in enumerate(played))
    boot = step(0, showing("Score 0")).frame
    blank = stored.take(pictures).recording
    recording = blank.model_copy(update={"steps": steps, "boot_frame": boot})
    take = Take(recording=recording, controls=[control(*each) for each in controls])
    witness = Witness(recording, Experiments(take, pictures), vocabulary())
    return {report.type for report in witness.reports()}


WAYS = {
    "plain": (lambda under, text: under.text(text, 20, 20), True),
    "in its ground's colour": (lambda under, text: under.text(text, 20, 20, colour=GROUND), False),
    "covered": (lambda under, text: under.text(text, 20, 20).box(0, 0, 300, 80), False),
    "tiny": (lambda under, text: under.text(text, 20, 20, size=4), False),
}
each_way = pytest.mark.parametrize(("write", "counts"), WAYS.values(), ids=WAYS)


@each_way
def test_an_idle_twin_is_outlasted_only_if_its_ending_is_drawn(write, counts):
    twin = write(showing("Score 0"), "You lose")
    seen = witnessed([(LEFT, showing("Score 0").disc(200, 250, 9))], (0, twin))
    assert ("screen.progress-earned" in seen) is counts


@each_way
def test_a_score_that_is_not_drawn_does_not_stand_for_the_twins(write, counts):
    played = [(LEFT, showing("Score 1")), (LEFT, showing("Score 9"))]
    seen = witnessed(played, (1, write(showing("Score 9"), "Score 1")))
    assert ("screen.progress-earned" in seen) is counts


@each_way
def test_an_input_restarts_only_if_the_ending_stays_drawn_without_it(write, counts):
    over, fresh = showing("Score 0", "Game over"), showing("Score 0")
    played = [(WAIT, over), (WAIT, over), (ENTER, fresh), (LEFT, showing("Score 1"))]
    seen = witnessed(played, (2, write(showing("Score 0"), "Game over")), (3, fresh))
    assert ("screen.restarted" in seen) is counts
