"""Sessions with known alphas, for the benchmarks and tests of the analysis."""

from dataclasses import dataclass
from random import Random

import numpy as np
import pandas as pd

from experiments.engine.topologies import wire
from surveys.design import Arm

MEAN, SD = 50, 20


@dataclass(frozen=True)
class Planted:
    answers: pd.DataFrame
    edges: pd.DataFrame
    alpha: np.ndarray
    """By participant, who are numbered from 0 across the groups."""

    def innate_means(self):
        return self.answers.query("round == 0").groupby(["group", "question"])["value"].mean()

    def finals_only(self, question):
        """The answers without anything of `question` but its last round's values."""
        answers = self.answers
        chosen = answers["question"] == question
        answers = answers.assign(shown=answers["shown"].mask(chosen))
        return answers[~chosen | (answers["round"] == answers["round"].max())]


def plant(
    seed,
    *,
    people=125,
    groups=1,
    neighbours=5,
    questions=3,
    rounds=3,
    noise=0.05,
    correlation=0.5,
    wobble=0.0,
    lognormal=False,
):
    """`noise` is in innate SDs, or relative if `lognormal`; `wobble` is alpha's SD between questions."""
    rng, size = np.random.default_rng(seed), people * groups
    arm, wiring = Arm(topology="directed-regular", neighbours=neighbours), Random(seed)
    sources = np.concatenate(
        [np.array(wire(arm, people, wiring)) + group * people for group in range(groups)]
    )
    alpha = rng.random(size)
    ids = pd.DataFrame({"group": np.arange(size) // people, "participant": np.arange(size)})
    tables = []
    for question in range(questions):
        standard = correlation * (alpha - 0.5) * 12**0.5 + (1 - correlation**2) ** 0.5 * rng.normal(size=size)
        innate = np.exp(5 + 1.5 * standard) if lognormal else MEAN + SD * standard
        own = (alpha + wobble * rng.normal(size=size)).clip(0, 1)
        value, shown = innate, np.nan
        for number in range(rounds + 1):
            if number:
                shown, error = value[sources].mean(axis=1), noise * rng.normal(size=size)
                value = own * innate + (1 - own) * shown
                value = value * np.exp(error) if lognormal else value + SD * error
            tables.append(ids.assign(question=question, round=number, value=value, shown=shown, truth=MEAN))
    viewer, source = np.arange(size).repeat(sources.shape[1]), sources.ravel()
    edges = pd.DataFrame({"group": viewer // people, "viewer": viewer, "source": source})
    return Planted(pd.concat(tables, ignore_index=True), edges, alpha)
