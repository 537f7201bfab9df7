import numpy as np
import pandas as pd
import pytest

from explorer.errors import InputError
from explorer.model.features import Feature, Target
from explorer.model.model import Model
from explorer.model.network import Network
from explorer.tables.table import Table, entities_from

BITS = np.array([[1, 0, 1], [0, 1, 0], [0, 1, 1]], dtype=np.uint8)


def model_of(*features, outputs=1, **more):
    return Model("test", Network.random((len(features), outputs)), features, **more)


MODEL = model_of(
    Feature("red", "colour", equals="red"),
    Feature("blue", "colour", equals="blue"),
    Feature("old", "age", above=40, or_empty=True),
)
RAW = pd.DataFrame({"Age": [41, np.nan, 90], "colour": ["red", "blue", "blue"], "extra": [None, {}, "?"]})


@pytest.mark.parametrize(
    "data",
    [
        BITS,
        BITS.tolist(),
        BITS.astype(bool),
        2.0 * BITS - 1,
        np.asfortranarray(BITS),
        BITS.astype(object),
        np.where(BITS, "yes", "no"),
        pd.DataFrame(BITS),
        pd.DataFrame(BITS, columns=MODEL.feature_names).iloc[:, ::-1],
        pd.DataFrame(BITS, columns=MODEL.feature_names).astype("boolean"),
        RAW,
        RAW.convert_dtypes().astype({"colour": "category"}),
        RAW.drop(columns="Age").assign(old=BITS[:, 2]),
    ],
)
def test_arrays_and_frames_give_the_same_bits(data):
    bits = entities_from(data, MODEL)
    assert bits.dtype == np.uint8
    assert bits.flags.c_contiguous
    np.testing.assert_array_equal(bits, BITS)


@pytest.mark.parametrize("row", [BITS[0], tuple(BITS[0]), pd.Series(BITS[0]), RAW.iloc[0]])
def test_one_row_is_one_entity(row):
    np.testing.assert_array_equal(entities_from(row, MODEL), BITS[:1])


def test_no_rows_are_no_entities():
    assert entities_from(BITS[:0], MODEL).shape == entities_from(RAW[:0], MODEL).shape == (0, 3)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 0, 1], [1, 0.5, 1]], "row 1, column 'blue': '0.5' is not 0/1"),
        ([1, 0, np.nan], "row 0, column 'old': NaN or an empty cell"),
        ([1, None, 0], "column 'blue'"),
        (np.array([1, 255, 0], dtype=np.uint8), "'255'"),
        ([1, 0], "2 values given for 3 features"),
        ([[1, 0, 1], [1]], "rows differ"),
        (np.zeros((2, 2, 3)), "shape"),
        (None, "shape"),
        (RAW.drop(columns="colour"), "no column is named 'red' or 'colour'"),
        (RAW.replace("red", "green").set_axis(list("abc")), "row a, column 'colour': 'green'"),
    ],
)
def test_anything_else_is_refused_with_its_place(data, message):
    with pytest.raises(InputError, match=message):
        entities_from(data, MODEL)


def test_names_that_differ_only_in_case_are_not_confused():
    model = model_of(Feature("a"), Feature("A"))
    assert Table.of({"A": [1], "a": [0]}).entities(model).bits.tolist() == [[0, 1]]
    with pytest.raises(InputError, match="no column is named 'A'"):
        Table.of({"a": [0]}).entities(model)


@pytest.mark.parametrize("values", [["female", "male"], [1, 0]])
def test_a_feature_named_as_its_raw_column_reads_either(values):
    model = model_of(Feature("sex", "sex", equals="female"))
    assert Table.of({"sex": values}).entities(model).bits.tolist() == [[1], [0]]


def test_categories_that_are_numbers_match_by_value():
    model = model_of(*(Feature(f"is {k}", "k", equals=k) for k in ("-1", "0", "2.0")))
    assert Table.of({"k": [2, -1, 0]}).entities(model).bits.argmax(axis=1).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("names", "values", "classes"),
    [
        (("cat", "dog", "eel"), ["Eel", "cat", "", "fox"], [2, 0, -1, -1]),
        (("cat", "dog", "eel"), [2, 0, 7], [2, 0, -1]),
        (("1", "2"), [2, 1, 0], [1, 0, -1]),
        (("no", "yes"), [1, -1], [1, 0]),
        (("well", "ill"), ["yes", "no"], [1, 0]),
    ],
)
def test_true_classes_go_by_name_and_else_by_index(names, values, classes):
    model = model_of(Feature("a"), outputs=len(names), classes=names, target=Target("y"))
    assert Table.of({"a": [1] * len(values), "y": values}).entities(model).classes.tolist() == classes
