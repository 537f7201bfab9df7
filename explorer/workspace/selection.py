"""What the lesson's selection means in each stage, so that every view can mark its own part of it."""

from explorer import pipeline
from explorer.workspace.results import Results


def selected(results: Results, kind: str) -> int | None:
    selection = results.lesson.selection
    return selection.index if selection and selection.kind == kind else None


def selected_gate(results: Results) -> int | None:
    gate = selected(results, "gate")
    built = None if gate is None else results.ask(pipeline.circuit).value
    return gate if built is not None and gate is not None and 0 <= gate - built.first < len(built) else None


def selected_node(results: Results) -> int | None:
    """The SDD's decision node that is selected, or that the selected gate was made for."""
    node = selected(results, "node")
    if (gate := selected_gate(results)) is not None:
        circuit = results.ask(pipeline.circuit).result
        node = int(circuit.sources[gate - circuit.first])
    if node is None:
        return None
    sdd = results.ask(pipeline.sdd).value
    return node if sdd and 0 <= node - sdd.first < sdd.n_decisions else None


def selected_clause(results: Results) -> int | None:
    clause = selected(results, "clause")
    cnf = None if clause is None else results.ask(pipeline.cnf).value
    return clause if cnf is not None and clause is not None and clause < len(cnf) else None


def marked(results: Results) -> frozenset[str]:
    """The names of the features that the selection is about."""
    lesson, model, names = results.lesson, results.lesson.model, results.names
    if lesson.open_derivation == "gamma-delta":
        return frozenset([names[results.subject]])
    if (feature := selected(results, "feature")) is not None:
        return frozenset([model.feature_names[feature]])
    if (chosen := lesson.selection) and chosen.kind == "neuron" and model.network:
        patch = model.network.seen_by(chosen.layer, chosen.index)[0].tolist()
        return frozenset(model.feature_names[i] for i in patch if len(patch) < model.n_features)
    if (clause := selected_clause(results)) is not None:
        return frozenset(names[abs(x) - 1] for x in results.ask(pipeline.cnf).result.clause(clause))
    if (node := selected_node(results)) is not None:
        sdd = results.ask(pipeline.sdd).result
        return frozenset(names[i] for i in sdd.vtree.features(sdd.vtree.children[sdd.vtree_node(node)][0]))
    return frozenset()


def marked_players(results: Results) -> frozenset[str]:
    players, features = results.players, marked(results)
    names = players.feature_names
    seats = zip(players.names, players.members, strict=True)
    return frozenset(name for name, members in seats if any(i < len(names) and names[i] in features for i in members))
