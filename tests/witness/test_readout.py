import pytest

from playwitness.vision.words import vocabulary
from playwitness.witness.readout import announcements, scores
from playwitness_contracts.recording import ScreenText

WORDS = vocabulary()


def screen(*lines):
    return [
        ScreenText(text=text, box=(20, 20 + 30 * row, 100, 20), source="dom")
        for row, text in enumerate(lines)
    ]


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        (["Score: 120"], [120]),
        (["Score: 1,200  High score: 9000  Lives: 3"], [1200]),
        (["得分：30", "最高分：90"], [30]),
        (["SCORE", "40", "TIME", "12"], [40]),
        (["7"], [7]),
        (["Moves: 4", "Level 2", "Time 0:42"], []),
        (["2", "4", "8", "2"], []),
        (["When you have 10 points you win"], []),
    ],
)
def test_only_gains_are_scores(lines, values):
    assert list(scores(screen(*lines), WORDS).values()) == values


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("GAME OVER", "game over"),
        ("Game Over! Score: 10", "game over"),
        ("游戏结束", "游戏结束"),
        ("Player X wins!", "wins"),
        ("Play again", "play again"),
        ("Wins: 2", None),
        ("Game over if you hit a wall", None),
        ("Restart", None),
    ],
)
def test_only_announcements_are_endings(line, phrase):
    assert next((each.phrase for each in announcements(screen(line), WORDS)), None) == phrase


def column(*texts):
    return [
        ScreenText(text=text, box=(40, 100 + 26 * row, 300, 20), source="dom")
        for row, text in enumerate(texts)
    ]


def test_an_item_in_a_list_of_rules_is_no_ending():
    rules = column("How to Play:", "Roll a six to leave home", "Four tokens home wins!")
    assert announcements(rules, vocabulary()) == []
    assert announcements(rules[1:], vocabulary())[0].phrase == "wins"


def test_a_message_that_stands_apart_from_the_rules_is_an_ending():
    message = ScreenText(text="Red wins!", box=(40, 260, 300, 20), source="dom")
    shown = announcements([*column("Rules", "Roll a six to leave home"), message], vocabulary())
    assert [each.phrase for each in shown] == ["wins"]
