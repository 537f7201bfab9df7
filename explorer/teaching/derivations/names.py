"""The derivations by the names that lessons know them by, each with the page whose stage it arrives at."""

from typing import Literal, NamedTuple

Name = Literal[
    "formula",
    "cnf",
    "sdd-from-cnf",
    "sdd-from-tree",
    "cuts",
    "apply",
    "circuit",
    "chances",
    "coalitions",
    "gamma-delta",
]


class About(NamedTuple):
    page: str
    title: str
    tab: str


DERIVATIONS: dict[Name, About] = {
    "formula": About("formula", "From a neuron to its formula", "Steps from a neuron"),
    "cnf": About("cnf", "From the formulas to the CNF", "Steps from the formulas"),
    "sdd-from-cnf": About("sdd", "From the CNF to the SDD", "Steps from the CNF"),
    "sdd-from-tree": About("sdd", "From a decision tree to the SDD", "Steps from a tree"),
    "cuts": About("sdd", "Why the order matters", "Why order matters"),
    "apply": About("sdd", "An SDD that is no OBDD, and one apply", "One apply"),
    "circuit": About("circuit", "From the SDD to the circuit", "Steps from the SDD"),
    "chances": About("circuit", "Why a circuit: chances in one pass", "Chances"),
    "coalitions": About("shap", "From one coalition to all of them", "Coalitions"),
    "gamma-delta": About("shap", "From the circuit to a score, by γ and δ", "Steps to a score: γ/δ"),
}
