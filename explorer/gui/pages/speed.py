"""The page on how fast the scores are."""

from collections.abc import Sequence

from explorer.gui.document import Document
from explorer.gui.pages.frame import PageFrame
from explorer.gui.views.timing import TimingLab


class SpeedPage(PageFrame):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Speed", entity=False)
        self.result = TimingLab(document)
        self.canvas.display(self.result)

    def pictures(self) -> Sequence[str]:
        return [self.doc.lesson.layout.experiment]
