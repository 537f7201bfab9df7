"""The manual's commands, code samples, links and pictures work."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from explorer import load
from explorer.cli import program

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("sh")
def test_the_commands_run(page, tmp_path, monkeypatch, qapp):
    monkeypatch.chdir(tmp_path)
    sizes = np.random.default_rng(0).integers(30, 200, 200)
    rows = [f"{size},{('north', 'south')[k % 2]},{size * 1000 + k % 2 * 20000}" for k, size in enumerate(sizes)]
    Path("homes.csv").write_text("\n".join(["size,region,price", *rows]), encoding="utf-8")
    for line in "".join(blocks(page, "sh")).splitlines():
        arguments = shlex.split(re.fullmatch(r"(?:bnn-explorer|uv run main\.py) (.*)", line)[1])
        result = CliRunner().invoke(program, arguments, catch_exceptions=False)
        assert result.exit_code == 0, line
        assert result.stdout or Path(arguments[-1]).stat().st_size


@pages_with("python")
def test_the_code_samples_run(page, monkeypatch, capsys):
    monkeypatch.setenv("MPLBACKEND", "agg")
    exec("".join(blocks(page, "python")), {})
    assert "median_income > 3.87" in capsys.readouterr().out


@pages_with("json")
def test_the_sample_model_loads(page, tmp_path):
    (tmp_path / "m.json").write_text(blocks(page, "json")[0], encoding="utf-8")
    assert load(tmp_path / "m.json").groups[0].or_none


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
