"""An SDD that is no OBDD, and one apply on it: each element of one SDD with each of the other (Darwiche, 2011)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.errors import InputError, counted
from explorer.figures import working
from explorer.figures.scene import Figure
from explorer.figures.working import Card, Panel, Tone
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Vtree
from explorer.model.cnf import Cnf
from explorer.teaching.blocks import paragraph
from explorer.teaching.derivations import sdd_pictures, small_functions
from explorer.teaching.derivations.gate_pictures import picture
from explorer.teaching.derivations.step import Derivation, Listed, Step
from explorer.teaching.spans import bold, line, listing

MAX_FEATURES = 16
_CLAUSES, _LISTED, _LONGEST = 3, 9, 34


@dataclass(frozen=True, eq=False)
class Element:
    """As truth tables: the prime over the features on the vtree's left, and the sub over those on its right."""

    prime: np.ndarray
    sub: np.ndarray


def compressed(elements: Sequence[Element]) -> list[Element]:
    """Elements with the same sub become one, whose prime is the ∨ of theirs."""
    by_sub: dict[bytes, Element] = {}
    for element in elements:
        same = by_sub.get(element.sub.tobytes(), element)
        by_sub[element.sub.tobytes()] = Element(same.prime | element.prime, element.sub)
    return list(by_sub.values())


def elements_of(cnf: Cnf, left: Sequence[int], right: Sequence[int]) -> list[Element]:
    """Each setting of the left features leaves a function of the right ones."""
    table = cnf.truth_table().astype(bool).reshape((2,) * cnf.n_features).transpose([*left, *right])
    rows = table.reshape(2 ** len(left), -1)
    return compressed([Element(np.arange(len(rows)) == k, row) for k, row in enumerate(rows)])


def products(f: Sequence[Element], g: Sequence[Element]) -> list[Element]:
    return [Element(a.prime & b.prime, a.sub & b.sub) for a in f for b in g]


def derive(cnf: Cnf, sdd: Sdd, names: Sequence[str]) -> Derivation:
    """On the vtree of `sdd`, unless its root has one feature on the left: then on one that halves the order."""
    from explorer.logic.compilers import apply

    order, n = sdd.vtree.order, sdd.n_features
    if n < 3:
        raise InputError("with fewer than three features, every SDD is an OBDD")
    half, vtree = len(sdd.vtree.features(sdd.vtree.children[sdd.vtree.root][0])), sdd.vtree
    if half == 1 or max(half, n - half) > small_functions.MAX_FEATURES:
        half = (n + 1) // 2
        vtree = Vtree.of_kind((*range(1, half), 0), order)
    linear, other = apply.on_vtree(sdd, "right-linear", order), apply.on_vtree(sdd, vtree.depths, order)
    halves = _Halves(order[:half], order[half:], names)
    return Listed([*halves.no_obdd(cnf, linear, other), *halves.one_apply(cnf)])


@dataclass(frozen=True)
class _Halves:
    left: Sequence[int]
    right: Sequence[int]
    names: Sequence[str]

    def _card(self, title: str, elements: Sequence[Element], tone: Tone = "plain", notes: Sequence[str] = ()) -> Figure:
        def written(table: np.ndarray, features: Sequence[int]) -> str:
            return small_functions.written(table.reshape((2,) * len(features)), features, self.names, _LONGEST)

        rows = [
            [note, written(each.prime, self.left), written(each.sub, self.right)]
            for each, note in zip(elements[:_LISTED], notes or [""] * _LISTED, strict=False)
        ]
        if len(elements) > _LISTED:
            rows.append(["", f"{len(elements) - _LISTED:,} more", "…"])
        return Figure(working.cards, [Card(title, rows, ["", "prime", "sub"], tone)])

    def no_obdd(self, cnf: Cnf, linear: Sdd, other: Sdd) -> Iterator[Step]:
        caption = line(
            "On a right-linear vtree, the primes of a node are just x and ¬x. So each node tests one feature, and ",
            *(bold("the SDD is an OBDD"), ", an ordered binary decision diagram."),
        )
        yield Step(caption, (sdd_pictures.whole_or_map(f"Right-linear: size {linear.size:,}", linear, self.names),))
        elements = elements_of(cnf, self.left, self.right)
        caption = line(
            *(
                "Put ",
                listing([self.names[x] for x in self.left], 3),
                " on the vtree's left, and ",
                bold("a prime can "),
            ),
            *(bold("be a whole formula"), " of them. Exactly one prime holds. No OBDD can branch on a formula."),
        )
        if other.size <= sdd_pictures.DRAWN_UP_TO:
            yield Step(caption, (sdd_pictures.whole(f"The same function: size {other.size:,}", other, self.names),))
            caption = line("Here is its top node, with each ", bold("prime"), " and ", bold("sub"), " written out.")
        verdict = f"{counted(len(elements), 'element')} at the top, and size {other.size:,} in all"
        yield Step(caption, (picture(Panel("", [self._card("The top node", elements)], verdict)),))

    def one_apply(self, cnf: Cnf) -> Iterator[Step]:
        count = min(len(cnf), _CLAUSES)
        if count < 2:
            return
        parts = Cnf(cnf.signs[: count - 1]), Cnf(cnf.signs[count - 1 : count])
        f, g = (elements_of(part, self.left, self.right) for part in parts)
        so_far = "clause 1" if count == 2 else f"clauses 1 and {count - 1}"
        caption = line(
            *(bold("Apply"), " conjoins two SDDs on one vtree, and compiling a CNF is one apply after another. "),
            f"Take the SDD of {so_far}, and that of clause {count}.",
        )
        letters, numbers = [chr(ord("a") + k) for k in range(len(f))], [str(k + 1) for k in range(len(g))]
        operands = self._card(so_far, f, notes=letters), self._card(f"clause {count}", g, notes=numbers)
        yield Step(caption, (picture(*(Panel("", [each]) for each in operands)),))

        pairs, sources = products(f, g), [f"{a} ∧ {b}" for a in letters for b in numbers]
        caption = line(
            *(bold("Pair each element with each"), ": conjoin the two primes, and the two subs. Each of those is a "),
            f"smaller apply. That makes {len(f)} × {len(g)} = {len(pairs)} elements.",
        )
        every = Panel("", [self._card("All pairs", pairs, "marked", sources)])
        yield Step(caption, (picture(Panel("", operands), every),))

        places = [k for k, pair in enumerate(pairs) if pair.prime.any()]
        live, result = [pairs[k] for k in places], compressed([pairs[k] for k in places])
        caption = line(
            *(bold("Drop"), f" each element whose prime is ⊥, which leaves {len(live)}. Then ", bold("compress")),
            f": elements with the same sub become one, with the ∨ of their primes. That leaves {len(result)}.",
        )
        whose = "the model" if count == len(cnf) else f"the first {count} of {len(cnf):,} clauses"
        before = self._card("Primes that can hold", live, notes=[sources[k] for k in places])
        cost = paragraph("Pairing takes at most the product of the two sizes. Compressing can take more.")
        yield Step(caption, (picture(Panel("", [before]), Panel("", [self._card(whose, result, "right")])), cost))
