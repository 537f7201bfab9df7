"""Every view that can be exported. The menus, the command line and the tests all follow this table.

This file imports no view, so that `--help` is quick.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from explorer.errors import InputError
from explorer.teaching.derivations.names import DERIVATIONS

PICTURE_SUFFIXES = (".svg", ".pdf", ".png")
DOCUMENT_SUFFIXES = (".pdf", ".html", ".tex")


@dataclass(frozen=True)
class Exportable:
    title: str
    shows: str = ""
    """Its function from `Results` to a figure, blocks or a chart, as "module:function" under explorer.export.views."""
    also: tuple[str, ...] = ()
    """The suffixes that it has beside those of a picture."""
    of_one_entity: bool = True
    """False if it shows the whole table, or no entity at all."""


_TEX, _DOT = (".tex",), (".dot", ".tex")
PICTURES = {
    "window": Exportable("The window", of_one_entity=False),
    "overview": Exportable("Values, map and scores", "overview:overview", _TEX),
    "network": Exportable("Network", "network:network", _DOT),
    "formula": Exportable("Formula", "texts:formula", _TEX),
    "cnf": Exportable("CNF", "cnf:clauses", _TEX),
    "sdd": Exportable("SDD", "sdd:sdd", _DOT),
    "map": Exportable("Map", "sdd:sdd_map", _TEX),
    "orders": Exportable("The steps in every order", "why:orders", _TEX),
    "vtree": Exportable("Vtree", "sdd:vtree", _TEX, of_one_entity=False),
    "circuit": Exportable("Circuit", "sdd:circuit", _DOT),
    "step": Exportable("The open step", "texts:step", _TEX),
    "shap": Exportable("Shap chart", "scores:shap", _TEX),
    "timing": Exportable("The race", "timing:race", of_one_entity=False),
    "growth": Exportable("Growth", "timing:growth_chart", of_one_entity=False),
    "sampling": Exportable("What sampling costs", "timing:sampling"),
    "coalitions": Exportable("Coalitions", "texts:coalitions", _TEX),
    "reasons": Exportable("Reasons", "why:reasons", _TEX),
    "keep": Exportable("Show me why", "why:keep", _TEX),
    "influence": Exportable("Influence", "overall:influence", _TEX, of_one_entity=False),
    "robustness": Exportable("Flips needed", "overall:robustness", _TEX, of_one_entity=False),
    "count": Exportable("Count", "overall:count", _TEX),
    "interactions": Exportable("Interactions", "scores:interactions", _TEX),
    "data": Exportable("Data set", "scores:data_set", _TEX, of_one_entity=False),
}
STEPS = {f"steps-{name}": name for name in DERIVATIONS}
"""The view of each derivation."""
DOCUMENTS = {"handout": Exportable("The handout")} | {
    view: Exportable(DERIVATIONS[name].title, of_one_entity=name in ("gamma-delta", "coalitions"))
    for view, name in STEPS.items()
}
"""These have pages, and the suffixes of a document."""
VIEWS = PICTURES | DOCUMENTS | {"page": Exportable("The lesson as a web page", of_one_entity=False)}


def function_of(view: str) -> Callable[..., Any]:
    return resolve_name(f"explorer.export.views.{PICTURES[view].shows}")


def suffixes_of(view: str) -> tuple[str, ...]:
    if view == "page":
        return (".html",)
    return DOCUMENT_SUFFIXES if view in DOCUMENTS else PICTURE_SUFFIXES + PICTURES[view].also


def views_with(suffix: str) -> list[str]:
    return [view for view in VIEWS if suffix in suffixes_of(view)]


def chosen_view(suffix: str, view: str | None) -> str | None:
    """The view that a file of this suffix holds, given the one that was asked for, if any."""
    if suffix in (".html", ".htm"):
        if view in PICTURES:
            raise InputError(
                f"the {view} view is a picture, so its file must end in {', '.join(suffixes_of(view))}. "
                "For HTML, choose the view page or handout"
            )
        return view or "handout"
    if view == "page":
        raise InputError("the page view is a web page, so its file must end in .html")
    if view in DOCUMENTS and suffix not in DOCUMENT_SUFFIXES:
        raise InputError(f"the {view} view has pages, so its file must end in {', '.join(DOCUMENT_SUFFIXES)}")
    if view is None and suffix in PICTURE_SUFFIXES:
        return "window"
    return view
