"""The export command changes only what it was asked to."""

from dataclasses import replace

from explorer.logic.options import Options
from explorer.workspace import lesson_file
from tests.test_cli import run


def test_an_option_leaves_the_rest_of_a_lessons_compiling_as_it_was(tmp_path):
    saved = Options(route="direct", vtree="balanced", order=(2, 0, 1))
    lesson_file.save(replace(lesson_file.open_lesson("paper"), options=saved), tmp_path / "a.lesson")
    for given, expected in (
        (["--route", "cnf"], replace(saved, route="cnf")),
        (["--vtree", "left-linear"], replace(saved, vtree="left-linear")),
        (["--order", "x2,x1,x3"], replace(saved, order=(1, 0, 2))),
    ):
        run("export", tmp_path / "a.lesson", *given, "-o", tmp_path / "b.lesson")
        assert lesson_file.open_lesson(tmp_path / "b.lesson").options == expected


def test_an_entity_beside_a_table_is_refused_and_not_passed_over(tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text("x1,x2,x3\n0,0,0\n", encoding="utf-8")
    for other in (["--entity", "1,0,1"], ["--all"]):
        result = run("export", "paper", "--entities", table, *other, "-o", tmp_path / "scores.csv")
        assert (result.exit_code, "give one of --entity, --entities and --all" in result.stderr) == (2, True)


def test_a_vtree_that_was_not_named_is_replaced_only_with_its_own_sdd(tmp_path):
    sdd, vtree = tmp_path / "k.sdd", tmp_path / "k.vtree"
    assert run("export", "paper", "-o", sdd).exit_code == 0
    first = vtree.read_text(encoding="utf-8")
    assert run("export", "paper", "--vtree", "left-linear", "-o", sdd).exit_code == 0
    assert vtree.read_text(encoding="utf-8") != first

    vtree.write_text("vtree 1\nL 0 1\n", encoding="utf-8")
    for _ in ("beside an SDD", "alone"):
        result = run("export", "paper", "-o", sdd)
        assert (result.exit_code, "k.vtree" in result.stderr) == (2, True)
        assert vtree.read_text(encoding="utf-8") == "vtree 1\nL 0 1\n"
        sdd.unlink(missing_ok=True)
