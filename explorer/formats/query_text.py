"""Queries: formulas about features that are already known, as in `households ≤ 500 & not NEAR BAY`.

The clause search, the table's filter and Count all read them. Since the names are known, a literal can be written
just as it is displayed, with no quotes. A comma is the loosest &, and - is ~.
"""

import bisect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from explorer import budget
from explorer.errors import ExplorerError
from explorer.formats import formula_text
from explorer.formats.formula_text import QUOTED, FormulaError, Token, unquoted
from explorer.logic.gates import AND, NOT, Gates
from explorer.logic.given import Formula
from explorer.logic.leaves import FALSE, TRUE, feature_of, is_positive, literal, negation_text

_Meaning = TypeVar("_Meaning")
_RELATIONS = {"<=": "≤", ">=": "≥", "!=": "≠", "==": "="}
_RELATION = re.compile(r"(?<!\s)\s*+(?!<->|<=>|=>)([<>!=]=|(?<![-=])>|[<=≤≥≠])\s*")
_AFTER_OPERAND = r"[&|^,)∧∨⊕→↔]|<[-=]>|[-=]>|(?<![\w.])(?:and|or|xor)(?![\w.])"
_OPERATOR = re.compile(rf"{_AFTER_OPERAND}|[(~¬!]|not(?![\w.])", re.IGNORECASE)
_CONSTANT = re.compile("true|false|[⊤⊥10]", re.IGNORECASE)
_END = re.compile(rf"(?<=\S)(?=\s*+(?:$|#|{_AFTER_OPERAND}))", re.IGNORECASE)
"""A place where an operand may end."""


@dataclass(frozen=True)
class Term:
    """An operand that is no literal: some words, or a column that is compared with a value."""

    subject: str
    relation: str = ""
    """One of < ≤ = ≠ ≥ >, or nothing."""
    value: str = ""


@dataclass(frozen=True)
class Query:
    text: str
    names: tuple[str, ...]
    terms: Mapping[Term, Token]
    gates: Gates
    """Over the features, and then the terms."""

    def unknown(self, term: Term) -> FormulaError:
        return formula_text.no_such_feature(self.text, self.terms[term], self.names)

    def select(self, n_items: int, test: Callable[[int | Term, bool], np.ndarray]) -> np.ndarray:
        """Which items match. `test(operand, positive)` says that for a feature or a term, and for its negation.

        Negations are pushed down to the operands, since a clause without x need not have ¬x.
        """
        operands: list[int | Term] = [*range(len(self.names)), *self.terms]
        everything = np.packbits(np.ones(n_items, dtype=bool))
        budget.reserve(4 * len(everything) * len(self.gates), "the query")
        matches = {TRUE: (everything, ~everything), FALSE: (~everything, everything)}

        def pair(node: int) -> tuple[np.ndarray, np.ndarray]:
            """The items that match a node, and those that match its negation."""
            if node not in matches:
                operand, sign = operands[feature_of(node)], is_positive(node)
                matches[node] = np.packbits(test(operand, sign)), np.packbits(test(operand, not sign))
            return matches[node]

        for node, kind, left, right in self.gates.gates():
            (a, not_a), (b, not_b) = pair(left), pair(right)
            if kind == NOT:
                matches[node] = not_a, a
            elif kind == AND:
                matches[node] = a & b, not_a | not_b
            else:
                matches[node] = a | b, not_a & not_b
        return np.unpackbits(pair(self.gates.root)[0], count=n_items).astype(bool)


def parse(text: str, names: Sequence[str], columns: Iterable[str] = (), values: Iterable[str] = ()) -> Query:
    """`columns` can be compared with a value. Those of the `values` need no quotes, whatever signs they have."""
    budget.at_most(len(text), formula_text.MAX_CHARACTERS, "characters in a formula")
    scanner = _Scanner(text, names, columns, values)
    tokens = scanner.tokens()
    gates = formula_text.gates_of(text, tokens, len(names) + len(scanner.terms), scanner.leaves.__getitem__)
    return Query(text, tuple(names), scanner.terms, gates)


def condition(text: str, names: Sequence[str]) -> Formula:
    """A query about nothing but the features."""
    query = parse(text, names)
    if query.terms:
        raise query.unknown(next(iter(query.terms)))
    return Formula(query.gates, tuple(range(len(names))), text, tuple(names))


def complaint(error: ExplorerError) -> str:
    """One sentence, to stand under a query that is being typed."""
    cause = error.cause if isinstance(error, FormulaError) else str(error)
    return cause[:1].upper() + cause[1:] + ("" if cause.endswith("?") else ".")


def plain(text: str) -> str:
    """Without the differences in letter case, in spacing, and between <= and ≤."""
    return " ".join(_RELATION.sub(lambda match: _RELATIONS.get(match[1], match[1]), text).casefold().split())


class _Scanner:
    """Finds each operand by trying the longest text that is known."""

    def __init__(self, text: str, names: Sequence[str], columns: Iterable[str], values: Iterable[str]) -> None:
        self.text, self.n_features = text, len(names)
        self.displayed = {negation_text(name): literal(i, False) for i, name in enumerate(names)}
        self.displayed |= {name: literal(i) for i, name in enumerate(names)}
        self.alike = {plain(shown): leaf for shown, leaf in reversed(self.displayed.items())}
        self.columns = {plain(column): column for column in columns}
        self.values = {plain(value): value for value in values}
        self.reach = 2 * max(map(len, [*self.displayed, *self.columns, *self.values]), default=0) + 10
        self.ends = [match.start() for match in _END.finditer(text)]
        self.relations = [match.start() for match in _RELATION.finditer(text)]
        self.leaves: dict[Token, int] = {}
        self.terms: dict[Term, Token] = {}
        self._numbers: dict[Term, int] = {}

    def tokens(self) -> list[Token]:
        tokens: list[Token] = []
        place = 0
        while True:
            follows_operand = bool(tokens) and tokens[-1].kind in ("name", "true", "false", ")")
            start = len(self.text) - len(self.text[place:].lstrip())
            token = None if follows_operand else self._known_operand(start)
            if not token and self.text.startswith("#", start):
                place = start + len(self.text[start:].partition("\n")[0])
                continue
            if not token and start == len(self.text):
                return tokens
            tokens.append(token or self._other(start, follows_operand))
            place = tokens[-1].stop

    def _known_operand(self, start: int) -> Token | None:
        """A literal as it is displayed, or else a column's comparison, or else a literal in another spelling."""
        if found := self._longest(start, self.ends, self.displayed.get):
            return self._operand(start, *found)
        if column := self._longest(start, self.relations, lambda text: self.columns.get(plain(unquoted(text)))):
            return self._comparison(start, *column)
        if found := self._longest(start, self.ends, lambda text: self.alike.get(plain(text))):
            return self._operand(start, *found)
        return None

    def _comparison(self, start: int, place: int, column: str) -> Token:
        relation = _RELATION.match(self.text, place)
        assert relation
        place = relation.end()
        known = self._longest(place, self.ends, lambda text: self.values.get(plain(text)))
        stop, value = known or self._words(place)
        if stop == place:
            token = Token("name", self.text[start:place], start, place)
            raise formula_text.error_at(self.text, token, f"a value must follow {relation[1]}")
        return self._operand(start, stop, Term(column, _RELATIONS.get(relation[1], relation[1]), value))

    def _other(self, start: int, follows_operand: bool) -> Token:
        """An operator, a constant, a name in quotes, or words that are not known."""
        sign = self.text[start]
        if sign in ",-" and not self.text.startswith("->", start):
            return Token("," if sign == "," else "~", sign, start, start + 1)
        stop, words = self._words(start)
        if follows_operand or _OPERATOR.match(self.text, start) or _CONSTANT.fullmatch(self.text, start, stop):
            return formula_text.token_at(self.text, start)
        if sign in '"“':
            formula_text.token_at(self.text, start)  # which refuses a quotation that is empty or not closed
        return self._operand(start, stop, self.displayed.get(words) or self.alike.get(plain(words)) or Term(words))

    def _words(self, start: int) -> tuple[int, str]:
        """Up to the closing quotation mark, or else up to the next operator."""
        if quoted := QUOTED.match(self.text, start):
            return quoted.end(), unquoted(quoted[0])
        k = bisect.bisect_right(self.ends, start)
        stop = self.ends[k] if k < len(self.ends) else start
        return stop, self.text[start:stop]

    def _longest(
        self, start: int, stops: list[int], meaning: Callable[[str], _Meaning | None]
    ) -> tuple[int, _Meaning] | None:
        near = stops[bisect.bisect_right(stops, start) : bisect.bisect_right(stops, start + self.reach)]
        for stop in reversed(near):
            if (found := meaning(self.text[start:stop])) is not None:
                return stop, found
        return None

    def _operand(self, start: int, stop: int, meaning: int | Term) -> Token:
        token = Token("name", unquoted(self.text[start:stop]), start, stop)
        if isinstance(meaning, Term):
            self.terms.setdefault(meaning, token)
            meaning = literal(self._numbers.setdefault(meaning, self.n_features + len(self._numbers)))
        self.leaves[token] = meaning
        return token
