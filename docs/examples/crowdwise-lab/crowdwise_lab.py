"""A lab's own question kind and topology."""

from random import Random

from experiments.engine.topologies import Sources, Topology
from surveys.design import Arm, Question
from surveys.kinds import Number, Value


class Year(Number):
    """Scored by the distance in years: as a share of the truth, 1900 would be a fine guess for 1969."""

    label = "Year"

    def read(self, question: Question, given: Value) -> Value:
        if isinstance(given, str) and given.upper().endswith("BC"):
            given = f"-{given[:-2]}"
        return super().read(question, given)

    def accuracy(self, question: Question, value: Value, truth: Value) -> float:
        return max(0.0, 1 - abs(float(value) - float(truth)) / float(question.settings.get("span", 50)))

    def problems(self, question: Question) -> list[str]:
        span = question.settings.get("span", 50)
        if isinstance(span, str) or span <= 0:
            return ["the setting span must be a number of years above 0"]
        return super().problems(question)


def build_cliques(people: int, arm: Arm, degree: int, rng: Random) -> Sources:
    """Separate circles of degree + 1 people. The last circle takes whoever is left."""
    size = degree + 1
    return [
        [other for other in range(seat - seat % size, people)[:size] if other != seat]
        for seat in range(people)
    ]


year = Year()
cliques = Topology("Cliques: separate circles of k + 1", build_cliques)
