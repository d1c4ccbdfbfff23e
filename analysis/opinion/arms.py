"""Arms compared with the group as the unit of inference, because people in a group influence each other."""

from collections.abc import Collection
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from analysis.opinion.attrition import lost_share
from analysis.opinion.crowd import MEASURES, first_and_last
from analysis.opinion.dataset import Dataset

OUTCOMES = MEASURES | {"lost": "Final answers lost"}
_COLUMNS = ["outcome", "arm", "baseline", "groups", "paired", "difference", "low", "high", "p", "p_holm"]


def group_outcomes(data: Dataset, rounds: pd.DataFrame) -> pd.DataFrame:
    """By arm and group: each measure's change from the first round to the last, averaged over questions.

    Measures pass through asinh, which leaves values under 1 much as they are and takes the logarithm of
    large ones, so that one wild answer cannot decide a comparison.
    """
    first, last = first_and_last(rounds)
    change = np.arcsinh(last[list(MEASURES)]) - np.arcsinh(first[list(MEASURES)])
    change["lost"] = lost_share(data)[first.index]
    return change.groupby([first["arm"], first["group"]]).mean()


def compare_arms(outcomes: pd.DataFrame, controls: Collection[str] = ()) -> pd.DataFrame:
    """Each pair of arms on each outcome, controls being baselines. `p_holm` allows for the many pairs."""
    ordered = sorted(outcomes.groupby("arm"), key=lambda pair: pair[0] not in controls)
    arms = {arm: rows.droplevel("arm") for arm, rows in ordered}
    tests = []
    for outcome in OUTCOMES:
        values = {arm: rows[outcome].dropna() for arm, rows in arms.items()}
        family = [
            [outcome, arm, baseline, *_compare(values[arm], values[baseline])]
            for baseline, arm in combinations([arm for arm in arms if len(values[arm])], 2)
        ]
        adjusted = _holm(np.array([test[-1] for test in family]))
        tests += [[*test, p] for test, p in zip(family, adjusted, strict=True)]
    return pd.DataFrame(tests, columns=_COLUMNS)


def _compare(arm: pd.Series, baseline: pd.Series) -> tuple[int, bool, float, float, float, float]:
    """Welch's t test, or the paired one where groups went through both arms."""
    shared = arm.index.intersection(baseline.index)
    paired = 2 * len(shared) > min(len(arm), len(baseline))
    if paired:
        samples = [(arm[shared] - baseline[shared]).to_numpy()]
        difference = samples[0].mean()
    else:
        samples = [side.to_numpy()[~side.index.isin(shared)] for side in (arm, baseline)]
        difference = samples[0].mean() - samples[1].mean()
    sizes = np.array([len(sample) for sample in samples])
    half = p = np.nan
    if sizes.min() > 1 and (variances := np.array([x.var(ddof=1) for x in samples]) / sizes).any():
        shares, error = variances / variances.sum(), np.sqrt(variances.sum())
        freedom = 1 / (shares**2 / (sizes - 1)).sum()
        half = special.stdtrit(freedom, 0.975) * error
        p = 2 * special.stdtr(freedom, -abs(difference) / error)
    return int(sizes.sum()), paired, difference, difference - half, difference + half, p


def _holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
