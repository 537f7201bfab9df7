"""The paper's arrows: network → formula → CNF → SDD → circuit → Shap.

Each is declared once, with its inputs and the worker that the window gives it to (see runtime/graph.py).
A model enters at the stage that it already is: a network, a formula, a CNF, an SDD or a circuit.
PySDD and numba are imported inside the stages, since the window's own process never loads them.
`Pipeline`, at the end, evaluates the arrows for Python and the commands.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from explorer.errors import InputError, check_choice
from explorer.logic.compilers import cover
from explorer.logic.compilers.circuit import Circuit, circuit_of, smoothed
from explorer.logic.compilers.formula import formula_of
from explorer.logic.compilers.order import KEEP_UP_TO, default_order
from explorer.logic.gates import Gates
from explorer.logic.given import GivenGates, GivenSdd, gates_of, with_one_category
from explorer.logic.options import Options
from explorer.logic.sdd import Sdd
from explorer.logic.vtree import Kind
from explorer.model.classifier import Classifier, Entry
from explorer.model.cnf import Cnf
from explorer.model.distribution import Mixture
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.model.score import ClassScore
from explorer.runtime.evaluator import Evaluator
from explorer.runtime.graph import HERE, Choice, IfPossible, Node, Seconds, Setting, choice, stage
from explorer.shap import black_box
from explorer.shap.definition import Scores
from explorer.shap.methods import METHODS, SAMPLING, Scorer
from explorer.shap.neuron_sum import neuron_sum

SMALL = 20_000
"""An SDD or a circuit up to this size can be walked without a worker."""

# The settings.

classifier: Node[Classifier] = Setting("classifier")
options: Node[Options] = Setting("options")
players: Node[Players] = Setting("players")

entry = classifier.part("enters_at")
route, vtree_kind, chosen_order = options.part("route"), options.part("vtree"), options.part("order")


@stage(classifier, worker=lambda classifier: HERE if classifier.n_features <= KEEP_UP_TO else "scores")
def good_order(classifier: Classifier) -> tuple[int, ...]:
    if isinstance(classifier, GivenGates | GivenSdd):
        return classifier.order
    return default_order(classifier)


@stage(good_order, players)
def order_by_players(good: Sequence[int], players: Players) -> tuple[int, ...]:
    """A group is asked in one go, so that the steps of an entity's path are contributions of players."""
    return tuple(i for i in grouped_order(good, players) if i < len(good))


@choice(chosen_order)
def order(chosen: tuple[int, ...] | None) -> Node[tuple[int, ...]]:
    """The vtree's features, from left to right."""
    return order_by_players if chosen is None else chosen_order


@stage(vtree_kind)
def first_vtree(kind: Kind) -> Kind:
    """The search for a minimised vtree starts from a right-linear one, and only an SDD has a vtree of its own."""
    return "right-linear" if kind in ("minimised", "own") else kind


# The paper's route. A model that is a later stage already skips the arrows before it.


def entering_at(wanted: Entry) -> Node[Any]:
    """The classifier, if it is that stage."""

    def pick(entry: Entry) -> Node[Classifier]:
        if entry != wanted:
            raise InputError(f"this model has no {wanted} behind it")
        return classifier

    return Choice(pick, (entry,))


network: Node[Network] = entering_at("network")
given_sdd: Node[Sdd] = entering_at("sdd").part("sdd")


@stage(network, worker="stages")
def formula_from_network(network: Network) -> Gates:
    return formula_of(network)


@stage(classifier, worker=lambda classifier: HERE if isinstance(classifier, GivenGates) else "stages")
def _given_gates(classifier: Classifier) -> Gates:
    return gates_of(classifier)


@choice(entry)
def gates(entry: str) -> Node[Gates]:
    """Any model, as ¬, ∧ and ∨."""
    return formula_from_network if entry == "network" else _given_gates


@choice(entry)
def formula(entry: str) -> Node[Gates]:
    return gates if entry == "network" else entering_at("formula").part("gates")


@stage(gates, worker="stages", time_share=0.5)
def cnf_from_formula(formula: Gates) -> Cnf:
    return cover.cnf_of(formula)


@stage(entering_at("cnf"), worker="stages", time_share=1)
def simplified_cnf(given: Cnf) -> Cnf:
    return cover.simplify(given)


@choice(entry)
def cnf(entry: str) -> Node[Cnf]:
    return simplified_cnf if entry == "cnf" else cnf_from_formula


@stage(cnf, first_vtree, order, worker="stages", time_share=1)
def sdd_from_cnf(cnf: Cnf, kind: Kind, order: Sequence[int]) -> Sdd:
    from explorer.logic.compilers import apply

    return apply.compile_cnf(cnf, kind, order)


# The direct route, from the model to a right-linear SDD and then to the chosen vtree.


def load_compiler(network: Network, order: Sequence[int]) -> None:
    from explorer.logic.compilers.warm_up import warm_up_compiler

    warm_up_compiler(network)


@stage(network, order, worker="scores", time_share=1, warm_up=load_compiler)
def compiled_network(network: Network, order: Sequence[int]) -> Sdd:
    from explorer.logic.compilers import direct

    return direct.compile_network(network, order)


@stage(gates, order, worker="scores", time_share=1)
def compiled_gates(gates: Gates, order: Sequence[int]) -> Sdd:
    from explorer.logic.compilers import obdd

    return obdd.compile_gates(gates, order)


@choice(classifier, order)
def right_linear(classifier: Classifier, order: tuple[int, ...]) -> Node[Sdd]:
    if isinstance(classifier, GivenSdd) and classifier.sdd.vtree.is_right_linear and classifier.order == order:
        return given_sdd
    return compiled_network if classifier.enters_at == "network" else compiled_gates


@stage(right_linear, first_vtree, order, worker="stages", time_share=1)
def moved_to_vtree(sdd: Sdd, kind: Kind, order: Sequence[int]) -> Sdd:
    from explorer.logic.compilers import apply

    return apply.on_vtree(sdd, kind, order)


@choice(first_vtree)
def sdd_from_network(kind: Kind) -> Node[Sdd]:
    return right_linear if kind == "right-linear" else moved_to_vtree


# Where the routes meet.


@stage(entry, route)
def route_taken(entry: str, route: str) -> str:
    return "cnf" if entry == "cnf" else route


@choice(route_taken)
def first_sdd(route: str) -> Node[Sdd]:
    return sdd_from_cnf if route == "cnf" else sdd_from_network


@stage(first_sdd, worker="stages", time_share=1)
def minimised(sdd: Sdd) -> Sdd:
    from explorer.logic.compilers import apply

    return apply.minimised(sdd)


@choice(entry, vtree_kind, route, chosen_order)
def sdd(entry: str, kind: Kind, route: str, chosen_order: tuple[int, ...] | None) -> Node[Sdd]:
    if (entry, kind, route, chosen_order) == ("sdd", "own", "direct", None):
        return given_sdd
    return minimised if kind == "minimised" else first_sdd


@stage(sdd, worker=lambda sdd: HERE if sdd.size <= SMALL else "analysis", is_answer=True)
def models(sdd: Sdd) -> int:
    return sdd.model_count()


@stage(sdd, worker="stages", time_share=1)
def circuit(sdd: Sdd) -> Circuit:
    return circuit_of(sdd)


# One-hot groups as players: the same arrows, for "label 1, and exactly one category in each group".


@stage(classifier, players, worker=lambda classifier, *_: HERE if classifier.n_features <= 64 else "scores")
def only_possible(classifier: Any, players: Players) -> Classifier:
    if classifier.enters_at != "network":
        return with_one_category(gates_of(classifier), players)
    return players.constrain(classifier) if players.groups else classifier


@stage(order, players)
def grouped_order(order: Sequence[int], players: Players) -> tuple[int, ...]:
    """A group's variables stay together, so that few groups are half decided at once."""
    group_of = {i: variables for variables in players.categories for i in variables}
    return tuple(dict.fromkeys(j for i in order for j in group_of.get(i, (i,))))


def _of_game(arrow: Node[Any]) -> Node[Any]:
    grouped = arrow.given({classifier: only_possible, order: grouped_order})
    return Choice(lambda players: grouped if players.groups else arrow, (players,))


game_sdd: Node[Sdd] = _of_game(sdd)
"""The SDD that is scored. Its variables are those of the players."""


@stage(entering_at("circuit").part("gates"), worker="stages", time_share=1)
def given_circuit(gates: Gates) -> Circuit:
    return smoothed(gates)


circuit_of_game = circuit.given({sdd: game_sdd})


@choice(entry, players)
def game_circuit(entry: str, players: Players) -> Node[Circuit]:
    """A model that is a dDBC already is scored as it stands."""
    return given_circuit if entry == "circuit" and not players.groups else circuit_of_game


# The last arrow.

method: Node[str] = Setting("method")


@stage(IfPossible(game_sdd))
def _method_in_reach(sdd: Sdd | None) -> str:
    return "gamma-delta" if sdd is None else "circuit"


@choice(method, entry, players)
def method_taken(name: str, entry: str, players: Players) -> Node[str]:
    """A dDBC may have no SDD of a size that we can build. The paper's algorithm needs none."""
    return _method_in_reach if (name, entry) == ("circuit", "circuit") and not players.groups else method


@choice(method_taken, players)
def subject(method: str, players: Players) -> Node[Any]:
    """What a method reads."""
    check_choice("method", method, (*METHODS, SAMPLING))
    if method == SAMPLING:
        return classifier
    if method == "circuit":
        return game_sdd
    if method == "gamma-delta":
        return game_circuit
    black_box.reserve_table(players)
    return classifier if method == "network-black-box" else circuit


@stage(method_taken, subject, classifier, players)
def scorer(method: str, subject: Any, classifier: Classifier, players: Players) -> Scorer:
    return Scorer(method, subject, classifier, players)


def sum_scorer(score: ClassScore, players: Players, method: str = "circuit") -> Scorer:
    """For a class's score. Each last hidden neuron that needs an SDD goes through the arrows alone."""
    if method == SAMPLING:
        return Scorer(method, score, score, players)
    if method != "circuit":
        raise InputError(f"a class's score is explained by the default method or by {SAMPLING!r}, not by {method!r}")
    subject = neuron_sum(score, players, lambda neuron, own: Pipeline(neuron, players=own).value(game_sdd))
    return Scorer(method, subject, score, players)


# The arrows put to use.

seconds = Seconds(
    {
        "formula": formula,
        "cnf": cnf,
        "sdd_from_cnf": sdd_from_cnf,
        "right_linear": right_linear,
        "sdd_from_network": sdd_from_network,
        "sdd": sdd,
        "circuit": circuit,
    }
)
game_seconds = Seconds({name: _of_game(arrow) for name, arrow in seconds.nodes.items()})


def _built(node: Node[Any]) -> Any:
    return property(lambda self: self.value(node))


class Pipeline(Evaluator):
    """The arrows for one Boolean classifier, evaluated in this process. Each is built when it is first asked for."""

    def __init__(
        self,
        classifier: Classifier,
        options: Options | None = None,
        players: Players | None = None,
        given: Mapping[Node[Any], Any] | None = None,
    ) -> None:
        """`given` has the values of stages that are known already. With groups, give only the game's own."""
        self.classifier, self.options = classifier, options or Options()
        self.players = players or Players(tuple(f"x{i + 1}" for i in range(classifier.n_features)))
        if self.options.order is not None and sorted(self.options.order) != list(range(classifier.n_features)):
            raise InputError("the order must list every feature once")
        self._scorers: dict[str, Scorer] = {}
        super().__init__({**self._settings(), **(given or {})})

    def _settings(self) -> dict[Node[Any], Any]:
        return {classifier: self.classifier, options: self.options, players: self.players}

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle keeps what the methods score with. Other stages are built again when they are asked for."""
        return Pipeline, (self.classifier, self.options, self.players), {"_scorers": self._scorers}

    @classmethod
    def of(
        cls, model: Model, class_index: int | None = None, options: Options | None = None, groups: bool = False
    ) -> "Pipeline":
        game = Game(model.check_class(class_index), groups)
        return cls(game.classifier(model), options, game.players(model))

    order: tuple[int, ...] = _built(order)
    network: Network = _built(network)
    formula: Gates = _built(formula)
    cnf: Cnf = _built(cnf)
    sdd_from_cnf: Sdd = _built(sdd_from_cnf)
    sdd_from_network: Sdd = _built(sdd_from_network)
    sdd: Sdd = _built(sdd)
    models: int = _built(models)
    circuit: Circuit = _built(circuit)
    seconds: dict[str, float] = _built(seconds)

    def prepare(self, name: str = "circuit") -> Scorer:
        """Build what the method of that name scores with."""
        if name not in self._scorers:
            self._scorers[name] = self.value(scorer.given({method: name}))
        return self._scorers[name]

    def score(self, entities: np.ndarray, mixture: Mixture, method: str = "circuit", index: str = "shap") -> Scores:
        return self.prepare(method).score(entities, mixture, index)
