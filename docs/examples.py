"""Run the examples in the manual's pages. `uv run docs/examples.py [PAGE…]` rewrites the outputs that are stale.

A page's blocks run from top to bottom, in one empty folder and one Python namespace:

    console                 `$ bnn-explorer …`, `$ cat FILE` or `$ head -N FILE`, each followed by its output
    pycon                   `>>>` lines and their output, run by doctest
    sh, python              commands and code whose output is not shown
    csv title="rows.csv"    a block with a title, in any language, is saved as that file

A comment such as `<!-- net.h5 is tests/fixtures/net.h5 -->` copies a file of the project into the folder.
The folder also has a made-up `homes.csv`, which stands for the reader's own table.

In an output, `...` stands for part of a line, such as a time. Alone on a line, it stands for any number of lines.
"""

import contextlib
import difflib
import doctest
import importlib.util
import io
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
from click.testing import CliRunner

from explorer.cli import program

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(?P<language>\w+)(?: title="(?P<file>.+)")?\n(?P<text>(?s:.*?))^```', re.MULTILINE)
COMMAND = re.compile(r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)
COPY = re.compile(r"^<!-- (\S+) is (\S+) -->$", re.MULTILINE)
PROGRESS = re.compile(r".*(…| \d+%)")
DOTS = "..."


class BrokenExample(Exception):
    """An example that a new output can't mend."""


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def _pattern(line: str) -> str:
    return r"(?:.*\n)*" if line == DOTS else ".*".join(map(re.escape, line.split(DOTS))) + "\n"


def matches(shown: str, real: str) -> bool:
    if DOTS in shown and not re.search(r"\w", shown):
        raise BrokenExample("an output of nothing but dots shows nothing")
    pattern = "".join(map(_pattern, _lines(shown)))
    return re.fullmatch(pattern, "".join(f"{line}\n" for line in _lines(real))) is not None


def mended(shown: str, real: str) -> str:
    """The real output, with dots where the shown one had them."""
    if matches(shown, real):
        return shown
    old = _lines(shown)
    dotted = [line for line in old if DOTS in line and line != DOTS]
    new = [next((d for d in dotted if re.fullmatch(_pattern(d), f"{line}\n")), line) for line in _lines(real)]
    lines = []
    for _, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        was, now = old[i:j], new[k:m]
        if DOTS in was and len(now) >= len(was):
            before, after = was.index(DOTS), was[::-1].index(DOTS)
            now = [*now[:before], DOTS, *now[len(now) - after :]]
        lines += now
    return "".join(f"{line}\n" for line in lines)


def run_command(line: str, may_fail: bool = False) -> str:
    """What a terminal is left with: both streams, without the progress."""
    match shlex.split(line.replace("\\\n", " "), comments=True):
        case ["cat", name]:
            return Path(name).read_text(encoding="utf-8-sig")
        case ["head", count, name]:
            return "\n".join(Path(name).read_text(encoding="utf-8-sig").splitlines()[: -int(count)])
        case ["bnn-explorer", *arguments] | ["uv", "run", "main.py", *arguments]:
            result = CliRunner().invoke(program, arguments, catch_exceptions=False, prog_name="bnn-explorer")
            if bool(result.exit_code) != may_fail:
                raise BrokenExample(f"`{line}` ended with code {result.exit_code}:\n{result.output}")
            if not (result.output or Path(arguments[-1]).stat().st_size):
                raise BrokenExample(f"`{line}` gave nothing")
            progress = set(filter(PROGRESS.fullmatch, result.stderr.splitlines()))
            return "\n".join(text for text in result.output.splitlines() if text not in progress)
    raise BrokenExample(f"`{line}` is not a command that can be tested")


def _console(text: str) -> str:
    def answer(command: re.Match) -> str:
        real = run_command(command["line"], may_fail="Error: " in command["shown"])
        return f"$ {command['line']}\n{mended(command['shown'], real)}"

    if not text.startswith("$ "):
        raise BrokenExample(f"a console block must start with `$ `:\n{text}")
    return COMMAND.sub(answer, text)


class _Doctest(doctest.DocTestRunner, doctest.OutputChecker):
    """Runs a pycon block, and keeps its lines with the real outputs put in."""

    def __init__(self, text: str, namespace: dict) -> None:
        super().__init__(checker=self, verbose=False)
        self.stale: list[tuple[doctest.Example, str]] = []
        test = doctest.DocTestParser().get_doctest(text, namespace, "the page", None, 0)
        if not test.examples:
            raise BrokenExample(f"a pycon block needs `>>> `:\n{text}")
        self.run(test, clear_globs=False)
        namespace.update(test.globs)
        self.lines = text.splitlines(keepends=True)
        for example, output in reversed(self.stale):
            start = example.lineno + example.source.count("\n")
            self.lines[start : start + example.want.count("\n")] = [output]

    def check_output(self, want, got, optionflags):
        return matches(want, got)

    def report_failure(self, out, test, example, got):
        self.stale.append((example, mended(example.want, got)))

    def report_unexpected_exception(self, out, test, example, exc_info):
        raise BrokenExample(f"`{example.source.strip()}` raised {exc_info[1]!r}") from exc_info[1]


def _write_homes() -> None:
    """With few sizes, training finds the same labels and scores however a processor rounds."""
    sizes = 20 * np.random.default_rng(0).integers(2, 11, 200)
    regions = ("north", "south")
    prices = [size * 1000 + k % 2 * 20000 + k % 7 * 500 for k, size in enumerate(sizes)]
    rows = [f"H{k + 1:03},{sizes[k]},{regions[k % 2]},{price}" for k, price in enumerate(prices)]
    Path("homes.csv").write_text("\n".join(["home_id,size,region,price", *rows]), encoding="utf-8")


@contextlib.contextmanager
def _without_plot_windows(page: str, plots: Path | None) -> Iterator[None]:
    """Each plot that would be shown is closed. In `plots` it is saved first, as the page's next `plot-….png`."""
    if not (names := re.findall(r"pictures/(plot-[\w-]+\.png)", page)):
        yield
        return
    from matplotlib import pyplot

    def show() -> None:
        if plots:
            pyplot.savefig(plots / names.pop(0), dpi=90, bbox_inches="tight")
        pyplot.close("all")

    pyplot.switch_backend("agg")
    with mock.patch.object(pyplot, "show", show):
        yield


def save_plots(folder: Path) -> None:
    """The pictures of python.md, from that page's own code."""
    with tempfile.TemporaryDirectory() as scratch:
        run_page((ROOT / "docs" / "python.md").read_text(encoding="utf-8"), Path(scratch), folder.resolve())


def run_page(page: str, folder: Path, plots: Path | None = None) -> str:
    """Run a page's blocks in the folder, and return the page with their real outputs."""
    namespace = {"__name__": "__main__"}

    def run(block: re.Match) -> str:
        language, text = block["language"], block["text"]
        if block["file"]:
            Path(block["file"]).write_text(text, encoding="utf-8")
        elif language == "console":
            return f"```console\n{_console(text)}```"
        elif language == "pycon":
            return f"```pycon\n{''.join(_Doctest(text, namespace).lines)}```"
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                run_command(line)
        elif language == "python":
            with contextlib.redirect_stdout(io.StringIO()):
                exec(text, namespace)
        return block[0]

    with contextlib.chdir(folder), _without_plot_windows(page, plots):
        _write_homes()
        for name, source in COPY.findall(page):
            shutil.copy(ROOT / source, name)
        return BLOCK.sub(run, page)


def own_figures(page: Path) -> list[Path]:
    """The figures that a page's examples write, and that it shows from a folder of its own name."""
    return [page.parent / name for name in re.findall(rf"\]\(({page.stem}/\S+)\)", page.read_text(encoding="utf-8"))]


def lacks_torch(page: str) -> bool:
    """PyTorch is not in the project's environment. `.ci/check-torch` runs the pages that need it."""
    imports = any(re.search(r"^(>>> )?import torch", block["text"], re.MULTILINE) for block in BLOCK.finditer(page))
    return imports and importlib.util.find_spec("torch") is None


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or PAGES:
        old = path.read_text(encoding="utf-8")
        if lacks_torch(old):
            print(f"{path.name}: skipped, as it needs PyTorch")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            new = run_page(old, Path(scratch))
            for figure in own_figures(path):
                shutil.copy(Path(scratch, figure.name), figure)
        if new != old:
            path.write_text(new, encoding="utf-8")
            print(f"{path.name}: rewritten")
