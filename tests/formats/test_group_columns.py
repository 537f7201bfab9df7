import json

import pytest

from explorer import ModelNote, load, save
from explorer.model.editing import remove_input
from explorer.model.features import one_hot_groups


@pytest.fixture
def model(tmp_path):
    def with_features(*features):
        (tmp_path / "m.json").write_text(json.dumps({"features": features, "layers": [{"weights": [[1] * 3]}]}))
        return load(tmp_path / "m.json")

    return with_features


def categories(*columns, words=("red", "green", "blue")):
    return [{"name": f"is {k}", "column": c, "equals": w} for k, (c, w) in enumerate(zip(columns, words, strict=True))]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("slip", ["Eye Colour", "EYE_COLOUR", "eye_colour ", "eye-colour", "eye_color", "eye_coluor"])
def test_a_column_respelled_on_one_member_gets_a_note(model, slip, place):
    columns = [slip if k == place else "eye_colour" for k in range(3)]
    with pytest.warns(ModelNote, match=f"feature {place + 1} .* has the column '{slip}', but .* has 'eye_colour'"):
        opened = model(*categories(*columns))
    assert [feature.column for feature in opened.features] == columns


def test_so_does_one_in_the_comments_of_a_cnf(tmp_path):
    rules = [f'c rule {k} {{"column": "{column}", "equals": "{k}"}}' for k, column in [(1, "region"), (2, "Region")]]
    (tmp_path / "m.cnf").write_text("\n".join([*rules, "p cnf 2 1", "1 2 0"]))
    with pytest.warns(ModelNote, match="has the column '[rR]egion', but feature . has '[rR]egion'"):
        load(tmp_path / "m.cnf")


def test_so_does_one_of_a_groups_intervals(model):
    bounds = [{"at_most": 1}, {"above": 1, "at_most": 2}, {"above": 2}]
    with pytest.warns(ModelNote, match=r"feature 3 .* 'Age'"):
        model(*({"column": column} | bound for column, bound in zip(["age", "age", "Age"], bounds, strict=True)))


@pytest.mark.parametrize(
    "features",
    [
        categories("question1", "question1", "question2"),
        categories("colour", "colour", "Colour", words=("red", "green", "red")),
        [*categories("a", "a", words=("red", "green")), {"name": "A = yes", "column": "A", "equals": "yes"}],
    ],
)
def test_two_columns_may_have_like_names(model, features):
    assert [group.members for group in one_hot_groups(model(*features).features)] == [(0, 1)]
    assert not model(*features).notes


@pytest.mark.parametrize("columns", [("Colour", "colour"), ("education_father", "education_mother")])
@pytest.mark.parametrize("rule", [{"equals": "yes"}, {"equals": "only", "or_none": True}])
def test_a_trained_model_opens_after_its_features_are_renamed_or_removed(model, tmp_path, columns, rule):
    group = [{"name": word, "column": columns[0], "equals": word} for word in ("red", "green")]
    trained = model(*group, {"name": f"{columns[1]} = {rule['equals']}", "column": columns[1]} | rule)
    renamed = trained.renamed(["a", "b", "c"])
    for edited in (renamed, remove_input(trained, 0), remove_input(renamed, 0)):
        save(edited, tmp_path / "edited.json")
        assert load(tmp_path / "edited.json").features == edited.features
        assert not load(tmp_path / "edited.json").notes


@pytest.mark.parametrize("prefix", ["", "answer = "])
@pytest.mark.parametrize("or_none", [False, True])
def test_a_slip_gets_a_note_on_a_yes_that_is_named_as_its_group_is(model, prefix, or_none):
    members = [("answer", "no"), ("answer", "maybe"), ("Answer", "yes")]
    with pytest.warns(ModelNote, match=r"feature 3 .* 'Answer'"):
        model(*({"name": prefix + word, "column": c, "equals": word, "or_none": or_none} for c, word in members))
