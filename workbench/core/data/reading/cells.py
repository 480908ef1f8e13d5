"""What a format's reader hands on: columns whose kinds and roles are still to be settled."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.arrays import Floats, Integers
from workbench.core.data.reading.dates import date_text
from workbench.core.data.reading.numbers import number_text, parse_number
from workbench.core.data.source import ReadingChoices
from workbench.core.data.table import Kind, Role
from workbench.core.wording import listing

_BATCH = 20_000


def ticking(words: Sequence[str], tick: Callable[[], None]) -> Iterator[str]:
    """The words, with a call to `tick` now and then, so that long work can be cancelled."""
    for start in range(0, len(words), _BATCH):
        tick()
        yield from words[start : start + _BATCH]


def tidy(word: str) -> str:
    """Without padding, and with one spelling of accents and spaces."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).replace("\xa0", " ").strip("\ufeff\u200b")
    return word.rstrip("\0").strip()


def cell_text(value: Any) -> str:
    """A cell of any kind as it is typed. A missing one is empty."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime):
        return date_text(value)
    return number_text(value) if isinstance(value, float) else str(value)


@dataclass(frozen=True, eq=False)
class Cells:
    """One column, or a stretch of one. Each distinct word is kept, and later parsed, only once."""

    size: int
    numbers: Floats | None = None
    """The cells that came as numbers; NaN elsewhere."""
    codes: Integers | None = None
    """For the cells that came as text, their position in `words`; -1 elsewhere."""
    words: Sequence[str] = ()

    @staticmethod
    def of_numbers(values: ArrayLike) -> "Cells":
        numbers = np.ascontiguousarray(values, dtype=np.float64)
        return Cells(len(numbers), numbers)

    @staticmethod
    def of_words(words: Sequence[str]) -> "Cells":
        codes, distinct = pd.factorize(np.array(words, dtype=object))
        return Cells(len(codes), None, codes, distinct.tolist())

    @staticmethod
    def of_series(column: pd.Series) -> "Cells":
        if column.dtype.kind in "fiu":
            return Cells.of_numbers(column.to_numpy(np.float64, na_value=np.nan))
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, distinct = column.array.codes, column.array.categories
        else:
            codes, distinct = pd.factorize(column)
        words = distinct.tolist() if distinct.inferred_type == "string" else [cell_text(value) for value in distinct]
        return Cells(len(codes), None, codes, words)

    @cached_property
    def counts(self) -> Integers:
        """How often each word occurs."""
        codes = np.empty(0, int) if self.codes is None else self.codes
        return np.bincount(np.add(codes, 1, dtype=np.intp), minlength=len(self.words) + 1)[1:]

    def spread(self, per_word: ArrayLike, elsewhere: Any) -> np.ndarray:
        """One value for each cell, from one for each word."""
        if self.codes is None:
            return np.full(self.size, elsewhere)
        return np.append(np.asarray(per_word, dtype=np.asarray(elsewhere).dtype), elsewhere)[self.codes]

    def text(self, row: int) -> str:
        if self.codes is not None and self.codes[row] >= 0:
            return self.words[self.codes[row]]
        return "" if self.numbers is None else cell_text(self.numbers[row])

    def head(self, size: int) -> "Cells":
        return self.take(slice(size))

    def take(self, rows: slice | Integers) -> "Cells":
        size = len(range(self.size)[rows] if isinstance(rows, slice) else rows)
        numbers = None if self.numbers is None else self.numbers[rows]
        return Cells(size, numbers, None if self.codes is None else self.codes[rows], self.words).compacted()

    def compacted(self) -> "Cells":
        """Without the words that no cell holds."""
        used = self.counts > 0
        if used.all():
            return self
        words = [word for word, kept in zip(self.words, used, strict=True) if kept]
        return Cells(self.size, self.numbers, self.spread(np.cumsum(used) - 1, -1), words)

    def with_numbers_parsed(self, decimal: str, tick: Callable[[], None]) -> "Cells":
        """Keeps only the words that are no numbers, which saves most of a long column's memory."""
        if self.codes is None:
            return self
        numbers = self.spread([parse_number(word.strip(), decimal) for word in ticking(self.words, tick)], np.nan)
        return Cells(self.size, numbers, np.where(np.isnan(numbers), self.codes, -1), self.words).compacted()


class GrowingColumn:
    """One stretch after another, with the words cleaned. An empty word is no word.

    Each stretch is copied as it comes, so that the next one can use its memory.
    """

    def __init__(self, tick: Callable[[], None], clean: Callable[[str], str] = tidy) -> None:
        self._tick = tick
        self._clean = clean
        self._size = 0
        self._positions = {"": -1}
        self._numbers: np.ndarray | None = None
        self._codes: np.ndarray | None = None

    def add(self, piece: Cells, expected_size: int) -> None:
        positions, words = self._positions, ticking(piece.words, self._tick)
        recoded = [positions.setdefault(self._clean(word), len(positions) - 1) for word in words]
        stretch = slice(self._size, self._size + piece.size)
        if piece.numbers is not None or self._numbers is not None:
            self._numbers = _with_room(self._numbers, np.float64(np.nan), stretch, expected_size)
            self._numbers[stretch] = np.nan if piece.numbers is None else piece.numbers
        if len(positions) > 1:
            self._codes = _with_room(self._codes, np.int32(-1), stretch, expected_size)
            self._codes[stretch] = piece.spread(recoded, np.int32(-1))
        self._size = stretch.stop

    def cells(self) -> Cells:
        numbers, codes = (None if held is None else held[: self._size] for held in (self._numbers, self._codes))
        return Cells(self._size, numbers, codes, list(self._positions)[1:])


def _with_room(held: np.ndarray | None, blank: np.generic, stretch: slice, expected_size: int) -> np.ndarray:
    if held is not None and len(held) >= stretch.stop:
        return held
    larger = np.empty(expected_size if expected_size >= stretch.stop else 2 * stretch.stop, blank.dtype)
    larger[: stretch.start] = blank if held is None else held[: stretch.start]
    return larger


def join(pieces: Sequence[Cells], tick: Callable[[], None] = lambda: None, clean: Callable[[str], str] = tidy) -> Cells:
    column, size = GrowingColumn(tick, clean), sum(piece.size for piece in pieces)
    for piece in pieces:
        column.add(piece, size)
    return column.cells()


@dataclass
class RawColumn:
    name: str
    """Empty where the file gives none."""
    cells: Cells
    kind: Kind | None = None
    """As the file declares it, like the role and the order of the labels."""
    role: Role | None = None
    order: Sequence[str] = ()


@dataclass
class RawTable:
    format: str
    columns: list[RawColumn]
    used: ReadingChoices = field(default_factory=ReadingChoices)
    """What the reader settled."""
    notices: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    lines: Integers | None = None
    """Each row's place in the file."""
    line_noun: str = "line"

    def where(self, rows: Integers) -> str:
        """`rows 3 and 7 (lines 4 and 8)`: as the table shows them, then as the file does."""
        shown = places("row", rows + 1)
        if self.lines is None or np.array_equal(self.lines[rows], rows + 1):
            return shown
        if len(rows) > 3:
            return f"{shown} (from {self.line_noun} {self.lines[rows[0]]})"
        return f"{shown} ({places(self.line_noun, self.lines[rows])})"


def places(noun: str, numbers: Sequence[int] | Integers, most: int = 3) -> str:
    """`line 4`, `lines 4 to 9`, `lines 4, 8 and 15`."""
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"{noun}s {numbers[0]} to {numbers[-1]}"
    rest = [f"{len(numbers) - most:,} more"] if len(numbers) > most else []
    return f"{noun}{'s' * (len(numbers) > 1)} {listing([*numbers[:most], *rest], most + 1)}"
