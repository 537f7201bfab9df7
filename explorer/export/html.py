"""Blocks as HTML: a whole file, or the rich text that Qt lays out for the window and for PDF."""

import base64
from collections.abc import Iterable
from html import escape

from explorer.figures.colours import LIGHT, Colours
from explorer.figures.svg import svg_of
from explorer.teaching.blocks import Block, Cell, Heading, Illustration, Pages, Paragraph, Space, Table
from explorer.teaching.spans import Inline

_TAGS = {"bold": "b", "sub": "sub", "sup": "sup"}
_COLUMNS = {"l": 'align="left"', "c": 'align="center"', "r": 'align="right"', "p": 'align="left" class="wraps"'}


def style_sheet(c: Colours, scale: float = 1.0) -> str:
    """`scale` widens the gaps, for magnified type."""
    gap = round(6 * scale)
    return f"""
.yes {{color: {c.yes}}} .no {{color: {c.no}; font-style: italic}} .dim {{color: {c.dim}}}
.mark {{background-color: {c.thinned(c.mark, 0.28)}}} .unbroken {{white-space: nowrap}} a {{color: {c.text}}}
p, table {{margin-top: 0; margin-bottom: {gap}px}} h3 {{font-size: medium; margin-bottom: {gap}px}}
h4 {{color: {c.dim}; font-size: small; font-weight: normal; margin-top: {gap}px; margin-bottom: 2px}}
td, th {{padding: 1px {gap}px; white-space: nowrap}} th {{color: {c.dim}; font-weight: normal}}
td.wraps {{white-space: normal}} table.grid {{border-collapse: collapse}}
.grid td, .grid th {{border: 1px solid {c.thinned(c.dim, 0.5)}; vertical-align: middle}}
.grid th {{background-color: {c.window}; color: {c.text}}} .grid td.blank {{padding: 7px}}
"""


_FILE_STYLE = f"""
body {{font: 15px/1.5 system-ui, sans-serif; color: {LIGHT.text}; max-width: 60em; margin: 2em auto; padding: 0 1em}}
h1 {{font-size: clamp(1.4em, 6vw, 2em); line-height: 1.25; text-wrap: balance}}
h2 {{border-bottom: 1px solid {LIGHT.line}; margin-top: 1.6em}} h1, h2, h3, h4 {{break-after: avoid}}
img {{max-width: 100%; display: block; margin: 1em 0}} .new-page {{break-before: page; margin-top: 2em}}
.ruled {{background: repeating-linear-gradient(transparent 0 calc(2em - 1px), {LIGHT.line} 0 2em)}}
"""


_FETCH_NOTHING = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def html_of(pages: Pages) -> str:
    """One file, with its pictures inside."""
    return file_of(pages.title, rich_text(pages.blocks))


def file_of(title: str, body: str, style: str = "") -> str:
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_FETCH_NOTHING}">'
        f"<title>{escape(title)}</title><style>{style_sheet(LIGHT)}{_FILE_STYLE}{style}</style>"
    )
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def rich_text(blocks: Iterable[Block], links: bool = False, fields: bool = False) -> str:
    """Only the window follows `links`. With `fields`, the spaces are there to be typed in."""
    return "\n".join(_block(block, links, fields) for block in blocks)


def _block(block: Block, links: bool, fields: bool) -> str:
    match block:
        case Heading():
            style = ' class="new-page"' if block.new_page else ""
            return f"<h{block.level}{style}>{_inline(block.text, links)}</h{block.level}>"
        case Paragraph():
            return f"<p>{_inline(block.text, links)}</p>"
        case Table():
            return _table(block, links, fields)
        case Illustration():
            source = f"data:image/svg+xml;base64,{base64.b64encode(svg_of(block.figure()).encode()).decode()}"
            return f'<img alt="{escape(block.name)}" src="{source}">'
        case Space() if fields:
            return _field(block) if block.ruled else '<p class="dim">Hand this in as a drawing.</p>'
        case Space():
            return f'<div class="{"ruled" if block.ruled else ""}" style="height: {2 * block.lines}em"></div>'


def _field(space: Space) -> str:
    """A space for working has none."""
    if not space.key:
        return ""
    names = f'data-key="{space.key}" data-item="{escape(space.item)}" aria-label="{space.key} {escape(space.item)}"'
    if space.key.startswith("question"):
        return f'<textarea {names} rows="{space.lines}"></textarea>'
    return f'<input {names} autocomplete="off" autocapitalize="off" spellcheck="false">'


def _table(table: Table, links: bool, fields: bool) -> str:
    def row(tag: str, cells: Iterable[Cell], widths: tuple[int, ...] = ()) -> str:
        written = []
        for k, cell in enumerate(cells):
            if isinstance(cell, Space):
                blank = _field(cell) if fields else "<br>".join(["&nbsp;"] * cell.lines)
                written.append(f'<td class="blank">{blank}</td>')
            else:
                width = f' width="{widths[k]}%"' if widths else ""
                written.append(f"<{tag} {_COLUMNS[table.columns[k]]}{width}>{_inline(cell, links)}</{tag}>")
        return f"<tr>{''.join(written)}</tr>" if written else ""

    looks = (' class="grid"' if table.ruled else "") + (' width="100%"' if table.widths else "")
    body = "".join(row("td", cells) for cells in table.rows)
    return f'<table cellspacing="0"{looks}>{row("th", table.header, table.widths)}{body}</table>'


def _inline(text: Inline, links: bool) -> str:
    if isinstance(text, str):
        return escape(text, quote=False).replace("\n", "<br>")
    inner = "".join([_inline(part, links) for part in text.parts])
    if text.style in _TAGS:
        return f"<{_TAGS[text.style]}>{inner}</{_TAGS[text.style]}>"
    if text.style == "link":
        return f'<a href="{escape(text.target)}">{inner}</a>' if links else inner
    return inner if text.style == "plain" else f'<span class="{text.style}">{inner}</span>'
