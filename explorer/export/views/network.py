"""The classifier as it was given, a network or a truth table, and the entity as a picture."""

import numpy as np

from explorer import budget
from explorer.errors import InputError
from explorer.export.waiting import finished
from explorer.figures import pixels
from explorer.figures import truth_table as tables
from explorer.figures.compose import Swatch, captioned
from explorer.figures.network.figure import has_maps, is_drawable, layers
from explorer.figures.network.state import NetworkState, Node
from explorer.figures.scene import Figure
from explorer.model import editing
from explorer.model.network import Network
from explorer.model.regions import inked
from explorer.workspace import answers, selection
from explorer.workspace.between import SmallLesson
from explorer.workspace.results import Results

RULE = "A neuron gives +1, and is solid, when w·x + b ≥ 0. An input of 0 enters as −1."
_EDITING = "Add and remove with the buttons above each column. A double click flips a weight. Undo takes it back."
_EDGES = (Swatch("positive weight", "yes", "line"), Swatch("negative weight", "no", "dashed line"))
_CELLS = (Swatch("positive weight", "yes"), Swatch("negative weight", "no"))


def network_of(results: Results) -> Network:
    if results.lesson.model.network is None:
        raise InputError("this model has no network behind it")
    return results.lesson.model.network


def chosen_node(results: Results) -> Node | None:
    chosen = results.lesson.selection
    if chosen is None or chosen.kind not in ("feature", "neuron"):
        return None
    return Node(chosen.layer if chosen.kind == "neuron" else -1, chosen.index)


def is_editing(results: Results) -> bool:
    network = results.lesson.model.network
    return results.lesson.layout.editing and network is not None and editing.is_reshapable(network)


def _state(results: Results, *, detailed: bool = True, editable: bool = False) -> NetworkState:
    lesson = results.lesson
    return NetworkState(
        network_of(results),
        lesson.model.feature_names,
        lesson.entity if results.has_entity else None,
        lesson.hidden,
        chosen_node(results),
        selection.marked(results),
        lesson.layout.as_matrices,
        editable and is_editing(results),
        detailed,
        lesson.model.grid,
    )


def network(results: Results) -> Figure:
    """With its legend, and without the editor's buttons."""
    return _with_legend(_state(results))


def _with_legend(state: NetworkState) -> Figure:
    if state.editing:
        return captioned(Figure(layers, state), note=_EDITING)
    has_edges = is_drawable(state.network) and not state.as_matrices
    note = f"{RULE} Each cell of a map is a neuron." if has_maps(state.network) else RULE
    if state.network.n_outputs > 1:
        note += " Of the classes' scores, the largest is solid."
    return captioned(Figure(layers, state), swatches=_EDGES if has_edges else _CELLS, note=note)


def editor(results: Results) -> Figure:
    return _with_legend(_state(results, editable=True))


def card(results: Results) -> Figure:
    """Without numbers on the edges."""
    return Figure(layers, _state(results, detailed=False))


def entity_pixels(results: Results) -> pixels.Pixels:
    lesson, regions = results.lesson, None
    if lesson.grid is None:
        raise InputError("this model's entities are not pictures")
    if isinstance(lesson, SmallLesson):
        regions = pixels.Regions(_inked(lesson, lesson.whole_bits), tuple(lesson.pair.switches.switch_of.tolist()))
    return pixels.Pixels(lesson.grid, lesson.model.feature_names, lesson.entity, selection.marked(results), regions)


def _inked(lesson: SmallLesson, bits: np.ndarray) -> tuple[int, ...]:
    return tuple(inked(bits, lesson.pair.switches.on, lesson.pair.switches.off).tolist())


def reference_picture(results: Results) -> Figure | None:
    """None where there is no reference, or nothing on it."""
    lesson = results.lesson
    picture = _inked(lesson, lesson.pair.switches.off) if isinstance(lesson, SmallLesson) else ()
    return Figure(pixels.plain_picture, lesson.grid, picture) if any(picture) else None


def truth_table(results: Results) -> Figure:
    names = results.lesson.model.feature_names
    budget.at_most(len(names), tables.MAX_FEATURES, "features in a truth table")
    row = int("".join(map(str, results.lesson.entity)), 2)
    return Figure(tables.truth_table, names, finished(results.ask(answers.truth_table)), row)
