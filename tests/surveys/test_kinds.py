import pytest

from surveys.answer_errors import AnswerError
from surveys.design import Dots, Question
from surveys.kinds import KINDS

LEVELS = ("Low", "Middle", "High")


def read(given, **fields):
    question = Question(key="q", prompt="?", **fields)
    try:
        return KINDS[question.kind].read(question, given)
    except AnswerError as error:
        return error.code


@pytest.mark.parametrize(
    ("given", "fields", "result"),
    [
        ("33%", {"percentage": True}, 33),
        (101.0, {"percentage": True}, "too_large"),
        ("-1", {"minimum": 0}, "too_small"),
        (0.0, {"minimum": 0}, 0),
        ("2,5", {"whole": True}, "not_whole"),
        (1e200, {}, "too_large"),
        (3.0, {"kind": "scale", "options": LEVELS}, 3),
        (0.0, {"kind": "choice", "options": LEVELS}, "not_an_option"),
        (1.5, {"kind": "choice", "options": LEVELS}, "not_an_option"),
        ("Low", {"kind": "choice", "options": LEVELS}, "not_an_option"),
        (" =1+1 <b>\x00\u202e ", {"kind": "text"}, "=1+1 <b>"),
        ("x" * 501, {"kind": "text"}, "too_long"),
        (" ", {"kind": "text"}, "required"),
        ("Mill \n Lane", {"kind": "claim"}, "Mill Lane"),
    ],
)
def test_an_answer_is_read_or_refused_with_its_cause(given, fields, result):
    assert read(given, **fields) == result


@pytest.mark.parametrize(
    ("fields", "truth", "answer", "accuracy"),
    [
        ({"dots": Dots(counts={"red": 250, "blue": 750})}, 1000, 900.0, 0.9),
        ({"dots": Dots(counts={"red": 250, "blue": 750}), "percentage": True}, 25, 75.0, 0),
        ({"truth": -10.0}, -10, -12.0, 0.8),
        ({"truth": 0.0}, 0, 0.0, 1),
        ({"kind": "scale", "options": LEVELS, "truth": "High"}, 3, 2.0, 0.5),
        ({"kind": "choice", "options": ("7", "3"), "truth": 3.0}, 2, 1.0, 0),
        ({"kind": "claim", "truth": "Blue"}, "Blue", "BLUE", 1),
    ],
)
def test_the_truth_and_how_close_an_answer_comes(fields, truth, answer, accuracy):
    question = Question(key="q", prompt="?", **fields)
    kind = KINDS[question.kind]
    assert kind.truth(question) == truth
    assert kind.accuracy(question, answer, truth) == pytest.approx(accuracy)
