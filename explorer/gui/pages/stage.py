"""The page of one stage: its result, or the steps that lead to it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QSizePolicy

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.base import ProseView
from explorer.gui.views.facts import check, check_in_words, stage_in_words
from explorer.gui.views.steps import StepsView, SubjectChoice
from explorer.gui.widgets import Choice, Part, boxed, column, row, tooltip
from explorer.teaching.blocks import Block
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.workspace.lesson import PAGES, Page
from explorer.workspace.results import Results

STEPS = "steps"


class Words(ProseView):
    """A view in words, with any controls below it."""

    def __init__(self, document: Document, name: str, shows: Callable[[Results], list[Block]], *below: Part) -> None:
        super().__init__(document, name, shows)
        self.prose.spacing = 2
        self.setLayout(column(self.prose, *below, grow=self.prose))


class StagePage(PageFrame):
    """A subclass has `show_result`. If the result has several forms, it also offers them to the switch."""

    def __init__(self, document: Document, page: Page, *tools: Part) -> None:
        self.page, self.tools = page, boxed(row(*tools))
        self.derivations = [name for name, about in DERIVATIONS.items() if about.page == page]
        self.switch = Segmented("The stage, or the steps that lead to it", self._switch)
        titles = [(DERIVATIONS[name].title, name) for name in self.derivations]
        self.derivation = Choice("Which steps", lambda name: document.change(derivation=name, step=1), titles)
        self.subject = SubjectChoice(document)
        super().__init__(document, PAGES[page], self.tools, self.subject, self.derivation, self.switch)
        self._facts: list[str] = []
        self.card.gloss.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.card.gloss.installEventFilter(self)

    def forms(self) -> list[tuple[str, str]]:
        """The titles and the names of the result's forms."""
        return [("Result", "result")]

    def form(self) -> str:
        return "result"

    def layout_for(self, form: str) -> dict[str, Any]:
        """The fields of the lesson's layout that show this form."""
        return {}

    def show_result(self) -> None:
        raise NotImplementedError

    @cached_property
    def steps(self) -> StepsView:
        return StepsView(self.doc)

    def pictures(self) -> Sequence[str]:
        name = self.doc.lesson.open_derivation
        return ["step", f"steps-{name}"] if name else [self.page]

    def refresh(self) -> None:
        super().refresh()
        lesson, results, name = self.doc.lesson, self.doc.results, self.doc.lesson.open_derivation
        self.switch.offer([*self.forms(), *[("Steps", STEPS)] * bool(self.derivations)])
        self.switch.display(STEPS if name else self.form())
        self.switch.setVisible(len(self.switch.buttons) > 1)
        self.derivation.display(name)
        self.derivation.setVisible(name is not None and len(self.derivations) > 1)
        self.subject.follow()
        self.tools.setVisible(name is None)
        if name:
            self.canvas.display(self.steps)
            self.inspector.display("", None)
        else:
            self.show_result()
        words = "" if name else stage_in_words(results, self.page)  # a step has sizes of its own
        self._facts = [fact for fact in words.split(", ") if fact]
        if self._facts and not lesson.layout.presenting:
            self._facts.append(check_in_words(results))
        self.card.gloss.setToolTip(tooltip("\n".join([*self._facts, str(check(results).value or "")]).strip()))
        self._fit_facts()

    def _fit_facts(self) -> None:
        """Those that have no room are left to the tooltip."""
        gloss = self.card.gloss
        texts = (" · ".join(self._facts[:count]) for count in range(len(self._facts), 0, -1))
        gloss.setText(next((text for text in texts if gloss.fontMetrics().horizontalAdvance(text) < gloss.width()), ""))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_facts()
        return False

    def _switch(self, form: str) -> None:
        lesson = self.doc.lesson
        if form != STEPS:
            self.doc.change(derivation=None, layout=replace(lesson.layout, **self.layout_for(form)))
        elif not lesson.open_derivation:
            self.doc.change(derivation=self.derivations[0], step=1)
