"""An edit carries tables, sliders, classes and comparisons over by name."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from explorer import InputError, load, pipeline
from explorer.formats import formula_text
from explorer.model import editing
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.features import Feature
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.tables.reading import read_entities
from explorer.workspace import between, changes, lesson_file
from explorer.workspace.lesson import Lesson, Selection
from explorer.workspace.session import Session
from explorer.workspace.stages import shap_page

FILES = Path(__file__).parents[1] / "fixtures" / "editing"


def opened(name, table=None, kind=None):
    session = Session(lesson_file.open_lesson(FILES / name))
    if table:
        rows = read_entities(FILES / table, session.model)
        session.change(table=rows, row=0, entity=tuple(rows.bits[0].tolist()))
        if kind:
            session.play(distribution=Distribution(kind, table=rows))
    return session


def reopened(lesson):
    return lesson_file.from_text(lesson_file.to_text(lesson).encode())


def retype(session, text):
    formula = formula_text.parse(text)
    session.edit(editing.with_inputs(session.model, formula, formula.names))


def scores(session):
    found = session.results.value(shap_page.scores).explanation
    return dict(zip(found.feature_names, found.values[0].tolist(), strict=True))


def test_removing_a_class_leaves_the_other_rows_their_classes():
    session = opened("three.json", "three.csv")
    session.play(class_index=2)
    session.edit(editing.remove_neuron(session.model, 1, 0))
    lesson = reopened(session.lesson)
    assert (lesson.model.classes, lesson.table.classes.tolist()) == (("dog", "fox"), [-1, 0, 1])
    assert lesson.game.class_index == 1
    assert session.results.before.lesson.game.class_index == 2


def test_classes_without_names_keep_their_numbers_as_names():
    model = editing.remove_neuron(Model.of(Network.random((3, 2, 4))), 1, 1)
    assert model.classes == ("class 0", "class 2", "class 3")


def test_typing_a_name_in_front_moves_its_column():
    session = opened("swap.formula", "swap.csv", "marginals")
    retype(session, "rich & (old | urban) & rich")
    assert (session.model.feature_names, session.lesson.entity) == (("rich", "old", "urban"), (1, 0, 0))
    assert session.lesson.table.bits[0].tolist() == [1, 0, 0]
    assert scores(session) == pytest.approx({"rich": 0, "old": -7 / 32, "urban": -7 / 32})
    assert "no entity changes its label" in changes.summary(session.results, session.results.before).text
    session.undo()
    assert (session.model.feature_names, session.lesson.entity) == (("old", "urban", "rich"), (0, 0, 1))


@pytest.mark.parametrize(
    "endings",
    [
        ["rich & r", "rich & ri", "rich & ric", "rich & rich"],
        ["ric", "ri", "r", "ri", "ric", "rich"],
    ],
)
def test_a_table_and_its_marginals_outlast_the_letters_of_a_name(endings):
    session = opened("swap.formula", "swap.csv", "marginals")
    before = session.lesson.table
    for ending in endings:
        retype(session, f"(old | urban) & {ending}")
        if ending.endswith("ri"):
            assert session.lesson.game.distribution.name == "marginals of swap.csv, with 0 for ri (4 rows)"
    lesson = session.lesson
    assert (lesson.table.name, lesson.table.bits.tolist()) == ("swap.csv", before.bits.tolist())
    assert (lesson.game.distribution.kind, lesson.game.distribution.table) == ("marginals", lesson.table)
    assert not lesson.table.raw


def test_removing_an_input_leaves_the_other_sliders():
    session = opened("sliders.json")
    session.play(distribution=Distribution.of_probabilities([0.9, 0.2, 0.3, 0.5, 0.25, 0.75, 0.1, 0.6]))
    session.edit(editing.remove_input(session.model, 0))
    assert session.lesson.game.distribution.probabilities == (0.2, 0.3, 0.5, 0.25, 0.75, 0.1, 0.6)


def test_a_node_is_not_selected_by_its_number_in_another_order():
    features = Feature("red", "colour", "red"), Feature("big"), Feature("green", "colour", "green")
    session = Session(Lesson.of(Model("apart", Network.random((3, 3, 1)), features)))
    session.select(Selection("node", session.results.value(pipeline.sdd).root))
    assert session.results.value(pipeline.order) == (0, 2, 1)
    session.set_groups(False)
    assert (session.results.value(pipeline.order), session.lesson.selection) == ((0, 1, 2), None)


def test_a_comparison_follows_a_renaming():
    session = Session(lesson_file.open_lesson("paper"))
    before = scores(session)
    session.edit(editing.flip_weight(session.model, 0, 0, 0))
    session.edit(session.model.renamed(["x3", "x1", "z"]))
    assert changes.old_scores(session.results) == {"x3": before["x1"], "x1": before["x2"], "z": before["x3"]}


def test_a_network_on_real_numbers_stays_one():
    session = opened("tie.lesson")
    session.edit(editing.name_unit(session.model, 0, 0, "saves"))
    session.edit(editing.name_unit(session.model, 1, 0, "granted"))
    again = reopened(session.lesson)
    small = between.shown(again)
    assert (small.model.network.unit_name(0, 0), small.model.network.unit_name(1, 0)) == ("saves", "granted")
    assert (again.model.classifier.weights.tolist(), again.table.bits.tolist()) == ([[1, -1]], [[0, 0], [0.2, 0.5]])
    assert (again.entity, small.pair.reference.values.tolist()) == ((0, 0), [0.2, 0.5])

    session.edit(editing.flip_weight(session.model, 1, 0, 0))
    assert session.whole.model.classifier.predict(np.array([[2.0, 1.0], [1.0, 2.0]])).tolist() == [0, 1]
    assert "4 of 4 entities change" in changes.summary(session.results, session.results.before).text
    for edit in (editing.add_input, lambda model: editing.flip_weight(model, 0, 0, 0)):
        with pytest.raises(InputError, match="takes real numbers"):
            session.edit(edit(session.model))


def test_a_lesson_that_could_not_be_opened_replaces_no_file(tmp_path):
    good = lesson_file.open_lesson("paper")
    lesson_file.save(good, path := tmp_path / "week.lesson")
    with pytest.raises(InputError, match="could not be opened again"):
        lesson_file.save(replace(good, row=99), path)
    assert lesson_file.open_lesson(path) == good


def random_edit(model, rng):
    """The edited model, and the names that it changed."""
    if rng.random() < 0.2:
        names = rng.sample([*model.feature_names, f"new {rng.random()}"], model.n_features)
        return model.renamed(names), dict(zip(model.feature_names, names, strict=True))
    if not model.network:
        formula = formula_text.parse(" ^ ".join(rng.sample("abcdefg", rng.randint(1, 5))))
        return editing.with_inputs(model, formula, formula.names), {}
    k = rng.randrange(len(model.network.layers))
    neuron = rng.randrange(len(model.network.layers[k]))
    edits = [
        lambda: editing.add_input(model),
        lambda: editing.remove_input(model, rng.randrange(model.n_features)),
        lambda: editing.add_neuron(model, k),
        lambda: editing.remove_neuron(model, k, neuron),
        lambda: editing.add_layer(model, k),
        lambda: editing.remove_layer(model, k),
        lambda: editing.flip_weight(model, k, neuron, 0),
    ]
    return rng.choice(edits)(), {}


@pytest.mark.parametrize("seed", range(24))
def test_after_any_edits_each_survivor_has_its_own_values_and_the_lesson_reopens_equal(seed):
    rng = random.Random(seed)
    model = [load(FILES / "three.json"), load(FILES / "sliders.json"), formula_text.model_of("a & b | c ^ d")][seed % 3]
    session = Session(Lesson.of(model))
    possible = session.lesson.table.bits
    bits = possible[[rng.randrange(len(possible)) for _ in range(12)]]
    table = EntityTable("mine.csv", bits, np.arange(1, 13), np.arange(12) % model.n_classes)
    sliders = Distribution.of_probabilities(bits.mean(axis=0).tolist())
    session.change(table=table, entity=tuple(bits[0].tolist()))
    session.play(distribution=sliders if seed % 2 else Distribution("background", table=table))

    def by_name(lesson):
        given = lesson.game.distribution
        drawn = given.probabilities or given.table.bits.T.tolist()
        values = zip(lesson.entity, lesson.table.bits.T.tolist(), drawn, strict=True)
        return dict(zip(lesson.model.feature_names, values, strict=True))

    def true_classes(lesson):
        return [lesson.model.class_name(k) if k >= 0 else None for k in lesson.table.classes.tolist()]

    for _ in range(15):
        before = session.lesson
        try:
            edited, renamed = random_edit(before.model, rng)
        except InputError:
            continue
        session.edit(edited)
        after, now = session.lesson, by_name(session.lesson)
        survivors = {renamed.get(name, name): values for name, values in by_name(before).items()}
        assert all(now[name] == values for name, values in survivors.items() if name in now)
        names = [after.model.class_name(k) for k in range(after.model.n_classes)]
        assert true_classes(after) == [name if name in names else None for name in true_classes(before)]
        assert reopened(after) == after
        assert len(scores(session)) == len(session.results.players)
