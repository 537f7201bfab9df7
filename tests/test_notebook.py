"""The Python interface as a notebook uses it."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given

import explorer
from explorer import Explainer, InputError, from_arrays, load
from explorer.cli import program
from explorer.model.entities import all_entities
from explorer.model.model import Model
from explorer.model.network import Network
from tests import oracle

NOTEBOOK = Path(__file__).parents[1] / "docs" / "paper.ipynb"


def test_a_diagram_is_saved_in_the_format_that_its_suffix_names(tmp_path, qapp):
    picture = Explainer(load("paper")).diagram("sdd", [0, 0, 1])
    for name, start in {"d.PNG": b"\x89PNG", "d.pdf": b"%PDF", "d.svg": b"<svg", "d.tex": b"% Compile"}.items():
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    with pytest.raises(InputError, match="must end in"):
        picture.save(tmp_path / "d.jpg")
    assert not (tmp_path / "d.jpg").exists()


def texts(diagram):
    return [element.text for element in ElementTree.fromstring(diagram._repr_svg_()).findall(".//{*}text")]


@given(layers=oracle.networks())
def test_a_model_from_arrays_is_the_network_of_those_numbers(layers):
    model = from_arrays(*zip(*((np.array(w, float), np.array(b, float)) for w, b in layers), strict=True))
    table = oracle.truth(layers)
    assert Explainer(model).predict(list(table)).tolist() == list(table.values())


def test_floats_count_as_they_print():
    for dtype in (np.float64, np.float32):
        model = from_arrays([np.array([[-0.1, -0.2, 0.3]], dtype)], [np.zeros(1, dtype)], names=["a", "b", "c"])
        assert Explainer(model).predict([[1, 1, 1], [0, 0, 0]]).tolist() == [1, 1]  # both are ties
    assert model.feature_names == ("a", "b", "c")


@pytest.mark.parametrize(
    ("weights", "biases", "words"),
    [
        ([[[1, 1]]], [], "weights for 1 layer, and biases for 0"),
        ([np.ones((3, 2))], [np.zeros(2)], "layer 1: 2 biases for 3 rows"),
        ([[[1, 1], [1]]], [[0, 0]], "rows differ"),
        ([[1, 1]], [0], "must be a matrix"),
        ([[[1, np.nan]]], [0], "not a finite number"),
        ([np.ones((2, 3)), np.ones((1, 3))], [np.zeros(2), [0]], "layer 2 has 3"),
    ],
)
def test_wrong_arrays_are_refused_with_their_place(weights, biases, words):
    with pytest.raises(InputError, match=words):
        from_arrays(weights, biases)


def test_an_explanation_is_an_array_and_a_frame_and_prints_briefly():
    model = load("housing")
    explainer = Explainer(model)
    found = explainer(model.entities)
    assert np.asarray(found).shape == (454, 9)
    frame = found.to_frame()
    assert list(frame.columns) == found.feature_names
    assert np.array_equal(frame.to_numpy(), found.values)
    assert found[3].to_frame().shape == (1, 9)
    assert "454 entities × 9 players" in repr(found)
    assert "median_income" in repr(found[0])
    for shown in (model, model.entities, model.classifier, explainer, found, found[0], explainer.diagram()):
        assert len(repr(shown)) < 200


def test_the_scores_of_all_classes_cancel_out():
    model, entities = Model.of(Network.random((5, 4, 3), 1)), all_entities(5)
    found = explorer.explain_classes(model, entities)
    assert [each.class_name for each in found] == ["class 0", "class 1", "class 2"]
    assert np.asarray(found).shape == (3, 32, 5)
    assert np.abs(np.sum(found, axis=0)).max() < 1e-14 < np.abs(found[0].values).max()
    assert found[2].values == pytest.approx(
        Explainer(model, class_index=2, method="network-black-box")(entities).values
    )


@pytest.mark.parametrize("view", ["network", "vtree", "sdd", "circuit", "map", "scores"])
def test_each_diagram_has_the_features_names_as_text(view):
    model = load("paper").renamed(["<a&b>", "x2", "x3"])
    assert any("<a&b>" in text for text in texts(Explainer(model).diagram(view, [0, 0, 1])))


def test_the_scores_picture_has_the_scores():
    assert texts(Explainer(load("paper")).diagram("scores", [0, 0, 1]))[1:] == [
        *("0", "x₁", "0", "x₂", "1", "x₃"),
        *("+0.333", "+0.333", "−0.167"),
        "The scores lead from the base value 0.500 to the label 1.",
    ]
    focused = Explainer(load("majority"), focus=["c", "a"], probabilities=[0.1, 0.7])
    scores = focused([1, 1, 0, 0, 0]).values[0]
    assert {f"{score:+.3f}".replace("-", "−") for score in scores} <= set(
        texts(focused.diagram("map", [1, 1, 0, 0, 0]))
    )


def test_the_version_is_the_same_in_python_and_on_the_command_line():
    assert CliRunner().invoke(program, ["--version"]).stdout == f"bnn-explorer, version {explorer.__version__}\n"


def test_the_notebook_runs_without_qt(tmp_path):
    cells = json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = "\n".join([*code, "import sys; assert 'PySide6' not in sys.modules; print('the end')"])
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=NOTEBOOK.parents[1], check=False)
    assert ran.stdout.rstrip().endswith(b"the end"), ran.stderr.decode()


def test_a_loaded_model_takes_names_for_its_inputs_and_classes():
    model = explorer.load("paper", names=["a", "b", "c"], classes=["no", "yes"])
    assert (model.feature_names, model.classes) == (("a", "b", "c"), ("no", "yes"))
    for wrong in ({"names": "abc"}, {"names": ["a"]}, {"names": ["a", "a", "b"]}, {"classes": ["no"]}):
        with pytest.raises(explorer.InputError):
            explorer.load("paper", **wrong)
