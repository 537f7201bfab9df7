"""What the text of one cell means: a number, a bit, a category, a column's name, or nothing."""

import math
import re
import unicodedata
from decimal import Decimal

from explorer.model.entities import FALSE_WORDS, TRUE_WORDS

_ERROR_VALUES = ("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")
EMPTY_WORDS = frozenset({"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?", *_ERROR_VALUES})
ALSO_WORDS = frozenset({"NA", "Na", "na", "Nan", "Null"})
"""These are empty among numbers, dates and bits. Among words they may be North America, sodium or a name."""
_NO_NUMBER = EMPTY_WORDS | {"none", "-", "--", "–", "—", "."}
"""These stand for a missing number, though among words 'none' or '-' is a category like any other."""

STORED = "\f"
"""White space that we put after a number which a workbook stored as one, since its point is in no doubt."""
UNCALCULATED = "=(not calculated)"
"""What we put for a formula with no stored value."""

_UNIT = re.compile(r"%|(?:US|R|A|C|CA|AU|NZ|HK|MX)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF")
_GROUPED = {
    ".": re.compile(r"([+-]?[1-9]\d{0,2}(?:[,'’ ]\d{3})+)(\.\d*)?"),
    ",": re.compile(r"([+-]?[1-9]\d{0,2}(?:[.'’ ]\d{3})+)(,\d*)?"),
}
_NEGATIVE_IN_ACCOUNTS = re.compile(r"\((\d[\d.,]*[.,]\d+)\)|(\d[\d.,]*[.,]\d+)-")
"""(80.00) and 80.00-. A bare (1) or 1- is as likely a code."""
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_BETWEEN_WORDS = re.compile(r"[\s_]+|(?<=[^\W\d])[-.](?=[^\W\d])")


def tidy(text: str) -> str:
    """With single plain spaces, and accents and full-width letters in one form."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_FULL_WIDTH)
    return " ".join(text.split())


def is_empty(text: str) -> bool:
    return text.strip().lower() in EMPTY_WORDS


def number(text: str, mark: str = ".") -> float | None:
    """The number written with this decimal mark, NaN if the cell is empty, or None for anything else."""
    if "_" in text:  # Python reads 1_2 as 12
        return None
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
    if text.endswith(STORED):
        mark = "."
    if mark == "." or "." not in text:
        try:
            return float(text.replace(mark, "."))
        except ValueError:
            pass
    text = tidy(text)
    if text.lower() in _NO_NUMBER:
        return math.nan
    if sign := unit(text):
        return _amount(text, sign, mark)
    if negative := _NEGATIVE_IN_ACCOUNTS.fullmatch(text):
        return number("-" + (negative[1] or negative[2]), mark)
    if text.startswith(("−", "–")):
        return number("-" + text[1:], mark)
    if grouped := _GROUPED[mark].fullmatch(text):
        return float(re.sub(r"[^\d-]", "", grouped[1]) + (grouped[2] or "").replace(mark, "."))
    return None


def unit(text: str) -> str:
    """Its currency or percent sign, if it has one."""
    match = _UNIT.search(text)
    return match[0] if match else ""


def _amount(text: str, sign: str, mark: str) -> float | None:
    """As spreadsheets mean them: 45% is 0.45, and in accounts ($5) is -5 and $- is 0."""
    before, _, after = text.partition(sign)
    rest = (before.strip() + after.strip()).replace("−", "-")
    if unit(rest) or (before.strip("+-−( ") and after.strip(") ")):
        return None
    if rest == "-" and sign != "%":
        return 0.0
    if rest.startswith("(") and rest.endswith(")"):
        rest = "-" + rest[1:-1].strip()
    value = number(rest, mark)
    if value is None or not math.isfinite(value):
        return None
    return float(Decimal(repr(value)).scaleb(-2)) if sign == "%" else value


def has_value(text: str) -> bool:
    value = number(text)
    return value is not None and not math.isnan(value)


def resembles_number(text: str) -> bool:
    """True for a number in any notation, such as 1,5 or $12 or (40)."""
    bare = text.strip("$€£¥%()- \xa0")
    return any(map(str.isdigit, bare)) and any(number(bare, mark) is not None for mark in ".,")


def spelled(value: float) -> str:
    """3 for 3.0, and nothing for NaN."""
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def as_code(text: str, value: float) -> str:
    """The category of a cell that holds `value`: as written, if that is as plain as 1.10 or 007 or has a unit."""
    if math.isnan(value) or unit(text) or (re.fullmatch(r"\d+(\.\d+)?", text) and float(text) == value):
        return text
    return spelled(value)


def bit(text: str) -> int | None:
    word = category_key(text)
    return 1 if word in TRUE_WORDS else 0 if word in FALSE_WORDS else None


def folded(text: str) -> str:
    """In lower case, and without a full stop after a word."""
    word = tidy(text).casefold()
    return word[:-1] if word.endswith(".") and word[-4:-1].isalpha() and len(word) > 3 else word


def category_key(text: str) -> str:
    """The same for all that may be spellings of one category: 'Near  Bay' and 'NEAR BAY'; '1', '1.0' and 'yes'."""
    word = folded(text)
    value = number(word)
    if value is not None and not math.isnan(value):
        return spelled(value)
    if word in TRUE_WORDS:
        return "1"
    return "0" if word in FALSE_WORDS else word


def name_key(name: str) -> str:
    """The same for all spellings of a column's name: 'Total Rooms' and 'total_rooms'.

    A leading apostrophe only tells spreadsheets that a name such as =1+1 is text.
    """
    return _BETWEEN_WORDS.sub("", unicodedata.normalize("NFKC", name).casefold().removeprefix("'"))


def listing(names: list[str], most: int = 12) -> str:
    """For messages."""
    return ", ".join(repr(name[:40]) for name in names[:most]) + (", …" if len(names) > most else "")
