"""Numbers as people type them, in any of the common conventions."""

import re
import unicodedata
from decimal import Decimal

from surveys.answer_errors import AnswerError

LONGEST = 64
# "m" is left out on purpose: it is metres as often as millions.
MULTIPLIERS = {"": 1, "k": 10**3, "thousand": 10**3, "million": 10**6, "mio": 10**6, "bn": 10**9}
OBVIOUS = re.compile(r"\d+(\.\d\d?)?", re.ASCII)  # nearly every answer, and ten times quicker to read
TYPED = re.compile(r"([-+]?) ?([\d.,' ]*\d[.,]?)(e[-+]?\d{1,2})? ?([a-z]*) ?%?", re.ASCII)
GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"  # by threes, or in lakhs
CONVENTIONS = [
    (re.compile(rf"(\d*|{GROUPED.format(re.escape(group))})(?:{re.escape(point)}(\d*))?"), group)
    for group, point in (",.", ".,", " .", " ,", "'.", "',")
]
SAME_MARKS = str.maketrans("−–—’٫٬", "---'.,")


def read_number(
    typed: str, *, whole: bool = False, low: float | None = None, high: float | None = None, unit: str = ""
) -> float:
    """Read `typed`, using what the question allows to settle `1,500`; raise AnswerError if it cannot be."""
    if len(typed) > LONGEST:
        raise AnswerError("not_a_number")
    if OBVIOUS.fullmatch(typed):
        return float(typed)
    match = TYPED.fullmatch(_plain(typed).removesuffix(_plain(unit)).removeprefix(_plain(unit)).strip())
    if match is None or match[4] not in MULTIPLIERS:
        raise AnswerError("not_a_number")
    sign, digits, exponent, word = match.groups("")
    readings = sorted(
        {
            float(
                Decimal(f"{sign}0{parts[1].replace(group, '')}.{parts[2] or 0}{exponent}") * MULTIPLIERS[word]
            )
            for convention, group in CONVENTIONS
            if (parts := convention.fullmatch(digits))
        },
        key=abs,
    )
    if not readings:
        raise AnswerError("not_a_number")
    if whole and not word and not exponent:
        return readings[-1]  # nobody writes a count with three decimals
    possible = [r for r in readings if (low is None or r >= low) and (high is None or r <= high)]
    if len(possible) > 1:
        raise AnswerError("ambiguous", possible)
    return (possible or readings)[0]


def _plain(text: str) -> str:
    # NFKC would turn "10²" into "102"; it is better refused.
    text = "".join("?" if unicodedata.category(mark) == "No" else mark for mark in text)
    text = unicodedata.normalize("NFKC", text).translate(SAME_MARKS).casefold()
    return " ".join("".join(str(unicodedata.decimal(mark, mark)) for mark in text).split())
