"""The formula language, as in `(a & b) | ~"near the bay"`.

From the tightest to the loosest, the operators are ~ & | ^ -> <->. They can also be written ¬ ∧ ∨ ⊕ → ↔, and the
first four as not, and, or, xor. A chain of -> groups to the right. # starts a comment.
"""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from explorer import budget
from explorer.errors import InputError, LimitError
from explorer.logic.compilers import cover
from explorer.logic.gates import GateBuilder, Gates
from explorer.logic.given import Formula, in_pairs, without_idle_gates
from explorer.logic.leaves import FALSE, TRUE, literal
from explorer.model.cnf import Cnf
from explorer.model.entities import all_entities
from explorer.model.model import Model

MAX_CHARACTERS = 100_000
MAX_NESTING = 100

_SPELLINGS = {
    "~": ("~", "¬", "not"),
    "&": ("&", "∧", "and"),
    "|": ("|", "∨", "or"),
    "^": ("^", "⊕", "xor"),
    "->": ("->", "→"),
    "<->": ("<->", "↔"),
    "(": ("(",),
    ")": (")",),
    "true": ("true", "⊤", "1"),
    "false": ("false", "⊥", "0"),
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
_BINARY = ("<->", "->", "^", "|", "&")
"""From the loosest to the tightest."""
_WORD = re.compile(r"\w[\w.\u0300-\u036f]*")
_TOKEN = re.compile(rf'\s+|#.*|"(?:[^"\n]|"")*"|“[^”\n]*”|<->|->|{_WORD.pattern}|.')


class FormulaError(InputError):
    """`start` and `stop` are the places in the text that it is about."""

    start = stop = 0
    cause = ""


@dataclass(frozen=True)
class _Token:
    kind: str
    """A key of _SPELLINGS, "name" or "end"."""
    text: str
    start: int
    stop: int


def read(path: Path) -> Model:
    return model_of(path.read_text(encoding="utf-8-sig", errors="replace"), path.stem)


def model_of(text: str, name: str = "Formula", names: Sequence[str] | None = None) -> Model:
    formula = parse(text, names)
    return Model.of(formula, name).renamed(formula.names)


def parse(text: str, names: Sequence[str] | None = None) -> Formula:
    """The features are `names`, or else those of the text in the order in which they first appear."""
    budget.at_most(len(text), MAX_CHARACTERS, "characters in a formula")
    tokens = _tokens(text)
    if tokens[0].kind == "end":
        raise _error(text, tokens[0], "the formula is empty")
    if names is None:
        names = list(dict.fromkeys(token.text for token in tokens if token.kind == "name"))
        budget.at_most(len(names), budget.MAX_FEATURES, "features")
    gates = _Parser(text, tokens, names).whole()
    if not names:
        raise _error(text, tokens[0], "a formula needs at least one feature")
    return Formula(gates, tuple(range(len(names))), text, tuple(names))


def written(name: str) -> str:
    """A feature's name as a formula has it."""
    if _WORD.fullmatch(name) and name.lower() not in _KINDS:
        return name
    return '"' + name.replace('"', '""') + '"'


def renamed(formula: Formula, names: Sequence[str]) -> str:
    """The formula's text, with these names for its features."""
    new, text = dict(zip(formula.names, names, strict=True)), formula.text
    for token in reversed(_tokens(text)):
        if token.kind == "name" and new[token.text] != token.text:
            text = text[: token.start] + written(new[token.text]) + text[token.stop :]
    return text


def in_symbols(formula: Formula, names: Sequence[str]) -> str:
    """The formula as a book prints it, with these names for its features."""
    new, words = dict(zip(formula.names, names, strict=True)), []
    for token in _tokens(formula.text)[:-1]:
        if token.kind == "name":
            words.append(written(new[token.text]))
        elif token.kind in _BINARY:
            words.append(f" {_SPELLINGS[token.kind][1]} ")
        else:
            words.append(token.text if token.kind in "()" else _SPELLINGS[token.kind][1])
    return "".join(words)


def of_truth_table(labels: Sequence[int], names: Sequence[str]) -> str:
    """A short DNF with these labels, which are in counting order. Its terms negate the clauses of the complement."""
    ruled_out = 1 - 2 * all_entities(len(names))[np.flatnonzero(labels)].astype(np.int8)
    terms = []
    for clause in cover.simplify(Cnf(ruled_out)).clauses():
        literals = [written(names[-x - 1]) if x < 0 else "~" + written(names[x - 1]) for x in clause]
        terms.append(" & ".join(literals) or "true")
    if len(terms) > 1:
        terms = [f"({term})" if " & " in term else term for term in terms]
    return " | ".join(terms) or "false"


def _error(text: str, token: _Token, cause: str) -> FormulaError:
    """With the line, or a stretch of a long one, and carets under the token."""
    line_start = text.rfind("\n", 0, token.start) + 1
    line, column = text[line_start:].partition("\n")[0], token.start - line_start
    skipped = max(0, column - 50)
    shown = "".join(c if c.isprintable() else " " for c in line[skipped : column + 30])
    carets = " " * (column - skipped) + "^" * min(30, max(1, token.stop - token.start))
    number = text.count("\n", 0, token.start) + 1
    error = FormulaError(f"line {number}, column {column + 1}: {cause}\n  {shown}\n  {carets}")
    error.start, error.stop, error.cause = token.start, token.stop, cause
    return error


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        word = match[0]
        if word.isspace() or word[0] == "#":
            continue
        token = _Token("name", word, *match.span())
        if "\ufffd" in word or "\0" in word:
            raise _error(text, token, "this is not UTF-8 text; save the file as UTF-8")
        if word.lower() in _KINDS:
            token = _Token(_KINDS[word.lower()], word, *match.span())
        elif word in ('"', "“"):
            raise _error(text, token, "this quotation mark is never closed")
        elif word[0] in '"“':
            token = _Token("name", word[1:-1].replace('""', '"'), *match.span())
            if not token.text.strip():
                raise _error(text, token, "a name can't be empty")
        elif not _WORD.fullmatch(word):
            cause = f"{word!r} is no operator; write ~ & | ^ -> <->, and put a name with such signs in double quotes"
            raise _error(text, token, cause)
        tokens.append(token)
    end = tokens[-1].stop if tokens else 0
    return [*tokens, _Token("end", "", end, end)]


class _Parser:
    """Recursive descent, which builds gates as it goes."""

    def __init__(self, text: str, tokens: list[_Token], names: Sequence[str]) -> None:
        self.text, self.tokens, self.place = text, tokens, 0
        self.features = {name: i for i, name in enumerate(names)}
        self.builder = GateBuilder(len(names), "formula")

    def whole(self) -> Gates:
        root = self._expression(0)
        token = self._take()
        if token.kind == ")":
            raise _error(self.text, token, "this bracket was never opened")
        if token.kind != "end":
            raise self._operator_missing(token)
        return without_idle_gates(Gates(len(self.features), self.builder.table(), root))

    def _take(self) -> _Token:
        self.place += 1
        return self.tokens[self.place - 1]

    def _expression(self, nesting: int) -> int:
        operands, operators = [self._operand(nesting)], []
        while self.tokens[self.place].kind in _BINARY:
            operators.append(self._take().kind)
            operands.append(self._operand(nesting))
        return self._joined(operands, operators)

    def _operand(self, nesting: int) -> int:
        negated, token = False, self._take()
        while token.kind == "~":
            negated, token = not negated, self._take()
        if token.kind == "(":
            node = self._bracketed(token, nesting + 1)
        elif token.kind == "name":
            node = literal(self._feature(token))
        elif token.kind in ("true", "false"):
            node = TRUE if token.kind == "true" else FALSE
        elif token.kind == "end":
            raise _error(self.text, token, f"the formula ends after {self.tokens[-2].text!r}; a name must follow")
        else:
            raise _error(self.text, token, f"expected a name, ~ or (, but found {token.text!r}")
        return self.builder.negate(node) if negated else node

    def _bracketed(self, opening: _Token, nesting: int) -> int:
        if nesting > MAX_NESTING:
            raise LimitError(f"the formula's brackets are nested more than {MAX_NESTING} deep")
        node, closing = self._expression(nesting), self._take()
        if closing.kind == "end":
            raise _error(self.text, opening, "this bracket is never closed")
        if closing.kind != ")":
            raise self._operator_missing(closing)
        return node

    def _feature(self, token: _Token) -> int:
        if token.text not in self.features:
            close = difflib.get_close_matches(token.text[:100], self.features, n=1, cutoff=0.5)
            hint = f"; did you mean {written(close[0])}?" if close else ""
            raise _error(self.text, token, f"no feature is named {token.text!r}{hint}")
        return self.features[token.text]

    def _operator_missing(self, token: _Token) -> FormulaError:
        hint = "; a name with spaces goes in double quotes" if token.kind == "name" else ""
        return _error(self.text, token, f"an operator is missing before {token.text!r}{hint}")

    def _joined(self, operands: list[int], operators: list[str]) -> int:
        """Split at the loosest operator that is there, and join the parts with it."""
        if not operators:
            return operands[0]
        loosest = min(operators, key=_BINARY.index)
        parts, start = [], 0
        for stop in [k for k, operator in enumerate(operators) if operator == loosest] + [len(operators)]:
            parts.append(self._joined(operands[start : stop + 1], operators[start:stop]))
            start = stop + 1
        builder = self.builder
        if loosest == "&":
            return in_pairs(builder.conjoin, parts, TRUE)
        if loosest == "|":
            return in_pairs(builder.disjoin, parts, FALSE)
        if loosest == "->":  # a → (b → c) is ¬a ∨ ¬b ∨ c
            return in_pairs(builder.disjoin, [*map(builder.negate, parts[:-1]), parts[-1]], FALSE)
        if loosest == "^":
            return in_pairs(self._differ, parts, FALSE)
        return in_pairs(self._agree, parts, TRUE)

    def _differ(self, a: int, b: int) -> int:
        builder = self.builder
        return builder.disjoin(builder.conjoin(a, builder.negate(b)), builder.conjoin(builder.negate(a), b))

    def _agree(self, a: int, b: int) -> int:
        builder = self.builder
        return builder.disjoin(builder.conjoin(a, b), builder.conjoin(builder.negate(a), builder.negate(b)))
