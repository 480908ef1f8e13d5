"""The panel with the selected node's table, its tools, and what needs saying about it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QSizePolicy, QStackedWidget, QToolButton

from workbench.core.networks.distributions import Deterministic, FullTable, NoisyMax
from workbench.core.networks.editing import nodes, rows, sheets
from workbench.core.networks.editing.sheets import Sheet
from workbench.core.networks.model import Node
from workbench.core.wording import count
from workbench.gui.networks.desk import Desk
from workbench.gui.networks.tables.commands import table_commands
from workbench.gui.networks.tables.grid import Grid
from workbench.gui.shell.banner import Offers
from workbench.gui.shell.commands import Command
from workbench.gui.shell.widgets import (
    FittedLabel,
    button,
    clear,
    column,
    combo_box,
    hint,
    holder,
    icon_button,
    label,
    row,
    set_look,
    tip,
)

_KINDS = {FullTable: sheets.as_full_table, NoisyMax: sheets.as_noisy_max, Deterministic: sheets.as_deterministic}
_BUTTONS = 3
"""This many of the commands have buttons of their own."""
_TYPING = "Type 0.25 or 0,25 or 25% or 1/4. End a number with = to complete its row."
_STALE = "Beliefs that rest on such a row are stale."
_CHOOSING = "Click each row's outcome, or make it “{}” when any or all parents are in their first state."
_CAUSES = "Type what each cause does when it acts alone. The leak covers all other causes. “{}” takes the rest."


class TablePanel(QStackedWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.grid = grid = Grid(desk)
        self.commands = table_commands(grid)
        self._conversion: tuple[Node, Node] | None = None
        self._title = FittedLabel("heading")
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._kind = combo_box("Kind of table", "How the node's probabilities are given", letters=10)
        self._kind.addItems(["Full table", "Noisy-OR", "Deterministic"])
        self._kind.activated.connect(self._change_kind)
        self._remark = label(wrap=True)
        self._remark.setAccessibleName("Remark on the table")
        self._remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._offers = row(spacing=4)
        self._offered: list[str] = []
        self._tools = [(command, self._tool(command)) for command in self.commands[:_BUTTONS]]
        self._more = icon_button("dots-horizontal", "Fill, copy and paste", self._show_more)
        side = holder(
            column(
                self._title,
                self._kind,
                row(*(tool for _, tool in self._tools), self._more, spacing=3),
                self._remark,
                self._offers,
                spacing=4,
            )
        )
        self.setMinimumHeight(side.minimumSizeHint().height() + 5 * self.fontMetrics().height())
        self._empty = hint("")
        self.addWidget(self._empty)
        page = row(grid, side, spacing=10)
        page.setStretch(0, 1)
        page.setContentsMargins(0, 0, 6, 0)
        self.addWidget(holder(page))
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        grid.complained.connect(self._complain)
        grid.selectionModel().currentChanged.connect(self._withdraw_complaint)
        desk.changed.connect(self._refresh)
        desk.selection_changed.connect(self._refresh)
        self._refresh()

    def _tool(self, command: Command) -> QToolButton:
        def act() -> None:
            self.grid.setFocus()
            command.act()

        tool = QToolButton()
        tool.setText(command.text)
        tool.setAccessibleName(command.text)
        tool.clicked.connect(act)
        tool.setToolTip(tip(f"{command.help} ({command.shortcut[0]})"))
        return tool

    def _show_more(self) -> None:
        self.grid.setFocus()
        QMenu.exec(self.grid.actions()[_BUTTONS:], self._more.mapToGlobal(self._more.rect().bottomLeft()), parent=self)

    def _refresh(self) -> None:
        desk, node = self._desk, self._desk.node
        self.grid.cells.show(Sheet(desk.network, node) if node else None)
        self.setCurrentIndex(node is not None)
        if node is None:
            some = "one node" if desk.selected_nodes else "a node"
            self._empty.setText(f"Select {some} to see and type its probabilities.")
            return
        given = f" | {', '.join(self.grid.sheet.parents)}" if node.parents else ""
        self._title.show_text(f"P({node.shown_name}{given})")
        with QSignalBlocker(self._kind):
            self._kind.setItemText(1, "Noisy-OR" if len(node.states) == 2 else "Noisy-MAX")
            self._kind.setCurrentIndex(list(_KINDS).index(type(node.distribution)))
        for command, tool in self._tools:
            tool.setEnabled(bool(command.enabled and command.enabled()))
        self._advise()

    def _advise(self) -> None:
        if not (sheet := self.grid.cells.sheet):
            return
        node, faults = sheet.node, int(sheet.faulty.sum())
        keep = {"Keep as it is": self._accept} if node.unfilled else {}
        onward = {"Next such row": self.grid.go_to_next_fault}
        if faults and sheet.deterministic:
            self._say(f"No outcome is chosen in {count(faults, 'row')}.", "warning", onward)
        elif faults:
            text = f"{count(faults, 'row does', 'rows do')} not sum to 1. {_STALE}"
            self._say(text, "warning", {"Normalise all": self._normalise_all, **onward})
        elif sheet.deterministic:
            rules = {"Any (OR)": partial(self._follow, np.min), "All (AND)": partial(self._follow, np.max)}
            self._say(_CHOOSING.format(node.states[0]), "muted", (rules if node.parents else {}) | keep)
        elif sheet.noisy:
            self._say(_CAUSES.format(node.states[-1]), "muted", keep)
        elif node.unfilled:
            open_rows = int(sheet.placeholders.sum())
            left = count(open_rows, "grey row is", "grey rows are") if 0 < open_rows < len(sheet.values) else "This is"
            self._say(f"{left} not filled in yet. {_TYPING}", "warning", keep)
        else:
            self._say(f"{_TYPING} Ranges can be pasted from a spreadsheet.", "muted", {})

    def _say(self, text: str, look: str, offers: Offers) -> None:
        self._remark.setText(text)
        self._remark.setToolTip(tip(text))
        set_look(self._remark, look)
        if list(offers) != self._offered:
            self._offered = list(offers)
            clear(self._offers)
            for name, act in offers.items():
                self._offers.addWidget(button(name, name, act))

    def _complain(self, text: str) -> None:
        self._say(text, "error", {})

    def _withdraw_complaint(self) -> None:
        if self._remark.property("look") == "error":
            self._advise()

    def begin(self) -> None:
        """Take the keyboard, at a faulty row if there is one."""
        grid = self.grid
        grid.setFocus()
        if grid.cells.sheet and not grid.sheet.faulty[grid.currentIndex().row()]:
            grid.go_to_next_fault()

    def _normalise_all(self) -> None:
        self.grid.setFocus()
        self.grid.apply("Normalise", rows.normalise, self.grid.sheet.faulty[:, np.newaxis])
        if self.grid.sheet.faulty.any():
            self.grid.go_to_next_fault()
            self._complain("A row of zeros has no proportions to keep. Type its numbers, or make it uniform.")

    def _accept(self) -> None:
        name = self.grid.sheet.node.name
        self.grid.setFocus()
        self._desk.edit(f"Keep the table of {name}", lambda network: nodes.annotate(network, [name], unfilled=False))

    def _follow(self, rule: Callable[..., np.ndarray]) -> None:
        name = self.grid.sheet.node.name
        self._desk.edit(f"Set a rule for {name}", lambda network: sheets.follow_rule(network, name, rule))

    def _change_kind(self, place: int) -> None:
        """Trying one kind after another always starts from the first, so that going back loses nothing."""
        desk, now = self._desk, self.grid.sheet.node
        kind, convert = list(_KINDS.items())[place]
        if isinstance(now.distribution, kind):
            return
        first = self._conversion[0] if self._conversion and self._conversion[1] is now else now
        network = desk.network.replacing([first])
        if not isinstance(first.distribution, kind):
            network = convert(network, now.name)
        desk.edit(f"Change the kind of {now.name}", lambda _: network)
        self._conversion = first, network.node(now.name)
        change = float(np.abs(network.node(now.name).table - first.table).max())
        if change > 1e-9 and not (first.unfilled and not np.ptp(first.table)):
            text = (
                f"This kind cannot hold the table of {now.shown_name} exactly: its numbers moved by up to {change:.2g}."
            )
            desk.say(f"{text} Undo brings them back.", "caution")
