"""One line on what an edit changed, or on how the open model differs from a file's."""

from functools import partial
from pathlib import Path
from typing import Any

from explorer import pipeline
from explorer.errors import ExplorerError, InputError, LimitError
from explorer.formats import models
from explorer.gui.dialogs.importing import ImportDialog
from explorer.gui.document import Document
from explorer.gui.files import MODEL_FILTER, Files, choose_file
from explorer.gui.views.base import View
from explorer.gui.widgets import ShortLabel, row, sentence, tool_button, tooltip
from explorer.runtime.jobs import Job
from explorer.workspace.lesson import Lesson
from explorer.workspace.lesson_file import open_lesson
from explorer.workspace.stages import comparing as stages
from explorer.workspace.stages import shap_page
from explorer.workspace.stages.comparing import Baseline, Before, same_classifier

_COUNTED_UP_TO = 10**12
"""A larger number of entities says more as a share."""


class Changes(View):
    """It hides itself while there is nothing to compare with."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.baseline, self._openings = Baseline(), document.openings
        self.text = ShortLabel(dim=False)
        self.jump = tool_button("Show one", self._show_one, "Go to an entity that the two label differently")
        self.dismiss = tool_button("✕", self._dismiss, "Stop comparing")
        self.setLayout(row(self.text, self.jump, self.dismiss, grow=self.text))
        self._example: list[int] | None = None
        self.hide()

    @property
    def before(self) -> Before | None:
        if self._openings != self.doc.openings:
            self.baseline, self._openings = Baseline(), self.doc.openings
        return self.baseline.before(self.doc.history, self.doc.lesson)

    def choose_file(self, files: Files) -> None:
        choose_file(files.window, "Compare with another model", MODEL_FILTER, lambda path: self.open_file(files, path))

    def open_file(self, files: Files, path: Path, *answers: Any) -> None:
        """`answers` are those to an importer's questions."""

        def compare_with(other: Lesson) -> None:
            self.baseline.choose(path.name, other)
            if self.before is None:
                self.baseline.dismiss(self.doc.history, self.doc.lesson)
                files.complain(InputError(f"{path.name} lacks the class that is explained, or a feature in focus"))
            self.doc.publish()

        def refused(error: ExplorerError) -> None:
            if isinstance(error, models.AssumptionsNeeded | models.InputsNeeded):
                ImportDialog(files.window, path.name, error, partial(self.open_file, files, path)).open()
            else:
                files.complain(error)

        files.read(Job(open_lesson, (path, *answers)), f"Reading {path.name}", compare_with, refused)

    def _follow(self) -> None:
        self.setVisible(self.before is not None)
        super()._follow()

    def refresh(self) -> None:
        self._example = None
        if (before := self.before) is None:
            return
        title = f"Against {before.file_name}" if before.file_name else "Since the last change"
        facts = [*self._labels(before), *self._sizes(before)]
        self.text.setText(f"{title}: {' · '.join(facts)}" if facts else f"{title}…")
        self.text.setToolTip(tooltip(self.text.text()))
        self.jump.setVisible(self._example is not None)

    def old_scores(self) -> dict[str, float]:
        """By player, for the entity and the game of now. Empty while there are none."""
        before, results = self.before, self.doc.results
        if before is None or not before.same_game or self.doc.lesson.hidden:
            return {}
        if before.file_name is None and results.peek(before.of(shap_page.scorer)) is None:
            return {}
        if (scored := results.ask(before.of(shap_page.scores)).value) is None:
            return {}
        return dict(zip(scored.explanation.feature_names, scored.explanation.values[0].tolist(), strict=True))

    def _sizes(self, before: Before) -> list[str]:
        """An earlier stage that was never built is not built now, unless it is a file's SDD."""
        results, sizes = self.doc.results, []
        if before.file_name:
            results.ask(before.of(pipeline.sdd))
        old_sdd, sdd = results.peek(before.of(pipeline.sdd)), results.peek(pipeline.sdd)
        if old_sdd is not None and sdd is not None:
            sizes.append(f"SDD size {old_sdd.size:,} → {sdd.size:,}")
        counted: tuple[tuple[Any, str], ...] = ((pipeline.cnf, "clauses"), (pipeline.circuit, "gates"))
        for node, parts in counted:
            old, new = results.peek(before.of(node)), results.peek(node)
            if old is not None and new is not None and len(old) != len(new):
                sizes.append(f"{len(old):,} → {len(new):,} {parts}")
        return sizes

    def _labels(self, before: Before) -> list[str]:
        doc, model = self.doc, before.lesson.model
        if same_classifier(model, doc.model) and model.feature_names == doc.model.feature_names:
            return ["the same labels and scores"]
        if doc.lesson.hidden or doc.lesson.game.focus or not doc.results.ask(pipeline.sdd).done:
            return []
        job = doc.results.ask(stages.changed_labels.of(before.of(stages.bare_model), before.near))
        if isinstance(job.error, LimitError):
            return ["too large to count the changed labels"]
        if not job.done:
            return [sentence(job.error).removesuffix(".") if job.error else "counting…"]
        found = job.result
        self._example = found.example
        if not found.disagreements:
            return ["no entity changes its label"]
        if found.entities > _COUNTED_UP_TO:
            return [f"{100 * found.disagreements / found.entities:.3g}% of all entities change their label"]
        verb = "changes its" if found.disagreements == 1 else "change their"
        return [f"{found.disagreements:,} of {found.entities:,} entities {verb} label"]

    def _show_one(self) -> None:
        if self._example is not None:
            self.doc.set_features(dict(enumerate(self._example[: self.doc.model.n_features])))

    def _dismiss(self) -> None:
        self.baseline.dismiss(self.doc.history, self.doc.lesson)
        self.doc.publish()
