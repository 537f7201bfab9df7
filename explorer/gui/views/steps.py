"""The derivations in the window: tabs over a page, and the view that steps through one of them."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from explorer.export.views import texts
from explorer.export.waiting import attempt
from explorer.gui.document import Document
from explorer.gui.figures.board import Board
from explorer.gui.stepper import Stepper
from explorer.gui.tabs import Tabs
from explorer.gui.views.base import Cover, View
from explorer.gui.widgets import Choice, column, row
from explorer.teaching.derivations.names import DERIVATIONS, Name
from explorer.teaching.derivations.step import Derivation
from explorer.workspace.lesson import Selection
from explorer.workspace.stages import stepping

_RESULTS = {"formula": "Formulas", "cnf": "Clauses", "sdd": "Diagram", "circuit": "Gates"}
"""The first tab of each page that has derivations."""
_LISTED_NEURONS = 64
"""Per layer. Any other can be selected in the network."""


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
        self.once(self.stepper.restyle)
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


class WithSteps(View):
    """The pages, under a row of tabs for the derivations that arrive at the current one."""

    def __init__(self, document: Document, pages: QWidget) -> None:
        super().__init__(document)
        self.pages = pages
        self._steps: StepsView | None = None
        self.stack = QStackedWidget()
        self.stack.addWidget(pages)
        self.tabs = Tabs("The stage, or the steps that lead to it")
        self.tabs.currentChanged.connect(self._open)
        self.subject = Choice("What the steps are about", self._choose, width=9)
        self._names: list[Name | None] = []
        self.setLayout(column(row(self.tabs, None, self.subject), self.stack, grow=self.stack, spacing=3))

    @property
    def steps(self) -> StepsView:
        """Built when it is first wanted."""
        if self._steps is None:
            self._steps = StepsView(self.doc)
            self.stack.addWidget(self._steps)
        return self._steps

    def refresh(self) -> None:
        lesson, page = self.doc.lesson, self.doc.lesson.layout.page
        names = [name for name, about in DERIVATIONS.items() if about.page == page]
        self.tabs.blockSignals(True)
        if self._names != [None, *names]:
            self._names = [None, *names]
            while self.tabs.count():
                self.tabs.removeTab(0)
            self.tabs.addTab(_RESULTS.get(page, ""))
            for name in names:
                self.tabs.setTabToolTip(self.tabs.addTab(DERIVATIONS[name].tab), DERIVATIONS[name].title)
        self.tabs.setCurrentIndex(self._names.index(lesson.open_derivation))
        self.tabs.blockSignals(False)
        self.tabs.setVisible(bool(names))
        self.stack.setCurrentWidget(self.steps if lesson.open_derivation else self.pages)
        self._offer_subjects()

    def _offer_subjects(self) -> None:
        lesson, results, network = self.doc.lesson, self.doc.results, self.doc.model.network
        if lesson.open_derivation == "gamma-delta":
            free = lesson.game.focus or range(lesson.model.n_features)
            self.subject.offer(zip(results.names, free, strict=True))
            self.subject.display(free[results.subject])
            self.subject.show()
        elif lesson.open_derivation == "formula" and network:
            chosen = results.value(stepping.neuron_place)
            widths = enumerate(network.shape[1:])
            places = {chosen, *((k, j) for k, width in widths for j in range(min(width, _LISTED_NEURONS)))}
            self.subject.offer((network.neuron_name(*place), place) for place in sorted(places))
            self.subject.display(chosen)
            self.subject.show()
        else:
            self.subject.hide()

    def _open(self, index: int) -> None:
        self.doc.change(derivation=self._names[index], step=1)

    def _choose(self, subject: int | tuple[int, int]) -> None:
        if isinstance(subject, int):
            self.doc.select(Selection("feature", subject))
        else:
            layer, unit = subject
            self.doc.select(Selection("neuron", unit, layer))
