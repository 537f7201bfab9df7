"""The page on how fast the scores are."""

from collections.abc import Sequence

from explorer.gui.cards import Segmented
from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.timing import GrowthView, RaceView, SamplingView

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
        self.growth, self.race, self.sampling = GrowthView(document), RaceView(document), SamplingView(document)

    def pictures(self) -> Sequence[str]:
        return [self.doc.lesson.layout.experiment]

    def refresh(self) -> None:
        super().refresh()
        experiment = self.doc.lesson.layout.experiment
        self.switch.display(experiment)
        self.card.title.setText(_QUESTIONS[experiment])
        self.canvas.display({"growth": self.growth, "timing": self.race, "sampling": self.sampling}[experiment])
