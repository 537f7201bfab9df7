"""Read a circuit in c2d's format. One that is not decomposable or not deterministic is refused with its line."""

import re
from pathlib import Path

import numpy as np

from explorer import budget
from explorer.errors import InputError, counted
from explorer.formats.comments import Comments, describe
from explorer.formats.node_lines import Line, lines_of, text_of
from explorer.logic.gates import AND, MAX_GATES, OR, Gates, features_in
from explorer.logic.given import GivenCircuit, in_pairs, without_idle_gates
from explorer.logic.leaves import FALSE, TRUE, from_dimacs, leaf_count
from explorer.model.model import Model


def read(path: Path) -> Model:
    return from_text(text_of(path), path.stem)


def from_text(text: str, name: str) -> Model:
    if re.match(r"\s*+(c\b.*\n\s*+)*[oatf][ \t]+\d+[ \t]+0\s", text[:4096]):
        raise InputError(
            "this is d4's format, which doesn't say how many variables there are, and only c2d's is read; "
            "open the CNF that d4 was given instead"
        )
    comments: Comments = []
    with budget.reading():
        header, *lines = lines_of(text, "nnf NODES EDGES VARIABLES", comments)
        n = header.fields[2]
        if n < 1:
            raise header.error("a model needs at least one variable")
        budget.at_most(n, budget.MAX_FEATURES, "variables")
        gates, line_of = _gates(lines, n)

    if (gate := gates.sharing_gate()) is not None:
        _, left, right = gates.gate(gate)
        shared = features_in(gates.variables[left] & gates.variables[right])[0] + 1
        raise line_of[gate].error(f"this ∧ is not decomposable: two of its inputs have variable {shared}")
    if (gate := gates.overlapping_gate()) is not None:
        raise line_of[gate].error("this ∨ is not deterministic: two of its inputs overlap, being true for one entity")

    gates = without_idle_gates(gates)
    return describe(Model.of(GivenCircuit(gates, gates.own_order()), name), range(1, n + 1), comments)


def _gates(lines: list[Line], n: int) -> tuple[Gates, dict[int, Line]]:
    """With fan-in 2, and with the line of each gate. Nothing is simplified, so that what is checked is the file."""
    rows: list[tuple[int, int, int]] = []
    line_of: dict[int, Line] = {}
    nodes: list[int] = []

    def gate(left: int, right: int) -> int:
        line = lines[len(nodes)]
        line_of[leaf_count(n) + len(rows)] = line
        rows.append((AND if line.kind == "A" else OR, left, right))
        return leaf_count(n) + len(rows) - 1

    for line in lines:
        if len(nodes) % 20_000 == 0:
            budget.tick("Making the gates", len(nodes) / len(lines))
        if line.kind == "L" and len(line.fields) == 1:
            if not 0 < abs(line.fields[0]) <= n:
                raise line.error(f"literal {line.fields[0]} is out of range for {counted(n, 'variable')}")
            nodes.append(from_dimacs(line.fields[0]))
        else:
            inputs = [nodes[place] for place in _inputs(line, len(nodes), n)]
            budget.at_most(len(rows) + len(inputs) - 1, MAX_GATES, "gates")
            nodes.append(in_pairs(gate, inputs, TRUE if line.kind == "A" else FALSE))
    return Gates(n, np.array(rows, dtype=np.int32).reshape(-1, 3), nodes[-1]), line_of


def _inputs(line: Line, known: int, n: int) -> list[int]:
    """An ∨ first names the variable that it decides, or 0. We check for ourselves."""
    if line.kind == "A" and line.fields:
        count, *inputs = line.fields
    elif line.kind == "O" and len(line.fields) >= 2 and 0 <= line.fields[0] <= n:
        _, count, *inputs = line.fields
    else:
        raise line.error("expected 'L LITERAL', 'A COUNT INPUT …' or 'O VARIABLE COUNT INPUT …'")
    if count != len(inputs):
        raise line.error(f"{counted(count, 'input')} promised, but {len(inputs):,} given")
    for place in inputs:
        if not 0 <= place < known:
            raise line.error(f"node {place} is not defined above")
    return inputs
