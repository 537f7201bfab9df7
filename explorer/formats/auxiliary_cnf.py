"""A classifier as a CNF with auxiliary variables, for SAT solvers and approximate counters.

Each gate gets a variable, and clauses that define it (Tseitin's encoding). A neuron adds up its true inputs' weights
in binary, with a chain of adders (Warners, 1998), and compares the sum with d. So the CNF grows in step with the
network. The features define every other variable, and it has the same number of models with or without projection.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from explorer import budget
from explorer.formats.comments import name_comments
from explorer.logic.compilers.order import default_order
from explorer.logic.gates import AND, NOT, Gates
from explorer.logic.given import gates_of
from explorer.logic.leaves import leaf_count, to_dimacs
from explorer.model.classifier import Classifier
from explorer.model.network import Network
from explorer.runtime import paths

_BYTES_PER_GATE = 200


def _parity(inputs: int) -> list[list[int]]:
    """For each assignment to the inputs, a clause that sets the output."""
    clauses = []
    for bits in product((0, 1), repeat=inputs):
        output = inputs + 1 if sum(bits) % 2 else -inputs - 1
        clauses.append([*(-k if bit else k for k, bit in enumerate(bits, start=1)), output])
    return clauses


_DEFINITIONS = {  # a gate's clauses, over its inputs 1, 2, … and then its output
    "true": [[1]],
    "and": [[-1, -2, 3], [1, -3], [2, -3]],
    "xor": _parity(2),
    "xor of three": _parity(3),
    "majority": [[-1, -2, 4], [-1, -3, 4], [-2, -3, 4], [1, 2, -4], [1, 3, -4], [2, 3, -4]],
}


class _Encoder:
    """Its methods take and return DIMACS literals."""

    def __init__(self, n_features: int) -> None:
        self.n_features = n_features
        self.gates: list[tuple[str, tuple[int, ...]]] = []
        self.true = self.gate("true")

    def gate(self, kind: str, *inputs: int) -> int:
        self.gates.append((kind, inputs))
        return self.n_features + len(self.gates)

    def conjoin(self, a: int, b: int) -> int:
        if -self.true in (a, b):
            return -self.true
        if self.true in (a, b):
            return b if a == self.true else a
        return self.gate("and", a, b)

    def disjoin(self, a: int, b: int) -> int:
        return -self.conjoin(-a, -b)

    def binary_sum(self, terms: Sequence[tuple[int, int]]) -> list[int]:
        """The digits of the true literals' total weight, least first. An adder makes three digits of one place two."""
        places: dict[int, deque[int]] = defaultdict(deque)
        for x, weight in terms:
            for place in range(weight.bit_length()):
                if weight >> place & 1:
                    places[place].append(x)
        digits: list[int] = []
        while len(digits) <= max(places, default=-1):
            waiting = places[len(digits)]
            while len(waiting) > 1:
                some = [waiting.popleft() for _ in range(min(3, len(waiting)))]
                total, carry = ("xor of three", "majority") if len(some) == 3 else ("xor", "and")
                waiting.appendleft(self.gate(total, *some))
                places[len(digits) + 1].append(self.gate(carry, *some))
            digits.append(waiting[0] if waiting else -self.true)
        return digits

    def at_least(self, digits: Sequence[int], d: int) -> int:
        if d >= 2 ** len(digits):
            return -self.true
        result = self.true  # for the digits so far, against those of d
        for place, digit in enumerate(digits):
            result = self.conjoin(digit, result) if max(d, 0) >> place & 1 else self.disjoin(digit, result)
        return result

    def network(self, network: Network) -> int:
        """The first layer adds its inputs in the order that suits a diagram, which helps a compiler read it back."""
        inputs, places = list(range(1, self.n_features + 1)), np.argsort(default_order(network))
        for number, layer in enumerate(network.layers):
            outputs = []
            for j, d in enumerate(layer.quotas.tolist()):
                budget.tick("Encoding the neurons", (number + j / len(layer)) / len(network.layers))
                budget.reserve(len(self.gates) * _BYTES_PER_GATE, "the CNF with auxiliary variables")
                sources, weights = layer.inputs_of(j)
                turn = np.argsort(places[sources] if number == 0 else sources)
                pairs = zip(sources[turn].tolist(), weights[turn].tolist(), strict=True)
                terms = [(inputs[i] if w > 0 else -inputs[i], abs(w)) for i, w in pairs]
                outputs.append(self.at_least(self.binary_sum(terms), d))
            inputs = outputs
        return inputs[0]

    def circuit(self, gates: Gates) -> int:
        nodes = [-self.true, self.true, *map(to_dimacs, range(2, leaf_count(self.n_features)))]
        for _, kind, left, right in gates.gates():
            if kind == NOT:
                nodes.append(-nodes[left])
            elif kind == AND:
                nodes.append(self.conjoin(nodes[left], nodes[right]))
            else:
                nodes.append(self.disjoin(nodes[left], nodes[right]))
        return nodes[gates.root]


def write(path: Path, classifier: Classifier, names: Sequence[str], comments: Sequence[str] = ()) -> None:
    with paths.replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(lines(classifier, names, comments))


def lines(classifier: Classifier, names: Sequence[str], comments: Sequence[str] = ()) -> Iterator[str]:
    """The file's text, a piece at a time. Variable i is feature i."""
    n = classifier.n_features
    encoder = _Encoder(n)
    output = encoder.network(classifier) if isinstance(classifier, Network) else encoder.circuit(gates_of(classifier))
    count = 1 + sum(len(_DEFINITIONS[kind]) for kind, _ in encoder.gates)
    shown = " ".join(map(str, range(1, n + 1)))
    header = f"p cnf {n + len(encoder.gates)} {count}"
    yield "\n".join([header, f"c p show {shown} 0", *name_comments(names), *comments, ""])

    # Field k of a template is the gate's k-th literal, and field 4 + k is that literal negated.
    templates = {
        kind: "".join("".join(f"{{{x if x > 0 else 4 - x}}} " for x in clause) + "0\n" for clause in clauses)
        for kind, clauses in _DEFINITIONS.items()
    }
    for done, (kind, inputs) in enumerate(encoder.gates):
        if done % 20_000 == 0:
            budget.tick("Writing the clauses", done / len(encoder.gates))
        a, b, c, d = [*inputs, n + done + 1, 0, 0, 0][:4]
        yield templates[kind].format(None, a, b, c, d, -a, -b, -c, -d)
    yield f"{output} 0\n"
