"""DOT source, and its layout by Graphviz."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from explorer import budget
from explorer.figures.excerpt import Diagram, Excerpt
from explorer.figures.graph import FONT_SIZE, HEIGHT, Cell, Edge, Graph, graph_of
from explorer.figures.scene import Point


@dataclass(frozen=True, eq=False)
class Drawing:
    """y grows downwards."""

    graph: Graph
    centres: list[Point]
    curves: list[list[Point]]
    """For each edge, its start and then three points for each cubic Bézier piece."""


def dot_text(text: str) -> str:
    """For an HTML-like label, in which Graphviz would otherwise read <, & and \\N."""
    return html.escape("".join(c if c >= " " else " " for c in text)).replace("\\", "\\\\")


def dot_source(graph: Graph, *, labelled: bool = True) -> str:
    """Without labels, cells are blanks of the right size, which spares Graphviz the loading of fonts."""
    import graphviz

    def table_cell(port: int, cell: Cell) -> str:
        text = dot_text(cell.text) if labelled else ""
        return f'<TD PORT="c{port}" WIDTH="{cell.width}" HEIGHT="{HEIGHT}">{text}</TD>'

    spacing = {"ranksep": "0.24" if labelled else "0.2", "nodesep": "0.13", "ordering": "out"}
    hurry: dict[str, str] = {}
    if len(graph.shapes) > 300:
        hurry |= {"nslimit": "1", "nslimit1": "1", "mclimit": "0.1"}
    if len(graph.shapes) > 1000:
        hurry |= {"searchsize": "10", "splines": "line"}
    dot = graphviz.Digraph(
        graph_attr=spacing | hurry,
        node_attr={"fontsize": str(FONT_SIZE), "fontname": "sans-serif", "shape": "plain"},
        edge_attr={"arrowsize": "0.6", "arrowhead": "normal" if labelled else "none"},
    )
    for shape in graph.shapes:
        if shape.slot is None or shape.room:
            size = {"width": f"{(shape.width + 2) / 72:.3f}", "height": f"{(shape.height + 2) / 72:.3f}"}
            text = f"<{dot_text(shape.cells[0].text)}>" if labelled else ""
            dot.node(shape.name, text, shape="box" if shape.room else "ellipse", fixedsize="true", **size)
        else:
            row = "".join(table_cell(*numbered) for numbered in enumerate(shape.cells))
            dot.node(shape.name, f'<<TABLE BORDER="0" CELLBORDER="1" CELLSPACING="0"><TR>{row}</TR></TABLE>>')
    for edge in graph.edges:
        from_centre = edge.port is None or (edge.on_spine and not labelled)
        tail = edge.tail.name if from_centre else f"{edge.tail.name}:c{edge.port}"
        dot.edge(tail, edge.head.name, weight="20" if edge.on_spine else None, style="dashed" if edge.dashed else None)
    return dot.source


def lay_out(graph: Graph) -> Drawing:
    import pygraphviz

    budget.tick("Laying out the diagram")
    lines = pygraphviz.AGraph(string=dot_source(graph, labelled=False)).draw(format="plain", prog="dot").decode()
    centres: dict[str, Point] = {}
    curves: dict[tuple[str, str], list[list[Point]]] = {}  # both branches of a test may lead to one node
    for kind, *words in map(str.split, lines.replace("\\\n", "").splitlines()):
        if kind == "node":
            centres[words[0]] = 72 * float(words[1]), -72 * float(words[2])
        elif kind == "edge":
            numbers = [72 * float(word) for word in words[3 : 3 + 2 * int(words[2])]]
            curve = [(x, -y) for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
            curves.setdefault((words[0], words[1]), []).append(curve)
    edges = [_from_its_cell(edge, curves[edge.tail.name, edge.head.name].pop(0), centres) for edge in graph.edges]
    return Drawing(graph, [centres[shape.name] for shape in graph.shapes], edges)


def _from_its_cell(edge: Edge, curve: list[Point], centres: dict[str, Point]) -> list[Point]:
    """The spine is laid out from centre to centre, to keep it straight. Its edges still leave from their cells."""
    if edge.port is None or not edge.on_spine:
        return curve
    (x, y), cells = centres[edge.tail.name], edge.tail.cells
    x += sum(cell.width for cell in cells[: edge.port]) + (cells[edge.port].width - edge.tail.width) / 2
    return [(x, y + HEIGHT / 2), (x, y + HEIGHT), (curve[3][0], curve[3][1] - HEIGHT / 2), *curve[3:]]


def draw(diagram: Diagram, part: Excerpt, names: Sequence[str], longest: int) -> Drawing:
    return lay_out(graph_of(diagram, part, names, longest))


def warm_up() -> None:
    lay_out(Graph())
