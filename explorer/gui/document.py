"""The open lesson, with the signals that tell the views about it."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from explorer import pipeline
from explorer.runtime.jobs import Job, Runner
from explorer.workspace.lesson import Lesson
from explorer.workspace.session import Session

PATIENCE = 0.025
"""A change waits this long for the quick jobs that it started, so that the screen updates once and doesn't blink."""


class Document(Session, QObject):
    changed = Signal()
    progressed = Signal()
    focus_wanted = Signal()
    table_wanted = Signal(str)
    """With the kind of distribution that the table is for."""
    _news = Signal()

    def __init__(self, lesson: Lesson, runner: Runner | None = None, path: Path | None = None) -> None:
        QObject.__init__(self)
        Session.__init__(self, lesson, runner, path)
        self.errand: Job[Any] | None = None
        """The file that is being read or written."""
        self._publishing = self._outdated = False
        if runner:
            self._news.connect(self._collect, Qt.ConnectionType.QueuedConnection)
            runner.notify = self._news.emit

    @property
    def entity(self) -> np.ndarray | None:
        return self.results.shown_entity

    @property
    def entity_key(self) -> tuple[int, ...] | None:
        return None if self.lesson.hidden else self.lesson.entity

    # Telling the views.

    def _collect(self) -> None:
        if self.runner and self.runner.collect():
            self.publish(0)
        else:
            self.progressed.emit()

    def publish(self, patience: float = PATIENCE) -> None:
        self._outdated = True
        if self._publishing:
            return
        self._publishing = True
        try:
            while self._outdated:
                self._outdated = False
                super().publish()
                self.changed.emit()
                if self._outdated:  # the state changed meanwhile, so some views have yet to ask for what they need
                    continue
                awaited = self.results.tidy()
                if self.runner and awaited and patience:
                    self._outdated |= self.runner.collect(awaited, patience)
                    patience = 0
        finally:
            self._publishing = False
        self.progressed.emit()

    def selected(self, kind: str) -> int | None:
        selection = self.lesson.selection
        return selection.index if selection and selection.kind == kind else None

    def selected_gate(self) -> int | None:
        gate = self.selected("gate")
        built = None if gate is None else self.results.ask(pipeline.circuit).value
        return gate if built is not None and gate is not None and 0 <= gate - built.first < len(built) else None

    def selected_node(self) -> int | None:
        """The SDD's decision node that is selected, or that the selected gate was made for."""
        node, sdd = self.selected("node"), self.results.ask(pipeline.sdd).value
        if (gate := self.selected_gate()) is not None:
            circuit = self.results.ask(pipeline.circuit).result
            node = int(circuit.sources[gate - circuit.first])
        return node if sdd and node is not None and 0 <= node - sdd.first < sdd.n_decisions else None

    def selected_clause(self) -> int | None:
        clause = self.selected("clause")
        cnf = None if clause is None else self.results.ask(pipeline.cnf).value
        return clause if cnf is not None and clause is not None and clause < len(cnf) else None

    def marked(self) -> frozenset[str]:
        """The names of the features that the selection is about."""
        names = self.results.names
        if self.lesson.open_derivation == "gamma-delta":
            return frozenset([names[self.results.subject]])
        if (feature := self.selected("feature")) is not None:
            return frozenset([self.model.feature_names[feature]])
        if (chosen := self.lesson.selection) and chosen.kind == "neuron" and self.model.network:
            patch = self.model.network.seen_by(chosen.layer, chosen.index)[0].tolist()
            return frozenset(self.model.feature_names[i] for i in patch if len(patch) < self.model.n_features)
        if (clause := self.selected_clause()) is not None:
            return frozenset(names[abs(x) - 1] for x in self.results.ask(pipeline.cnf).result.clause(clause))
        if (node := self.selected_node()) is not None:
            sdd = self.results.ask(pipeline.sdd).result
            return frozenset(names[i] for i in sdd.vtree.features(sdd.vtree.children[sdd.vtree_node(node)][0]))
        return frozenset()
