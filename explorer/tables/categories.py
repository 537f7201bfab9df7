"""When two spellings are one category. 'Near Bay' is 'NEAR BAY', but AA is not aa, and 1.1 is not 1.10."""

import itertools
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from explorer.tables import cells, dates
from explorer.tables.columns import Column

UNKNOWN = -1
UNSURE = -2
"""A cell that is spelt almost like a category, in a way that may or may not matter."""


def plain(text: str) -> str:
    """Without the differences that never matter: spacing, and the .0 that pandas puts after whole numbers."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", cells.tidy(text))


def is_word(text: str) -> bool:
    """Whether its letter case is a matter of style, as it is not in a code such as mg, AAA or AaBb."""
    if text.casefold() in ("yes", "no"):
        return True
    letters = "".join(filter(str.isalpha, unicodedata.normalize("NFD", text.casefold())))
    if len(letters) < 3 or all(len(list(run)) > 1 for _, run in itertools.groupby(letters)):
        return False
    pronounceable = any(letter in "aeiouy" or not letter.isascii() for letter in letters)
    return pronounceable and all(map(_is_cased_plainly, re.findall(r"[^\W\d_]+", text)))


def _is_cased_plainly(word: str) -> bool:
    return word in (word.lower(), word.upper(), word.capitalize())


def spellings(column: Column) -> tuple[list[list[str]], int]:
    """Each category's spellings, the commonest first, and the number of empty cells."""
    words, codes = column.levels()
    counts: Counter[str] = Counter()
    empty = _empty_words(column, words)
    for word, count in zip(words, np.bincount(codes).tolist(), strict=True):
        if word not in empty:
            counts[plain(word)] += count
    alike: dict[str, list[str]] = defaultdict(list)
    for word in sorted(counts, key=lambda word: (-counts[word], word)):
        alike[cells.folded(word)].append(word)
    has_codes = any(len(variants) > 1 and not all(map(is_word, variants)) for variants in alike.values())
    case_matters = has_codes or column.nominal
    found = [[word] for word in counts] if case_matters else list(alike.values())
    return found, len(codes) - counts.total()


def _empty_words(column: Column, words: list[str]) -> set[str]:
    if column.is_numeric:
        return {word for word in words if not cells.has_value(word)}
    if column.nominal:
        return {""}
    empty = set(filter(cells.is_empty, words))
    others = [word for word in words if word not in empty][:200]
    if column.doubt or all(cells.bit(word) is not None or dates.resembles_date(word) for word in others):
        return empty
    return empty - cells.ALSO_WORDS


def matched(column: Column, categories: Sequence[str]) -> np.ndarray:
    """For each row, the index of its category, UNKNOWN or UNSURE."""
    exact = {plain(category): k for k, category in enumerate(categories)}
    exact |= {category: k for k, category in enumerate(categories)}
    alike: dict[str, list[int]] = defaultdict(list)
    for k, category in enumerate(categories):
        alike[cells.category_key(category)].append(k)
    yes_or_no = all(cells.bit(category) is not None for category in categories)
    words, codes = column.levels()
    n_spellings = Counter(map(cells.category_key, set(map(plain, words))))

    def match(word: str) -> int:
        for spelling in (word, plain(word), word.removeprefix("'")):  # exports put an apostrophe before -1 and =x
            if spelling in exact:
                return exact[spelling]
        key = cells.category_key(word)
        if len(alike[key]) != 1:
            return UNKNOWN
        [k] = alike[key]
        word, category = plain(word), plain(categories[k])
        both_numbers = cells.has_value(word) and cells.has_value(category)
        if (yes_or_no and not both_numbers) or (cells.folded(word) == cells.folded(category) and is_word(word)):
            return k
        if n_spellings[key] > 1:  # the column itself tells these spellings apart
            return UNKNOWN
        return k if both_numbers else UNSURE

    return np.array([match(word) for word in words], dtype=np.int64)[codes]
