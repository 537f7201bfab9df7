"""The SDD's diagram, beside its map, its vtree or the map's steps in other orders."""

from fractions import Fraction
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget

from explorer import pipeline
from explorer.errors import counted
from explorer.figures.excerpt import SHOW_ALL_LIMIT, can_show_all
from explorer.figures.first_sight import WHOLE
from explorer.figures.map.frame import least_type, type_size_for, would_crowd
from explorer.gui import theme
from explorer.gui.document import Document
from explorer.gui.prose import Prose
from explorer.gui.tabs import Tabs
from explorer.gui.views.base import Cover, View
from explorer.gui.views.companions import MapPane, OrdersPane, VtreePane, shuffle_button
from explorer.gui.views.diagram import CircuitDiagram, SddDiagram
from explorer.gui.widgets import Choice, Tick, above, beside, column, label, row, tool_button
from explorer.questions import checks
from explorer.words import number, percent
from explorer.workspace import answers, selection
from explorer.workspace.stages import mapping, shap_page

Companion = Literal["map", "vtree", "orders"]
COMPANIONS: tuple[Companion, ...] = ("map", "vtree", "orders")
_SHARES_OF_LARGE = {"map": 64, "vtree": 48, "orders": 60}
_SHARES_OF_SMALL = {"map": 52, "vtree": 32, "orders": 52}
"""Of the page's width, in percent, for what stands beside a large and a small diagram."""
_LINES_AROUND_MAP = 4.5
"""For its caption, and for its share of the page's header and footer."""
_ROOMY = 1100
"""A window narrower than this, for its type, leaves out the tools that keys and clicks can replace."""
_SAME_SCORES = 1e-9


class DiagramTools(View):
    """Search, how much is shown, and zoom."""

    def __init__(self, document: Document, diagram: SddDiagram | CircuitDiagram) -> None:
        super().__init__(document)
        self.diagram = diagram
        self.find_feature = Choice("Find a feature", document.select_feature, width=6)
        self.find_feature.setPlaceholderText("Find…")
        self.path_only, self.show_all = Tick("Path only"), Tick("Show all")
        self.path_only.clicked.connect(diagram.show_path_only)
        self.show_all.clicked.connect(diagram.show_all)
        canvas = diagram.canvas
        zoom_out = tool_button("−", lambda: canvas.zoom(0.8), "Zoom out (−)")
        zoom_in = tool_button("+", lambda: canvas.zoom(1.25), "Zoom in (+)")
        self._dispensable = self.find_feature, zoom_out, zoom_in
        self.fit = tool_button("Fit", canvas.fit, "Zoom to fit (0)")
        self.setLayout(
            row(self.find_feature, self.path_only, self.show_all, None, zoom_out, zoom_in, self.fit, spacing=4)
        )

    def refresh(self) -> None:
        feature, folding = selection.selected(self.doc.results, "feature"), self.diagram.folding
        self.find_feature.offer((name, name) for name in self.doc.results.names)
        self.find_feature.display(None if feature is None else self.doc.model.feature_names[feature])
        for tool in self._dispensable:
            tool.setVisible(theme.scale <= 1 or self.window().width() > _ROOMY * theme.scale)
        self.path_only.setChecked(folding.path_only)
        self.show_all.setChecked(folding.show_all)
        if isinstance(self.diagram, SddDiagram):
            built, parts = self.doc.results.ask(pipeline.sdd).value, "elements"
            fits = built is not None and can_show_all(built)
        else:
            gates, parts = self.doc.results.ask(pipeline.circuit).value, "gates"
            fits = gates is not None and can_show_all(gates)
        self.show_all.setEnabled(fits or folding.show_all)
        self.show_all.setToolTip(
            f"Let Graphviz draw all of it, up to {SHOW_ALL_LIMIT:,} {parts}. That can take seconds."
        )


class SddView(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram = SddDiagram(document)
        self.map, self.vtree, self.orders = MapPane(document), VtreePane(document), OrdersPane(document)
        self.tabs, self.companions = Tabs("What stands beside the diagram"), QStackedWidget()
        for name, pane in zip(COMPANIONS, (self.map, self.vtree, self.orders), strict=True):
            self.tabs.addTab(name.capitalize())
            self.companions.addWidget(pane)
        self.tabs.currentChanged.connect(self._choose_companion)
        self._companion: Companion | None = None
        self._is_large, self._sized_for = True, (-1, 0)
        self.tools = DiagramTools(document, self.diagram)
        self.tools.fit.clicked.connect(self.map.canvas.fit)

        self.detail, self.facts = Prose("What the node means"), label(dim=True)
        self.detail_cover = Cover(document, self.detail)
        self.drawn = above((self.diagram, 62), (self.detail, 38))
        self.body = beside((self.companions, 1), (self.drawn, 1))
        self.shuffle = shuffle_button(document)
        header = row(self.tabs, self.shuffle, self.tools, grow=self.tools)
        self.setLayout(column(header, self.body, self.facts, grow=self.body))

    def refresh(self) -> None:
        doc, node = self.doc, selection.selected_node(self.doc.results)
        self._show_companion()
        self.facts.setText(self._facts())
        self.detail.setVisible(node is not None)
        self._share_the_page()
        if node is not None:
            job = doc.results.ask(shap_page.node_meaning.of(node, doc.entity))
            if self.detail_cover.lifted_by(job):
                self.detail.display(job.result)

    def _choose_companion(self, place: int) -> None:
        if COMPANIONS[place] != self._companion:
            self.doc.arrange(companion=COMPANIONS[place])

    def _show_companion(self) -> None:
        """Left to itself, a model opens on its map if the diagram can't show all of it, and then stays there."""
        chosen, sdd = self.doc.lesson.layout.companion, self.doc.results.ask(pipeline.sdd).value
        if sdd is not None and self._sized_for != (model := (self.doc.openings, self.doc.model.n_features)):
            self._sized_for, self._is_large = model, sdd.size > WHOLE
        companion: Companion = "map" if self._is_large else "vtree"
        if chosen != "auto":
            companion = chosen
        if companion != self._companion:
            self._companion = companion
            self.tabs.setCurrentIndex(COMPANIONS.index(companion))
            self.companions.setCurrentIndex(COMPANIONS.index(companion))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_the_page()

    def _share_the_page(self) -> None:
        if self._companion is None:
            return
        is_stacked = self._companion == "map" and self._map_needs_the_width()
        self.once(self._share, self._companion, self._is_large, is_stacked)

    def _share(self, companion: Companion, is_large: bool, is_stacked: bool) -> None:
        share = (_SHARES_OF_LARGE if is_large else _SHARES_OF_SMALL)[companion]
        self.body.setOrientation(Qt.Orientation.Vertical if is_stacked else Qt.Orientation.Horizontal)
        self.drawn.setOrientation(Qt.Orientation.Horizontal if is_stacked else Qt.Orientation.Vertical)
        self.body.setSizes([100 * share, 100 * (100 - share)])
        self.drawn.setSizes([6200, 3800])

    def _map_needs_the_width(self) -> bool:
        """Beside the diagram, long names would lie over the nodes. Above it, each row needs a line's height."""
        names, size, share = self.doc.results.names, theme.pixel_size(), _SHARES_OF_LARGE["map"] / 100
        height = share * self.height() - _LINES_AROUND_MAP * self.fontMetrics().height()
        if not self._is_large or type_size_for(len(names), height) < 0.95 * least_type(size):
            return False
        return would_crowd(max(map(self.fontMetrics().horizontalAdvance, names)), share * self.width(), size)

    def _facts(self) -> str:
        results = self.doc.results
        if (decisions := results.ask(answers.decision_count).value) is None:
            return ""
        sdd = results.ask(pipeline.sdd).result
        is_mapping = self.map.isVisible() and results.ask(mapping.sdd_map).working  # which goes before all else here
        models = None if is_mapping else results.ask(pipeline.models).value
        check = results.ask(checks.check).value
        facts = [f"Size {sdd.size:,}: that many boxes under {counted(decisions, 'decision node')}."]
        if self.doc.lesson.layout.presenting:
            return facts[0]
        if models is not None and sdd.n_features <= 20:
            facts.append(f"Label 1 for {models:,} of the {2**sdd.n_features:,} entities.")
        elif models is not None:
            facts.append(f"Label 1 for {percent(Fraction(models, 2**sdd.n_features))} of all entities.")
        if check and check.same_sdd:
            facts.append("The network and the CNF both compile to it.")
        if self.doc.lesson.options.vtree != "right-linear" and self.doc.model.network:
            distance, plain = results.ask(shap_page.distance_on_vtree).value, results.ask(pipeline.right_linear).value
            if distance is not None and plain:
                scores = (
                    "the same scores"
                    if distance < _SAME_SCORES
                    else f"scores that differ by {number(float(distance), digits=2)}"
                )
                facts.append(f"Right-linear it has size {plain.size:,}, and {scores}.")
        return " ".join(facts)
