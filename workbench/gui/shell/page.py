"""A panel of text and small tables that can be selected and copied."""

from collections.abc import Sequence
from html import escape

from PySide6.QtWidgets import QTextBrowser

from workbench.gui.shell.theme import theme


class Page(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setOpenLinks(False)
        self.setMinimumHeight(60)
        self.document().setDocumentMargin(8)
        self._html = ""

    def show_html(self, html: str) -> None:
        """Build it from the functions below, which escape their text. The scroll position is kept."""
        if html != self._html:
            self._html, position = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(position)

    def show_hint(self, text: str) -> None:
        self.show_html(paragraph(text, "muted"))


def paragraph(text: str, colour: str = "text", space: int = 6, bold: bool = False, hanging: int = 0) -> str:
    """`hanging` indents the lines after the first by so many pixels."""
    style = f"margin: 0 0 {space}px {hanging}px; text-indent: {-hanging}px"
    style += f"; white-space: pre-wrap; color: {theme.hex(colour)}"
    return f'<p style="{style}; font-weight: {600 if bold else 400}">{escape(text)}</p>'


def link(text: str, target: str) -> str:
    """A click emits `anchorClicked`."""
    return f'<a href="{escape(target)}" style="color: {theme.hex("accent")}; text-decoration: none">{escape(text)}</a>'


def table(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    wordy = {0} | {place for cells in rows for place, cell in enumerate(cells) if len(cell) >= 20}

    def wrapping(cell: str, may_break: bool) -> str:
        """Qt would sooner break a short word, or a number, than widen its column."""
        return f"white-space: {'normal' if ' ' in cell or may_break else 'nowrap'}"

    def line(cells: Sequence[str], style: str) -> str:
        aligned = (
            f'<td align="left" style="padding-left: {12 if place else 2}px; {wrapping(cell, len(cell) > 14)}">'
            f"{escape(cell)}</td>"
            if place in wordy
            else f'<td align="right" style="padding-left: 6px; {wrapping(cell, False)}">{escape(cell)}</td>'
            for place, cell in enumerate(cells)
        )
        return f'<tr style="{style}">{"".join(aligned)}</tr>'

    muted = f"color: {theme.hex('muted')}"
    top = f"<thead>{line(headings, muted)}</thead>" if any(headings) else ""
    body = (line(cells, "" if place % 2 else f"background: {theme.hex('window')}") for place, cells in enumerate(rows))
    heading = f'<h4 style="margin: 8px 0 2px 0; font-weight: 600">{escape(title)}</h4>' if title else ""
    return f'{heading}<table width="99%" cellspacing="0" cellpadding="2">{top}{"".join(body)}</table>'
