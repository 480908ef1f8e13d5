"""Where a table came from, and how it was read."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

from workbench.core.errors import InputError

if TYPE_CHECKING:
    from workbench.core.data.table import Kind, Role

MISSING_WORDS = ("?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>")

SPACES = " "
"""The separator that stands for any run of spaces and tabs."""
WIDE_SPACES = "  "
"""The separator that stands for a tab, or two spaces or more, so that a cell may hold single spaces."""
SEPARATORS = {
    "\t": "Tab",
    ";": "Semicolon",
    ",": "Comma",
    "|": "Bar",
    WIDE_SPACES: "Two or more spaces",
    SPACES: "Spaces",
}


class AmbiguousTable(InputError):
    """The file can be read once the user has made a choice, such as the decimal mark."""


@dataclass(frozen=True, kw_only=True)
class ReadingChoices:
    """Whatever is None or not mentioned is guessed. Lines and sheet rows count from 1."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    """A sheet's name, or the names of variables with commas between them."""
    header_line: int | None = None
    """0 says that there is no header."""
    first_line: int | None = None
    """Where the data begin."""
    footer_rows: int | None = None
    """How many rows at the end are not data."""
    day_first: bool | None = None
    merge_labels: bool | None = None
    """True merges labels that look alike, such as Yes and yes, into the commonest."""
    missing_words: tuple[str, ...] | None = None
    missing_codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column, further values that mean missing, such as "-200"."""
    kinds: Mapping[str, "Kind"] = field(default_factory=dict)
    roles: Mapping[str, "Role"] = field(default_factory=dict)
    """Giving one column the role "target" makes it the class. Giving every column another role leaves none."""

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if min(self.header_line or 0, self.first_line or 0, self.footer_rows or 0) < 0:
            raise InputError("Lines and rows cannot be negative.")

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, {})}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        values = dict(saved)
        if "missing_words" in values:
            values["missing_words"] = tuple(values["missing_words"])
        values["missing_codes"] = {name: tuple(codes) for name, codes in values.get("missing_codes", {}).items()}
        return cls(**values)


@dataclass(frozen=True, kw_only=True)
class Source:
    path: str | None
    """Absolute. None for pasted text."""
    format: str
    choices: ReadingChoices
    """What the user asked for."""
    used: ReadingChoices
    """The choices with every guess filled in. What does not apply to the format stays None."""
    sheets: tuple[str, ...] = ()
    """The sheets or variables that the file offers."""
    units: Mapping[str, str] = field(default_factory=dict)
    """What followed the numbers of a column, such as "kg"."""

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"choices": self.choices.to_json(), "used": self.used.to_json()}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        return cls(
            path=saved["path"],
            format=saved["format"],
            choices=ReadingChoices.from_json(saved["choices"]),
            used=ReadingChoices.from_json(saved["used"]),
            sheets=tuple(saved["sheets"]),
            units=saved["units"],
        )
