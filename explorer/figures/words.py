"""Numbers and names as charts write them."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction

LARGEST_DENOMINATOR = 20_000


def signed(value: float, digits: int = 3) -> str:
    if abs(value) < 1e-12:
        return "0"
    return f"{value:+.{digits}f}".replace("-", "−")


def as_fraction(value: float) -> Fraction | None:
    """The short fraction that the value is, up to rounding, if there is one."""
    fraction = Fraction(value).limit_denominator(LARGEST_DENOMINATOR)
    return fraction if abs(fraction - value) < 1e-14 else None


def signed_fraction(value: float) -> str:
    """As a decimal where it is no short fraction."""
    fraction = as_fraction(value)
    if not fraction:
        return signed(value)
    return f"+{fraction}" if fraction > 0 else f"−{-fraction}"


def shortened(names: Sequence[str], room: float, measure: Callable[[str], float]) -> list[str]:
    """The names cut to fit the room. Those that would then look alike lose what they have in common instead."""
    names = [" ".join(name.splitlines()) for name in names]
    short = [_fitted(name, room, measure) for name in names]
    alike = defaultdict(list)
    for k, text in enumerate(short):
        alike[text].append(k)
    for same in alike.values():
        if len(same) > 1:
            for k, text in zip(same, _told_apart([names[k] for k in same], room, measure), strict=True):
                short[k] = text
    return short


def _told_apart(names: Sequence[str], room: float, measure: Callable[[str], float]) -> list[str]:
    start = _shared(names)
    end = _shared([name[start:][::-1] for name in names])
    if max(start, end) < 3:
        return [_fitted(name, room, measure) for name in names]
    head = names[0][:start] if start < 3 else names[0][: min(start - 2, 3)] + "…"
    tail = "…" if end else ""
    cores = shortened([name[start : len(name) - end] for name in names], room - measure(head + tail), measure)
    return [re.sub("…+", "…", head + core + tail) for core in cores]


def _shared(names: Sequence[str]) -> int:
    """How many characters they all start with."""
    differences = (k for k, letters in enumerate(zip(*names, strict=False)) if len(set(letters)) > 1)
    return next(differences, min(map(len, names)))


def _fitted(name: str, room: float, measure: Callable[[str], float]) -> str:
    if not name or measure(name) <= room:
        return name
    kept = min(len(name) - 1, int(len(name) * room / measure(name)) + 2)
    while kept > 1 and measure(_cut(name, kept)) > room:
        kept -= 1
    return _cut(name, max(kept, 1))


def _cut(name: str, kept: int) -> str:
    """Its start and its end, with `kept` characters between them."""
    tail = kept * 2 // 5
    return f"{name[: kept - tail].rstrip()}…{name[len(name) - tail :].lstrip()}"
