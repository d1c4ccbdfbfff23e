"""The innate, final and debiased means, and how far the last can be trusted on this data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.opinion.findings import Findings
from analysis.opinion.grouped import grouped_sd
from analysis.reports.figures import BLUE, GREEN, INK, VERMILION, WIDE, Chart, canvas
from analysis.reports.formats import counted, decimals, number, percent
from analysis.reports.page import Block, Note
from analysis.reports.session.layout import short, table

_ROWS_DRAWN, _REACH = 12, 3.0
_ENOUGH_CASES = 10


def debiased_mean(findings: Findings) -> Iterator[Block]:
    estimates = findings.estimates
    if estimates["debiased_mean"].isna().all():
        return
    yield (
        "The debiased mean estimates what the group thought before anyone saw anyone else. It is made from "
        "a question's later answers and from alphas fitted on other questions, never from its own first "
        "round."
    )
    yield verdict(findings)
    yield from _means(findings)
    headings = {"group": "Group", "question": "Question", "n": "People", "truth": "Truth"}
    headings |= {"innate_mean": "Innate mean", "final_mean": "Final mean", "debiased_mean": "Debiased mean"}
    headings |= {"low": "95% from", "high": "to", "trust": "Correction used"}
    yield table(estimates, headings, "From estimates.csv.", 18, trust=percent)


def verdict(findings: Findings) -> Note:
    data = findings.data
    rows = findings.estimates.assign(spread=data.spread)[data.social].dropna(subset="debiased_mean")
    checked = rows.dropna(subset=["innate_mean", "spread"])
    covered = checked["innate_mean"].between(checked["low"], checked["high"])
    coverage = f" Its interval held the innate mean in {covered.sum():,} of {counted(len(checked), 'case')}."
    coverage *= len(checked) > 0
    if findings.held_out.empty and not rows["trust"].any():
        text = (
            "No other question shows how these people respond to others, so the debiased mean is the plain "
            "final mean."
        )
        return Note(text + coverage, "warning")
    if not rows["trust"].any():
        text = (
            "People here follow the model too loosely for a correction to help, so the debiased mean is "
            "the plain final mean."
        )
        return Note(text + coverage, "warning")
    checked = checked[checked["trust"] > 0]
    used = f"{percent(rows['trust'].mean())} of the model's correction was used"
    if checked.empty:
        return Note(f"{used}. No debiased question has first answers to check the result against.")
    ours, plain = (
        ((checked[column] - checked["innate_mean"]).abs() / checked["spread"]).mean()
        for column in ("debiased_mean", "final_mean")
    )
    text = (
        f"Where a correction was made, the debiased mean missed the innate mean by {decimals(ours)} "
        f"spreads on average, and the plain final mean by {decimals(plain)}; {used}."
    )
    if len(checked) < _ENOUGH_CASES and plain / 2 < ours < 2 * plain:
        text += " So few cases cannot show which is better."
        return Note(text + coverage)
    return Note(text + coverage, "good" if ours < plain else "warning")


def _means(findings: Findings) -> Iterator[Chart]:
    data, estimates = findings.data, findings.estimates
    unit = pd.Series(data.spread).fillna(pd.Series(grouped_sd(data.final, data.trial, len(estimates))))
    drawn = estimates[(unit > 0) & estimates["debiased_mean"].notna() & (data.social | ~data.social.any())]
    cases = len(drawn)
    if (drawn := drawn.head(_ROWS_DRAWN)).empty:
        return
    columns = ["truth", "innate_mean", "final_mean", "debiased_mean", "low", "high"]
    offsets = drawn[columns].sub(drawn["innate_mean"].fillna(drawn["debiased_mean"]), axis=0)
    offsets = offsets.div(unit[drawn.index], axis=0).clip(-_REACH, _REACH)
    several, rows = estimates["group"].nunique() > 1, np.arange(len(drawn))
    names = [
        f"Group {short(row.group, 14)}, question {short(row.question, 16)}"
        if several
        else short(row.question)
        for row in drawn.itertuples()
    ]
    with canvas(size=(WIDE[0], 1.2 + 0.34 * len(drawn))) as (figure, axes):
        axes.plot(offsets["innate_mean"], rows, "|", color=INK, markersize=16, mew=1.6, label="Innate mean")
        axes.plot(offsets["final_mean"], rows - 0.14, "s", color=VERMILION, markersize=5, label="Final mean")
        axes.hlines(rows + 0.14, offsets["low"], offsets["high"], color=BLUE)
        axes.plot(
            offsets["debiased_mean"],
            rows + 0.14,
            "o",
            color=BLUE,
            markersize=5,
            label="Debiased mean, 95% interval",
        )
        if offsets["truth"].notna().any():
            axes.plot(offsets["truth"], rows, "*", color=GREEN, markersize=10, label="Truth")
        axes.set_yticks(rows, names)
        axes.set(
            ylim=(len(rows) - 0.5, -0.5),
            xlabel="Distance from the innate mean, in spreads of the first answers",
        )
        figure.legend(loc="outside upper center", ncols=4)
    caption = f"Anything beyond {number(_REACH)} spreads is drawn at that distance."
    if cases > len(drawn):
        caption = f"The first {len(drawn)} of {cases:,} cases. {caption}"
    if drawn["innate_mean"].isna().any():
        caption += " A question without first answers is centred on its debiased mean."
    yield Chart("means", figure, caption)
