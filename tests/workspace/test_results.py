"""No result outlives something that it was computed from."""

import dataclasses
import inspect
import pkgutil
import random
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

import explorer
from explorer import pipeline
from explorer.figures.folding import Folding
from explorer.figures.scene import Figure
from explorer.logic.options import Options
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.features import Feature
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.players import Players
from explorer.questions import checks
from explorer.runtime.graph import Choice, Given, Stage
from explorer.teaching.derivations.to_score import GammaDelta
from explorer.workspace.lesson import Between, Inquiry, Layout, Lesson, Selection, TourStep
from explorer.workspace.results import Results
from explorer.workspace.stages import lab, shap_page
from explorer.workspace.tour import scene_of

MEASURED = {lab.race, lab.growth, lab.sampling}
"""Their values are times, or take long."""
FEATURES = (*(Feature(c, "colour", c) for c in ("red", "green", "blue")), *map(Feature, "abc"))


def is_complete(node):
    if isinstance(node, Given):
        return True
    parameters = inspect.signature(node.function).parameters.values()
    return len(node.inputs) >= sum(p.default is p.empty and p.kind != p.VAR_POSITIONAL for p in parameters)


def every_node():
    """All that are declared anywhere and need no further arguments, so that a new stage is covered by itself."""
    nodes = {"coalitions": shap_page.coalitions.of(0)}
    for found in pkgutil.walk_packages(explorer.__path__, "explorer."):
        if not found.name.startswith("explorer.gui"):
            for name, node in vars(import_module(found.name)).items():
                is_public = isinstance(node, Stage | Choice | Given) and not name.startswith("_")
                if is_public and is_complete(node) and node not in MEASURED:
                    nodes[f"{found.name}.{name}"] = node
    return nodes


def plain(value):
    """As nested lists, to compare."""
    if isinstance(value, np.ndarray):
        return value.tolist() if value.dtype.kind != "f" else np.nan_to_num(value).round(12).tolist()
    if dataclasses.is_dataclass(value):
        return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, Figure | GammaDelta):
        return plain(vars(value))
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def outcomes(results, nodes):
    jobs = {name: results.ask(node) for name, node in nodes.items()}
    results.tidy()
    return {name: (plain(job.value), str(job.error)) for name, job in jobs.items()}


def changes(rng):
    """For each field of a lesson, functions that give it another value."""
    possible = Players(tuple(f.name for f in FEATURES), Model("", Network.random((6, 1)), FEATURES).groups)
    possible = possible.possible_entities()

    def table():
        rows = possible[rng.sample(range(len(possible)), 6)]
        return EntityTable(f"table {rng.random()}", rows, np.arange(1, 7))

    return {
        "model": [
            lambda now: replace(now.model, classifier=Network.random((6, 3, 3), rng.randrange(99))),
            lambda now: replace(now.model, classes=tuple(f"class {rng.random()}" for _ in range(3))),
            lambda now: now.model.renamed([f"{name}'" for name in now.model.feature_names]),
        ],
        "entity": [lambda _: tuple(rng.choice(possible.tolist()))] * 2,
        "table": [lambda _: table()],
        "row": [lambda now: 1 - now.row],
        "class_index": [lambda now: (now.game.class_index + 1) % 3],
        "distribution": [
            lambda _: Distribution.of_probabilities([0.2, 0.3, 0.5, 0.1, 0.7, rng.randrange(9) / 8]),
            lambda _: Distribution("marginals", table=table()),
            lambda _: Distribution("background", table=table()),
        ],
        "index": [lambda now: "banzhaf" if now.index == "shap" else "shap"],
        "between": [lambda _: Between("nearest"), lambda _: None],
        "model_output": [lambda now: "score" if now.game.model_output == "label" else "label"],
        "groups": [lambda now: not now.game.groups],
        "focus": [lambda _: (0, 1, 2, 4), lambda _: (5, 3), lambda _: ()],
        "options": [
            lambda now: replace(now.options, order=tuple(rng.sample(range(6), 6))),
            lambda now: replace(now.options, vtree=rng.choice(["balanced", "left-linear"])),
            lambda _: Options(route="cnf"),
        ],
        "selection": [lambda _: Selection("feature", rng.randrange(6))],
        "subject": [lambda _: rng.randrange(6)],
        "derivation": [lambda _: rng.choice(["cnf", "gamma-delta"])],
        "step": [lambda now: now.step + 1],
        "sdd_folding": [lambda now: Folding(path_only=not now.sdd_folding.path_only)],
        "circuit_folding": [lambda now: Folding(path_only=not now.circuit_folding.path_only)],
        "neuron_folding": [lambda now: Folding(path_only=not now.neuron_folding.path_only)],
        "layout": [lambda now: Layout(split_groups=not now.layout.split_groups)],
        "tour": [lambda now: (TourStep("Look.", scene_of(now)),)],
        "tour_step": [lambda now: 0 if now.tour else None],
        "inquiry": [lambda now: Inquiry(("colour",), f'"{now.model.feature_names[3]}"', 2)],
        "hidden": [lambda now: not now.hidden],
    }


OWN_PLAYERS = [
    ("hidden", lambda _: False),
    ("focus", lambda _: ()),
    ("distribution", lambda now: Distribution("background", table=now.table)),
    ("named_groups", lambda _: (("ab", (3, 4)),)),
    ("named_groups", lambda _: ()),
    ("model", lambda now: now.model.on_grid((2, 3))),
    ("regions", lambda _: 3),
]
"""These changes fit a lesson only in this order."""


@pytest.mark.parametrize("seed", range(2))
def test_after_each_field_changes_every_result_equals_a_fresh_one(seed):
    rng, nodes = random.Random(seed), every_node()
    assert {pipeline.circuit, checks.check, shap_page.scores} <= set(nodes.values())
    ways = changes(rng)
    of_game = {field.name for field in dataclasses.fields(Game)}
    assert {*ways, *dict(OWN_PLAYERS), "game"} == {field.name for field in dataclasses.fields(Lesson)} | of_game
    turns = [(name, change) for name, some in ways.items() for change in some]
    rng.shuffle(turns)
    turns += OWN_PLAYERS

    lesson = Lesson.of(Model("colours", Network.random((6, 3, 3), seed), FEATURES))
    results = Results(lesson)
    outcomes(results, nodes)
    for name, change in turns:
        changed = {name: change(lesson)}
        lesson = lesson.playing(**changed) if name in of_game else replace(lesson, **changed)
        results.follow(lesson)
        kept, fresh = outcomes(results, nodes), outcomes(Results(lesson), nodes)
        assert [node for node in nodes if kept[node] != fresh[node]] == [], f"after a change of {name}"


def test_a_second_model_with_the_same_weights_has_its_own_class_names():
    model = Model("first", Network.random((6, 3, 3)), FEATURES, classes=("cat", "dog", "owl"))
    results = Results(Lesson.of(model).playing(class_index=2))
    assert results.value(shap_page.scores).explanation.class_name == "owl"
    results.follow(replace(results.lesson, model=replace(model, classes=("oak", "elm", "ash"))))
    assert results.value(shap_page.scores).explanation.class_name == "ash"


def test_a_flip_compiles_nothing_again():
    results = Results(Lesson.of(explorer.load("paper")).playing(focus=(0, 1)))
    before = results.value(pipeline.circuit)
    results.follow(replace(results.lesson, entity=(1, 0, 0)))
    assert results.value(pipeline.circuit) is before
    results.follow(replace(results.lesson, entity=(1, 0, 1)))  # this feature is held, so the game is another
    assert results.value(pipeline.circuit) is not before
