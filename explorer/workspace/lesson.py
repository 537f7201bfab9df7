"""Everything that the window shows, as one frozen value. Saved to a file, it is a lesson."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Self, get_args

import msgspec
import numpy as np

from explorer.errors import InputError, counted
from explorer.figures.folding import Folding
from explorer.logic.options import Options
from explorer.model.distribution import Distribution
from explorer.model.entities import EntityTable
from explorer.model.game import Game
from explorer.model.model import Model
from explorer.model.players import Players
from explorer.teaching.derivations.names import DERIVATIONS, Name

LISTED_UP_TO = 13
EVERY_ENTITY = "all possible entities"
Page = Literal["overview", "network", "formula", "cnf", "sdd", "circuit", "shap", "speed", "data"]
PAGES: dict[Page, str] = {
    page: page.upper() if page in ("cnf", "sdd") else page.capitalize() for page in get_args(Page)
}
"""In their order, with their titles."""
ShapView = Literal["shap", "keep", "coalitions", "reasons", "interactions"]
DataView = Literal["rows", "data", "influence", "robustness", "count"]
Experiment = Literal["timing", "growth", "sampling"]
Chart = Literal["bars", "waterfall", "heat map"]
NeuronTab = Literal["rule", "cnf", "sdd", "weights", "names"]
Place = Literal["nothing", "pipeline", "entity", "page", "scores", "timing"]
Question = Literal[
    "nothing", "choice", "label", "formula", "cnf", "chance", "score", "base value", "d", "clauses", "models",
    "decision nodes", "last node", "selected node", "selected gate",
]  # fmt: skip
TourName = Literal["paper", "algorithm", "compiling", "misleading", "regions"]


@dataclass(frozen=True)
class Selection:
    kind: Literal["feature", "neuron", "clause", "node", "gate", "vtree"]
    index: int
    layer: int = 0
    """Of a neuron."""


@dataclass(frozen=True)
class Layout:
    page: Page = "overview"
    shap_view: ShapView = "shap"
    data_view: DataView = "rows"
    experiment: Experiment = "growth"
    """What the Speed page shows."""
    our_methods: bool = False
    """Whether the race also shows the methods that this program adds."""
    chart: Chart = "bars"
    companion: Literal["auto", "map", "vtree"] = "auto"
    """What stands beside the SDD's diagram."""
    by_size: bool = False
    """Whether the scores are sorted by size."""
    fractions: bool = False
    as_numbers: bool = False
    """Whether a table of pictures shows their 0s and 1s."""
    presenting: bool = False
    split_groups: bool = False
    """A switch for each member of a one-hot group, so that impossible entities can be set."""
    as_matrices: bool = False
    """Whether the network's weights are drawn as matrices, even where lines would be legible."""
    editing: bool = False
    """Whether the network has buttons that add and remove inputs, neurons and layers."""
    neuron_tab: NeuronTab = "rule"
    growth_measure: Literal["time", "size"] = "time"
    growth_family: Literal["narrow", "square"] = "narrow"


@dataclass(frozen=True)
class Inquiry:
    """What the user has asked the views for."""

    kept: tuple[str, ...] = ()
    """The players whose values have been told, in that order."""
    where: str = ""
    radius: Annotated[int, msgspec.Meta(ge=0)] | None = None
    clause_search: str = ""
    row_filter: str = ""
    only_misclassified: bool = False
    sort_by: str = ""
    """The title of a column of the table. One that it doesn't have leaves the rows in their order."""
    descending: bool = False
    weight: Annotated[int, msgspec.Meta(ge=0)] = 0
    """The place among the selected neuron's inputs of the weight that is offered for editing."""
    orders: Annotated[int, msgspec.Meta(ge=0)] = 0
    """How many orders have been tried."""
    reason: Annotated[int, msgspec.Meta(ge=0)] = 0
    """Which reason is painted on a picture."""


@dataclass(frozen=True)
class Between:
    """The model is shown between the entity and a reference. `workspace/between.py` works that out."""

    reference: Literal["blank", "row", "nearest", "typed", "background"] = "blank"
    """The nearest is the table's nearest row of another class. A background is that of the game's own regions."""
    row: Annotated[int, msgspec.Meta(ge=0)] = 0
    values: tuple[float, ...] = ()
    """Of a typed reference."""
    every_feature: bool = False
    """Whether each feature is a switch, however many there are. That is how a model with no circuit is shown whole.

    The lesson's own focus and options then hold, and its probabilities, if it has any, are the switches'.
    """
    regions: Annotated[int, msgspec.Meta(ge=0)] = 0
    """The least side of a region, or 0 for the finest ones that compile in a moment."""
    follows_class: bool = True
    """Whether the class that is explained is the predicted one, where there are more than two."""
    off: tuple[str, ...] = ()
    """The players that have been switched to the reference's values."""
    options: Options = field(default_factory=Options)
    """For compiling the small model."""


@dataclass(frozen=True)
class TourStep:
    caption: str
    """Plain text, in which **stars** make words bold."""
    scene: "Lesson"
    """The state of the window. It has no tour of its own."""
    look_at: Place = "nothing"
    ask: Question = "nothing"
    """What the student is to answer. But for a multiple choice, the answer is computed from the scene."""
    choices: tuple[str, ...] = ()
    right: int = 0
    """The place of the right one among the choices, from 0."""
    hint: str = ""
    working: str = ""
    chapter: str = ""
    """The title of the chapter that starts here."""
    until: Annotated[int, msgspec.Meta(ge=0)] = 0
    """The last step of the scene's derivation that Page Down goes to. With 0 it goes through them all."""
    then: TourName | None = None
    """The shipped tour that a last step offers."""


Tour = tuple[TourStep, ...]


@dataclass(frozen=True)
class Lesson:
    model: Model
    entity: tuple[Any, ...]
    """Bits, or numbers for a model that takes those. The views get a `SmallLesson` of that, which has bits."""
    table: EntityTable | None = None
    row: int = 0
    """The row of the table that the entity came from."""
    game: Game = field(default_factory=Game)
    between: Between | None = None
    index: Literal["shap", "banzhaf"] = "shap"
    options: Options = field(default_factory=Options)
    selection: Selection | None = None
    subject: int = 0
    """The feature whose score the derivations work out."""
    derivation: Name | None = None
    """It takes the place of its page's finished stage."""
    step: int = 1
    """Of the derivation, from 1. A number past its end stands for the last step."""
    sdd_folding: Folding = field(default_factory=Folding)
    circuit_folding: Folding = field(default_factory=Folding)
    neuron_folding: Folding = field(default_factory=Folding)
    """Of the selected neuron's own SDD."""
    layout: Layout = Layout()
    inquiry: Inquiry = Inquiry()
    hidden: bool = False
    """An exercise: the label, the scores and all that would give them away are hidden."""
    tour: Tour = ()
    tour_step: int | None = None
    """The step of the tour that is being shown."""

    @classmethod
    def of(cls, model: Model, entity: np.ndarray | None = None) -> Self:
        """On the first entity, and on the class predicted for it where there are more than two."""
        table = model.entities or every_entity(model)
        if entity is None and table:
            entity = table.bits[0]
        elif entity is None:
            entity = first_entity(model)
        class_index = int(model.classifier.predict(entity[None])[0]) if model.n_classes > 2 else 1
        layout = Layout(chart="heat map" if model.grid else "bars")
        distribution = Distribution.of_weights(model.weights if model.takes_bits else ())
        if model.grid and model.entities and model.takes_bits:  # against uniform noise, a picture's scores say little
            distribution = Distribution("marginals", table=model.entities)
        entity_values = tuple(entity.tolist())
        lesson = cls(model, entity_values, table, game=Game(class_index, distribution=distribution), layout=layout)
        return replace(lesson, options=Options.named(model, "direct", None, None))

    def playing(self, **fields: Any) -> "Lesson":
        """With these fields of the game changed."""
        return replace(self, game=replace(self.game, **fields))

    # A `SmallLesson`, which stands for another between two rows, has other answers to these five.

    @property
    def is_between(self) -> bool:
        return False

    @property
    def keeps_features(self) -> bool:
        """Whether its features are the whole model's, so that it can be edited and given a focus."""
        return True

    @property
    def whole(self) -> "Lesson":
        return self

    @property
    def whole_bits(self) -> np.ndarray:
        return self.bits

    @property
    def grid(self) -> tuple[int, int] | None:
        return self.model.grid

    @property
    def can_switch_every_feature(self) -> bool:
        """Whether it may have `Between.every_feature`, as real inputs do unless their game joins them."""
        return not (self.model.takes_bits or self.game.has_own_players)

    @property
    def has_typed_numbers(self) -> bool:
        """Whether the entity can't be had again by flipping, drawing or picking a row."""
        if self.model.takes_bits or self.model.grid:
            return False
        return not (self.table and np.array_equal(self.table.bits[self.row], self.bits))

    @property
    def open_derivation(self) -> Name | None:
        """The derivation, if it belongs to the page that is shown."""
        return self.derivation if self.derivation and DERIVATIONS[self.derivation].page == self.layout.page else None

    @property
    def bits(self) -> np.ndarray:
        return np.array(self.entity, dtype=self.model.value_type)

    @property
    def shown_bits(self) -> np.ndarray | None:
        """Every feature's value, whatever the focus, or None while the answers are hidden."""
        return None if self.hidden else self.bits

    @property
    def shown_class(self) -> int | None:
        """The class that is explained. Of more than two it starts as the predicted one, so it is hidden with that."""
        return None if self.hidden and self.model.n_classes > 2 else self.game.class_index

    @property
    def class_name(self) -> str:
        return "" if self.shown_class is None else self.model.explained_name(self.shown_class, self.game.model_output)

    @property
    def data(self) -> EntityTable | None:
        """The open table, where it says more than the list of all entities does."""
        return None if self.table is None or self.table.name == EVERY_ENTITY else self.table

    @property
    def subject_name(self) -> str:
        return self.model.feature_names[self.subject]

    @property
    def focus_splits_a_group(self) -> bool:
        return len(self.model.with_whole_groups(self.game.focus)) > len(self.game.focus)

    def on_row_of_entity(self) -> "Lesson":
        """With `row` pointing to the entity, if the table has it."""
        rows = np.flatnonzero((self.table.bits == self.bits).all(axis=1)) if self.table else np.empty(0)
        return replace(self, row=int(rows[0])) if len(rows) else self

    def check(self) -> None:
        """Refuse parts that don't fit the model."""
        n, chosen = self.model.n_features, self.selection
        self.game.check(self.model)
        check_values(self.model, self.entity, "'entity'")
        if self.between and self.between.reference == "typed":
            check_values(self.model, self.between.values, "a typed reference")
        if self.between and self.between.every_feature and not self.can_switch_every_feature:
            raise InputError("'every_feature' is for a network on real numbers, with no regions or groups")
        if not 0 <= self.subject < n:
            raise InputError("'subject' must be a feature of the model")
        if self.options.order is not None and sorted(self.options.order) != list(range(n)):
            raise InputError("'order' must list every feature once")
        if not 0 <= self.row < (len(self.table) if self.table else 1):
            raise InputError("'row' is not a row of the entities")
        if self.layout.chart == "heat map" and not self.model.grid:
            raise InputError("a heat map needs a model with a 'grid'")
        if self.tour_step is not None and not 0 <= self.tour_step < len(self.tour):
            raise InputError("'tour_step' is not a step of the tour")
        if chosen and not self._exists(chosen):
            raise InputError(f"the selected {chosen.kind} does not exist")

    def _exists(self, chosen: Selection) -> bool:
        """Clauses, nodes and gates can't be told without compiling, nor neurons on real numbers without switching."""
        widths = dict(enumerate(self.model.network.shape[1:] if self.model.network else ()))
        neurons = widths.get(chosen.layer, 0) if self.model.takes_bits else 2**32
        counts = {"feature": self.model.n_features, "neuron": neurons}
        return 0 <= chosen.index < counts.get(chosen.kind, 2**32)

    def without_nodes(self, keep_clause: bool = False) -> "Lesson":
        """For when nodes, gates and clauses are numbered anew: none of them is selected or folded."""
        lasting = ("feature", "neuron", "vtree", "clause") if keep_clause else ("feature", "neuron", "vtree")
        return replace(
            self,
            selection=self.selection if self.selection and self.selection.kind in lasting else None,
            sdd_folding=Folding(path_only=self.sdd_folding.path_only),
            circuit_folding=Folding(path_only=self.circuit_folding.path_only),
        )

    def fitted(self) -> "Lesson":
        """Without a selection or a chart that the model, once edited, doesn't have."""
        lesson = self
        if self.selection and not self._exists(self.selection):
            lesson = replace(lesson, selection=None)
        if self.layout.chart == "heat map" and not self.grid:
            lesson = replace(lesson, layout=replace(self.layout, chart="bars"))
        return lesson


def check_values(model: Model, values: Sequence[float], whose: str) -> None:
    is_usable = set(values) <= {0, 1} if model.takes_bits else all(abs(value) < 1e100 for value in values)
    if len(values) != model.n_features or not is_usable:
        kind = "a 0 or 1" if model.takes_bits else "a finite number"
        raise InputError(f"{whose} must have {kind} for each of {counted(model.n_features, 'feature')}")


def first_entity(model: Model) -> np.ndarray:
    """Where there is no table. Numbers are only ever shown against a reference, so they differ from the blank one."""
    return blank_entity(model) if model.takes_bits else np.ones(model.n_features)


def blank_entity(model: Model) -> np.ndarray:
    """All 0, but for the first category of each one-hot group."""
    entity: np.ndarray = np.zeros(model.n_features, dtype=model.value_type)
    entity[[group.members[0] for group in model.groups]] = 1
    return entity


def every_entity(model: Model) -> EntityTable | None:
    """For a small model that brings no entities of its own, all that are possible."""
    if model.n_features > LISTED_UP_TO or not model.takes_bits:
        return None
    bits = Players(model.feature_names, model.groups).possible_entities()
    return EntityTable(EVERY_ENTITY, bits, np.ones(len(bits), dtype=np.int64))
