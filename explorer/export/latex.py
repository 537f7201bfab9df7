"""A document as LaTeX, with its figures as TikZ."""

from explorer.errors import LimitError
from explorer.figures.colours import LIGHT
from explorer.figures.tex_text import tex_text
from explorer.figures.tikz import tikz_picture
from explorer.teaching.blocks import LABEL, Block, Cell, Heading, Illustration, Pages, Paragraph, Space, Table
from explorer.teaching.spans import Inline, dim

_LONG_TABLE = 40
"""Past this many rows, a table may run over several pages."""
_COLOURS = ("yes", "no", "dim", "mark")
_STYLES = {
    "bold": r"\textbf{",
    "sub": r"\textsubscript{",
    "sup": r"\textsuperscript{",
    "unbroken": r"\mbox{",
    "yes": r"\textcolor{bnn-yes}{{}",
    "no": r"\textcolor{bnn-no}{\itshape{}",
    "dim": r"\textcolor{bnn-dim}{{}",
    "mark": r"\textcolor{bnn-mark}{\bfseries{}",
}
"""What opens each. The empty braces keep a space at the start of the text."""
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
    colours = (rf"\definecolor{{bnn-{role}}}{{HTML}}{{{getattr(LIGHT, role)[1:].upper()}}}" for role in _COLOURS)
    preamble = _PREAMBLE.replace("COLOURS", "\n".join(colours))
    return "\n\n".join([preamble, r"\begin{document}", *map(_block, pages.blocks), r"\end{document}"]) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading() if block.level == LABEL:
            return _block(Paragraph(dim(block.text), leads=True))
        case Heading():
            command = ("section", "subsection", "subsubsection")[block.level - 1]
            heading = rf"\{command}*{{{_inline(block.text)}}}"
            return rf"\newpage{heading}" if block.new_page else heading
        case Paragraph():
            return _inline(block.text, "\\leavevmode\\\\\n") + (r"\nopagebreak" if block.leads else "")
        case Table():
            return _table(block)
        case Illustration():
            try:
                return f"\\fitted{{%\n{tikz_picture(block.figure())}}}"
            except LimitError:
                return f"{tex_text(block.name)} is too large to draw here."
        case Space():
            return rf"\vspace*{{{2 * block.lines}\baselineskip}}"


def _table(table: Table) -> str:
    def cell(content: Cell) -> str:
        return rf"\rule{{0pt}}{{{content.lines}.6em}}" if isinstance(content, Space) else _inline(content)

    columns = [r"p{.6\linewidth}" if letter == "p" else letter for letter in table.columns]
    rows = [table.header, *table.rows] if table.header else table.rows
    lines = ["  " + " & ".join(map(cell, row)) + r" \\" for row in rows]
    if table.ruled:
        columns, lines = (
            ["|", *(f"{column}|" for column in columns)],
            [r"  \hline", *(rf"{row} \hline" for row in lines)],
        )
    elif table.header:
        lines[0] += r" \hline"
    body = "{" + "".join(columns) + "}\n" + "\n".join(lines)
    if len(rows) > _LONG_TABLE:
        return f"\\begin{{longtable}}[l]{body}\n\\end{{longtable}}"
    return f"\\fitted{{\\begin{{tabular}}[b]{body}\n\\end{{tabular}}}}"


def _inline(text: Inline, line_break: str = " ") -> str:
    if isinstance(text, str):
        return line_break.join(map(tex_text, text.split("\n")))
    inner = "".join(_inline(part, line_break) for part in text.parts)
    return f"{_STYLES[text.style]}{inner}}}" if text.style in _STYLES else inner
