"""The glossary: its entries, a search through them, and its terms where a text mentions them."""

import re
from collections.abc import Iterator
from functools import cache

from explorer.runtime import paths

_MENTIONS = {
    "#P": "#P(?:-hard)?",
    "Banzhaf value": "Banzhaf",
    "Base value": "base value",
    "Black box, open box": "black box|open box",
    "BNN": "BNN|^Network$",
    "Circuit": "^Circuit$",
    "Clause": "clauses?",
    "CNF": "CNF",
    "Coalition": "coalitions?",
    "Contrastive explanation": "contrastive explanations?",
    "Convenient input, d": "convenient",
    "d-DNNF": "d-DNNF",
    "dDBC": "dDBC",
    "Decomposable": "decomposable",
    "Deterministic": "deterministic",
    "DNF": "DNF",
    "Entity": "entity|entities",
    "Fan-in": "fan-in",
    "Gradient method": "gradient method",
    "Literal": "literals?",
    "M(k, t)": r"M\(k, t",
    "Marginals": "marginals",
    "OBDD": "OBDD",
    "One-hot group": "one-hot",
    "Player": "players?",
    "SDD": "SDD|decision nodes?",
    "Shap score": "Shap",
    "Smooth": "smooth(?:ing)?",
    "Subsumed": "subsume[ds]",
    "Sufficient reason": "sufficient reasons?",
    "Vtree": "vtree|right-linear",
    "γ and δ": "γ",
}
"""A term of the glossary, and the words that mean it. Words with an everyday sense are left out."""
_TERMS = re.compile(r"(?<!\w)(?:" + "|".join(f"({words})" for words in _MENTIONS.values()) + r")\b", re.IGNORECASE)


@cache
def glossary() -> dict[str, str]:
    """Each term's entry in Markdown, in alphabetical order."""
    entries = (paths.RESOURCES / "help" / "glossary.md").read_text(encoding="utf-8").strip().split("\n\n")
    return {entry.split("**")[1].removesuffix("."): entry for entry in entries}


def search(query: str) -> list[str]:
    """The entries that have all its words. Those that have them in their term come first."""

    def has_words(text: str) -> bool:
        return all(word in text.replace("**", "").casefold() for word in query.casefold().split())

    found = [term for term, entry in glossary().items() if has_words(entry)]
    return [glossary()[term] for term in sorted(found, key=lambda term: not has_words(term))]


def first_mentions(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each term first starts and ends, and its definition in Markdown."""
    seen, terms = set(), list(_MENTIONS)
    for found in _TERMS.finditer(text):
        if found.lastindex and found.lastindex not in seen:
            seen.add(found.lastindex)
            yield *found.span(), glossary()[terms[found.lastindex - 1]]
