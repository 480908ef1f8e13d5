"""The centre of the Train workspace: how the run stands, the choice of axes, and the plots."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from workbench.core.inspection.slices import axes_of
from workbench.gui.shell.theme import icon
from workbench.gui.shell.widgets import STRETCH, caption, column, combo_box, label, row, tip
from workbench.gui.training.clustering.dendrogram import DendrogramView
from workbench.gui.training.clustering.likelihood import LikelihoodView
from workbench.gui.training.clustering.starts import StartPicker
from workbench.gui.training.feature_plot import FeaturePlot
from workbench.gui.training.scene import Lens
from workbench.gui.training.session import Session
from workbench.gui.training.standing import Standing

_OTHERS = {"expected": "at expected values", "mean": "at their means", "row": "as in the current row"}
_MOST_SIDE_BY_SIDE = 2


class FeatureSpace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.lens = Lens()
        self.main = FeaturePlot(session, lambda: self.lens)
        self._beside = [FeaturePlot(session, self._shared_lens, place) for place in range(_MOST_SIDE_BY_SIDE)]
        self.start_picker, self._likelihood = StartPicker(session, self.main), LikelihoodView(session)
        self.dendrogram = DendrogramView(session)
        self._axes = [
            combo_box(name, "A feature, or a direction that mixes them all")
            for name in ("Horizontal axis", "Vertical axis")
        ]
        self._choices: list[str] = []
        self._others_label = label(look="muted")
        self._others = combo_box(
            "Slice",
            "Regions are drawn on one plane through all the features. This sets the ones that are not drawn. "
            "Each point's own mark always gives its verdict in all dimensions.",
            letters=12,
        )
        self._others.addItems(list(_OTHERS.values()))
        self.compare_menu = QMenu(self)
        self.compare_menu.aboutToShow.connect(self._fill_compare_menu)
        self._compare = compare = QPushButton(icon("compare"), "Compare")
        compare.setToolTip(tip("Overlay other runs on this table, or play them side by side"))
        compare.setMenu(self.compare_menu)
        self.enlarge = QPushButton(icon("arrow-expand"), "")
        self.enlarge.setAccessibleName("Enlarge")
        self.enlarge.setToolTip(tip("Enlarge the plot, alone or beside the weight space, the curves or another view"))
        for box in (*self._axes, self._others):
            box.activated.connect(self._choose)
        controls = row(
            label("x", "muted"),
            self._axes[0],
            label("y", "muted"),
            self._axes[1],
            self._others_label,
            self._others,
            STRETCH,
            compare,
            self.enlarge,
            spacing=5,
        )
        controls.setContentsMargins(6, 0, 0, 0)  # In large type no panel stands between it and the screen's edge.
        for box in self._axes:
            box.setMaximumWidth(260)
            controls.setStretchFactor(box, 20)
        self._plots = plots = row(self.main, *self._beside, self._likelihood, self.dendrogram, spacing=4)
        for plot in (self.main, *self._beside, self._likelihood, self.dendrogram):
            plots.setStretchFactor(plot, 1)
        layout = column(Standing(session), controls, plots, spacing=4)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.main.drawn.connect(self._follow_scene)
        session.changed.connect(self._arrange_plots)
        self._arrange_plots()

    def add_beside(self, view: QWidget) -> None:
        self._plots.addWidget(view, 1)

    def show_compare_menu(self) -> None:
        self._compare.showMenu()

    def _shared_lens(self) -> Lens:
        return self.lens._replace(axes=self.main.scene.labels) if self.main.scene else self.lens

    def _choose(self) -> None:
        axes = self._axes[0].currentText(), self._axes[1].currentText()
        self.lens = self.lens._replace(axes=axes, others=list(_OTHERS)[self._others.currentIndex()])
        self._session.changed.emit()

    def _follow_scene(self) -> None:
        scene = self.main.scene
        choices = list(axes_of(scene.frame.data).values()) if scene else []
        labels = scene.labels if scene else ("", "")
        for box, name in zip(self._axes, labels, strict=True):
            box.setEnabled(scene is not None)
            if choices != self._choices:
                with QSignalBlocker(box):
                    box.clear()
                    box.addItems(choices)
                    box.view().setMinimumWidth(min(420, box.view().sizeHintForColumn(0) + 30))
            if self.lens.axes != labels or choices != self._choices:
                box.setCurrentText(name)
        self._choices = choices
        hidden = scene.plane.hidden if scene else 0
        self._others_label.setText(f"{hidden:,} other{'s' * (hidden > 1)}")
        self._others_label.setVisible(hidden > 0)
        self._others.setVisible(hidden > 0)
        for plot in self._beside:
            if scene and plot.scene and plot.scene.labels != labels:
                plot.refresh()

    def _arrange_plots(self) -> None:
        subject = self._session.subject()
        shown = 0 if self.lens.overlay or subject is None else len(subject.rivals)
        for place, plot in enumerate(self._beside):
            plot.setVisible(place < shown)
        for plot in (self.main, *self._beside):
            plot.heading.setVisible(shown > 0)
        if subject or self._session.trouble:
            for view in (self._likelihood, self.dendrogram):
                view.setVisible(subject is not None and not shown and view.suits(subject.frame))

    def _fill_compare_menu(self) -> None:
        menu, session = self.compare_menu, self._session
        menu.clear()
        for key, item in session.other_runs().items():
            action = menu.addAction(caption(session.lineage(item)), partial(self._toggle_rival, key))
            action.setCheckable(True)
            action.setChecked(key in session.rival_ids)
        if menu.isEmpty():
            menu.addAction("Fork this run or start another to compare them").setEnabled(False)
        menu.addSeparator()
        side_by_side = menu.addAction("Side by side", self._toggle_overlay)
        side_by_side.setCheckable(True)
        side_by_side.setChecked(not self.lens.overlay)

    def _toggle_rival(self, key: str) -> None:
        ids = self._session.rival_ids
        self._session.compare_with([other for other in ids if other != key] if key in ids else [key, *ids])

    def _toggle_overlay(self) -> None:
        self.lens = self.lens._replace(overlay=not self.lens.overlay)
        self._session.changed.emit()
