"""A document as a list of blocks. The handout, the derivations and the homework are written once in this form,
and HTML, LaTeX and PDF are each made from it.
"""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from explorer.figures.colours import LIGHT
from explorer.figures.scene import Scene
from explorer.figures.svg import svg_of


@dataclass(frozen=True)
class Heading:
    text: str
    """Plain text."""
    level: int = 2
    new_page: bool = False


@dataclass(frozen=True)
class Text:
    html: str
    """One paragraph or table, in the markup of explorer.teaching."""
    leads: bool = False
    """Whether it must stay on one page with the next block."""
    spaced: bool = False
    """Whether it starts something new, and has more space above it."""


@dataclass(frozen=True)
class Figure:
    art: Scene | bytes
    """Bytes are an SVG file, such as one of the window's pictures."""
    name: str

    @property
    def svg(self) -> bytes:
        return svg_of(self.art).encode() if isinstance(self.art, Scene) else self.art


@dataclass(frozen=True)
class Room:
    """Space to write or draw in."""

    lines: int
    ruled: bool = True


Block = Heading | Text | Figure | Room


@dataclass(frozen=True)
class Pages:
    title: str
    blocks: tuple[Block, ...]


def texts(html: str) -> Iterator[Text]:
    """A block for each paragraph and table, so that a page can end between them."""
    for piece in re.split(r"(?<=</p>)|(?<=</table>)", html):
        if piece.strip():
            yield Text(piece)


_STYLE = f"""
body {{font: 15px/1.5 system-ui, sans-serif; color: {LIGHT.text}; max-width: 60em; margin: 2em auto; padding: 0 1em}}
h2 {{border-bottom: 1px solid {LIGHT.line}; margin-top: 1.6em}} h1, h2, h3 {{break-after: avoid}}
img {{max-width: 100%; display: block; margin: 1em 0}} .new-page {{break-before: page; margin-top: 2em}}
.ruled {{background: repeating-linear-gradient(transparent 0 calc(2em - 1px), {LIGHT.line} 0 2em)}}
{LIGHT.css()}
"""


def html_of(pages: Pages) -> str:
    """One file, with its pictures inside."""
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"<title>{escape(pages.title)}</title><style>{_STYLE}</style>"
    )
    body = "\n".join(map(block_html, pages.blocks))
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def block_html(block: Block) -> str:
    match block:
        case Heading():
            style = ' class="new-page"' if block.new_page else ""
            return f"<h{block.level}{style}>{escape(block.text)}</h{block.level}>"
        case Text():
            return block.html if block.html.startswith(("<p", "<table", "<h")) else f"<p>{block.html}</p>"
        case Figure():
            source = f"data:image/svg+xml;base64,{base64.b64encode(block.svg).decode()}"
            return f'<img alt="{escape(block.name)}" src="{source}">'
        case Room():
            return f'<div class="{"ruled" if block.ruled else ""}" style="height: {2 * block.lines}em"></div>'
