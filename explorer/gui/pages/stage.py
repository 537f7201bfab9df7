"""The page of one stage: its result, or the steps that lead to it."""

from collections.abc import Sequence
from functools import cached_property

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.base import View
from explorer.gui.views.facts import check_in_words, stage_in_words
from explorer.gui.views.steps import StepsView
from explorer.gui.widgets import Choice
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace.lesson import PAGES, Page, Selection
from explorer.workspace.stages import stepping

_LISTED_NEURONS = 64
"""Per layer. Any other can be selected in the network."""


class StagePage(PageFrame):
    def __init__(self, document: Document, page: Page, result: View) -> None:
        self.page, self.result = page, result
        derivations = [(about.tab, name) for name, about in DERIVATIONS.items() if about.page == page]
        self.switch = Segmented(
            "The stage, or the steps that lead to it",
            lambda name: document.change(derivation=name, step=1),
            [("Result", None), *derivations],
        )
        self.subject = Choice("What the steps are about", self._choose, width=9)
        super().__init__(document, PAGES[page], self.subject, self.switch)
        self.switch.setVisible(bool(derivations))

    @cached_property
    def steps(self) -> StepsView:
        return StepsView(self.doc)

    def pictures(self) -> Sequence[str]:
        name = self.doc.lesson.open_derivation
        return ["step", f"steps-{name}"] if name else [self.page]

    def refresh(self) -> None:
        super().refresh()
        lesson, results = self.doc.lesson, self.doc.results
        self.switch.display(lesson.open_derivation)
        self.canvas.display(self.steps if lesson.open_derivation else self.result)
        self.card.gloss.setText(f"{stage_in_words(results, self.page)} · {check_in_words(results)}")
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

    def _choose(self, subject: int | tuple[int, int]) -> None:
        if isinstance(subject, int):
            self.doc.select(Selection("feature", subject))
        else:
            layer, unit = subject
            self.doc.select(Selection("neuron", unit, layer))
