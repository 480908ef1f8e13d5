"""The run that the Train workspace shows, and the ways to start, fork and compare runs."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.core.arrays import Floats, Integers
from workbench.core.data.dataset import Dataset
from workbench.core.data.table import Table
from workbench.core.errors import InputError, Remediable
from workbench.core.progress import Progress
from workbench.core.project.item import Items
from workbench.core.project.problem_item import ProblemItem
from workbench.core.project.run_item import Fork, Playhead, RunItem, Start
from workbench.core.project.table_item import TableItem
from workbench.core.registry import find_method
from workbench.core.stepping.breakpoints import Breakpoint
from workbench.core.stepping.change import Change
from workbench.core.stepping.frame import Frame
from workbench.core.stepping.method import Method
from workbench.core.stepping.run import Run
from workbench.core.stepping.suggestions import suited_to
from workbench.core.theory.problem import DecisionProblem
from workbench.gui.debugger.player import Player
from workbench.gui.shell.bench import Bench

_PATIENCE_MS = 700
_NO_TABLE = "Open a table to train on: File ▸ Open, or drop a file here."


class Rival(NamedTuple):
    """Another run, to compare with the one shown."""

    name: str
    open: Callable[[Progress], Run]

    def beside(self, frame: Frame, progress: Progress) -> Frame:
        """At the same step. Beside a finished run it is at its own end, however many steps that takes."""
        return Frame.at(self.open(progress), math.inf if frame.state.finished else frame.step, progress)


@dataclass(frozen=True, eq=False)
class Subject:
    """All that a view needs, safe to hand to a job. Rows are positions in the table."""

    frame: Frame
    name: str
    table: Table
    rivals: Sequence[Rival] = ()
    selected: Integers | None = None
    evidence: Integers | None = None
    probe: Floats | None = None
    """An empty place that was clicked, in the data's own units."""
    problem: DecisionProblem | None = None
    """The decision problem that the table was sampled from."""

    def class_numbers(self, data: Dataset) -> list[int] | None:
        """The colour of each class, which is its place in the table and not among the sorted classes."""
        if not len(data.classes) or self.table.target is None or self.table.kind(self.table.target) != "categorical":
            return None
        labels = self.table.frame.dtypes[self.table.target].categories.tolist()
        places = {label: place for place, label in enumerate(labels)}
        return [places.get(label, -1) for label in data.classes.tolist()]


class Order(NamedTuple):
    kind: type[Method[Any]]
    method: Method[Any] | None = None
    """Without one, the settings are those that suit the table."""
    held_out: float = 0.0


class _ForkRequest(NamedTuple):
    change: Change
    step: int
    gesture: Hashable
    to_end: bool
    name: str


class Session(QObject):
    """A new run is a draft at first. It joins the project once it is stepped, forked or given a breakpoint."""

    changed = Signal()
    """Views should draw again."""
    run_changed = Signal()
    """Another run is shown, or this one's item has been edited."""
    view_cancelled = Signal()
    """Views share their slow work, so one Cancel stops them all."""
    panel_wanted = Signal(str)
    remedy_offered = Signal(object)
    """A run or a fork was refused with this `Remediable`."""

    def __init__(self, bench: Bench, player: Player) -> None:
        super().__init__(bench)
        self.bench, self.player = bench, player
        self.table_id: str | None = None
        self.key: str | None = None
        """The id of the run's item, or None for a draft."""
        self.item: RunItem | None = None
        self.trouble = _NO_TABLE
        """Why there is no run to show. It is empty while one is on its way."""
        self.live = False
        self.rival_ids: list[str] = []
        self.evidence: Integers | None = None
        self.probe: tuple[Hashable, Floats] | None = None
        """The empty place that was clicked last, after the columns that it is a point of."""
        self._items: Items = {}
        self.order: Order | None = None
        """What the draft was asked to be, even if it could not start."""
        self._drafted_on: Table | None = None
        self._last_run_id: str | None = None
        self._amendable: tuple[str, Hashable] | None = None
        self._next_fork: _ForkRequest | None = None
        # The last run stays in view for a moment, against flicker, but must not pass for one that is slow to come.
        self._overdue = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._overdue.timeout.connect(lambda: self._show(None, None, "Preparing the run…"))
        player.moved.connect(self.changed)
        player.about_to_move.connect(self.keep)
        bench.selection_changed.connect(self.changed)

    @property
    def table(self) -> Table | None:
        """As it is now, which is not always as the run pinned it."""
        item = self.bench.document.items.get(self.table_id or "")
        return item.table if isinstance(item, TableItem) else None

    @property
    def start(self) -> Start | None:
        return self.item.start(self._items) if self.item else None

    @property
    def out_of_date(self) -> bool:
        return self.key is not None and self.item is not None and self.item.out_of_date(self._items)

    @property
    def fork_waits(self) -> bool:
        return self._next_fork is not None

    def subject(self) -> Subject | None:
        frame, start = self.player.frame, self.start
        if frame is None or self.item is None or start is None or frame.run is not self.item.playhead.run:
            return None
        runs = self.other_runs()
        rivals = [Rival(runs[key].name, partial(runs[key].open, self._items)) for key in self.rival_ids if key in runs]
        selected = self.bench.selected_rows(self.table_id)
        probe = self.probe[1] if self.probe and self.probe[0] == self.probed_space(frame) else None
        table = self._items.get(self.table_id or "")
        source = table and self._items.get(table.parent or "")
        problem = source.problem if isinstance(source, ProblemItem) else None
        return Subject(frame, self.item.name, start.table, rivals, selected, self.evidence, probe, problem)

    def probed_space(self, frame: Frame) -> Hashable:
        """A clicked place holds for the runs on this table that have the same columns."""
        return self.table_id, frame.data.preparation.encoding.columns

    def other_runs(self) -> dict[str, RunItem]:
        """Those on the same table."""
        return {
            key: item
            for key, item in self._items.items()
            if isinstance(item, RunItem) and key != self.key and item.root(self._items).parent == self.table_id
        }

    def lineage(self, item: RunItem) -> str:
        """A fork's name after that of the run that it stems from."""
        root = item.root(self._items)
        return item.name if root is item else f"{root.name} ▸ {item.name}"

    def follow_document(self) -> None:
        bench = self.bench
        table_id = bench.current_id(TableItem)
        run_id = bench.current_id(RunItem, parent=table_id)
        if table_id != self.table_id or run_id != self._last_run_id or (run_id and run_id == bench.current_id()):
            self.order = self._drafted_on = None
        self.table_id, self._last_run_id = table_id, run_id
        if self.table is None:
            bench.jobs.drop(self)
            self._show(None, None, _NO_TABLE)
        elif run_id and self.order is None:
            self._open(run_id)
        elif self.table is not self._drafted_on:
            kind = find_method("perceptron" if self.table.target else "kmeans")
            self.draft(self.order or Order(kind))

    def draft(self, order: Order, keep: bool = False, to_end: bool = False) -> None:
        """Show a new run, at its start or at its end."""
        table, table_id = self.table, self.table_id
        if table is None or table_id is None:
            return

        def begin(progress: Progress) -> RunItem:
            start = Start(table, order.method or suited_to(order.kind, table), order.held_out)
            run = start.run(progress)
            if to_end:
                run.finish(progress)
            return RunItem(name=start.method.run_name, parent=table_id, origin=start, playhead=Playhead(run))

        def show(item: RunItem) -> None:
            self._show(None, item)
            if keep:
                self.keep()

        self.order, self._drafted_on = order, table
        if self.bench.current_id() != table_id:
            self.bench.choose(table_id)
        self._show(None, None)
        self._start_job("Preparing", begin, show)

    def keep(self) -> None:
        if self.key is None and self.item is not None:
            self.bench.document.add(self.item, f"Train {self.item.name}")

    def set_breakpoints(self, breakpoints: Sequence[Breakpoint], label: str) -> None:
        self.keep()
        if self.key and self.item:
            self.bench.document.put(self.key, replace(self.item, breakpoints=tuple(dict.fromkeys(breakpoints))), label)

    def add_breakpoint(self, breakpoint: Breakpoint) -> None:
        if self.item:
            self.set_breakpoints([*self.item.breakpoints, breakpoint], "Add breakpoint")
            self.panel_wanted.emit("Breakpoints")

    def show_evidence(self, table_rows: Integers | None) -> None:
        self.evidence = table_rows
        self.changed.emit()

    def compare_with(self, ids: list[str]) -> None:
        self.rival_ids = ids
        self.changed.emit()

    def fork(
        self, change: Change, gesture: Hashable = None, step: int | None = None, to_end: bool = False, name: str = ""
    ) -> None:
        """Branch off at `step`, or at the one shown. Changes that share a gesture, such as one drag, make one fork.

        In live mode the fork is trained to its end, and from the start unless it sets the parameters.
        """
        if self.player.frame is None:
            return
        self.player.pause()
        self.keep()
        step = self.player.frame.step if step is None else step
        if self.live and change.parameters is None:
            change, gesture, name = replace(change, afresh=True), "live", ""
        waiting = self._next_fork
        if waiting and gesture is not None and waiting.gesture == gesture:
            change = waiting.change.then(change)
        self._next_fork = _ForkRequest(change, step, gesture, to_end or self.live, name)
        if not self.bench.jobs.busy((self, "fork")):
            self._fork_next()

    def _fork_next(self) -> None:
        request, self._next_fork = self._next_fork, None
        if request is None or self.key is None or self.item is None:
            return
        items, key, change, step = self._items, self.key, request.change, request.step
        parent_id, origin = key, self.item.origin
        childless = not any(item.parent == key for item in items.values())
        amends = request.gesture is not None and self._amendable == (key, request.gesture) and childless
        if amends and isinstance(origin, Fork) and self.item.parent:
            parent_id, step, change = self.item.parent, origin.step, origin.change.then(change)
        elif change.only_restarts and isinstance(origin, Fork) and origin.change.only_restarts and self.item.parent:
            # Starts stand side by side, not each under the last.
            settings = {**origin.change.settings, **change.settings}
            parent_id, change = self.item.parent, replace(change, settings=settings)
        parent = items[parent_id]
        assert isinstance(parent, RunItem)

        def branch(progress: Progress) -> RunItem:
            source = parent.open(items, progress)
            at = source.origin if change.afresh else step
            run = source.fork_at(at, change, progress)
            if request.to_end:
                run.finish(progress)
            words = request.name or change.describe(type(run.method))
            name = words[0].upper() + words[1:] + (f" at step {run.origin:,}" if run.origin else "")
            return replace(
                parent,
                name=name,
                notes="",
                parent=parent_id,
                origin=Fork(at, change),
                playhead=Playhead(run),
            )

        def add(fork: RunItem) -> None:
            document = self.bench.document
            if document.items.get(key) is items[key]:
                if amends:
                    document.put(key, fork, "Fork", request.gesture)
                else:
                    self._amendable = document.add(fork, "Fork", request.gesture), request.gesture
            self._fork_next()

        def failed(error: InputError) -> None:
            if isinstance(error, Remediable):
                self.remedy_offered.emit(Remediable(str(error), error.label, {**change.settings, **error.settings}))
            else:
                self.bench.refuse(str(error))

        self.bench.jobs.start("Forking", branch, add, failed=failed, channel=(self, "fork"))

    def _open(self, key: str) -> None:
        items = self.bench.document.items
        item = items[key]
        assert isinstance(item, RunItem)
        if item.playhead.run is not None:
            self.bench.jobs.drop(self)
            self._show(key, item)
        else:
            self._show(None, None)
            self._start_job("Replaying", partial(item.open, items), lambda run: self._open(key))
        if notice := item.playhead.notice:
            item.playhead.notice = ""
            self.bench.say(notice, "caution")

    def _start_job(self, label: str, work: Callable[[Progress], Any], done: Callable[[Any], object]) -> None:
        def failed(error: InputError) -> None:
            self._show(None, None, str(error))
            if isinstance(error, Remediable):
                self.remedy_offered.emit(error)

        def stopped() -> None:
            self._show(None, None, "Cancelled. Change a setting or choose New run to try again.")

        self.bench.jobs.start(label, work, done, failed=failed, stopped=stopped, channel=self)

    def _show(self, key: str | None, item: RunItem | None, trouble: str = "") -> None:
        same = (key, item, trouble) == (self.key, self.item, self.trouble) and self._items is self.bench.document.items
        self.key, self.item, self.trouble, self._items = key, item, trouble, self.bench.document.items
        if item or trouble:
            self._overdue.stop()
        elif not self._overdue.isActive():
            self._overdue.start()
        if same:
            return
        run = item.playhead.run if item else None
        if run is not self.player.run:
            self.evidence = None
        self.player.breakpoints = item.breakpoints if item else ()
        self.player.set_run(run)
        self.run_changed.emit()
        self.changed.emit()
