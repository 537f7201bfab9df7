"""A document as LaTeX: its paragraphs and tables from their markup, and its figures as TikZ."""

from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser

from explorer.errors import LimitError
from explorer.export.pages import Block, Figure, Heading, Pages, Room, Text, block_html
from explorer.figures.colours import LIGHT
from explorer.figures.scene import Scene
from explorer.figures.tex_text import tex_text
from explorer.figures.tikz import tikz_picture

_LONG_TABLE = 40
"""Past this many rows, a table may run over several pages."""
_COMMANDS = {"b": "textbf", "i": "textit", "sub": "textsubscript", "sup": "textsuperscript", "code": "texttt"}
_CLASSES = {
    "yes": r"\color{bnn-yes}",
    "no": r"\color{bnn-no}\itshape ",
    "dim": r"\color{bnn-dim}",
    "mark": r"\color{bnn-mark}\bfseries ",
}
_PARAGRAPHS = ("p", "div", "li", "h1", "h2", "h3", "h4")
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper, margin=2cm]{geometry}
\usepackage{longtable, tikz}
% To use a part of this file elsewhere, take along the packages above, the colours and \fitted.
COLOURS
% Shrinks what is wider or taller than the page.
\newsavebox\fittedbox
\newcommand\fitted[1]{%
  \sbox\fittedbox{#1}%
  \ifdim\wd\fittedbox>\linewidth \sbox\fittedbox{\resizebox{\linewidth}{!}{\usebox\fittedbox}}\fi
  \ifdim\ht\fittedbox>.8\textheight \sbox\fittedbox{\resizebox{!}{.8\textheight}{\usebox\fittedbox}}\fi
  \usebox\fittedbox}
\setlength\parindent{0pt}
\setlength\parskip{6pt}
\raggedright"""


def latex_of(pages: Pages) -> str:
    colours = (rf"\definecolor{{bnn-{role}}}{{HTML}}{{{getattr(LIGHT, role)[1:].upper()}}}" for role in _CLASSES)
    preamble = _PREAMBLE.replace("COLOURS", "\n".join(colours))
    return "\n\n".join([preamble, r"\begin{document}", *map(_block, pages.blocks), r"\end{document}"]) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading():
            command = ("section", "subsection", "subsubsection")[block.level - 1]
            heading = rf"\{command}*{{{tex_text(block.text)}}}"
            return rf"\newpage{heading}" if block.new_page else heading
        case Text():
            translator = _Translator()
            translator.feed(block_html(block))
            translator.close()
            return translator.latex.strip() + (r"\nopagebreak" if block.leads else "")
        case Figure():
            if isinstance(block.art, Scene):
                with suppress(LimitError):
                    return f"\\fitted{{%\n{tikz_picture(block.art)}}}"
            return f"{tex_text(block.name)} is too large to draw here."
        case Room():
            return rf"\vspace*{{{2 * block.lines}\baselineskip}}"


@dataclass
class _Cell:
    column: str
    """Its column's type in a tabular."""
    span: int = 1
    latex: str = ""


@dataclass
class _Table:
    rows: list[list[_Cell]] = field(default_factory=list)
    has_header: bool = False

    def latex(self) -> str:
        def cell(cell: _Cell) -> str:
            return rf"\multicolumn{{{cell.span}}}{{l}}{{{cell.latex}}}" if cell.span > 1 else cell.latex

        widest = max(reversed(self.rows), key=lambda row: sum(cell.span for cell in row), default=[])
        columns = "".join(cell.column * cell.span for cell in widest) or "l"
        lines = ["  " + " & ".join(map(cell, row)) + r" \\" for row in self.rows]
        if self.has_header:
            lines[0] += r" \hline"
        body = "\n".join(lines)
        if len(self.rows) > _LONG_TABLE:
            return f"\\begin{{longtable}}[l]{{{columns}}}\n{body}\n\\end{{longtable}}\n\n"
        return f"\\fitted{{\\begin{{tabular}}[b]{{{columns}}}\n{body}\n\\end{{tabular}}}}\n\n"


class _Translator(HTMLParser):
    """Of the tags that explorer.teaching writes. Any other tag leaves just its text."""

    def __init__(self) -> None:
        super().__init__()
        self.latex = ""
        self._table: _Table | None = None
        self._cell: _Cell | None = None

    def _write(self, latex: str) -> None:
        if self._cell:
            self._cell.latex += latex
        elif not self._table:
            self.latex += latex

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {key: value or "" for key, value in attrs}
        classes = attributes.get("class", "").split()
        if tag in _COMMANDS:
            self._write(f"\\{_COMMANDS[tag]}{{")
        elif tag == "span":
            self._write(r"\leavevmode{" if self._at_start else "{")
            self._write("".join(_CLASSES.get(name, "") for name in classes))
        elif tag == "br":
            self._write(" " if self._cell else "\\leavevmode\\\\\n")
        elif tag == "table":
            self._table = _Table()
        elif tag == "tr" and self._table:
            self._table.rows.append([])
        elif tag in ("td", "th") and self._table:
            column = {"right": "r", "center": "c"}.get(attributes.get("align", ""), "l")
            if "formula" in classes:
                column = r"p{.6\linewidth}"
            self._cell = _Cell(column, int(attributes.get("colspan", 1)))
            self._table.rows[-1].append(self._cell)
            self._table.has_header |= tag == "th" and len(self._table.rows) == 1

    @property
    def _at_start(self) -> bool:
        """Where a colour would otherwise push the text down a line."""
        return not (self._cell.latex if self._cell else self.latex)

    def handle_endtag(self, tag: str) -> None:
        if tag in _COMMANDS or tag == "span":
            self._write("}")
        elif tag in _PARAGRAPHS:
            self._write(" " if self._cell else "\n\n")
        elif tag in ("td", "th"):
            self._cell = None
        elif tag == "table" and self._table:
            self.latex += self._table.latex()
            self._table = None

    def handle_data(self, data: str) -> None:
        self._write(tex_text(data))
