"""Saving the run's model, and applying a model to a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout

from workbench.core.data.classes import class_names
from workbench.core.data.encoding import folded
from workbench.core.data.reading import FILE_PATTERNS
from workbench.core.data.table import PREDICTION, Table
from workbench.core.models.applying import apply_model
from workbench.core.models.file import SUFFIX, load_model, save_model
from workbench.core.models.matching import read_for
from workbench.core.progress import Progress
from workbench.core.project.run_item import RunItem
from workbench.core.project.table_item import TableItem
from workbench.core.stepping.run import Run
from workbench.core.wording import count
from workbench.gui.shell.commands import Command, offers
from workbench.gui.shell.dialogs import ask_file_to_open, ask_file_to_save
from workbench.gui.shell.widgets import column, combo_box, label
from workbench.gui.training.session import Session, Subject

_MODEL_KINDS = {"Model": [f"*{SUFFIX}"]}


def model_commands(session: Session) -> list[Command]:
    return [
        Command(
            "File#model",
            "Save model…",
            "Save the run's model with its preparation, to apply to other tables",
            lambda: _save(session),
            icon="content-save-cog-outline",
            enabled=lambda: session.player.run is not None,
        ),
        Command(
            "File#model",
            "Apply to a table…",
            "Label the rows of a table with a run's model, or with a saved one",
            lambda: apply_to_a_table(session),
            icon="table-check",
            everywhere=True,
        ),
    ]


def _save(session: Session) -> None:
    bench, subject = session.bench, session.subject()
    if subject and (path := ask_file_to_save(bench.window, "Save model", subject.name, _MODEL_KINDS)):
        bench.jobs.start(
            "Saving the model",
            lambda progress: save_model(_model(subject, progress), path, progress),
            lambda _: bench.say(f"Saved {path.name}: {_title(subject)}.", "success"),
        )


class _Offered(NamedTuple):
    title: str
    load: Callable[[Progress], Any]
    trained_on: Table | None = None


def apply_to_a_table(session: Session) -> None:
    bench, chosen = session.bench, _ask_model_and_table(session)
    if chosen is None:
        return
    model = chosen[0]
    if model is None and (path := ask_file_to_open(bench.window, "Choose a saved model", _MODEL_KINDS)):
        model = _Offered(path.name, partial(load_model, path))
    rows = model and (chosen[1] or ask_file_to_open(bench.window, "Choose a table", {"Tables": FILE_PATTERNS}))
    if model is None or not rows:
        return

    def work(progress: Progress) -> tuple[Table, str]:
        fitted = model.load(progress)
        table = read_for(fitted.preparation_.encoding, rows, progress=progress) if isinstance(rows, Path) else rows
        found = apply_model(fitted, table, progress)
        if model.trained_on and fitted.supervised:  # So that each class keeps its colour.
            order = dict.fromkeys([*class_names(model.trained_on), *found.labels.categories])
            found = replace(found, labels=found.labels.set_categories(list(order)))
        return found.beside_table(), f"Labelled {count(len(table.frame), 'row')}: {found.summary}."

    def show(result: tuple[Table, str]) -> None:
        key = bench.add(TableItem(name=result[0].name, table=result[0]), "Apply a model")
        bench.say(result[1], "success", offers(bench, "Export table…", about=key))

    bench.jobs.start("Applying the model", work, show)


def _offered_models(session: Session) -> list[_Offered]:
    """The run that Train shows or showed last, and then the project's other runs, the newest first."""
    items, subject = session.bench.document.items, session.subject()
    shown = subject if (session.key or session.table_id) in items else None

    def finished(item: RunItem, progress: Progress) -> Any:
        run = item.open(items, progress)
        return _as_of(run, run.state_at(float("inf"), progress))

    others = [
        _Offered(f"{item.name}, trained to the end", partial(finished, item), item.start(items).table)
        for key, item in reversed(session.bench.document.of_kind(RunItem).items())
        if not (shown and key == session.key) and hasattr(item.start(items).method, "predict")
    ]
    return [_Offered(_title(shown), partial(_model, shown), shown.table), *others] if shown else others


def _is_new_data(table: Table, trained_on: Table) -> bool:
    columns = {folded(name) for name in table.frame.columns}
    return table.name != trained_on.name and any(folded(name) in columns for name in trained_on.features)


def _ask_model_and_table(session: Session) -> tuple[_Offered | None, Table | None] | None:
    """Either part is None where it is to come from a file."""
    items, current = list(session.bench.document.of_kind(TableItem).values()), session.bench.current(TableItem)
    models, tables = [*_offered_models(session), None], [*(item.table for item in items), None]
    model_box, table_box = combo_box("Model", letters=34), combo_box("Table", letters=34)
    model_box.addItems([entry.title if entry else "A saved model…" for entry in models])
    table_box.addItems([*(item.name for item in items), "A file…"])
    trained_on = models[0] and models[0].trained_on
    fresh = [
        item
        for item in items
        if (not trained_on or _is_new_data(item.table, trained_on)) and PREDICTION not in item.table.ignored.values()
    ]
    table_box.setCurrentIndex(items.index(current if current in fresh else fresh[-1]) if fresh else len(items))

    dialog, form = QDialog(session.bench.window), QFormLayout()
    dialog.setWindowTitle("Apply to a table")
    dialog.setMinimumWidth(dialog.fontMetrics().averageCharWidth() * 90)
    form.addRow("Model", model_box)
    form.addRow("Table", table_box)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    buttons.addButton("Apply", QDialogButtonBox.ButtonRole.AcceptRole)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    note = label("Columns are matched by name. The result is a new table, with labels and posteriors.", "muted", True)
    dialog.setLayout(column(form, note, buttons, margin=12, spacing=10))
    chosen = (models[model_box.currentIndex()], tables[table_box.currentIndex()]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def _model(subject: Subject, progress: Progress) -> Any:
    """As of the step shown. At step 0 nothing has been learned, so the run is first trained to its end."""
    run, step = subject.frame.run, subject.frame.step
    return _as_of(run, subject.frame.state if step else run.state_at(float("inf"), progress))


def _as_of(run: Run, state: Any) -> Any:
    branch = run.branch_at(state.step)
    method: Any = branch.method.with_settings()
    return method.adopt(state, branch.data)


def _title(subject: Subject) -> str:
    frame = subject.frame
    stage = (
        f"as of step {frame.step:,}, unfinished" if frame.step and not frame.state.finished else "trained to the end"
    )
    return f"{subject.name}, {stage}"
