"""The text within a line. A `str` is always plain text, whoever typed it, and only a `Span` has a style."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from explorer.words import INDEXED

SpanStyle = Literal["plain", "bold", "sub", "sup", "yes", "no", "dim", "mark", "unbroken", "link"]
NBSP = "\u00a0"
_SHORT = 36
"""Characters that any line can hold."""


@dataclass(frozen=True, slots=True)
class Span:
    style: SpanStyle
    parts: tuple["Inline", ...]
    target: str = ""
    """Of a link: what the view is told when it is clicked. Files have no links."""

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


Inline = str | Span
"""A newline in it breaks the line."""


def line(*parts: Inline) -> Span:
    return Span("plain", parts)


def bold(*parts: Inline) -> Span:
    return Span("bold", parts)


def sub(*parts: Inline) -> Span:
    return Span("sub", parts)


def sup(*parts: Inline) -> Span:
    return Span("sup", parts)


def dim(*parts: Inline) -> Span:
    """An aside."""
    return Span("dim", parts)


def mark(*parts: Inline) -> Span:
    """What is selected, or what a step changed."""
    return Span("mark", parts)


def link(target: str, *parts: Inline) -> Span:
    return Span("link", parts, target)


def truth(value: bool | None, *parts: Inline) -> Span:
    """In the look of what is true or false for the entity. None is for no entity."""
    return line(*parts) if value is None else Span("yes" if value else "no", parts)


def unbroken(*parts: Inline) -> Span:
    """Kept on one line, if it is short."""
    return Span("unbroken" if sum(len(str(part)) for part in parts) <= _SHORT else "plain", parts)


def name(text: str) -> Inline:
    """Of a feature, a neuron or a gate. x1 is set as x₁, in a way that a search for x1 still finds."""
    if found := INDEXED.fullmatch(text):
        return line(found[1], sub(found[2]), found[3])
    text = " ".join(text.splitlines())
    return unbroken(text) if " " in text else text


def joined(between: Inline, items: Iterable[Inline]) -> Span:
    parts: list[Inline] = []
    for item in items:
        parts += (between, item)
    return line(*parts[1:])


def listing(names: Sequence[str], most: int = 12) -> Inline:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return line(joined(", ", map(name, names[:most])), more) if names else ""
