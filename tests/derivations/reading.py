"""Read a step as a student would: the formulas out of its text, and the functions out of its pictures."""

from collections.abc import Iterator

from explorer.teaching.blocks import Heading, Illustration, Paragraph, Table
from explorer.teaching.derivations.pictures import Drawn
from explorer.teaching.spans import Span

NAMES = [f"x{i}" for i in range(1, 10)]


def text(shown):
    """Of a span, a block or several blocks. M loses its subscript, and a table's cells end in a bar."""
    match shown:
        case str():
            return shown.replace("−", "-").replace("\xa0", " ")
        case Span(parts=("M", Span(style="sub"), *others)):
            return "M" + "".join(map(text, others))
        case Span():
            return "".join(map(text, shown.parts))
        case Heading() | Paragraph():
            return text(shown.text)
        case Table():
            return "\n".join("".join(f"{cell} | " for cell in row) for row in table([shown]))
        case list() | tuple() | Iterator():
            return "\n".join(map(text, shown))
    return ""


def table(blocks):
    """The rows of all their tables, with the headers."""
    rows = (row for block in blocks if isinstance(block, Table) for row in (block.header, *block.rows) if row)
    return [list(map(text, row)) for row in rows]


def texts(step):
    """Its blocks, by the heading above them."""
    found, title = {}, ""
    for block in step.text[1:]:
        if isinstance(block, Heading):
            title = block.text
        elif not isinstance(block, Illustration):
            found.setdefault(title, []).append(block)
    return found


def pictures(step):
    return [part for part in step.parts if isinstance(part, Drawn)]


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
