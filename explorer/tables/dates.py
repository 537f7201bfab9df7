"""Dates, as seconds since 1970, read without guessing which number is the month."""

import math
import re
from datetime import UTC, datetime

import numpy as np

from explorer.model.features import EPOCH
from explorer.tables import cells

_MONTHS = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
           "november", "december")  # fmt: skip
_TIME = r"(?:[ T,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?)?"
_YEAR_FIRST = r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"
_MONTH_ALONE = r"(?P<year>\d{4})-(?P<month>\d\d)"
_NAMED = [
    r"(?:(?P<day>\d\d?)[-. ]+)?(?P<month>[a-z]{3,9})[-., ]+(?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
]
_DOTTED = r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})"
_YEAR_LAST = {
    "day first": r"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/](?P<year>\d{4})",
    "month first": r"(?P<month>\d\d?)[-/](?P<day>\d\d?)[-/](?P<year>\d{4})",
}
_FORMS = {
    order: [re.compile(form + _TIME, re.IGNORECASE) for form in (_YEAR_FIRST, own, _DOTTED, _MONTH_ALONE, *_NAMED)]
    for order, own in _YEAR_LAST.items()
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_PLAIN_ISO = re.compile(r"([1-9]\d{3}-\d\d-\d\d([ T]\d\d:\d\d:\d\d)?)?", re.ASCII)
_SHORT_YEAR = re.compile(r"\d\d?([-/])(\d\d?|[a-zA-Z]{3})\1\d\d")
ORDERS = tuple(_YEAR_LAST)


def seconds(text: str, order: str) -> float | None:
    """NaN if the cell is empty, and None if it is not a date with its day and month in that order."""
    if cells.is_empty(text):
        return math.nan
    try:
        moment = _moment(text.strip(), order)
    except (ValueError, OverflowError):
        return None
    return None if moment is None else (moment.replace(microsecond=0) - EPOCH).total_seconds()


def iso_seconds(texts: list[str]) -> np.ndarray | None:
    """All at once, if every cell is empty or written like 2024-01-31 or 2024-01-31 09:30:00."""
    if not all(map(_PLAIN_ISO.fullmatch, texts)):
        return None
    try:
        return (np.array(texts, dtype="datetime64[s]") - np.datetime64(EPOCH)) / np.timedelta64(1, "s")
    except ValueError:
        return None


def iso_texts(moments: np.ndarray) -> np.ndarray:
    """As `date_text` writes each."""
    distinct, codes = np.unique(moments, return_inverse=True)
    texts = np.datetime_as_string(distinct.astype("datetime64[s]")).tolist()
    words = ["" if text == "NaT" else text.removesuffix("T00:00:00").replace("T", " ") for text in texts]
    return np.array(words, dtype=object)[codes]


def resembles_date(text: str) -> bool:
    if cells.is_empty(text):
        return False
    return bool(_SHORT_YEAR.fullmatch(text)) or any(seconds(text, order) is not None for order in ORDERS)


def _moment(text: str, order: str) -> datetime | None:
    if _ISO.match(text) and not text.lower().endswith("m"):
        try:
            moment = datetime.fromisoformat(text)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except ValueError:
            pass
    for form in _FORMS[order]:
        if match := form.fullmatch(text):
            return _assembled(match.groupdict())
    return None


def _assembled(parts: dict[str, str]) -> datetime:
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    day, minute, second = int(parts.get("day") or 1), int(parts["minute"] or 0), int(parts["second"] or 0)
    return datetime(int(parts["year"]), _month(parts["month"]), day, hour, minute, second)


def _month(word: str) -> int:
    if word.isdigit():
        return int(word)
    return [month.startswith(word.lower()) for month in _MONTHS].index(True) + 1
