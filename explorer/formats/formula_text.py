"""The formula language, as in `(a & b) | ~"near the bay"`.

From the tightest to the loosest, the operators are ~ & | ^ -> <->. _SPELLINGS has the other ways to write them.
A chain of -> groups to the right. # starts a comment. `query_text.py` reads the same language about known features.
"""

import difflib
import re
from collections.abc import Callable, Sequence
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
    "~": ("~", "¬", "not", "!"),
    "&": ("&", "∧", "and", "&&"),
    "|": ("|", "∨", "or", "||"),
    "^": ("^", "⊕", "xor"),
    "->": ("->", "→", "=>"),
    "<->": ("<->", "↔", "<=>"),
    "(": ("(",),
    ")": (")",),
    "true": ("true", "⊤", "1"),
    "false": ("false", "⊥", "0"),
}
_KINDS = {spelling: kind for kind, spellings in _SPELLINGS.items() for spelling in spellings}
_BINARY = (",", "<->", "->", "^", "|", "&")
"""From the loosest to the tightest. Only queries have commas."""
_WORD = re.compile(r"\w[\w.\u0300-\u036f]*")
QUOTED = re.compile(r'"(?:[^"\n]|"")*"|“[^”\n]*”')
_TOKEN = re.compile(rf"\s+|#.*|{QUOTED.pattern}|<[-=]>|[-=]>|&&|\|\||{_WORD.pattern}|.")


class FormulaError(InputError):
    """`start` and `stop` are the places in the text that it is about."""

    start = stop = 0
    cause = ""


@dataclass(frozen=True)
class Token:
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
    tokens = tokens_in(text)
    if names is None:
        names = list(dict.fromkeys(token.text for token in tokens if token.kind == "name"))
        budget.at_most(len(names), budget.MAX_FEATURES, "features")
    leaves = {name: literal(i) for i, name in enumerate(names)}

    def leaf_of(token: Token) -> int:
        if token.text not in leaves:
            raise no_such_feature(text, token, names)
        return leaves[token.text]

    gates = gates_of(text, tokens, len(names), leaf_of)
    if not names:
        raise error_at(text, tokens[0], "a formula needs at least one feature")
    return Formula(gates, tuple(range(len(names))), text, tuple(names))


def gates_of(text: str, tokens: list[Token], n_features: int, leaf_of: Callable[[Token], int]) -> Gates:
    """`leaf_of` gives the literal that a name stands for."""
    if not tokens:
        raise error_at(text, Token("end", "", 0, 0), "the formula is empty")
    end = Token("end", "", tokens[-1].stop, tokens[-1].stop)
    return _Parser(text, [*tokens, end], n_features, leaf_of).whole()


def unquoted(word: str) -> str:
    return word[1:-1].replace('""', '"') if QUOTED.fullmatch(word) else word


def written(name: str) -> str:
    """A feature's name as a formula has it."""
    if _WORD.fullmatch(name) and name.lower() not in _KINDS:
        return name
    return '"' + name.replace('"', '""') + '"'


def renamed(formula: Formula, names: Sequence[str]) -> str:
    """The formula's text, with these names for its features."""
    new, text = dict(zip(formula.names, names, strict=True)), formula.text
    for token in reversed(tokens_in(text)):
        if token.kind == "name" and new[token.text] != token.text:
            text = text[: token.start] + written(new[token.text]) + text[token.stop :]
    return text


def in_symbols(formula: Formula, names: Sequence[str]) -> str:
    """The formula as a book prints it, with these names for its features."""
    new, words = dict(zip(formula.names, names, strict=True)), []
    for token in tokens_in(formula.text):
        if token.kind == "name":
            words.append(written(new[token.text]))
        elif token.kind in _BINARY:
            words.append(f" {_SPELLINGS[token.kind][1]} ")
        else:
            words.append(token.text if token.kind in "()" else _SPELLINGS[token.kind][1])
    return "".join(words)


def of_truth_table(labels: Sequence[int], names: Sequence[str], as_cnf: bool = False) -> str:
    """A short DNF or CNF with these labels, which are in counting order. Terms negate the complement's clauses."""
    inner, outer = (" | ", " & ") if as_cnf else (" & ", " | ")
    empty = {" & ": "true", " | ": "false"}
    ruled_out = 1 - 2 * all_entities(len(names))[np.array(labels) != as_cnf].astype(np.int8)
    parts = []
    for clause in cover.simplify(Cnf(ruled_out)).clauses():
        literals = [("~" if (x < 0) == as_cnf else "") + written(names[abs(x) - 1]) for x in clause]
        parts.append(inner.join(literals) or empty[inner])
    if len(parts) > 1:
        parts = [f"({part})" if inner in part else part for part in parts]
    return outer.join(parts) or empty[outer]


def error_at(text: str, token: Token, cause: str) -> FormulaError:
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


def no_such_feature(text: str, token: Token, names: Sequence[str]) -> FormulaError:
    close = difflib.get_close_matches(token.text[:100], names, n=1, cutoff=0.5)
    hint = f"; did you mean {written(close[0])}?" if close else ""
    return error_at(text, token, f"no feature is named {token.text[:100]!r}{hint}")


def tokens_in(text: str) -> list[Token]:
    starts = [match.start() for match in _TOKEN.finditer(text) if not match[0].isspace() and match[0][0] != "#"]
    return [token_at(text, start) for start in starts]


def token_at(text: str, start: int) -> Token:
    match = _TOKEN.match(text, start)
    assert match
    word = match[0]
    token = Token("name", unquoted(word), *match.span())
    if "\ufffd" in word or "\0" in word:
        raise error_at(text, token, "this is not UTF-8 text; save the file as UTF-8")
    if word.lower() in _KINDS:
        return Token(_KINDS[word.lower()], word, *match.span())
    if word in ('"', "“"):
        raise error_at(text, token, "this quotation mark is never closed")
    if not token.text.strip():
        raise error_at(text, token, "a name can't be empty")
    if not _WORD.fullmatch(word) and not QUOTED.fullmatch(word):
        cause = f"{word!r} is no operator; write ~ & | ^ -> <->, and put a name with such signs in double quotes"
        raise error_at(text, token, cause)
    return token


class _Parser:
    """Recursive descent, which builds gates as it goes."""

    def __init__(self, text: str, tokens: list[Token], n_features: int, leaf_of: Callable[[Token], int]) -> None:
        self.text, self.tokens, self.place = text, tokens, 0
        self.n_features, self.leaf_of = n_features, leaf_of
        self.builder = GateBuilder(n_features, "formula")

    def whole(self) -> Gates:
        root = self._expression(0)
        token = self._take()
        if token.kind == ")":
            raise error_at(self.text, token, "this bracket was never opened")
        if token.kind != "end":
            raise self._operator_missing(token)
        return without_idle_gates(Gates(self.n_features, self.builder.table(), root))

    def _take(self) -> Token:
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
            node = self.leaf_of(token)
        elif token.kind in ("true", "false"):
            node = TRUE if token.kind == "true" else FALSE
        elif token.kind == "end":
            raise error_at(self.text, token, f"the formula ends after {self.tokens[-2].text!r}; a name must follow")
        else:
            raise error_at(self.text, token, f"expected a name, ~ or (, but found {token.text!r}")
        return self.builder.negate(node) if negated else node

    def _bracketed(self, opening: Token, nesting: int) -> int:
        if nesting > MAX_NESTING:
            raise LimitError(f"the formula's brackets are nested more than {MAX_NESTING} deep")
        node, closing = self._expression(nesting), self._take()
        if closing.kind == "end":
            raise error_at(self.text, opening, "this bracket is never closed")
        if closing.kind != ")":
            raise self._operator_missing(closing)
        return node

    def _operator_missing(self, token: Token) -> FormulaError:
        hint = "; a name with spaces goes in double quotes" if token.kind == "name" else ""
        return error_at(self.text, token, f"an operator is missing before {token.text!r}{hint}")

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
        if loosest in ("&", ","):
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
