"""Read a step as a student would: the formulas out of its text, and the functions out of its pictures."""

import html
import re

from explorer.teaching.derivations.step import Drawn, Text

NAMES = [f"x{i}" for i in range(1, 10)]


def text(markup):
    markup = re.sub(r"M<sub>[^<]*</sub>", "M", markup).replace("<br>", "\n").replace("</p>", "\n")
    return html.unescape(re.sub("<[^>]*>", "", markup)).replace("−", "-").replace("\xa0", " ")


def table(markup):
    rows = re.findall("<tr>(.*?)</tr>", markup)
    return [[text(cell) for cell in re.findall("<t[dh][^>]*>(.*?)</t[dh]>", row)] for row in rows]


def texts(step):
    return {panel.title: panel.html for panel in step.panels if isinstance(panel, Text)}


def pictures(step):
    return [panel for panel in step.panels if isinstance(panel, Drawn)]


def named(row):
    return dict(zip(NAMES, row, strict=False))


def evaluate(formula, values):
    words = {"∧": " and ", "∨": " or ", "¬": " not ", "⊤": "1", "⊥": "0", "[": "(", "]": ")", ".": "_"}
    return bool(eval(formula.translate(str.maketrans(words)).strip(), {}, values))


def top(panel):
    heads = {edge.head for edge in panel.graph.edges}
    (root,) = [shape for shape in panel.graph.shapes if shape not in heads]
    return root


def is_whole(panel):
    return not any(cell.stub for shape in panel.graph.shapes for cell in shape.cells)


def drawn_value(panel, row, shape=None):
    """Of an SDD, a circuit or a decision tree, from nothing but its labels and lines."""
    shape = shape or top(panel)
    out = [edge for edge in panel.graph.edges if edge.tail == shape]
    if shape.slot is not None:
        by_port = {edge.port: edge.head for edge in out}
        return all(
            drawn_value(panel, row, by_port[port]) if port in by_port else evaluate(cell.text, named(row))
            for port, cell in enumerate(shape.cells)
        )
    face = shape.cells[0].text
    if face in NAMES:
        (taken,) = [edge for edge in out if edge.dashed != bool(named(row)[face])]
        return drawn_value(panel, row, taken.head)
    values = [drawn_value(panel, row, edge.head) for edge in out]
    return all(values) if face.endswith("∧") else any(values)


def marked(panel):
    return [cell for (_, cell), look in panel.looks.items() if look.marked]
