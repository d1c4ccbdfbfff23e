"""Kinds of figure that several quality reports share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from analysis.quality.precision import calibration
from analysis.reports.figures import BLUE, MUTED, NARROW, RULE, VERMILION, WIDE, Chart, canvas

_LONGEST_LABEL = 64


def histogram(name: str, values: pd.Series, label: str, unit: str, caption: str) -> Chart:
    with canvas() as (figure, axes):
        axes.stairs(*np.histogram(values, bins=25, range=(0, 1)), fill=True)
        axes.set(xlabel=label, ylabel=unit, xlim=(0, 1))
        axes.yaxis.get_major_locator().set_params(integer=True)
    return Chart(name, figure, caption)


def calibration_chart(name: str, score: pd.Series, right: pd.Series, caption: str) -> Chart:
    bins = calibration(score.to_numpy(), right.to_numpy(float))
    with canvas() as (figure, axes):
        axes.plot([0, 1], [0, 1], color=MUTED, linestyle=":", linewidth=1)
        axes.vlines(bins["predicted"], bins["low"], bins["high"], linewidth=1)
        axes.plot(bins["predicted"], bins["observed"], marker="o")
        axes.set(xlabel="Predicted chance of being right", ylabel="Share that was right")
    return Chart(name, figure, caption)


def signed_bars(name: str, labels: pd.Series, values: pd.Series, label: str, caption: str) -> Chart:
    with canvas(size=(WIDE[0], _height(len(labels)))) as (figure, axes):
        axes.barh(range(len(values)), values, color=np.where(values >= 0, BLUE, VERMILION), height=0.65)
        axes.axvline(0, color=MUTED, linewidth=0.8)
        name_rows(axes, labels, label)
    return Chart(name, figure, caption)


def shares_with_intervals(
    name: str, labels: pd.Series, table: pd.DataFrame, share: str, label: str, caption: str
) -> Chart:
    """`table` has the column `share`, and `low` and `high`."""
    width = WIDE[0] if labels.str.len().max() > 20 else NARROW[0]
    with canvas(size=(width, _height(len(labels)))) as (figure, axes):
        axes.hlines(range(len(table)), table["low"], table["high"], linewidth=1.2)
        axes.plot(table[share], range(len(table)), "o")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        name_rows(axes, labels, label)
    return Chart(name, figure, caption)


def name_rows(axes: Axes, labels: Iterable[str], label: str) -> None:
    """Turns the axes into a list, read from the top, with values across."""
    texts = [text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…" for text in labels]
    axes.set_yticks(range(len(texts)), texts)
    axes.set(xlabel=label, ylim=(len(texts) - 0.4, -0.6))
    axes.grid(False, axis="y")
    axes.grid(True, axis="x", color=RULE)


def _height(rows: int) -> float:
    return max(0.8 + 0.22 * rows, 1.8)
