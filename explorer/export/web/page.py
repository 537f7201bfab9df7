"""The whole file: the Overview, each stage with the steps that lead to it, and the lesson's tour."""

from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

from explorer.export.html import file_of
from explorer.export.steps import kept_steps
from explorer.export.web import frames
from explorer.export.web.entities import Offer, offer_of
from explorer.export.web.frames import IN_STAGES, IN_STEPS, Frame, arranged
from explorer.export.web.panels import Panels
from explorer.export.web.tour import TourWriter
from explorer.figures.colours import LIGHT
from explorer.figures.style import FONTS
from explorer.runtime import paths
from explorer.teaching.derivations.names import DERIVATIONS, Name
from explorer.workspace import between
from explorer.workspace.lesson import PAGES, Lesson, Page
from explorer.workspace.stages import stepping

_FORMS: dict[Page, dict[str, dict[str, str]]] = {
    "network": {"Result": {}},
    "formula": {"Result": {}},
    "cnf": {"Result": {}},
    "sdd": {"Diagram": {"companion": "auto"}, "Vtree": {"companion": "vtree"}, "Map": {"companion": "map"}},
    "circuit": {"Result": {}},
    "shap": {"Scores": {"shap_view": "shap"}, "Show me why": {"shap_view": "keep"}},
}
"""Each stage's tabs, beside those of its derivations, with the fields of the layout that show them."""
_BODY = """<header><h1 id="model">{title}</h1><nav id="pages" aria-label="Pages"></nav></header>
<div id="both"><aside id="tour" aria-label="The tour" hidden></aside><main id="shown">
<p id="opening">This lesson needs JavaScript, in a browser from 2023 or later.</p></main></div>
<p id="spoken" role="status"></p>
<footer>Made with BNN Explorer, after Bertossi and León (2023). Editing, drawing, selecting, unfolding a diagram,
other distributions and the timings need the program.</footer>
<script type="text/plain" id="contents">{contents}</script>
<script>
{script}</script>"""


def write_page(path: Path, lesson: Lesson, scoring: str = "either") -> None:
    """With all the rows that the lesson has. The caller takes out those that the user hasn't chosen to give."""
    paths.write_text(path, page_of(lesson, scoring))


def page_of(lesson: Lesson, scoring: str = "either") -> str:
    lesson = replace(between.shown(lesson), tour_step=None, derivation=None)
    lesson = arranged(lesson, presenting=False)

    panels = Panels(lesson, scoring)
    offer, tables = panels.tables(offer_of(lesson))
    first = [{"title": "", "frames": [frames.overview_frame(panels, offer, lesson, tables)]}]
    pages: dict[Page, Any] = {"overview": first}
    pages |= {page: _tabs(panels, offer, arranged(lesson, page=page)) for page in _stages_of(lesson)}
    contents = {
        "model": lesson.whole.model.name,
        "pages": {page: {"title": PAGES[page], "tabs": tabs} for page, tabs in pages.items()},
        "entities": panels.entities(offer),
        "tour": TourWriter(panels, lesson, offer, tables).steps(),
    }

    script, style = ((paths.RESOURCES / "web" / name).read_text(encoding="utf-8") for name in ("page.js", "page.css"))
    colours = "".join(f"--{name}: {colour}; " for name, colour in vars(LIGHT).items())
    body = _BODY.format(title=escape(lesson.whole.model.name), contents=panels.pieces.packed(contents), script=script)
    return file_of(lesson.whole.model.name, body, f":root {{{colours}--fonts: {FONTS}}}\n{style}")


def _stages_of(lesson: Lesson) -> list[Page]:
    has = {"network": lesson.model.network, "formula": lesson.model.classifier.enters_at in ("network", "formula")}
    return [page for page in _FORMS if has.get(page, True)]


def _tabs(panels: Panels, offer: Offer, lesson: Lesson) -> list[dict[str, Any]]:
    tabs: dict[str, list[Frame]] = {}
    for title, fields in _FORMS[lesson.layout.page].items():
        shown = [arranged(lesson, **fields)]
        if fields.get("shap_view") == "keep":
            shown = frames.tellings(panels, shown[0])
        tabs[title] = [frames.frame(panels, offer, each, IN_STEPS if shown[1:] else IN_STAGES) for each in shown]
    for name, about in DERIVATIONS.items():
        if about.page == lesson.layout.page:
            tabs[about.tab] = _steps(panels, offer, lesson, name)
    return [{"title": title, "frames": shown} for title, shown in tabs.items() if shown]


def _steps(panels: Panels, offer: Offer, lesson: Lesson, name: Name) -> list[Frame]:
    """None of a derivation that is hidden, or that this model doesn't have."""
    total = len(panels.at(lesson).ask(stepping.BY_NAME[name]).value or ())
    kept = kept_steps(total)
    note = "" if len(kept) == total else ". This page has the first and the last few"
    most = 1 if offer.by_rows else IN_STEPS
    return [
        frames.frame(panels, offer, replace(lesson, derivation=name, step=index + 1), most)
        | {"label": f"Step {index + 1:,} of {total:,}{note}"}
        for index in kept
    ]
