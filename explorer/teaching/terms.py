"""Finds the glossary's terms in a text, so that each can open its definition where it stands."""

import re
from collections.abc import Iterator
from functools import cache

from explorer.runtime import paths

_ENTRIES = {
    "Binary neural network": "BNN|^Network$",
    "Entity": "entity|entities",
    "Convenient input": "convenient",
    "M(k, t)": r"M\(k, t",
    "Literal": "literals?|clauses?|CNF",
    "DNF": "DNF",
    "Subsumed": "subsume[ds]",
    "SDD": "SDD|decision nodes?",
    "Vtree": "vtree|right-linear",
    "dDBC": "dDBC|deterministic|decomposable|smooth(?:ing)?|fan-in|^Circuit$",
    "Player": "players?|coalitions?",
    "Shap score": "Shap|Banzhaf|base value",
    "γ and δ": "γ",
    "Black box": "black box|open box",
    "Marginals": "marginals",
    "One-hot group": "one-hot",
    "Sufficient reason": "sufficient reasons?",
}
"""How an entry of the glossary starts, and the words that mean it. Words with an everyday sense are left out."""
_TERMS = re.compile("|".join(rf"\b({words})\b" for words in _ENTRIES.values()), re.IGNORECASE)


@cache
def _definitions() -> list[str]:
    entries = (paths.RESOURCES / "help" / "glossary.md").read_text(encoding="utf-8").split("\n\n")
    return [next(entry for entry in entries if entry.startswith(f"**{start}")).strip() for start in _ENTRIES]


def first_mentions(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each term first starts and ends, and its definition in Markdown."""
    seen = set()
    for found in _TERMS.finditer(text):
        if found.lastindex and found.lastindex not in seen:
            seen.add(found.lastindex)
            yield *found.span(), _definitions()[found.lastindex - 1]
