import numpy as np
import pytest

from explorer import InputError, load
from explorer.formats import json_model
from explorer.formats.json_text import parse
from explorer.model import editing
from explorer.model.entities import all_entities
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.workspace.editing import with_model
from explorer.workspace.lesson import Lesson
from tests.model import shapes


def labels(model):
    return model.network.predict(all_entities(model.n_features)).tolist()


def models(seed):
    rng = np.random.default_rng(seed)
    real = Network.from_real([(rng.normal(size=s).tolist(), rng.normal(size=s[0]).tolist()) for s in ((4, 5), (3, 4))])
    return [Model.of(network) for network in (Network.random((5, 3, 1), seed), real, shapes.with_levels(seed))]


@pytest.mark.parametrize("seed", range(5))
def test_a_new_layer_changes_no_label_and_nor_does_removing_it(seed):
    for model in models(seed):
        for k in range(len(model.network.layers)):
            deeper = editing.add_layer(model, k)
            assert len(deeper.network.layers) == len(model.network.layers) + 1
            assert labels(deeper) == labels(editing.remove_layer(deeper, k)) == labels(model)


@pytest.mark.parametrize("seed", range(5))
def test_removing_what_was_added_gives_the_same_labels(seed):
    for model in models(seed):
        assert labels(editing.remove_input(editing.add_input(model), model.n_features)) == labels(model)
        for k, layer in enumerate(model.network.layers):
            wider = editing.add_neuron(model, k)
            assert len(wider.network.layers[k]) > len(layer)
            assert labels(editing.remove_neuron(wider, k, len(wider.network.layers[k]) - 1)) == labels(model)


def test_a_new_neuron_is_a_majority_vote_that_counts():
    model = editing.add_neuron(load("paper"), 0)
    hidden, output = model.network.layers
    assert (hidden.weights[-1].tolist(), hidden.biases[-1], output.weights[0, -1]) == ([1, 1, 1], 0, 1)


def test_a_unit_with_levels_is_removed_and_flipped_as_one():
    model = Model.of(shapes.with_levels(0))
    before = model.network.layers[1].weights[0].tolist()
    smaller = editing.remove_neuron(model, 0, 1).network
    assert (smaller.unit_shape, smaller.layers[0].levels) == ((4, 2, 1), (3, 2))
    assert smaller.layers[1].weights[0].tolist() == before[3:]
    flipped = editing.flip_weight(model, 1, 0, 1).network.layers[1].weights[0].tolist()
    assert flipped == [-w for w in before[:3]] + before[3:]


def test_removing_a_category_leaves_its_rows_in_none_of_the_others():
    model = load("housing")
    smaller = editing.remove_input(model, model.groups[0].members[0])
    smaller = with_model(Lesson.of(model), smaller).model
    assert smaller.groups[0].admits(smaller.entities.bits).all()
    assert np.array_equal(smaller.entities.bits, np.delete(model.entities.bits, model.groups[0].members[0], axis=1))


def test_names_are_saved_and_follow_their_neurons():
    model = editing.name_model(load("paper"), " Loans ")
    model = editing.name_unit(editing.name_class(model, 1, "granted"), 0, 2, "<rich>")
    model = editing.remove_neuron(editing.name_unit(model, 1, 0, "verdict"), 0, 0)
    read = json_model.from_document(parse(json_model.to_text(model).encode()), "")
    assert (read.name, read.classes) == ("Loans", ("class 0", "granted"))
    assert [read.network.neuron_name(*place) for place in ((0, 0), (0, 1), (1, 0))] == ["h1", "<rich>", "verdict"]
    assert editing.name_unit(read, 0, 1, "").network.neuron_name(0, 1) == "h2"


@pytest.mark.parametrize(
    ("example", "edit", "message"),
    [
        ("paper", lambda m: editing.name_unit(m, 0, 0, "x2"), "another neuron is named 'x2'"),
        ("paper", lambda m: editing.name_unit(m, 0, 0, "h2"), "another neuron is named 'h2'"),
        ("paper", lambda m: editing.name_unit(m, 0, 0, "h4"), "are kept for"),
        ("paper", lambda m: editing.name_class(m, 0, "class 1"), "another class"),
        ("paper", lambda m: editing.name_model(m, " "), "needs a name"),
        ("paper", lambda m: editing.remove_neuron(m, 1, 0), "two classes"),
        ("paper", lambda m: editing.remove_layer(m, 1), "output layer"),
        ("mnist", editing.add_input, "dense"),
    ],
)
def test_an_impossible_edit_says_why(example, edit, message):
    with pytest.raises(InputError, match=message):
        edit(load(example))
