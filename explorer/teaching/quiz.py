"""Checks what a student has answered. A key is plain data, and checking against it compiles nothing.

key = FormulaKey.of(classifier, names, as_cnf=True)
key.check("(x1 | ~x2) & x3")    # a Verdict, or an InputError if the text can't be read
key.solution                    # one right answer, as it could be typed
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from explorer import budget, words
from explorer.errors import InputError
from explorer.formats import formula_text
from explorer.logic.gates import AND, NOT, OR
from explorer.logic.given import Formula
from explorer.model.classifier import Classifier
from explorer.model.entities import all_entities

MAX_FEATURES = 12
"""Of a formula that is asked for. It is checked on every entity."""
MAX_CHARACTERS = 5000
_NUMBER = re.compile(r"[-+]?(\d{1,30}/[1-9]\d{0,30}|\d{1,30}|\d{0,30}[.,](?P<decimals>\d{1,30}))")


@dataclass(frozen=True)
class Verdict:
    right: bool
    reason: str = ""
    """What is wrong, where that can be said without giving the answer away."""


@dataclass(frozen=True)
class NumberKey:
    value: int | float | Fraction
    working: str = ""

    @property
    def solution(self) -> str:
        if isinstance(self.value, int):
            return words.exact_amount(self.value)
        return words.score(float(self.value), fractions=True, sign=False)

    def check(self, typed: str) -> Verdict:
        return Verdict(is_right(typed, self.value))


def is_right(typed: str, answer: int | float | Fraction) -> bool:
    """A fraction or a whole number must be exact. A decimal may be rounded, to two places or more."""
    text = "".join(typed.replace("−", "-").split())
    if isinstance(answer, int) and text.replace(".", ",") == f"{answer:,}":  # with either mark for the thousands
        return True
    is_percent = text.endswith("%")
    number = _NUMBER.fullmatch(text.removesuffix("%"))
    if not number and re.fullmatch(r"\d{1,3}([,.]\d{3})+", text):
        return False
    if not number:
        raise InputError("write a number, such as 3, -1/7 or 0.45")
    places = len(number["decimals"] or "") + 2 * is_percent
    value = Fraction(number[0].replace(",", ".")) / (100 if is_percent else 1)
    rounding = Fraction(1, 2 * 10**places) if places >= 2 else 0
    return abs(value - Fraction(answer)) <= rounding + Fraction(1, 10**12)


@dataclass(frozen=True)
class ChoiceKey:
    """One of a few options, which is given by its text."""

    options: tuple[str, ...]
    right: int

    @property
    def solution(self) -> str:
        return self.options[self.right]

    def check(self, typed: str) -> Verdict:
        if typed not in self.options:
            raise InputError("choose one of the options")
        return Verdict(typed == self.solution)


@dataclass(frozen=True)
class ClickKey:
    """A node or a gate, which is given by its number."""

    node: int
    solution = "the one that is now selected"

    def check(self, typed: str) -> Verdict:
        return Verdict(typed == str(self.node))


@dataclass(frozen=True)
class FormulaKey:
    """Any formula of this function is right. With `as_cnf`, it must also be a CNF."""

    names: tuple[str, ...]
    labels: tuple[int, ...]
    """The truth table, in counting order."""
    as_cnf: bool = False

    @classmethod
    def of(cls, classifier: Classifier, names: Sequence[str], as_cnf: bool = False) -> Self:
        budget.at_most(len(names), MAX_FEATURES, "features in a formula that is asked for")
        return cls(tuple(names), tuple(classifier.predict(all_entities(len(names))).tolist()), as_cnf)

    @property
    def solution(self) -> str:
        text = formula_text.of_truth_table(self.labels, self.names, as_cnf=self.as_cnf)
        return formula_text.in_symbols(formula_text.parse(text, self.names), self.names)

    def check(self, typed: str) -> Verdict:
        formula, entities = self._read(typed), all_entities(len(self.names))
        if self.as_cnf and (flaw := _why_no_cnf(formula)):
            return Verdict(False, f"That is no CNF, since {flaw}. A CNF is an ∧ of clauses, each an ∨ of literals.")
        return compared(formula.predict(entities), np.array(self.labels), entities, self.names)

    def _read(self, typed: str) -> Formula:
        """x₁ may be copied from the screen."""
        budget.at_most(len(typed), MAX_CHARACTERS, "characters in an answer")
        plain = {words.subscripted(name): name for name in self.names} | {name: name for name in self.names}
        try:
            return formula_text.parse(re.sub(r"\w+", lambda word: plain.get(word[0], word[0]), typed), self.names)
        except formula_text.FormulaError as error:
            raise InputError(f"at character {error.start + 1}, {error.cause}") from None


def compared(found: np.ndarray, right: np.ndarray, rows: np.ndarray, names: Sequence[str]) -> Verdict:
    """Of two labels for each row, which starts with the named features. It tells the first row where they differ."""
    differing = np.flatnonzero(found != right)
    if not len(differing):
        return Verdict(True)
    entity, label = rows[differing[0], : len(names)], int(right[differing[0]])
    values = ", ".join(f"{name} = {bit}" for name, bit in zip(names, entity, strict=True))
    return Verdict(False, f"For {values}, yours gives {1 - label}, but it should give {label}.")


def _why_no_cnf(formula: Formula) -> str:
    gates = formula.gates
    for token in formula_text.tokens_in(formula.text):
        if token.kind in ("^", "->", "<->"):
            return f"it uses {token.text}"
    for _, kind, left, right in gates.gates():
        if kind == NOT:
            return "a ¬ stands before a bracket"
        if kind == OR and any(node >= gates.first and gates.gate(node)[0] == AND for node in (left, right)):
            return "an ∧ stands inside an ∨"
    return ""


Key = NumberKey | ChoiceKey | ClickKey | FormulaKey
