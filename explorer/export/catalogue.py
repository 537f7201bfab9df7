"""Every view that can be exported. The menus, the command line and the studio all follow this table.

To add one, give its View class a `picture()` and add a line here. This file imports no view, so that `--help` is quick.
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
    widget: str = ""
    """The View that draws its picture, as "module:Class" under explorer.gui.views. It is built from a Document."""
    also: tuple[str, ...] = ()
    """The suffixes that it has beside those of a picture."""
    of_one_entity: bool = True
    """False if it shows the whole table, or no entity at all."""
    shows: str = ""
    """Its function from `Results` to a `Figure` or to blocks, as "module:function" under explorer.export.views."""


PICTURES = {
    "window": Exportable("The window", of_one_entity=False),
    "network": Exportable("Network", "network:LayersPane", (".dot", ".tex"), shows="network:network"),
    "formula": Exportable("Formula", "formula:FormulaView", (".tex",), shows="texts:formula"),
    "cnf": Exportable("CNF", "cnf:ClauseList", (".tex",), shows="texts:cnf"),
    "sdd": Exportable("SDD", "diagram:SddDiagram", (".dot", ".tex"), shows="sdd:sdd"),
    "map": Exportable("Map", "companions:MapPane", (".tex",), shows="sdd:sdd_map"),
    "orders": Exportable("Steps in other orders", "companions:OrdersPane", shows="sdd:orders"),
    "vtree": Exportable("Vtree", "companions:VtreePane", (".tex",), of_one_entity=False, shows="sdd:vtree"),
    "circuit": Exportable("Circuit", "diagram:CircuitDiagram", (".dot", ".tex"), shows="sdd:circuit"),
    "step": Exportable("The open step", "steps:StepsView", shows="texts:step"),
    "shap": Exportable("Shap chart", "shap:ShapView", (".tex",), shows="scores:shap"),
    "timing": Exportable("The race", "timing:RaceView", of_one_entity=False, shows="timing:race"),
    "growth": Exportable("Growth", "timing:GrowthView", of_one_entity=False, shows="timing:growth_chart"),
    "sampling": Exportable("What sampling costs", "timing:SamplingView", shows="timing:sampling"),
    "coalitions": Exportable("Coalitions", "analysis:CoalitionsView", (".tex",), shows="texts:coalitions"),
    "reasons": Exportable("Reasons", "decision:ReasonsView", shows="texts:reasons"),
    "keep": Exportable("Keep some values", "decision:KeepView", shows="texts:keep"),
    "influence": Exportable("Influence", "classifier:InfluenceView", of_one_entity=False, shows="overall:influence"),
    "robustness": Exportable(
        "Flips needed", "classifier:RobustnessView", of_one_entity=False, shows="overall:robustness"
    ),
    "count": Exportable("Count", "classifier:CountView", shows="texts:count"),
    "interactions": Exportable("Interactions", "analysis:InteractionsView", (".tex",), shows="scores:interactions"),
    "data": Exportable("Data set", "analysis:DataView", (".tex",), of_one_entity=False, shows="scores:data_set"),
}
STEPS = {f"steps-{name}": name for name in DERIVATIONS}
"""The view of each derivation."""
DOCUMENTS = {"handout": Exportable("The handout")} | {
    view: Exportable(DERIVATIONS[name].title, of_one_entity=name == "gamma-delta") for view, name in STEPS.items()
}
"""These have pages, and the suffixes of a document."""
VIEWS = PICTURES | DOCUMENTS


def function_of(view: str) -> Callable[..., Any]:
    return resolve_name(f"explorer.export.views.{PICTURES[view].shows}")


def suffixes_of(view: str) -> tuple[str, ...]:
    return DOCUMENT_SUFFIXES if view in DOCUMENTS else PICTURE_SUFFIXES + PICTURES[view].also


def views_with(suffix: str) -> list[str]:
    return [view for view in VIEWS if suffix in suffixes_of(view)]


def chosen_view(suffix: str, view: str | None) -> str | None:
    """The view that a file of this suffix holds, given the one that was asked for, if any."""
    if suffix in (".html", ".htm"):
        return view if view in DOCUMENTS else "handout"
    if view in DOCUMENTS and suffix not in DOCUMENT_SUFFIXES:
        raise InputError(f"the {view} view has pages, so its file must end in {', '.join(DOCUMENT_SUFFIXES)}")
    if view is None and suffix in PICTURE_SUFFIXES:
        return "window"
    return view


def needs_qt(suffix: str, view: str | None) -> bool:
    return suffix in PICTURE_SUFFIXES
