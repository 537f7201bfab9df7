"""A tour's captions as they are shown, and the checking of what a student types."""

import re
from fractions import Fraction

from explorer.errors import InputError
from explorer.teaching.blocks import Paragraph, paragraph
from explorer.teaching.spans import bold

_NUMBER = re.compile(r"[-+]?(\d{1,30}/[1-9]\d{0,30}|\d{1,30}|\d{0,30}[.,](?P<decimals>\d{1,30}))")


def caption(typed: str) -> Paragraph:
    """It is plain text, except that **this** is bold."""
    parts = re.split(r"\*\*(.+?)\*\*", typed)
    return paragraph(*(bold(part) if k % 2 else part for k, part in enumerate(parts)))


def is_right(typed: str, answer: int | float) -> bool:
    """A fraction or a whole number must be exact. A decimal may be rounded, to two places or more."""
    text = "".join(typed.replace("−", "-").split())
    if isinstance(answer, int) and text.replace(".", ",") == f"{answer:,}":  # with either mark for the thousands
        return True
    number = _NUMBER.fullmatch(text)
    if not number and re.fullmatch(r"\d{1,3}([,.]\d{3})+", text):
        return False
    if not number:
        raise InputError("write a number, such as 3, -1/6 or 0.25")
    places = len(number["decimals"] or "")
    error = abs(Fraction(text.replace(",", ".")) - Fraction(answer))
    rounding = Fraction(1, 2 * 10**places) if places >= 2 else 0
    return error <= rounding + Fraction(1, 10**12)
