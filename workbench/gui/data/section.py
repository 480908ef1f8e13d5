"""A table's part of a report."""

from workbench.core.data.table import PREDICTION
from workbench.core.project.item import Items
from workbench.core.project.table_item import TableItem
from workbench.core.wording import count, listing, number
from workbench.gui.reports.report import Report


def describe(report: Report, item: TableItem, items: Items) -> None:
    table = item.table
    frame = table.frame.iloc[table.included_rows]
    excluded = len(table.frame) - len(frame)
    aim = "no class column" if table.target is None else f"the class column {table.target!r}"
    report.text(f"{count(len(frame), 'row')}, {count(len(table.features), 'feature')} and {aim}.")
    report.text(f"Excluded: {count(excluded, 'further row')}." if excluded else "")
    for notice in table.notices:
        report.text(notice, "warning")

    if table.column_edits:
        report.table("Edits of columns", [""], ([str(edit)] for edit in table.column_edits))

    def summary(name: str) -> list[str]:
        values = frame[name].dropna()
        if table.kind(name) == "numeric" and len(values):
            spread = f"{number(values.min())} to {number(values.max())}, mean {number(values.mean())}"
        else:
            spread = listing(values.unique(), 4) if table.kind(name) == "categorical" else ""
        role = f"ignored: {table.ignored[name]}" if table.role(name) == "ignored" else table.role(name)
        return [name, table.kind(name), role, f"{len(frame) - len(values):,}", spread]

    report.table("Columns", ["Name", "Kind", "Role", "Missing", "Values"], map(summary, frame.columns))
    if predicted := [name for name, reason in table.ignored.items() if reason == PREDICTION]:
        predicted = [*filter(None, [table.target]), *predicted]
        answers = frame[predicted].itertuples(index=False)
        lines = ([f"{row + 1:,}", *map(_cell, cells)] for row, cells in zip(table.included_rows, answers, strict=True))
        report.table("Predictions", ["Row", *predicted], lines)
    if table.target is not None and table.kind(table.target) == "categorical":
        sizes = frame[table.target].value_counts(sort=False)
        rows = ([str(name), f"{size:,}", f"{size / sizes.sum():.1%}"] for name, size in sizes.items() if size)
        report.table("Classes", ["Class", "Rows", "Share"], rows)


def _cell(value: object) -> str:
    return number(value) if isinstance(value, float) else str(value)
