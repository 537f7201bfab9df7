"""SDDs, circuits and CNFs with auxiliary variables, written and read again."""

import random
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from pysdd.sdd import SddManager
from pysdd.sdd import Vtree as PeersVtree

import explorer
from explorer import Explainer, InputError, LimitError
from explorer.cli import program
from explorer.formats import auxiliary_cnf, circuit_files, dimacs, nnf_file, sdd_file
from explorer.logic.compilers import obdd
from explorer.logic.options import Options
from explorer.logic.vtree import KINDS
from explorer.model.entities import all_entities
from explorer.model.network import Network
from explorer.pipeline import Pipeline
from explorer.workspace import lesson_file
from explorer.workspace.lesson import Lesson
from tests import oracle

VTREE = "vtree 5\nL 0 1\nL 2 2\nI 1 0 2\nL 4 3\nI 3 1 4\n"
SDD = (
    "sdd 10\nF 0\nT 1\nL 2 0 1\nL 3 0 -1\nL 4 2 2\nL 5 2 -2\nL 6 4 3\nD 7 1 2 2 4 3 0\nD 8 1 2 2 5 3 1\n"
    "D 9 3 2 7 1 8 6\n"
)
NNF = "nnf 6 5 3\nL 1\nL -1\nL 2\nL 3\nA 3 1 2 3\nO 1 2 0 4\n"


@given(oracle.networks(), st.sampled_from(KINDS[:3]), st.sampled_from(["circuit", "gamma-delta"]))
def test_exports_open_again_with_the_same_scores_and_survive_a_lesson(layers, vtree, method):
    model = oracle.model_of(layers)
    built, entities = Pipeline(model.classifier, Options(vtree=vtree)), all_entities(model.n_features)
    names = [f"my feature {i}" for i in range(model.n_features)]
    texts = circuit_files.sdd_text(built.sdd, names), circuit_files.vtree_text(built.sdd.vtree, names)
    as_sdd, as_circuit = (
        sdd_file.from_text(*texts, "m"),
        nnf_file.from_text(circuit_files.nnf_text(built.circuit, names), "m"),
    )
    assert Explainer(as_sdd).pipeline.sdd.same_as(built.sdd)
    for again in (as_sdd, as_circuit):
        found = Explainer(again, method=method)(entities)
        assert found.feature_names == names
        assert found.values == pytest.approx(Explainer(model)(entities).values, abs=1e-12)
        saved = lesson_file.from_text(lesson_file.to_text(Lesson.of(again)).encode()).model
        assert saved.feature_names == again.feature_names
        assert saved.classifier.predict(entities).tolist() == found.labels.tolist()


@pytest.mark.parametrize("suffix", [".sdd", ".nnf"])
@pytest.mark.parametrize(("example", "vtree"), [("housing", "balanced"), ("digits", "right-linear")])
def test_an_exported_example_keeps_its_groups_and_its_order(tmp_path, example, vtree, suffix):
    path, model = tmp_path / f"out{suffix}", explorer.load(example)
    assert CliRunner().invoke(program, ["export", example, "-o", str(path), "--vtree", vtree]).exit_code == 0
    again, rows = explorer.load(path), model.entities.bits[:5]
    assert again.features == model.features
    assert Explainer(again)(rows).values == pytest.approx(Explainer(model)(rows).values, abs=1e-12)
    if vtree == "right-linear":
        assert Explainer(again).pipeline.sdd.size == Explainer(model).pipeline.sdd.size


def test_a_circuit_whose_sdd_is_out_of_reach_is_scored_as_it_stands(monkeypatch):
    expected = Explainer(explorer.from_formula("x1 | x2 & x3"))([0, 1, 1]).values

    def refuse(*_):
        raise LimitError("too large")

    monkeypatch.setattr(obdd, "compile_gates", refuse)
    assert Explainer(nnf_file.from_text(NNF, ""))([0, 1, 1]).values == pytest.approx(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("D 9 3 2 7 1 8 6", "D 9 3 2 7 1 2 6", "line 11: the primes overlap or leave a case out"),
        ("D 9 3 2 7 1 8 6", "D 9 3 1 7 6", "line 11: the primes overlap or leave a case out"),
        ("D 9 3 2 7 1 8 6", "D 9 3 2 7 1 8 4", "line 11: the sub 4 has variables that are not right of"),
        ("D 9 3 2 7 1 8 6", "D 9 3 2 7 1 9 6", "line 11: node 9 is not defined above"),
        ("D 9 3 2 7 1 8 6", "D 9 4 2 7 1 8 6", "line 11: 4 is no inner node"),
        ("D 9 3 2 7 1 8 6", "D 9 3 3 7 1 8 6", "line 11: 3 elements promised"),
        ("D 9 3 2 7 1 8 6\n", "", "line 1: 10 nodes promised and 9 found"),
        ("L 6 4 3", "L 6 4 9", "line 8: literal 9 is out of range"),
        ("L 6 4 3", "L 6 2 3", "line 8: vtree node 2 is not the leaf of variable 3"),
        ("L 6 4 3", "L 5 4 3", "line 8: node 5 is defined twice"),
        ("L 6 4 3", "L 6 4 x", "line 8: a node is a letter and whole numbers"),
        ("L 4 3\n", "L 4 2\n", "its vtree: line 5: the leaves must hold the variables 1 to 3"),
        ("I 3 1 4", "I 3 0 4", "its vtree: line 6: node 0 .* has a parent already"),
    ],
)
def test_what_is_no_sdd_is_refused_with_its_line(old, new, message):
    assert Pipeline(sdd_file.from_text(SDD, VTREE, "").classifier).models == 5
    with pytest.raises(InputError, match=message):
        sdd_file.from_text(SDD.replace(old, new), VTREE.replace(old, new), "")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("A 3 1 2 3", "A 2 2 3", "line 7: this ∨ is not deterministic"),
        ("O 1 2 0 4", "O 1 3 0 4 4", "line 7: this ∨ is not deterministic"),
        ("A 3 1 2 3", "A 3 1 2 0", "line 6: this ∧ is not decomposable: two of its inputs have variable 1"),
        ("A 3 1 2 3", "A 3 1 2 4", "line 6: node 4 is not defined above"),
        ("A 3 1 2 3", "A 2 1 2 3", "line 6: 2 inputs promised"),
        ("L 3", "L 4", "line 5: literal 4 is out of range"),
        ("L 3", "X 3", "line 5: expected 'L LITERAL'"),
        ("nnf 6", "nnf 5", "line 7: the 'nnf' line promises only 5 nodes"),
        (NNF, "o 1 0\nt 2 0\n1 2 1 0\n1 2 -1 2 0\n", "d4's format.*open the CNF that d4 was given"),
        ("nnf 6 5 3", "nnf 6", "line 1: expected 'nnf NODES EDGES VARIABLES'"),
    ],
)
def test_what_is_no_ddbc_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        nnf_file.from_text(NNF.replace(old, new), "")


def test_an_overlap_on_one_entity_in_a_billion_billion_is_found():
    halves = [" ".join(map(str, range(start, start + 30))) for start in (0, 30)]
    lines = [*(f"L {i}" for i in range(1, 61)), f"A 30 {halves[0]}", f"A 30 {halves[1]}", "O 0 2 60 61"]
    with pytest.raises(InputError, match="line 64: this ∨ is not deterministic"):
        nnf_file.from_text("\n".join(["nnf 63 62 60", *lines]), "")


def test_a_damaged_file_is_refused_or_is_still_scored_rightly():
    rng, opened = random.Random(0), 0
    for _ in range(600):
        which = rng.randrange(3)
        texts = [text.replace("\n", " \n ").split(" ") for text in (SDD, VTREE, NNF)]
        texts[which][rng.randrange(len(texts[which]))] = rng.choice([*map(str, range(-3, 9)), "", "D", "A", "9" * 30])
        sdd, vtree, nnf = map(" ".join, texts)
        try:
            model = nnf_file.from_text(nnf, "") if which == 2 else sdd_file.from_text(sdd, vtree, "")
        except InputError:
            continue
        opened += 1
        entities = all_entities(model.n_features)
        by_definition = Explainer(model, method="network-black-box")(entities).values
        for method in ("circuit", "gamma-delta"):
            assert Explainer(model, method=method)(entities).values == pytest.approx(by_definition, abs=1e-12)
    assert opened > 20


def test_an_sdd_without_its_vtree_is_refused(tmp_path):
    (tmp_path / "k.sdd").write_text(SDD, encoding="utf-8")
    with pytest.raises(InputError, match=r"beside it, as k\.vtree"):
        explorer.load(tmp_path / "k.sdd")


def test_pysdds_samples_have_pysdds_counts(reference_data):
    folder = reference_data / "circuits"
    for stem in ("big-swap", "opt-swap"):
        manager = SddManager.from_vtree(PeersVtree.from_file(bytes(folder / f"{stem}.vtree")))
        theirs = manager.read_sdd_file(bytes(folder / f"{stem}.sdd"))
        ours = Explainer(explorer.load(folder / f"{stem}.sdd")).pipeline
        assert (ours.models, ours.sdd.size) == (theirs.global_model_count(), theirs.size())
    assert Pipeline(explorer.load(folder / "test.cnf.nnf").classifier).models == 4


@pytest.mark.parametrize(("name", "models"), [("s208.1.scan", 262_144), ("s298.scan", 131_072), ("flat30-1", 900)])
def test_public_cnfs_compile_with_ganaks_counts(reference_data, name, models):
    assert Pipeline(explorer.load(reference_data / "circuits" / f"{name}.cnf").classifier).models == models


def satisfied_by_propagation(clauses, entity):
    """The features define all else, so unit propagation alone must settle every clause."""
    true = {i if bit else -i for i, bit in enumerate(entity, start=1)}
    while clauses := [[x for x in clause if -x not in true] for clause in clauses if true.isdisjoint(clause)]:
        units = {clause[0] for clause in clauses if len(set(clause)) == 1}
        if [] in clauses or any(-x in units for x in units):
            return False
        assert units
        true |= units
    return True


@given(oracle.networks(max_features=4), st.booleans())
def test_the_cnf_with_auxiliary_variables_has_the_networks_models(layers, from_clauses):
    model, expected = oracle.model_of(layers), list(oracle.truth(layers).values())
    classifier = Pipeline(model.classifier).cnf if from_clauses else model.classifier
    text = "".join(auxiliary_cnf.lines(classifier, model.feature_names))
    clauses = [list(map(int, line.split()))[:-1] for line in text.splitlines() if line[0] not in "cp"]
    assert [satisfied_by_propagation(clauses, row) for row in product((0, 1), repeat=model.n_features)] == expected
    again = dimacs.from_text(text, "")
    assert again.classifier.predict(all_entities(model.n_features)).tolist() == expected


def test_the_auxiliary_cnf_grows_in_step_with_the_network():
    network = Network.random((400, 8, 1))
    header = next(auxiliary_cnf.lines(network, ())).splitlines()
    assert int(header[0].split()[3]) < 16 * 400 * 8
    assert np.array_equal(np.array(header[1].split()[3:], dtype=int), [*range(1, 401), 0])
