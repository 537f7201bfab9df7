"""The export command changes only what it was asked to."""

from dataclasses import replace

from explorer.pipeline import Options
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
