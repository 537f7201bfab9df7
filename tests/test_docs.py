"""The manual's commands, code samples, shown outputs, links and pictures are right."""

import re
import subprocess
import sys

import pytest

from docs.api_page import undocumented
from docs.examples import BLOCK, PAGES, ROOT, BrokenExample, lacks_torch, mended, own_figures, run_page
from explorer import load
from explorer.cli import program


def scores_in(svg):
    return re.findall(r">([+−]?0\.\d+)<", svg.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))], ids=lambda page: page.name
)
def test_the_examples_run_and_give_what_is_shown(page, tmp_path, qapp):
    text = page.read_text(encoding="utf-8")
    if lacks_torch(text):
        pytest.skip("PyTorch is not installed; .ci/check-torch runs this page")
    assert run_page(text, tmp_path) == text, f"run docs/examples.py {page.relative_to(ROOT)}, and read the difference"
    for figure in own_figures(page):
        assert scores_in(tmp_path / figure.name) == scores_in(figure) != []


SAMPLE = """\
```formula title="both.formula"
a & b
```
```console
$ bnn-explorer explain both.formula --entity 1,1 --json
{...[[0.375,0.375]]...}
$ cat both.formula
a & b
```
```pycon
>>> import explorer
>>> explorer.Explainer(explorer.load("both.formula"))([1, 1]).values
array([[0.375, 0.375]])
```
"""


def test_a_wrong_digit_is_found_and_mended(tmp_path):
    assert run_page(SAMPLE, tmp_path) == SAMPLE
    assert run_page(SAMPLE.replace("array([[0.375", "array([[0.376"), tmp_path) == SAMPLE
    assert "0.376" not in run_page(SAMPLE.replace("...[[0.375", "...[[0.376"), tmp_path)


def test_mending_keeps_the_dots():
    assert mended("took ... ms\n7 nodes\n...\nend 1\n", "took 3 ms\n8 nodes\na\nb\nc\nend 2") == (
        "took ... ms\n8 nodes\n...\nend 2\n"
    )
    assert mended("a ... b\n", "a\nb") == "a\nb\n"  # dots within a line don't reach into the next


@pytest.mark.parametrize(
    "block",
    [
        "console\n$ bnn-explorer predict paper --all\n...",
        "console\n$ bnn-explorer predict paper --entity 1",
        "console\nbnn-explorer predict paper --all",
        "pycon\n>>> 1 / 0",
        "sh\nrm nothing",
    ],
)
def test_an_example_that_fails_or_shows_nothing_is_refused(block, tmp_path):
    with pytest.raises(BrokenExample):
        run_page(f"```{block}\n```", tmp_path)


def test_the_sample_model_loads(tmp_path):
    sample = BLOCK.search((ROOT / "docs" / "formats.md").read_text(encoding="utf-8"))
    (tmp_path / "m.json").write_text(sample["text"], encoding="utf-8")
    assert load(tmp_path / "m.json").groups[0].or_none


def test_every_public_name_has_a_docstring_and_is_in_the_reference():
    assert undocumented() == []


def test_the_manual_names_every_option_and_no_other():
    parameters = [parameter for command in program.commands.values() for parameter in command.params]
    options = {name for each in parameters for name in each.opts + each.secondary_opts if name.startswith("--")}
    manual = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    named = set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", re.sub(r"uv run --.*", "", manual)))
    assert named - {"--help"} == options


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8").lower(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_links_lead_somewhere_and_every_page_is_listed():
    linked = set()
    for page in PAGES:
        for name, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            linked.add(target := (page.parent / name).resolve() if name else page)
            assert target.exists(), f"{page.name}: {name}"
            assert not heading or heading in anchors(target), f"{page.name}: {name}#{heading}"
    assert linked >= set(PAGES[1:])


def test_one_command_regenerates_every_picture(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs" / "make_pictures.py", tmp_path], check=True)
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in (ROOT / "docs" / "pictures").iterdir()}
