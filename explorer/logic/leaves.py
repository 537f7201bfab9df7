"""The node numbers that formulas, SDDs and circuits share: ⊥, ⊤, ¬x1, x1, ¬x2, x2, …, then inner nodes."""

import re
from collections.abc import Callable, Sequence

import numpy as np

FALSE, TRUE = 0, 1
_OPPOSITES = {">": "≤", "≥": "<", "<": "≥", "≤": ">", ">=": "<", "<=": ">", "=": "≠", "≠": "="}
_COMPARISON = re.compile(r"([^<>≤≥=≠]+) (>=|<=|[<>≤≥=≠]) ([-+−]?[\d.,]+(?:e[-+]?\d+)?)")


def literal(feature: int, positive: bool = True) -> int:
    return 2 + 2 * feature + positive


def feature_of(leaf: int) -> int:
    return leaf // 2 - 1


def is_positive(leaf: int) -> bool:
    return bool(leaf & 1)


def to_dimacs(leaf: int) -> int:
    return (feature_of(leaf) + 1) * (1 if is_positive(leaf) else -1)


def from_dimacs(signed: int) -> int:
    return literal(abs(signed) - 1, signed > 0)


def leaf_count(n_features: int) -> int:
    return 2 + 2 * n_features


def holds(leaf: int, entity: np.ndarray) -> bool:
    if leaf <= TRUE:
        return leaf == TRUE
    return bool(entity[feature_of(leaf)]) == is_positive(leaf)


def leaf_text(leaf: int, names: Sequence[str]) -> str:
    if leaf <= TRUE:
        return "⊥⊤"[leaf]
    name = names[feature_of(leaf)]
    return name if is_positive(leaf) else negation_text(name)


def negation_text(name: str) -> str:
    """For people to read: ¬x1 or ¬(NEAR BAY). A comparison turns into its opposite, such as age ≤ 40."""
    if re.fullmatch(r"[\w.]+", name):
        return f"¬{name}"
    comparison = _COMPARISON.fullmatch(name)
    if comparison and not re.search(r"\b(and|or|not)\b|[∧∨¬&|]", name):
        quantity, relation, bound = comparison.groups()
        return f"{quantity} {_OPPOSITES[relation]} {bound}"
    return f"¬({name})"


def leaf_values(false: object, true: object, negative: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """A value for every leaf, from those of the constants and of each feature's two literals."""
    values = np.empty((leaf_count(len(positive)), *positive.shape[1:]), dtype=positive.dtype)
    values[FALSE], values[TRUE], values[2::2], values[3::2] = false, true, negative, positive
    return values


def predict_bitwise(entities: np.ndarray, evaluate: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Labels, 64 to a machine word. `evaluate` takes a row of words per leaf to the root's words."""
    packed = np.zeros((entities.shape[1], (len(entities) + 63) // 64 * 8), dtype=np.uint8)
    packed[:, : (len(entities) + 7) // 8] = np.packbits(np.ascontiguousarray(entities.T), axis=1)
    words = packed.view(np.uint64)
    root = evaluate(leaf_values(0, 2**64 - 1, ~words, words))
    return np.unpackbits(root.view(np.uint8), count=len(entities))
