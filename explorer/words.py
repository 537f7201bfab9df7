"""Numbers and names in words, as every part of the program writes them. All of it is plain text."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

YEAR = 365.25 * 86400
LARGEST_DENOMINATOR = 20_000
_NOISE = 1e-12
"""What is left of 0 after a sum of floats."""
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
INDEXED = re.compile(r"(¬?[a-z])([0-9]+)((?:\([0-9,]+\))?)")
"""A name as its letter, its subscript and the rest."""

Measure = Callable[[str], float]


def number(value: int | float | Fraction, sign: bool = False, digits: int = 6) -> str:
    """'−1/6', '12' or '0.25'. Integers and fractions stay exact, and a float has at most that many digits."""
    text = f"{abs(value):.{digits}g}" if isinstance(value, float) else str(abs(value))
    if "e" in text:
        leading, exponent = text.split("e")
        text = f"{float(text):.0f}" if 0 < int(exponent) < 6 else _scientific(leading, int(exponent))
    if value < 0:
        return f"−{text}"
    return f"+{text}" if sign and value > 0 else text


def decimal(value: float, places: int = 3) -> str:
    """'0.411' or '−0.050', for a column in which the points line up. What rounds to 0.000 has no sign."""
    return "0" if abs(value) < _NOISE else f"{value:z.{places}f}".replace("-", "−")


def signed(value: float, places: int = 3) -> str:
    """'+0.321', as a score is written."""
    return ("+" if round(float(value), places) > 0 else "") + decimal(value, places)


def as_fraction(value: float) -> Fraction | None:
    """The short fraction that the value is, up to rounding, if there is one."""
    fraction = Fraction(value).limit_denominator(LARGEST_DENOMINATOR)
    return fraction if abs(fraction - value) < 1e-14 else None


def score(value: float, fractions: bool = False, sign: bool = True) -> str:
    """'+5/12' if fractions are wanted and it is a short one, and '+0.417' otherwise."""
    if fractions and (fraction := as_fraction(value)):
        return number(fraction, sign)
    return signed(value) if sign else decimal(value)


def percent(share: float | Fraction) -> str:
    """'41.1%', and never 0% or 100% for what is not. Give a Fraction where the share may be tiny."""
    noise = 0 if isinstance(share, Fraction) else _NOISE
    if noise < share < 0.0005:
        return "under 0.1%"
    if noise < 1 - share < 0.0005:
        return "over 99.9%"
    return f"{abs(float(share)):.1%}".replace(".0%", "%")


def amount(count: int) -> str:
    """'8,192', or past the billions '1.76 × 10¹³'."""
    if count < 10**12:
        return f"{count:,}"
    leading, exponent = f"{Decimal(count):.2e}".split("e")
    return _scientific(leading, int(exponent))


def exact_amount(count: int) -> str:
    """For a count that is itself the answer: in full while a line can hold it."""
    return f"{count:,}" if count < 10**30 else f"about {amount(count)}"


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def _scientific(leading: str, exponent: int) -> str:
    return f"{float(leading):g} × {power_of_ten(exponent)}".removeprefix("1 × ")


def duration(seconds: float, digits: int = 3) -> str:
    """'3.2 ms', '4 min', '5,800 years'."""
    units = [(YEAR, "years"), (86400, "days"), (3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs")]
    size, unit = next((pair for pair in units if seconds > (1 - 0.5 / 10**digits) * pair[0]), units[-1])
    value = float(f"{seconds / size:.{digits}g}")
    if value == 1 and unit in ("years", "days"):
        return f"1 {unit[:-1]}"
    return f"{value:,.0f} {unit}" if 100 <= value < 1e7 else f"{number(value, digits=3)} {unit}"


def agreement(difference: float) -> str:
    """'to 14 decimals', or 'only within 0.25'."""
    if difference > 1e-6:
        return f"only within {number(difference, digits=2)}"
    return f"to {math.floor(-math.log10(2 * max(difference, 1e-16)))} decimals"


def subscripted(name: str) -> str:
    """x1 as x₁, also after ¬ and in a map's cell, h₁(4,4). Any other name stays as it is."""
    found = INDEXED.fullmatch(name)
    return found[1] + found[2].translate(_SUBSCRIPTS) + found[3] if found else name


_OPERATOR, _THRESHOLD = r" ?(?:[<>≤≥=≠]|[<>!=]=) ?", r"[-−+]?\.?\d[\d.,:e+-]*"
_CONDITION = re.compile(rf"((?:¬\(?|not )?(?:{_THRESHOLD}{_OPERATOR})?)(.+?)((?:{_OPERATOR}{_THRESHOLD})?\)?)")
"""A name as its subject, and what stands before and after that: ¬(20 < age ≤ 30)."""


def shortened(names: Sequence[str], room: float, measure: Measure = len) -> list[str]:
    """The names cut to fit the room. Those that would then look alike lose what they have in common instead."""
    names = [" ".join(name.splitlines()) for name in names]
    short = [elided(name, room, measure) for name in names]
    alike = defaultdict(list)
    for k, text in enumerate(short):
        alike[text].append(k)
    for same in alike.values():
        if len(same) > 1:
            parts = [_parts(names[k], room, measure) for k in same]
            around = max(measure(before + after) for before, _, after in parts)
            subjects = _told_apart([subject for _, subject, _ in parts], room - around, measure)
            for k, (before, _, after), subject in zip(same, parts, subjects, strict=True):
                short[k] = before + subject + after if measure(before + subject + after) <= room else short[k]
    return short


def elided(name: str, room: float, measure: Measure = len) -> str:
    """One name cut to fit. A condition keeps its operator and its number: 'median…come > 3.87'."""
    name = " ".join(name.splitlines())
    if not name or measure(name) <= room:
        return name
    before, subject, after = _parts(name, room, measure)
    kept = min(len(subject) - 1, int(len(name) * room / measure(name)) + 2)
    while kept > 0 and measure(before + _cut(subject, kept) + after) > room:
        kept -= 1
    return before + _cut(subject, max(kept, 0)) + after


def _parts(name: str, room: float, measure: Measure) -> tuple[str, str, str]:
    """Where not even the number fits it is left out, since a part of it would mislead."""
    if not (found := _CONDITION.fullmatch(name)):
        return "", name, ""
    before, subject, after = found.groups()
    return (before, subject, after) if measure(f"{before}…{after}") <= room else ("", subject, "")


def _told_apart(names: Sequence[str], room: float, measure: Measure) -> list[str]:
    start = _shared(names)
    end = _shared([name[start:][::-1] for name in names])
    if max(start, end) < 3:
        return [elided(name, room, measure) for name in names]
    head = names[0][:start] if start < 3 else names[0][: min(start - 2, 3)] + "…"
    tail = "…" if end else ""
    cores = shortened([name[start : len(name) - end] for name in names], room - measure(head + tail), measure)
    return [re.sub("…+", "…", head + core + tail) for core in cores]


def _shared(names: Sequence[str]) -> int:
    """How many characters they all start with."""
    differences = (k for k, letters in enumerate(zip(*names, strict=False)) if len(set(letters)) > 1)
    return next(differences, min(map(len, names)))


def _cut(name: str, kept: int) -> str:
    """Its start and its end, with `kept` characters between them."""
    tail = kept * 2 // 5
    return f"{name[: kept - tail].rstrip()}…{name[len(name) - tail :].lstrip()}"
