"""Thresholds, intervals and calibration for scores whose outcomes are known."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Z_95 = 1.959964
_MIN_TRUSTED = 20


def wilson(share: ArrayLike, count: ArrayLike, z: float = Z_95) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval for a proportion."""
    share, count = np.asarray(share, float), np.asarray(count, float)
    centre = (share + z**2 / (2 * count)) / (1 + z**2 / count)
    half = z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)) / (1 + z**2 / count)
    return centre - half, centre + half


def threshold_for(score: np.ndarray, right: np.ndarray, precision: float) -> float | None:
    """The lowest score above which precision is reached with a standard error to spare, if there is one.

    Without that margin, the last point at which a noisy curve touches the mark falls short on new claims.
    """
    order = np.argsort(-score, kind="stable")
    score, count = score[order], np.arange(1, len(score) + 1)
    low, _ = wilson(np.cumsum(right[order]) / count, count, z=1)
    # A handful of lucky claims at the top must not pass: the scores themselves have to bear the mark out.
    expected = np.cumsum(score) / count
    last_of_ties = np.diff(score, append=-np.inf) < 0
    reached = last_of_ties & (count >= _MIN_TRUSTED) & (low >= precision) & (expected >= precision - 0.02)
    return float(score[reached][-1]) if reached.any() else None


def ranking(score: np.ndarray, right: np.ndarray) -> dict[str, float]:
    """The area under the ROC curve and the average precision; NaN unless both outcomes occur."""
    from sklearn.metrics import average_precision_score, roc_auc_score  # Slow to import.

    if len(np.unique(right)) < 2:
        return {"auc": np.nan, "average_precision": np.nan}
    return {"auc": roc_auc_score(right, score), "average_precision": average_precision_score(right, score)}


def calibration(score: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """Up to ten equally full bins of scores, with the share that was right in each."""
    edges = np.quantile(score, np.linspace(0, 1, int(np.clip(len(score) // 40, 2, 10)) + 1)[1:-1])
    bins = pd.DataFrame({"predicted": score, "observed": right}).groupby(np.searchsorted(edges, score))
    table = bins.mean().assign(claims=bins.size()).reset_index(drop=True)
    table["low"], table["high"] = wilson(table["observed"], table["claims"])
    return table
