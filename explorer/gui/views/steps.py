"""The view that steps through a derivation."""

from explorer.export.views import texts
from explorer.export.waiting import attempt
from explorer.gui.document import Document
from explorer.gui.figures.board import Board
from explorer.gui.stepper import Stepper
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, column
from explorer.teaching.derivations.names import Name
from explorer.teaching.derivations.step import Derivation
from explorer.words import subscripted
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import stepping

_LISTED_NEURONS = 64
"""Per layer. Any other can be selected in the network."""


class SubjectChoice(Choice):
    """The neuron or the feature that the open derivation is about. It hides itself for the others."""

    def __init__(self, document: Document) -> None:
        super().__init__("What the steps are about", document.select, width=9)
        self.doc = document

    def follow(self) -> None:
        lesson, results, network = self.doc.lesson, self.doc.results, self.doc.model.network
        names: dict[Selection, str] = {}
        if lesson.open_derivation == "gamma-delta":
            features = [Selection("feature", i) for i in lesson.game.focus or range(lesson.model.n_features)]
            names, chosen = dict(zip(features, results.names, strict=True)), features[results.subject]
        elif lesson.open_derivation == "formula" and network:
            layer, unit = results.value(stepping.neuron_place)
            widths = enumerate(network.shape[1:])
            places = {(layer, unit), *((k, j) for k, width in widths for j in range(min(width, _LISTED_NEURONS)))}
            names = {Selection("neuron", j, k): network.neuron_name(k, j) for k, j in sorted(places)}
            chosen = Selection("neuron", unit, layer)
        if names:
            self.offer((subscripted(name), subject) for subject, name in names.items())
            self.display(chosen)
        self.setVisible(bool(names))


class StepsView(View):
    """The lesson's derivation, at the lesson's step."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.board, self.stepper = Board(), Stepper()
        self.stepper.wanted.connect(lambda number: document.change(step=number))
        self.setLayout(column(self.board, self.stepper, grow=self.board))
        self.cover = Cover(document, self.board, offer_focus=True)
        self._name: Name | None = None
        self._shown: Derivation | None = None

    def refresh(self) -> None:
        results = self.doc.results
        if self.doc.lesson.derivation != self._name:
            self._name = self.doc.lesson.derivation
            self.stepper.pause()
        self.stepper.setVisible(not self.doc.is_guided)  # the tour's own buttons go through the steps
        opened = attempt(texts.open_derivation, results)
        if opened.value is None:
            self._shown = None
            self.stepper.display(0, 0, is_shown=False)
            self.cover.lifted_by(opened)
            return

        (derivation, number), step = opened.result, attempt(texts.step, results)
        self.stepper.display(number, len(derivation), is_shown=step.done)
        if step.error:
            self.stepper.pause()
        if step.done:
            self._shown = derivation
            self.once(self.board.display, step.result)
            if derivation.compiles and number < len(derivation):
                results.ask(stepping.step.of(derivation, number))  # the next step is made while this one is read
        # While another step of the same derivation is being made, the last one stays, so that nothing blinks.
        self.cover.lifted_by(opened if step.working and self._shown is derivation else step)
