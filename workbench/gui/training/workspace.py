"""The Train workspace: one run under the debugger."""

from functools import partial

from workbench.core.stepping.change import Change
from workbench.gui.debugger.debugger import Debugger
from workbench.gui.shell.bench import Bench
from workbench.gui.shell.commands import Command
from workbench.gui.shell.workspace import Panel, Workspace
from workbench.gui.training.bayes.using import model_commands
from workbench.gui.training.bayes.views import DecisionView, DiscriminantsView
from workbench.gui.training.breakpoints_panel import BreakpointsPanel
from workbench.gui.training.clustering.choosing import ChoosingView
from workbench.gui.training.clustering.clusters import ClustersView
from workbench.gui.training.clustering.restarts import RestartsView
from workbench.gui.training.curves_view import CurvesView
from workbench.gui.training.diagnosis_view import DiagnosisView
from workbench.gui.training.enlarger import Enlarger
from workbench.gui.training.exports import export_animation, export_trace
from workbench.gui.training.feature_space import FeatureSpace
from workbench.gui.training.linear.along_w import AlongView
from workbench.gui.training.linear.weight_space import WeightSpaceView
from workbench.gui.training.method_panel import MethodPanel
from workbench.gui.training.selection.panels import SizesView, SubsetView
from workbench.gui.training.selection.space import Centre, is_search
from workbench.gui.training.session import Session
from workbench.gui.training.text_views import EventsView, RowView, StateView
from workbench.gui.training.view import RunView

SPECIAL_VIEWS: list[type[RunView]] = [
    WeightSpaceView,
    AlongView,
    DiscriminantsView,
    SizesView,
    SubsetView,
    RestartsView,
    ChoosingView,
]
"""Views that suit only some runs. They share one set of tabs beside the curves."""


class TrainWorkspace(Workspace):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._debugger = debugger = Debugger(bench)
        self.session = session = Session(bench, debugger.player)
        self._space = FeatureSpace(session)
        self.central = Centre(session, self._space, self._space.compare_menu)
        self._methods = MethodPanel(session, self._space.start_picker.button)
        self._special = [view(session) for view in SPECIAL_VIEWS]
        self._clusters = ClustersView(session)
        self._decision, self._curves = DecisionView(session), CurvesView(session)
        self._enlarger = Enlarger(session, self._space, [*self._special, self._curves])
        self._suited: list[RunView] = []
        self.toolbar = debugger.transport
        self.panels = [
            Panel("Method", self._methods, "left", width=240, height=450),
            Panel("This step", debugger.step_panel, "right", width=340, height=330, leads=True),
            Panel("Decision", self._decision, "tab", shown=False),
            Panel(self._clusters.title, self._clusters, "tab", shown=False),
            Panel("Diagnosis", DiagnosisView(session), "right", width=340, height=270),
            Panel("Breakpoints", BreakpointsPanel(session), "tab"),
            *(Panel(view.title, view(session), "tab") for view in (EventsView, RowView, StateView)),
            Panel("Curves", self._curves, "bottom", width=340, height=160),
            *(
                Panel(view.title, view, "tab" if place else "beside", width=350, height=210)
                for place, view in enumerate(self._special)
            ),
            Panel("Timeline", debugger.timeline, "bottom", height=58, slim=True),
        ]
        self.commands = [*debugger.commands, *self._commands(), *model_commands(session)]
        self.commands += [self._space.start_picker.command, self._clusters.command, self._enlarger.command]
        session.panel_wanted.connect(lambda title: self.panel_wanted.emit(title, True))
        self.commands += self._space.dendrogram.commands
        session.run_changed.connect(bench.commands_changed)
        debugger.player.moved.connect(lambda: self._offer_suited_views())
        self._enlarger.changed.connect(self._offer_suited_views)

    def refresh(self) -> None:
        self.session.follow_document()

    def set_active(self, active: bool) -> None:
        super().set_active(active)
        if active:
            self._offer_suited_views(entering=True)
            self._space.main.plot.setFocus()
        else:
            self.session.player.pause()

    def _commands(self) -> list[Command]:
        session, player, methods = self.session, self.session.player, self._methods
        go = player.continue_to_breakpoint

        def has_run() -> bool:
            return player.run is not None

        def has_stops() -> bool:
            return bool(player.breakpoints)

        return [
            Command(
                "Run#stops",
                "Continue to a breakpoint",
                "Run at full speed to the next hit",
                partial(go, 1),
                "F5",
                "fast-forward",
                has_stops,
            ),
            Command(
                "Run#stops",
                "Back to a breakpoint",
                "Run backwards to the last hit",
                partial(go, -1),
                "Shift+F5",
                "rewind",
                has_stops,
            ),
            Command(
                "Run#stops",
                "Breakpoints…",
                "Show the breakpoints, and the form that adds one",
                partial(session.panel_wanted.emit, "Breakpoints"),
                "F9",
                "record-circle",
                has_run,
            ),
            Command(
                "Run#runs",
                "New run",
                "Start from step 0 with the settings in the form",
                methods.new_run,
                "Ctrl+R",
                "plus",
                lambda: session.table,
            ),
            Command(
                "Run#runs",
                "Fork here",
                "Go on from this step as a branch, with the settings in the form",
                methods.fork,
                "Ctrl+B",
                "source-branch",
                has_run,
            ),
            Command(
                "Run#runs",
                "Fork without the selected rows",
                "Go on from this step without them",
                self._fork_without_selection,
                enabled=lambda: has_run() and self.bench.selected_rows(session.table_id) is not None,
            ),
            Command(
                "Run#runs",
                "Live",
                "Train again to the end while something is dragged",
                methods.live.toggle,
                "Ctrl+L",
                checked=methods.live.isChecked,
            ),
            Command(
                "Run#runs",
                "Compare with…",
                "Overlay other runs, or play them side by side",
                self._space.show_compare_menu,
                icon="compare",
                enabled=has_run,
            ),
            Command(
                "Help",
                "Help on this method",
                "What it does, and what each setting means",
                methods.show_help,
                "F1",
                "help-circle-outline",
            ),
            Command(
                "File#export",
                "Export trace…",
                "Save the run's steps as CSV, Markdown or LaTeX",
                partial(export_trace, session),
                icon="table-arrow-right",
                enabled=has_run,
            ),
            Command(
                "File#export",
                "Export animation…",
                "Save the run as an animated GIF",
                lambda: export_animation(session, self._space.lens),
                icon="movie-open-outline",
                enabled=lambda: has_run() and not is_search(player.frame),
            ),
        ]

    def _fork_without_selection(self) -> None:
        if (rows := self.bench.selected_rows(self.session.table_id)) is not None:
            self.session.fork(Change(removed=rows.tolist()))

    def _offer_suited_views(self, entering: bool = False) -> None:
        """On `entering`, the layout may be any that was saved or reset. A panel that the user closed stays closed."""
        frame, before = self.session.player.frame, self._suited
        if not self.active or (frame is None and not entering):
            return
        below = () if self._enlarger.enlarged else (self._curves, *self._special)
        offered = (*below, self._decision, self._clusters)
        self._suited = suited = [view for view in offered if view.suits(frame)] if frame else [*below[:2]]
        if suited == before and not entering:
            return
        for view in (self._decision, self._clusters):
            if entering or (view in suited) != (view in before):
                self.panel_offered.emit(view.title, view in suited)
        if not (self._curves in suited and self._curves in before):
            self.panel_wanted.emit(self._curves.title, self._curves in suited)
        for special in reversed(self._special):
            if suited != before or special not in suited:
                self.panel_wanted.emit(special.title, special in suited)
