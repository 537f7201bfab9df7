"""The page on how fast the scores are."""

from collections.abc import Sequence
from functools import cached_property

from PySide6.QtCore import QTimer

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.timing import GrowthView, RaceView, SamplingView

_LATER = 300
"""Milliseconds until the race is built. A plot is slow to build, and no click should wait for that too."""
_EXPERIMENTS = [("Growth", "growth"), ("The paper's race", "timing"), ("Sampling", "sampling")]
_QUESTIONS = {
    "growth": "What if there are more features?",
    "timing": "How fast is each method on this model?",
    "sampling": "Why not estimate the scores?",
}


class SpeedPage(PageFrame):
    def __init__(self, document: Document) -> None:
        self.switch = Segmented("The experiment", lambda chosen: document.arrange(experiment=chosen), _EXPERIMENTS)
        super().__init__(document, "Speed", self.switch, entity=False)
        QTimer.singleShot(_LATER, self, lambda: self.race)

    @cached_property
    def growth(self) -> GrowthView:
        return GrowthView(self.doc)

    @cached_property
    def race(self) -> RaceView:
        return RaceView(self.doc)

    @cached_property
    def sampling(self) -> SamplingView:
        return SamplingView(self.doc)

    def pictures(self) -> Sequence[str]:
        return [self.doc.lesson.layout.experiment]

    def refresh(self) -> None:
        super().refresh()
        experiment = self.doc.lesson.layout.experiment
        self.switch.display(experiment)
        self.card.title.setText(_QUESTIONS[experiment])
        self.canvas.display(
            self.growth if experiment == "growth" else self.race if experiment == "timing" else self.sampling
        )
