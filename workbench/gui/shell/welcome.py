"""The first screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QGridLayout, QPushButton, QWidget

from workbench.core.gallery import GALLERY
from workbench.gui.shell.files import Files
from workbench.gui.shell.theme import icon, theme
from workbench.gui.shell.widgets import STRETCH, button, clear, column, holder, label, row, scrolling

SAMPLES = {
    "iris": ("Iris", "150 flowers, 3 species"),
    "wine": ("Wine", "178 wines, 3 cultivars"),
    "breast-cancer": ("Breast cancer", "569 biopsies, 30 features"),
    "digits": ("Digits", "1,797 images of 8 × 8"),
}
_MOST_COLUMNS = 4
_CARD_LETTERS = 32


class Welcome(QWidget):
    def __init__(self, files: Files, perform: Callable[[str], None]) -> None:
        """`perform` carries out a command, given its text."""
        super().__init__()
        self._files, self._columns = files, 0
        open_button = button(
            "Open a file…", "Open a table, a network or a project", files.ask_to_open, "primary", "folder-open-outline"
        )
        blank = [
            button("New table", "Paint or type points", partial(perform, "New table"), icon_name="draw"),
            button(
                "New network", "Draw one by hand", partial(perform, "New network"), icon_name="vector-polyline-plus"
            ),
        ]
        for start in (open_button, *blank):
            start.setMinimumSize(140, 36)
        dropping = label("or drop a file here: CSV, Excel, ARFF, BIF, GeNIe, Netica…", "muted", wrap=True)
        starts = row(open_button, *blank, dropping, spacing=12)
        starts.setStretchFactor(dropping, 1)
        self._recent, self._cards = column(), column(spacing=10)
        self._content = holder(
            column(
                label("Pattern Workbench", "title"),
                label("Open a table, watch a method learn it step by step, or build a Bayesian network.", "muted"),
                starts,
                self._recent,
                self._cards,
                spacing=10,
            )
        )
        centred = column(STRETCH, row(STRETCH, self._content, STRETCH), STRETCH, margin=12)
        self.setLayout(column(scrolling(holder(centred))))
        files.recent_changed.connect(self._show_recent)
        theme.changed.connect(self._show_cards)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._columns != self._columns_that_fit():
            self._show_cards()

    def _card_width(self) -> int:
        return QFontMetrics(QApplication.font()).horizontalAdvance("n") * _CARD_LETTERS

    def _columns_that_fit(self) -> int:
        return max(3, min(_MOST_COLUMNS, (self.width() - 48) // self._card_width()))

    def _show_cards(self) -> None:
        files, self._columns = self._files, self._columns_that_fit()
        self._content.setFixedWidth(self._columns * self._card_width())
        self._show_recent()
        clear(self._cards)
        samples = [_card("table", *words, partial(files.open, name)) for name, words in SAMPLES.items()]
        examples = [
            _card("school-outline", *words, partial(files.open_example, name)) for name, words in GALLERY.items()
        ]
        _add_section(self._cards, "Sample tables", samples, self._columns)
        _add_section(self._cards, "Examples", examples, self._columns)

    def _show_recent(self) -> None:
        clear(self._recent)
        if paths := self._files.recent[: self._columns]:
            cards = [_card("history", path.name, str(path.parent), partial(self._files.open, path)) for path in paths]
            _add_section(self._recent, "Recent", cards, self._columns)


def _add_section(layout: QBoxLayout, title: str, cards: list[QPushButton], columns: int) -> None:
    grid = QGridLayout()
    grid.setSpacing(8)
    for place in range(columns):
        grid.setColumnStretch(place, 1)
    for place, card in enumerate(cards):
        grid.addWidget(card, *divmod(place, columns))
    layout.addWidget(section := holder(column(label(title, "heading"), grid)))
    section.show()


def _card(icon_name: str, title: str, detail: str, act: Callable[[], object]) -> QPushButton:
    card = button("", detail, act, "card")
    card.setAccessibleName(title)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    picture = label()
    picture.setPixmap(icon(icon_name, "accent").pixmap(26, 26))
    metrics = card.fontMetrics()
    room = metrics.horizontalAdvance("n") * 25
    lines = [
        label(metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room), look)
        for text, look in ((title, "heading"), (detail, "muted"))
    ]
    card.setLayout(row(picture, column(*lines, spacing=0), STRETCH, margin=8, spacing=8))
    card.setMinimumHeight(metrics.height() * 2 + 18)
    return card
