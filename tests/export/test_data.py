"""Exports are read back by other programs."""

import csv
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pysdd.sdd import SddManager, Vtree
from pysdd.util import nnf_file_wmc

from explorer import Explainer, load
from explorer.export.data import export_job
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.runtime import jobs
from explorer.workspace.lesson import Lesson
from explorer.workspace.results import Results
from tests import oracle

NAMES = ["=1+1", "<1H OCEAN", "a|b", '"q"', "<b>x</b>", "größe", "年齢", "a\\N&amp;"]


def export(path, model, view=None, vtree="right-linear"):
    order = tuple(reversed(range(model.n_features)))
    job = export_job(
        Results(Lesson(model, (1,) * model.n_features, options=Options(vtree=vtree, order=order))), path, view
    )
    jobs.perform_here(job)
    assert job.done
    return path


@example(layers=[([[1, 1]], [5])], vtree="balanced")
@example(layers=[([[1, 1]], [-5])], vtree="right-linear")
@example(layers=[([[-1]], [0])], vtree="right-linear")
@given(layers=oracle.networks(), vtree=st.sampled_from(KINDS))
def test_pysdd_reads_the_sdd_and_the_circuit(tmp_path, layers, vtree):
    model, table = oracle.model_of(layers), oracle.truth(layers)
    path = export(tmp_path / "m.sdd", model, vtree=vtree)
    manager = SddManager.from_vtree(Vtree.from_file(bytes(tmp_path / "m.vtree")))
    root = manager.read_sdd_file(bytes(path))
    assert root.global_model_count() == sum(table.values())
    for row, label in table.items():
        node = root
        for i, bit in enumerate(row, start=1):
            node = manager.condition(i if bit else -i, node)
        assert node.is_true() == label

    weights = {sign * i: (i + 1 if sign > 0 else 1) for i in range(1, model.n_features + 1) for sign in (1, -1)}
    expected = sum(label * np.prod([i + 2 for i, bit in enumerate(row) if bit]) for row, label in table.items())
    assert nnf_file_wmc(str(export(tmp_path / "m.nnf", model, vtree=vtree)), weights) == expected


def test_pysdd_counts_the_same_models_in_the_dimacs_file(tmp_path):
    model = load("housing")
    path = export(tmp_path / "housing.cnf", model)
    _, root = SddManager.from_cnf_file(bytes(path))
    assert root.global_model_count() == Explainer(model).pipeline.models
    assert load(path).feature_names == model.feature_names


@pytest.mark.parametrize("view", ["network", "sdd", "circuit"])
def test_graphviz_draws_the_dot_with_names_as_typed(tmp_path, view):
    model = Model.of(Network.from_real([([[1] * 8], [-7])])).renamed(NAMES)
    source = export(tmp_path / "m.dot", model, view).read_text(encoding="utf-8")
    svg = ElementTree.fromstring(pygraphviz.AGraph(string=source).draw(format="svg", prog="dot"))
    assert {text.text for text in svg.iterfind(".//{*}text")} >= set(NAMES)


def test_scores_keep_every_digit_and_a_formula_stays_text(tmp_path):
    model = Model.of(Network.random((8, 3, 1))).renamed(NAMES)
    with export(tmp_path / "scores.csv", model).open(encoding="utf-8-sig", newline="") as file:
        header, row = csv.reader(file)
    assert header[:8] == ["'=1+1", *NAMES[1:]]
    assert not any(cell.startswith("=") for cell in header)
    assert list(map(float, row[10:18])) == Explainer(model, order=NAMES[::-1])([1] * 8).values[0].tolist()
    assert row[-1] == "uniform"
