import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.errors import InputError, LimitError
from explorer.formats import json_model, json_text
from explorer.formats.models import load
from explorer.model.entities import EntityTable, all_entities
from explorer.model.features import Feature, Target
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.tables.table import Table

TEXT = """{
 "format": 1,
 "features": ["año", {"name": "rich", "column": "income", "above": 2.5}],
 "layers": [{"weights": [[1, -1], [0.5, 1]], "biases": [0.25, -0.5]}, {"weights": [[1, 1]]}]
}"""


def read(text):
    return json_model.from_document(json_text.parse(text.encode()), "model")


@st.composite
def models(draw):
    def several(elements, count, **options):
        return draw(st.lists(elements, min_size=count, max_size=count, **options))

    numbers = st.integers(-3, 3) | st.floats(-1e6, 1e6, width=32) | st.fractions(-9, 9, max_denominator=7)
    words = st.text(min_size=1, max_size=6).filter(str.strip)
    shape = draw(st.lists(st.integers(1, 4), min_size=2, max_size=4))
    network = Network.from_real(
        [
            ([several(numbers, shape[k - 1]) for _ in range(shape[k])], several(numbers, shape[k]))
            for k in range(1, len(shape))
        ]
    )
    model = Model.of(network, draw(words), draw(st.lists(words, max_size=2)))
    features = [
        draw(st.sampled_from([Feature(name), Feature(name, "raw column", equals=name, or_none=True)]))
        if k % 2
        else Feature(name, "raw numbers", above=draw(st.floats(-1e9, 1e9)))
        for k, name in enumerate(several(words, shape[0], unique=True))
    ]
    raw = {"raw numbers": np.array([0.1, np.nan]), "raw column": np.array(several(words, 2), dtype=object)}
    table = EntityTable("rows", all_entities(shape[0])[:2], np.array([1, 7]), np.array([-1, 1]), raw)
    return replace(
        model,
        features=tuple(features),
        classes=draw(st.sampled_from([(), tuple(several(words, model.n_classes))])),
        description=draw(st.text(max_size=6)),
        target=draw(st.sampled_from([None, Target("y"), Target("y", 0.0)])),
        grid=draw(st.sampled_from([None, (1, shape[0])])),
        entities=draw(st.sampled_from([None, table])),
    )


@given(models())
def test_a_saved_model_reads_back_the_same(model):
    assert read(json_model.to_text(model)) == model


def test_a_model_of_format_1_keeps_its_meaning():
    model = load(Path(__file__).parents[1] / "fixtures" / "json" / "format-1.json")
    assert model.feature_names == ("north", "south", "age > 40", "member")
    assert (model.classes, model.target, len(model.entities)) == (("no", "yes"), Target("buys"), 6)
    table = Table.of({"region": ["north", "south"], "age": [np.nan, 41], "member": [1, 0]})
    assert table.entities(model).bits.tolist() == [[1, 0, 0, 1], [0, 1, 1, 0]]
    assert read(json_model.to_text(model)) == model


def test_at_least_includes_its_bound_and_above_does_not():
    features = (Feature("over", "age", above=40), Feature("from", "age", at_least=40))
    model = read(json_model.to_text(Model("ages", Network.random((2, 1)), features)))
    assert Table.of({"age": [39, 40, 41]}).entities(model).bits.tolist() == [[0, 0], [0, 1], [1, 1]]


def test_numbers_are_read_as_decimals_so_that_a_tie_fires():
    model = read('{"layers": [{"weights": [[-0.1, -0.2]], "biases": [0.3]}]}')
    assert model.classifier.predict(all_entities(2)).tolist() == [1, 1, 1, 1]
    assert model.feature_names == ("x1", "x2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [TEXT, TEXT.replace("\n", "\r\n"), json.dumps(json.loads(TEXT), sort_keys=True)])
def test_ordinary_ways_of_saving_give_the_same_model(tmp_path, text, encoding):
    path = tmp_path / "model.json"
    path.write_bytes(text.encode(encoding))
    assert load(path) == read(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[0.5, 1]", "[0.5]", "layer 1, neuron 2: its row has 1 weight, but neuron 1 has 2"),
        ("[0.5, 1]", "[0.5, NaN]", "layer 1, neuron 2: weight 2 is NaN"),
        ("[0.5, 1]", "[true, 1]", "layer 1, neuron 2: weight 1 is true"),
        ("[0.5, 1]", '["0.5", 1]', "weight 1 is .*without quotes"),
        ("0.25", "1e999", "layer 1: bias 1 is 1E"),
        ("0.25, ", "", "layer 1: 1 bias for 2 neurons"),
        ("[[1, 1]]", "[[1, 1, 1]]", "layer 2 has 3 weights per neuron, but layer 1 has 2 neurons"),
        ("[[1, 1]]", "[]", "layer 2 has no weights"),
        ('"biases"', '"bias"', "unknown field 'bias'"),
        ('"features"', '"Features"', "did you mean 'features'"),
        ('"año"', '"rich"', "feature 2 .* same name as feature 1"),
        ('"año"', '"\\ud800"', "half of a Unicode character"),
        ('"año", ', "", "1 feature named, but the classifier has 2"),
        ('"format": 1', '"format": 3', "unknown format version 3"),
        ('"format": 1', '"format": "1"', "'format' .*without quotes"),
        ('"format": 1', '"layers": []', "'layers' appears twice"),
        ('"format": 1', '"entities": {"rows": ["01", "2"]}', "entities: row 2 must be 2 characters"),
        ('"format": 1', '"entities": {"rows": ["01"], "classes": [2]}', "entities: row 1 has class 2"),
        ("[[1, 1]]", "[[1, 1,]]", "line 4, .*comma"),
        ('"format": 1,', "// by hand", "line 2, column 2: JSON allows no comments"),
        ('"format"', "'format'", "line 2, column 2: not JSON at \"'format'"),
    ],
)
def test_a_fault_is_named_with_its_place(old, new, message):
    with pytest.raises(InputError, match=message):
        read(TEXT.replace(old, new))


def test_a_file_cut_off_anywhere_says_so():
    for end in range(1, len(TEXT)):
        with pytest.raises(InputError, match=r"line \d+, .*cut off"):
            read(TEXT[:end])


def test_too_many_features_pass_a_limit():
    with pytest.raises(LimitError, match="9,000 features"):
        read(json.dumps({"layers": [{"weights": [[1] * 9000]}]}))


@pytest.mark.parametrize("date", ["05/03/2024", "5.3.2024", "5 Mar 2024", "2024/03/05"])
def test_a_date_in_another_spelling_is_refused_as_a_date(tmp_path, date):
    feature = f'{{"name": "late", "column": "joined", "above": "{date}"}}'
    (path := tmp_path / "late.json").write_text(f'{{"features": [{feature}], "layers": [{{"weights": [[1]]}}]}}')
    with pytest.raises(InputError, match="not a date such as 2024-01-31"):
        load(path)
