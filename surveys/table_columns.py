"""Turns a table's text columns into numbers, times and truth values, or names the cell that resists."""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

import numpy as np
import pandas as pd
from dateutil import parser as dates

from surveys.errors import InputError

_TRUE = ("true", "t", "yes", "y", "1", "1.0", "1,0", "wahr", "vrai", "verdadero", "ja", "oui")
_FALSE = ("false", "f", "no", "n", "0", "0.0", "0,0", "falsch", "faux", "falso", "nein", "non")
_TRUTH = dict.fromkeys(_TRUE, 1.0) | dict.fromkeys(_FALSE, 0.0)
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"} | dict.fromkeys("%$€£¥"))
_NUMERAL = (
    r"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{0} ']\d{{3}})+|(?:,\d\d)+{0}\d{{3}}))(?:[{1}]\d*)?|[{1}]\d+)"
)
_WRITTEN_WITH = {
    mark: re.compile(_NUMERAL.format(re.escape(grouping), mark) + r"(?:[eE][-+]?\d+)?")
    for mark, grouping in ((".", ","), (",", "."))
}
_DAY_AND_MONTH = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d\d)(?!\d)")


def cell_error(frame: pd.DataFrame, row: object, column: str, cause: str) -> InputError:
    """An error that names the file, the row and the column."""
    return InputError(f"{frame.attrs.get('name', 'The table')}, row {row}, column {column!r}: {cause}")


def numbers(frame: pd.DataFrame, column: str, *, fraction: bool = False) -> np.ndarray:
    """A column as floats, NaN where missing. `33%` is 33, or 0.33 in a column of fractions.

    Whether `1,234` holds a decimal mark is settled by the column's other cells, then by the other columns.
    """
    if pd.api.types.is_numeric_dtype(frame[column]):
        return frame[column].to_numpy(dtype=float, na_value=np.nan)
    codes, texts = _distinct(frame, column)
    values = _plain_numbers(texts)
    if values is None or (frame.attrs.get("separator") in (";", "\t") and "." in "".join(texts)):
        marks = _decimal_marks(texts) if values is None or not _shows_decimal_point(texts) else {"."}
        if values is None or marks != {"."}:
            values = _convert(frame, column, codes, texts, _number_reader(frame, marks, fraction))
    return np.append(values, np.nan)[codes]


def booleans(frame: pd.DataFrame, column: str) -> np.ndarray:
    """A column of true/false, yes/no or 1/0. A missing cell is false."""

    def read(text: str) -> float:
        if text.lower() not in _TRUTH:
            raise InputError("is neither true nor false.")
        return _TRUTH[text.lower()]

    codes, texts = _distinct(frame, column)
    return np.append(_convert(frame, column, codes, texts, read), 0)[codes].astype(bool)


def times(frame: pd.DataFrame, column: str) -> np.ndarray:
    """A column of dates as seconds since 1970, in UTC unless a zone is given. Plain numbers pass."""
    codes, texts = _distinct(frame, column)
    if all(_readings(text) for text in texts):
        return numbers(frame, column)
    parts = [(int(day[1]), day[2], int(day[3])) for day in map(_DAY_AND_MONTH.match, texts) if day]
    day_first = any(first > 12 or mark == "." for first, mark, _ in parts)
    month_first = any(second > 12 for _, _, second in parts)

    def read(text: str) -> float:
        day = _DAY_AND_MONTH.match(text)
        if day and int(day[1]) != int(day[3]) and day_first == month_first:
            raise InputError("could have the day or the month first. Write dates as 2024-01-31.")
        if _readings(text) and not (len(text) == 8 and text.isdigit()):
            raise InputError("is a number among dates.")
        return _moment(text, day_first=bool(day) and day_first)

    return np.append(_convert(frame, column, codes, texts, read), np.nan)[codes]


def _moment(text: str, *, day_first: bool) -> float:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        try:
            with warnings.catch_warnings(action="error", category=dates.UnknownTimezoneWarning):
                moment = dates.parse(text, dayfirst=day_first, default=datetime(1970, 1, 1))
        except (ValueError, OverflowError, dates.UnknownTimezoneWarning):
            raise InputError(
                "is not a date. Write it as 2024-01-31 14:30 or 2024-01-31T14:30+01:00."
            ) from None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _distinct(frame: pd.DataFrame, column: str) -> tuple[np.ndarray, list[str]]:
    codes, distinct = pd.factorize(frame[column])
    return codes, [str(text) for text in distinct.tolist()]


def _convert(
    frame: pd.DataFrame, column: str, codes: np.ndarray, texts: list[str], read: Callable[[str], float]
) -> np.ndarray:
    values = np.empty(len(texts))
    for code, text in enumerate(texts):
        try:
            values[code] = read(text)
        except InputError as cause:
            row = frame.index[np.argmax(codes == code)]
            raise cell_error(frame, row, column, f"{text[:60]!r} {cause}") from None
    return values


def _plain_numbers(texts: list[str]) -> np.ndarray | None:
    try:
        values = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return None
    return values if np.isfinite(values).all() and "_" not in "".join(texts) else None


def _readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes it a number."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    text = text.translate(_SIGNS).strip()
    digits = text.replace(" ", "").replace("'", "")
    readings = {}
    if _WRITTEN_WITH["."].fullmatch(text):
        readings["."] = float(digits.replace(",", ""))
    if _WRITTEN_WITH[","].fullmatch(text):
        readings[","] = float(digits.replace(".", "").replace(",", "."))
    return readings


def _shows_decimal_point(texts: list[str]) -> bool:
    return any(_readings(text).keys() == {"."} for text in texts)


def _decimal_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks that some of the texts need in order to be numbers."""
    marked = (_readings(text) for text in texts if "," in text or "." in text)
    return {mark for readings in marked if len(readings) == 1 for mark in readings}


def _number_reader(frame: pd.DataFrame, marks: set[str], fraction: bool) -> Callable[[str], float]:
    # Programs that separate cells by anything but a semicolon or tab write decimal points.
    separator = frame.attrs.get("separator")
    settled: list[set[str]] = [marks] if marks else []

    def read(text: str) -> float:
        readings = _readings(text)
        if not readings or not all(map(np.isfinite, readings.values())):
            raise InputError("is not a number.")
        if len(set(readings.values())) > 1:
            if not settled:
                settled.append(_decimal_marks(map(str, frame.head(5000).to_numpy().ravel())))
            known = settled[0]
            if "." in text and separator != ";" and not (known and separator == "\t") and not marks:
                known = {"."}
            if len(known) != 1:
                low, high = sorted(readings.values(), key=abs)
                raise InputError(f"could be {low:g} or {high:g}. Write it as one of those.")
            readings = {mark: readings[mark] for mark in known}
        return next(iter(readings.values())) / (100 if fraction and "%" in text else 1)

    return read
