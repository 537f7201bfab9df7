"""Every view that can be exported. The menus, the command line and the studio all follow this table.

To add one, give its View class a `picture()` and add a line here. This file imports no view, so that `--help` is quick.
"""

from dataclasses import dataclass

PICTURE_SUFFIXES = (".svg", ".pdf", ".png")


@dataclass(frozen=True)
class Exportable:
    title: str
    widget: str = ""
    """The View that draws its picture, as "module:Class" under explorer.gui.views. It is built from a Document."""
    also: tuple[str, ...] = ()
    """The suffixes that it has beside those of a picture."""
    of_one_entity: bool = True
    """False if it shows the whole table, or no entity at all."""


PICTURES = {
    "window": Exportable("The window", of_one_entity=False),
    "network": Exportable("Network", "network:LayersPane", (".dot",)),
    "formula": Exportable("Formula", "formula:FormulaView"),
    "cnf": Exportable("CNF", "cnf:ClauseList"),
    "sdd": Exportable("SDD", "diagram:SddDiagram", (".dot",)),
    "map": Exportable("Map", "companions:MapPane"),
    "orders": Exportable("Steps in other orders", "companions:OrdersPane"),
    "vtree": Exportable("Vtree", "companions:VtreePane", of_one_entity=False),
    "circuit": Exportable("Circuit", "diagram:CircuitDiagram", (".dot",)),
    "shap": Exportable("Shap chart", "shap:ShapView"),
    "timing": Exportable("The race", "timing:RaceView", of_one_entity=False),
    "growth": Exportable("Growth", "timing:GrowthView", of_one_entity=False),
    "sampling": Exportable("What sampling costs", "timing:SamplingView"),
    "coalitions": Exportable("Coalitions", "analysis:CoalitionsView"),
    "reasons": Exportable("Reasons", "analysis:ReasonsView"),
    "interactions": Exportable("Interactions", "analysis:InteractionsView"),
    "data": Exportable("Data set", "analysis:DataView", of_one_entity=False),
}
