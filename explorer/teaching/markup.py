"""Small pieces of HTML. Names pass through `escape` here, and nowhere go in raw."""

from collections.abc import Collection, Iterable, Sequence
from html import escape

import numpy as np

from explorer.logic.leaves import TRUE, feature_of, from_dimacs, holds, leaf_text


def span(style: str, inner: str) -> str:
    return f'<span class="{style}">{inner}</span>' if style else inner


def mark(inner: str) -> str:
    return span("mark", inner)


def unbroken(text: str) -> str:
    """A short piece of formula stays on one line."""
    return text.replace(" ", "&nbsp;") if len(text) <= 28 and "<" not in text else text


def truth(value: bool | None, inner: str) -> str:
    if value is None:
        return inner
    return span("yes" if value else "no", inner)


def paragraphs(*texts: str) -> str:
    return "".join(text if text.startswith(("<table", "<h", "<p")) else f"<p>{text}</p>" for text in texts if text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Cells are HTML. The first column is aligned left, and the others right."""

    def line(tag: str, cells: Sequence[object]) -> str:
        aligned = (f'<{tag} align="{"right" if k else "left"}">{cell}</{tag}>' for k, cell in enumerate(cells))
        return f"<tr>{''.join(aligned)}</tr>"

    return f'<table cellspacing="0">{line("th", header)}{"".join(line("td", row) for row in rows)}</table>'


def listing(names: Sequence[str], most: int = 12) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return escape(", ".join(names[:most])) + more


def name(text: str) -> str:
    """A line breaks between names, and not inside one that a line can hold."""
    return span("name", escape(text)) if " " in text and len(text) <= 36 else escape(text)


def leaf(node: int, names: Sequence[str], entity: np.ndarray | None = None, marked: Collection[str] = ()) -> str:
    text = name(leaf_text(node, names))
    if node > TRUE and names[feature_of(node)] in marked:
        text = mark(text)
    return truth(None if entity is None else holds(node, entity), text)


def leaves_of(literals: Iterable[int]) -> list[int]:
    """From DIMACS literals."""
    return [from_dimacs(signed) for signed in sorted(literals, key=abs)]


def clause(literals: Iterable[int], names: Sequence[str], entity: np.ndarray | None = None) -> str:
    return f"({' ∨ '.join(leaf(node, names, entity) for node in leaves_of(literals)) or '⊥'})"


def clauses(some: Sequence[Iterable[int]], total: int, names: Sequence[str], entity: np.ndarray | None = None) -> str:
    """The first few of `total` clauses."""
    more = span("dim", f" ∧ … {total - len(some):,} more") if total > len(some) else ""
    return (" ∧ ".join(clause(literals, names, entity) for literals in some) or "⊤") + more
