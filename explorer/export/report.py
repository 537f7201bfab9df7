"""One self-contained HTML page with an entity's way through the pipeline, for a handout."""

import base64
from collections.abc import Iterator, Mapping
from html import escape

from explorer import pipeline
from explorer.errors import ExplorerError, counted
from explorer.teaching import markup
from explorer.teaching.neuron import Neuron, formulas_html, rule_html
from explorer.workspace.results import Results

FIGURES = ("network", "cnf", "sdd", "vtree", "circuit", "shap")
_NEURONS, _CLAUSES = 16, 12
_STYLE = """
body {font: 15px/1.5 system-ui, sans-serif; color: #1d232b; max-width: 60em; margin: 2em auto; padding: 0 1em}
h2 {border-bottom: 1px solid #d3d8df; margin-top: 1.6em; break-after: avoid}
img {max-width: 100%; display: block; margin: 1em 0} td, th {padding: 2px 8px}
.formulas td:nth-child(4) {white-space: nowrap} .yes {color: #0067b1} .no {color: #bf4f00; font-style: italic}
.dim {color: #626b78}
"""


def report_html(results: Results, figures: Mapping[str, bytes | ExplorerError]) -> str:
    """`figures` has an SVG for each of FIGURES, or the reason why there is none."""

    def figure(name: str) -> str:
        if isinstance(svg := figures[name], ExplorerError):
            return f"<p class='dim'>No {name} picture: {escape(str(svg))}.</p>"
        return f'<img alt="The {name}" src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}">'

    lesson, model = results.lesson, results.lesson.model
    label = "?" if lesson.hidden else results.label
    values = ", ".join(
        f"{escape(name)}: <b>{bit}</b>" for name, bit in zip(model.feature_names, lesson.entity, strict=True)
    )
    title, sdd, circuit = escape(model.name), results.peek(pipeline.sdd), results.peek(pipeline.circuit)
    body = [
        f"<h1>{title}</h1>",
        markup.paragraphs(*map(escape, (model.description, *model.notes))),
        "<h2>The entity</h2>",
        markup.paragraphs(
            values, f"Its label is <b>{label}</b>, where 1 means {escape(model.class_name(lesson.class_index))}."
        ),
        *_network(results, figure("network")),
        "<h2>The CNF</h2>",
        _cnf(results) or figure("cnf"),
        "<h2>The SDD</h2>",
        f"<p>It has size {sdd.size:,}. At each circle, take the box whose left half holds, and "
        "follow its right half. "
        "A box such as +12 stands for that many more nodes.</p>"
        if sdd
        else "",
        figure("sdd"),
        "<p>Its vtree:</p>" + figure("vtree") if sdd else "",
        "<h2>The circuit</h2>",
        f"<p>It has {counted(len(circuit), 'gate')}. Smoothing added the dashed ones.</p>"
        if circuit is not None
        else "",
        figure("circuit"),
        "<h2>The scores</h2>",
        figure("shap"),
        "<p class='dim'>Made with BNN Explorer, after Bertossi and León (2023).</p>",
    ]
    head = (
        '<meta charset="utf-8"><meta name="viewport" '
        f'content="width=device-width"><title>{title}</title><style>{_STYLE}</style>'
    )
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n' + "\n".join(body) + "\n</body></html>\n"


def _network(results: Results, figure: str) -> Iterator[str]:
    lesson, network = results.lesson, results.lesson.model.network
    if network:
        entity = lesson.shown_bits
        places = [(k, j) for k, width in enumerate(network.shape[1:]) for j in range(min(width, _NEURONS))]
        neurons = [Neuron(network, lesson.model.feature_names, *place) for place in places]
        yield f"<h2>The network</h2>{figure}{rule_html(neurons[0], entity)}"
        yield f"<h2>The formula</h2>{formulas_html(neurons, entity, (), None, linked=False)}"
        yield "<p class='dim'>M(k, t) says that at least t of the neuron's first k literals hold.</p>"


def _cnf(results: Results) -> str:
    if (built := results.peek(pipeline.cnf)) is None:
        return ""
    cnf, entity = built, results.shown_entity
    order, text = list(range(len(cnf))), f"It has {counted(len(cnf), 'clause')}."
    if entity is not None:
        broken = cnf.falsified(entity[None])[0]
        order, text = (
            (~broken).argsort(kind="stable").tolist(),
            f"{text} The entity falsifies {int(broken.sum()):,}.",
        )
    some = markup.clauses([cnf.clause(k) for k in order[:_CLAUSES]], len(cnf), results.names, entity)
    return markup.paragraphs(text, some.replace(") ∧ (", ") ∧<br>("))
