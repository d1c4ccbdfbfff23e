"""What the report's sections share."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from analysis.opinion.findings import Findings
from analysis.reports.figures import PALETTE
from analysis.reports.page import Table

MOST_ARMS_DRAWN = 6


def short(text: str, length: int = 24) -> str:
    """One line for a figure. A control character would make its SVG unreadable."""
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return text if len(text) <= length else text[: length - 1] + "…"


def question_title(findings: Findings, question: str) -> str:
    questions = findings.source.questions
    prompts = [] if questions is None else questions["prompt"][questions["question"] == question].tolist()
    return prompts[0] if prompts and prompts[0] else f"Question {question}"


def arm_colours(findings: Findings) -> dict[str, str]:
    return dict(zip(sorted(set(findings.data.trials["arm"])), PALETTE[:MOST_ARMS_DRAWN], strict=False))


def table(
    frame: pd.DataFrame,
    headings: dict[str, str],
    caption: str,
    limit: int = 30,
    **formats: Callable[[Any], str],
) -> Table:
    """The columns in `headings`, without those that are empty or that name the only group or arm."""
    shown = [
        column
        for column in headings
        if frame[column].notna().any() and (column not in ("group", "arm") or frame[column].nunique() > 1)
    ]
    frame = frame[shown].assign(
        **{name: frame[name].map(how) for name, how in formats.items() if name in shown}
    )
    return Table(frame.rename(columns=headings), caption, limit)
