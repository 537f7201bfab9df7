"""DIMACS CNF, with the comments of the model counting competitions.

Variable i is feature i. With 'c p show' or 'c ind' lines, only the variables listed there are features, and the
others are quantified away. 'c p weight' lines, or PySDD's 'c weights' line, are the model's own distribution.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, counted
from explorer.formats.comments import Comments, describe, name_comments
from explorer.logic.given import GivenSdd
from explorer.model.cnf import Cnf
from explorer.model.model import Model

_HEADER = re.compile(r"p\s+cnf\s+(\d{1,18})\s+(\d{1,18})", re.IGNORECASE)
_SHOW = re.compile(r"c\s+(p\s+show)\b(.*)|c\s+(ind)\s([-\d\s,]+)", re.IGNORECASE)
_WEIGHT = re.compile(r"c\s+p\s+weight\b(.*)", re.IGNORECASE)
_ALL_WEIGHTS = re.compile(r"c\s+weights\s+([-+−.\d][-+−.\d\se/]*)", re.IGNORECASE)
_WEIGHT_FIELDS = re.compile(r"([-+]?\d{1,18})\s+\+?(\d{1,99}/\d{1,99}|[\d.]{1,400}(?:[eE][-+]?\d{1,3})?)(?:\s+0)?")


def read(path: Path) -> Model:
    # Comments come in any encoding, and only those that name a variable matter.
    return from_text(path.read_text(encoding="utf-8-sig", errors="replace"), path.stem)


def from_text(text: str, name: str) -> Model:
    with budget.reading():
        n, clauses, comments = _parse(text)
        shown = _shown(comments, n)
        budget.at_most(len(shown), budget.MAX_FEATURES, "variables")
        weights = _probabilities(comments, n, shown)
        cnf = Cnf.from_clauses(n, clauses) if len(shown) == n else None
    if cnf is not None:
        model = Model.of(cnf, name)
    else:
        from explorer.logic.compilers.projection import project  # it loads numba

        model = Model.of(GivenSdd(project(clauses, shown)), name)
    return replace(describe(model, shown, comments), weights=weights)


def _parse(text: str) -> tuple[int, list[list[int]], Comments]:
    """The number of variables, the clauses, and the comments with their lines."""
    comments: Comments = []
    clauses: list[list[int]] = []
    clause: list[int] = []
    n = promised = last = unreported = 0
    # A line and its clause take about 150 bytes, and a literal 40.
    budget.reserve(150 * text.count("\n") + 40 * text.count(" "), "reading the clauses")
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if (unreported := unreported + len(line) + 1) > 2**18:
            unreported = 0
            budget.tick("Reading clauses", len(clauses) / max(promised, len(clauses), 1))
        if line in ("%", "\x1a"):  # SATLIB's files end with '%' and a stray 0
            break
        if not line:
            continue
        if line[0] in "cC":
            comments.append((number, line))
            continue
        if not n:
            n, promised = _header(line, number)
            continue
        last = number
        for literal in _literals(line, number, n):
            if literal:
                clause.append(literal)
            else:
                clauses.append(clause)
                clause = []
    if not n:
        raise InputError("the line 'p cnf VARIABLES CLAUSES' is missing")
    if clause:
        raise InputError(f"line {last}: the last clause has no closing 0, so the file may have been cut off")
    if len(clauses) != promised:
        hint = ", so it may have been cut off" if len(clauses) < promised else ""
        raise InputError(
            f"the 'p cnf' line promises {counted(promised, 'clause')}; the file has {len(clauses):,}{hint}"
        )
    return n, clauses, comments


def _shown(comments: Comments, n: int) -> Sequence[int]:
    """The variables that are features, in ascending order."""
    lists: dict[str, set[int]] = {}
    last = 0
    for number, line in comments:
        if match := _SHOW.fullmatch(line):
            words, last = (match[2] or match[4] or "").replace(",", " ").split(), number
            for word in words:
                if not (word.isascii() and word.isdigit() and len(word) <= 18 and int(word) <= n):
                    raise InputError(f"line {number}: {word[:40]!r} is not one of the {counted(n, 'variable')}")
            lists.setdefault("show" if match[1] else "ind", set()).update(map(int, words))
    if not lists:
        return range(1, n + 1)
    shown, *others = (sorted(variables - {0}) for variables in lists.values())
    if others and others[0] != shown:
        raise InputError(f"line {last}: 'c p show' and 'c ind' list different variables; keep one of them")
    if not shown:
        raise InputError(f"line {last}: no variable is shown, and a model needs at least one")
    return shown


def _probabilities(comments: Comments, n: int, shown: Sequence[int]) -> tuple[float, ...]:
    """w(x) / (w(x) + w(¬x)) for each feature. A weight that stands alone leaves the rest of 1 to its negation."""
    weights: dict[int, Fraction] = {}
    lines: dict[int, int] = {}
    for number, line in comments:
        for text in _weighed_literals(line, number, n):
            x, weight = _weight(text.strip().replace("−", "-"), number, n)
            if weights.setdefault(x, weight) != weight:
                raise InputError(f"line {number}: literal {x} has another weight already")
            lines[abs(x)] = number
    found = {}
    for x, number in lines.items():
        true = weights[x] if x in weights else 1 - weights[-x]
        false = weights[-x] if -x in weights else 1 - weights[x]
        if min(true, false) < 0:
            raise InputError(f"line {number}: a weight above 1 needs a weight for the opposite literal too")
        if true + false == 0:
            raise InputError(f"line {number}: both literals of variable {x} weigh 0")
        if x not in shown and true != false:
            raise InputError(f"line {number}: variable {x} has a weight, but is not shown and so is no feature")
        found[x] = float(true / (true + false))
    return tuple(found.get(x, 0.5) for x in shown) if found else ()


def _weighed_literals(line: str, number: int, n: int) -> list[str]:
    """Each 'LITERAL WEIGHT' that a comment states. PySDD lists w(x1) w(¬x1) w(x2) w(¬x2) …."""
    if match := _WEIGHT.fullmatch(line):
        return [match[1]]
    listed = match[1].split() if (match := _ALL_WEIGHTS.fullmatch(line)) else []
    if listed and len(listed) != 2 * n:
        has = counted(len(listed), "number")
        raise InputError(f"line {number}: 'c weights' has {has}, but needs two for each of {counted(n, 'variable')}")
    return [f"{'-' * (place % 2)}{place // 2 + 1} {weight}" for place, weight in enumerate(listed)]


def _weight(text: str, number: int, n: int) -> tuple[int, Fraction]:
    fields = _WEIGHT_FIELDS.fullmatch(text)
    if fields and 0 < abs(int(fields[1])) <= n:
        with suppress(ValueError, ZeroDivisionError):
            return int(fields[1]), Fraction(fields[2])
    raise InputError(
        f"line {number}: expected 'c p weight LITERAL WEIGHT 0', with one of the {counted(n, 'variable')} and a "
        f"weight that is not negative, but found {text[:40]!r}"
    )


def _header(line: str, number: int) -> tuple[int, int]:
    header = _HEADER.fullmatch(line)
    if not header:
        cause = "the file is not UTF-8 text" if "\0" in line else f"found {line[:40]!r}"
        raise InputError(f"line {number}: expected 'p cnf VARIABLES CLAUSES', but {cause}")
    n = int(header[1])
    if not n:
        raise InputError(f"line {number}: a model needs at least one variable")
    return n, int(header[2])


def _literals(line: str, number: int, n: int) -> list[int]:
    try:
        literals = list(map(int, line.replace("−", "-").split()))
    except ValueError:
        raise InputError(f"line {number}: a clause holds whole numbers only, not {line[:40]!r}") from None
    worst = max(literals, key=abs)
    if abs(worst) > n:
        raise InputError(f"line {number}: literal {worst} is out of range for {counted(n, 'variable')}")
    return literals


def weight_comments(probabilities: Sequence[float]) -> list[str]:
    lines = []
    for x, p in enumerate(map(Decimal, map(str, probabilities)), start=1):
        lines += [f"c p weight {x} {p} 0", f"c p weight -{x} {1 - p} 0"]
    return lines


def to_text(cnf: Cnf, names: Sequence[str], comments: Sequence[str] = ()) -> str:
    clauses = [" ".join(map(str, [*clause, 0])) for clause in cnf.clauses()]
    return "\n".join([*name_comments(names), *comments, f"p cnf {cnf.n_features} {len(cnf)}", *clauses, ""])
