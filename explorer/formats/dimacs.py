"""DIMACS CNF. Variable i is feature i, and a comment 'c var 3 income' names it."""

import re
from collections.abc import Sequence
from pathlib import Path

from explorer import budget
from explorer.errors import InputError, counted
from explorer.model.cnf import Cnf
from explorer.model.model import Model

_NAME = re.compile(r"c\s+var\s+(\d{1,9})\s+(.+)")
_HEADER = re.compile(r"p\s+cnf\s+(\d{1,18})\s+(\d{1,18})", re.IGNORECASE)


def read(path: Path) -> Model:
    # Comments come in any encoding, and only those that name a variable matter.
    return from_text(path.read_text(encoding="utf-8-sig", errors="replace"), path.stem)


def from_text(text: str, name: str) -> Model:
    names: dict[int, str] = {}
    clauses: list[list[int]] = []
    clause: list[int] = []
    n = promised = last = 0
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if number % 50_000 == 0:
            budget.tick("Reading clauses", len(clauses) / max(promised, len(clauses), 1))
        if named := _NAME.fullmatch(line):
            if "\ufffd" in line:
                raise InputError(f"line {number}: the name is not UTF-8 text; save the file as UTF-8")
            names[int(named[1])] = named[2]
        if line in ("%", "\x1a"):  # SATLIB's files end with '%' and a stray 0
            break
        if not line or line[0] in "cC":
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
    model = Model.of(Cnf.from_clauses(n, clauses), name)
    return model.renamed([names.get(i, default) for i, default in enumerate(model.feature_names, start=1)])


def _header(line: str, number: int) -> tuple[int, int]:
    header = _HEADER.fullmatch(line)
    if not header:
        cause = "the file is not UTF-8 text" if "\0" in line else f"found {line[:40]!r}"
        raise InputError(f"line {number}: expected 'p cnf VARIABLES CLAUSES', but {cause}")
    n = int(header[1])
    if not n:
        raise InputError(f"line {number}: a model needs at least one variable")
    budget.at_most(n, budget.MAX_FEATURES, "variables")
    return n, int(header[2])


def _literals(line: str, number: int, n: int) -> list[int]:
    try:
        literals = [int(word) for word in line.replace("−", "-").split()]
    except ValueError:
        raise InputError(f"line {number}: a clause holds whole numbers only, not {line[:40]!r}") from None
    worst = max(literals, key=abs)
    if abs(worst) > n:
        raise InputError(f"line {number}: literal {worst} is out of range for {counted(n, 'variable')}")
    return literals


def name_comments(names: Sequence[str]) -> list[str]:
    return [f"c var {i} {' '.join(name.splitlines())}" for i, name in enumerate(names, start=1)]


def to_text(cnf: Cnf, names: Sequence[str]) -> str:
    clauses = [" ".join(map(str, [*clause, 0])) for clause in cnf.clauses()]
    return "\n".join([*name_comments(names), f"p cnf {cnf.n_features} {len(cnf)}", *clauses, ""])
