"""A homework sheet as a web page with fields, which saves the answer file. It fetches nothing, and holds no answers."""

import hashlib
from html import escape

from explorer.export.html import file_of, rich_text
from explorer.figures.colours import LIGHT
from explorer.runtime import paths
from explorer.teaching.blocks import Pages

_STYLE = f"""
body {{max-width: 44em}} p.dim, p:has(> .dim) {{margin-bottom: 1em}} table[width] td {{white-space: normal}}
input, textarea {{font: inherit; font-size: 16px; /* a phone zooms in on smaller type */
  width: 100%; box-sizing: border-box; padding: .4em; border-radius: 6px;
  border: 1px solid {LIGHT.dim}}}
td input {{min-width: 3.5em}} form > input, form > textarea {{margin-bottom: 1.6em}} .grid td.blank {{padding: 4px}}
table:not([width]) {{display: block; overflow-x: auto}} table {{margin-bottom: 1.6em}}
button {{font: inherit; font-weight: bold; color: {LIGHT.paper}; background: {LIGHT.yes}; border: 0; border-radius: 8px;
  padding: .7em 1.2em; cursor: pointer}}
"""
_HANDING_IN = """<h2>Hand it in</h2>
<p id="kept">This browser keeps what you type.</p>
<p><button type="button" id="save">Save the answer file</button></p>
<details><summary>If saving doesn't work, copy this text into a file</summary>
<textarea id="answers" rows="10" readonly aria-label="The answer file"></textarea></details>"""


def sheet_page(sheet: Pages, homework: str, number: int) -> str:
    body = rich_text(sheet.blocks, fields=True)
    identity = hashlib.sha256(body.encode()).hexdigest()[:16]  # so that no other sheet finds what was typed here
    data = f'data-id="sheet-{identity}" data-sheet="{number}" data-homework="{escape(" ".join(homework.split()))}"'
    script = (paths.RESOURCES / "web" / "sheet.js").read_text(encoding="utf-8")
    return file_of(sheet.title, f"<form {data}>\n{body}\n{_HANDING_IN}\n</form>\n<script>\n{script}</script>", _STYLE)
