"""The page of the CNF: its clauses, and what one of them rules out."""

from PySide6.QtWidgets import QLineEdit

from explorer.export.views import details
from explorer.gui.document import Document
from explorer.gui.pages.stage import StagePage, Words
from explorer.gui.views.cnf import ClauseList
from explorer.gui.widgets import show_text
from explorer.workspace import answers
from explorer.workspace.selection import selected_clause


class CnfPage(StagePage):
    def __init__(self, document: Document) -> None:
        self.search = QLineEdit(placeholderText="Search: a & ~b", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the clauses")
        self.search.setToolTip("Find the clauses that have these literals. Part of a name will do.")
        self.search.textChanged.connect(lambda text: document.inquire(clause_search=text))
        super().__init__(document, "cnf", self.search)
        self.clauses, self.meaning = ClauseList(document), Words(document, "What the clause means", details.clause)

    def show_result(self) -> None:
        """A clause has no number while the answers are hidden, since the last one's is how many there are."""
        lesson, chosen = self.doc.lesson, selected_clause(self.doc.results)
        show_text(self.search, lesson.inquiry.clause_search)
        self.search.setVisible(bool(lesson.inquiry.clause_search) or not lesson.layout.presenting)
        self.canvas.display(self.clauses)
        if chosen is None:
            self.inspector.display("", None)
        else:
            is_numbered = self.doc.results.ask(answers.clause_count).done
            self.inspector.display(f"Clause {chosen + 1:,}" if is_numbered else "This clause", self.meaning)
