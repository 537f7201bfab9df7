"""Where the parts of the Python interface meet: every kind of model, pickles, files and wrong arguments."""

import copy
import csv
import pickle
from unittest.mock import patch

import numpy as np
import pytest
from click.testing import CliRunner

import explorer
from explorer import Explainer, InputError, load
from explorer.cli import program
from explorer.logic.compilers import direct
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.model.real import RealNetwork


def run(*arguments):
    return CliRunner().invoke(program, list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("options", [{}, {"groups": False}, {"method": "gamma-delta"}, {"method": "sampling"}])
def test_an_explainer_is_pickled_with_what_it_compiled(options):
    model = load("housing")
    explainer, rows = Explainer(model, marginals=model.entities, **options), model.entities.bits[:2]
    copy = pickle.loads(pickle.dumps(explainer))
    with patch.object(direct, "compile_network", side_effect=AssertionError("compiled again")):
        assert np.array_equal(copy(rows).values, explainer(rows).values)
    assert copy.reasons(rows) == explainer.reasons(rows)


def test_both_classes_of_a_cnf(tmp_path):
    (tmp_path / "or.cnf").write_text("p cnf 2 1\n1 2 0\n", encoding="utf-8")
    zero, one = explorer.explain_classes(load(tmp_path / "or.cnf"), [1, 0])
    assert (zero.class_name, zero.labels.tolist(), one.labels.tolist()) == ("class 0", [0], [1])
    assert [*zero.base_values, *zero.values[0]] == pytest.approx([1 / 4, -3 / 8, 1 / 8])
    assert [*one.base_values, *one.values[0]] == pytest.approx([3 / 4, 3 / 8, -1 / 8])


def test_a_saved_model_opens_again(tmp_path):
    model = explorer.from_arrays([[[0.1, 0.2, -0.3]]], [[0]], names=["a", "b", "c"])
    explorer.save(model, tmp_path / "tie.json")
    again = load(tmp_path / "tie.json")
    assert (again.classifier, again.feature_names) == (model.classifier, ("a", "b", "c"))
    with pytest.raises(InputError, match=r"must end in \.json"):
        explorer.save(model, tmp_path / "tie.onnx")


def test_an_entity_as_a_dict():
    assert Explainer(load("paper"))({"x3": 1, "x1": 0, "x2": False}).data.tolist() == [[0, 0, 1]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda paper: explorer.compare(paper, "paper"), "compare takes a model"),
        (lambda paper: explorer.compare(paper, paper, near=[1]), "1 value for 3 features"),
        (lambda _: explorer.as_network("paper"), "as_network takes a model"),
        (lambda _: explorer.explain_classes("paper", [0, 0, 1]), "explain_classes takes a model"),
        (lambda paper: explorer.explain_classes(paper, [0, 0, 1], class_index=1), "every class"),
        (lambda paper: Explainer(paper, focus="x1", method="exact"), "there is no method 'exact'"),
        (lambda paper: Explainer(paper).every_reason([0, 0, 1], limit=1.5), "whole number"),
        (lambda paper: Explainer(paper).count(entity=[0, 0, 1], radius=float("inf")), "whole number"),
        (lambda paper: Explainer(paper)({"x1": 1, "x2": 0}), "fails at 'x3'"),
        (lambda paper: Explainer(paper)({name: [0, 1, 1] for name in paper.feature_names}), "one entity"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(load("paper"))


@pytest.mark.parametrize("focus", [None, ["median_income > 3.87", "ocean_proximity"]])
@pytest.mark.parametrize("output", ["k.cnf", "k.cnf --view network", "k.sdd", "k.nnf"])
def test_an_export_keeps_its_groups(output, focus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = load("housing")
    entity = model.entities.bits[0]
    in_focus = ["--focus", ",".join(focus)] if focus else []
    assert run("export", "housing", "-o", *output.split(), *in_focus).exit_code == 0
    expected = Explainer(model, focus=focus)(entity)
    found = Explainer(load(output.split()[0]))(entity[model.indices(focus or model.feature_names)])
    assert found.feature_names == expected.feature_names
    assert found.values == pytest.approx(expected.values)
    assert np.abs(found.values).max() > 0.1


@pytest.mark.parametrize("command", ["inspect", "count"])
def test_a_question_past_a_limit_is_not_sent_to_sampling(command):
    result = run(command, "mnist", "--memory", 0.001)
    assert (result.exit_code, "--focus" in result.stderr, "sampling" in result.stderr) == (3, True, False)


def test_the_help_is_whole_and_true():
    assert "...\n" not in run("--help").stdout.partition("Commands:")[2]
    for name, command in program.commands.items():
        text = " ".join(run(name, "--help").stdout.split())
        if "With groups" in text:
            assert "groups" in [parameter.name for parameter in command.params], name


def scores_in(path):
    (row,) = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    return [float(value) for key, value in row.items() if key.startswith("shap(")]


def test_exported_scores_of_a_picture_are_those_of_explain(tmp_path):
    model = load("digits")
    assert run("export", "digits", "-o", tmp_path / "s.csv").exit_code == 0
    assert scores_in(tmp_path / "s.csv") == pytest.approx(Explainer(model)(model.entities.bits[0]).values[0])


def test_export_takes_probabilities_for_the_focus_alone(tmp_path):
    """With x2 held at 0, the paper's classifier is ¬(x1 ∧ x3)."""
    options = "--entity", "1,0,1", "--focus", "x3,x1", "--probabilities", "0.2,0.6"
    assert run("export", "paper", *options, "-o", tmp_path / "s.csv").exit_code == 0
    assert scores_in(tmp_path / "s.csv") == pytest.approx([-0.64, -0.24])


def test_a_network_on_real_numbers_prints_and_saves(tmp_path):
    real = RealNetwork(np.array([[1.5, -2.0]]), np.array([0.5]), Network.from_real([([[1]], [0])]))
    explorer.save(Model.of(real, "r"), tmp_path / "r.json")
    again = load(tmp_path / "r.json")
    assert (repr(again), again.classifier) == ("<Model 'r': network on real numbers, 2 features, 2 classes>", real)


@pytest.mark.parametrize("part", ["weights", "thresholds"])
@pytest.mark.parametrize("example", ["paper", "mnist"])  # a dense layer and a convolution
def test_a_layer_refuses_an_edit_in_place_which_the_scores_would_not_follow(example, part):
    model = explorer.load(example)
    for each in (model, copy.deepcopy(model)):
        with pytest.raises(ValueError, match="read-only"):
            getattr(each.network.layers[0], part)[0] *= -1
