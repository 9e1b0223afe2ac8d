import pytest

from playwitness.vision.words import vocabulary
from playwitness_contracts.request import Words


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("start", "▶ START"),
        ("start", "S T A R T"),
        ("start", "开始游戏"),
        ("restart", "PLAYAGAIN"),
        ("score", "HighScore:12"),
        ("floor", "floorAfter"),
        ("win", "You’ve won!"),
        ("loss", "GAME-OVER"),
        ("loss", "游戏 结束"),
        ("ending", "Draw!"),
        ("continue", "下一关"),
        ("avoid", "Mute"),
        ("instruction", "If you hit a wall it's game over"),
    ],
)
def test_phrases_are_recognised(kind, text):
    assert vocabulary().says(kind, text)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("start", "Restart"),
        ("start", "Player 1"),
        ("win", "Window"),
        ("ending", "Draw a card"),
        ("loss", "Slime defeated"),
        ("continue", "Look"),
        ("score", ""),
        ("score", "\ud800"),
    ],
)
def test_parts_of_words_and_other_senses_are_not(kind, text):
    assert not vocabulary().says(kind, text)


def test_further_words_are_literal_and_stay_with_their_vocabulary():
    extended = vocabulary(Words(win=["g.g", " ", ""]), Words(win=["gagné"]))
    said = [extended.says("win", text) for text in ("G.G", "Gagné !", "gag", "anything")]
    assert said == [True, True, False, False]
    assert not vocabulary().says("win", "Gagné !")
