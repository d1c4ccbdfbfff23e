"""The steps that a group goes through."""

from collections.abc import Sequence
from dataclasses import dataclass

from surveys.design import Arm, Design, Question
from surveys.kinds import KINDS


@dataclass(frozen=True, slots=True)
class Step:
    block: int  # questions that are asked together form a block
    round: int | None  # None for the review after a block
    questions: tuple[Question, ...]
    seconds: int
    choose: bool = False  # a review in which people choose whom to follow


def schedule(design: Design, arm: Arm, order: Sequence[int]) -> list[Step]:
    rounds = design.rounds
    questions = tuple(design.questions[position] for position in order)
    blocks = [questions] if rounds.layout == "together" else [(question,) for question in questions]
    steps = []
    for block, asked in enumerate(blocks):
        steps.append(Step(block, 0, asked, rounds.first_seconds))
        steps += [Step(block, number + 1, asked, rounds.seconds) for number in range(rounds.revisions)]
        choose = arm.rewiring == "choose" and block < len(blocks) - 1
        if choose or (arm.reveal_truth and any(KINDS[q.kind].truth(q) is not None for q in asked)):
            steps.append(Step(block, None, asked, rounds.review_seconds, choose))
    return steps
