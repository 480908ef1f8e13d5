"""Light and dark colours, and icons that follow them."""

import json
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from workbench.core.resources import resource

Colour = str | int
"""A role from `resources/themes`, a `#rrggbb` value, or the number of a class (−1 for none)."""

LARGE_TYPE = 1.4

_Role = QPalette.ColorRole
_PALETTE = {
    "window": (_Role.Window,),
    "base": (_Role.Base, _Role.ToolTipBase, _Role.Light),
    "stripe": (_Role.AlternateBase, _Role.Midlight),
    "button": (_Role.Button,),
    "border": (_Role.Mid, _Role.Dark, _Role.Shadow),
    "text": (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText, _Role.BrightText),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Highlight, _Role.Link, _Role.Accent),
    "on_accent": (_Role.HighlightedText,),
}


class Theme(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._live_colours: dict[str, QColor] = {}
        self.large_type = False
        self._load("light")

    def colour(self, colour: Colour, alpha: float = 1.0) -> QColor:
        if isinstance(colour, str):
            found = QColor(self._roles.get(colour, colour))
        elif colour < 0:
            found = QColor(self._roles["muted"])
        else:
            # Past the end of the palette the hues come round again, darker or lighter.
            lap, place = divmod(int(colour), len(self._classes))
            found = QColor(self._classes[place]).darker((100, 150, 75)[lap % 3])
        found.setAlphaF(alpha)
        return found

    def hex(self, colour: Colour) -> str:
        return self.colour(colour).name()

    def apply(self, name: str) -> None:
        """Set explicit palettes on Fusion, as a bare X server ignores colour schemes."""
        self._load(name)
        palette = QPalette()
        for role, targets in _PALETTE.items():
            for target in targets:
                palette.setColor(target, self.colour(role))
        for target in _PALETTE["text"]:
            palette.setColor(QPalette.ColorGroup.Disabled, target, self.colour("disabled"))
        for role, live in self._live_colours.items():
            live.setRgba(self.colour(role).rgba())
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setPalette(palette)
        style = Template(resource("themes/style.qss").read_text("utf-8"))
        pictures = {sign: resource(f"icons/{sign}-{name}.svg").as_posix() for sign in ("tick", "close", "float")}
        application.setStyleSheet(style.substitute(self._roles, **pictures))
        self.changed.emit()

    @property
    def scale(self) -> float:
        return LARGE_TYPE if self.large_type else 1.0

    def set_large_type(self, large: bool) -> None:
        """For projectors. It shows once the theme is next applied."""
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
        font.setPointSizeF(font.pointSizeF() * (LARGE_TYPE if large else 1))
        self.large_type = large
        QApplication.setFont(font)

    def live_colour(self, role: str) -> QColor:
        """A colour object that is changed in place when the theme changes."""
        return self._live_colours.setdefault(role, self.colour(role))

    def _load(self, name: str) -> None:
        self.name = name
        self._roles = json.loads(resource(f"themes/{name}.json").read_text("utf-8"))
        self._classes = self._roles.pop("classes")


theme = Theme()


@cache
def icon(name: str, role: str = "text") -> QIcon:
    """A Material Design icon by its name, such as `play`."""
    colour = theme.live_colour(role)
    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=theme.live_colour("disabled"))
