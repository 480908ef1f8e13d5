"""Writing the report on a whole project."""

from collections.abc import Callable, Iterator
from datetime import date
from html import escape
from importlib import import_module
from pathlib import Path
from string import Template
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextBlock, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QApplication

from workbench import __version__
from workbench.core.errors import InputError
from workbench.core.files import replacing
from workbench.core.progress import Progress, no_progress
from workbench.core.project.item import Items
from workbench.core.resources import resource
from workbench.gui.reports.report import WIDTH, Report
from workbench.gui.shell.theme import theme
from workbench.gui.shell.workspace import WORKSPACES

_PICTURE = "\N{OBJECT REPLACEMENT CHARACTER}"
_UNBROKEN_ROWS = 8


def write_report(items: Items, title: str, path: Path, progress: Progress = no_progress) -> None:
    """The extension picks HTML or PDF. It paints, so it belongs to the main thread of a process of its own."""
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise InputError(f"{path} must end in .html or .pdf.")
    if QApplication.instance() is None:
        QApplication(["workbench", "-platform", "offscreen"]).setStyle("Fusion")
        theme.apply("light")
    report, today = Report(progress), date.today()
    report.text(f"Written by Pattern Workbench {__version__} on {today.day} {today:%B %Y}.", "muted")
    for done, key in enumerate(_in_tree_order(items, None)):
        item = items[key]
        progress(done / len(items), item.name)
        report.heading(f"{item.name}, from {items[item.parent].name}" if item.parent else item.name)
        report.text(item.notes)
        try:
            _section_for(item.kind)(report, item, items)
        except InputError as error:
            report.text(str(error), "error")
    html = Template(resource("report.html").read_text("utf-8")).substitute(
        title=escape(title), body="\n".join(report.parts)
    )
    with replacing(path) as stream:
        stream.write(_as_pdf(html, title) if path.suffix.lower() == ".pdf" else html.encode())


def _in_tree_order(items: Items, parent: str | None) -> Iterator[str]:
    for key, item in items.items():
        if item.parent == parent:
            yield key
            yield from _in_tree_order(items, key)


def _section_for(kind: str) -> Callable[[Report, Any, Items], None]:
    """Each workspace has a `section.py` that describes its kind of item."""
    entry = next(entry for entry in WORKSPACES if entry.kind == kind)
    return import_module(f"{entry.module.rpartition('.')[0]}.section").describe


def _as_pdf(html: str, title: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 16), QPageLayout.Unit.Millimeter)
    document, paper = QTextDocument(), writer.pageLayout().paintRectPoints().size().toSizeF()
    document.setHtml(html)
    document.setPageSize(QSizeF(paper * ((WIDTH + 16) / paper.width())))
    keep_headings_with_what_follows(document)
    document.print_(writer)
    return bytes(buffer.data().data())


def keep_headings_with_what_follows(document: QTextDocument) -> None:
    """Qt ignores `page-break-after: avoid` and `page-break-inside: avoid`."""
    box, page = document.documentLayout().blockBoundingRect, document.pageSize().height()
    block = document.begin()
    while block.isValid():
        if box(_kept_until(block)).bottom() // page > box(block).bottom() // page:
            broken = block.blockFormat()
            broken.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(broken)
            # Left to mend its layout from here on, Qt loses later paragraphs and figures.
            document.markContentsDirty(0, document.characterCount())
            document.pageCount()
        block = block.next()


def _kept_until(block: QTextBlock) -> QTextBlock:
    """The last block that belongs on this one's page: a caption's figure, or the first rows under a heading."""
    following = block.next()
    if not following.isValid() or QTextCursor(block).currentTable():
        return block
    if following.text() == _PICTURE and block.text() != _PICTURE:
        return following
    if not block.blockFormat().headingLevel():
        return block
    if table := QTextCursor(following).currentTable():
        return table.cellAt(min(table.rows() - 1, _UNBROKEN_ROWS), 0).lastCursorPosition().block()
    return _kept_until(following)
