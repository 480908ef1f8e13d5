"""Guessing a column's kind, and turning its cells into that kind."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.core.arrays import Floats, Mask
from workbench.core.data.reading.cells import Cells, join, ticking
from workbench.core.data.reading.dates import Moments, is_time_of_day, looks_like_date, parse_dates
from workbench.core.data.reading.numbers import decimal_votes, is_number, number_text, parse_number, shared_unit
from workbench.core.data.source import MISSING_WORDS
from workbench.core.data.table import Kind

MOST_LABELS = 1000
_NO_VALUE = {word.casefold() for word in MISSING_WORDS} | {"none", "missing", "n.a.", "-", "--", "–", "—", ".", ".."}
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#{3,}")
# Leading zeros, or more digits than a float holds.
_SERIAL_CODE = re.compile(r"0\d{2,}|\d{16,}")
_FREE_TEXT_NAME = re.compile(r"(comment|note|remark|description)s?", re.IGNORECASE)
_PROBE = 200


def stands_for_no_number(word: str) -> bool:
    """Such a word is missing among numbers, though it may be a label elsewhere."""
    return word.casefold() in _NO_VALUE or _SPREADSHEET_ERROR.fullmatch(word) is not None


@dataclass(frozen=True)
class Spelling:
    decimal: str = "."
    day_first: bool | None = None
    missing_words: Collection[str] = ()


class ColumnParser:
    def __init__(self, cells: Cells, spelling: Spelling, tick: Callable[[], None] = lambda: None) -> None:
        self.cells = cells
        self._spelling = spelling
        self._tick = tick

    def _each_word(self, function: Callable[[str], object], dtype: type) -> np.ndarray:
        return np.fromiter(map(function, ticking(self.cells.words, self._tick)), dtype, len(self.cells.words))

    @cached_property
    def unit(self) -> str:
        """Empty also where nothing shows what the comma in `1,250 kg` is."""
        probe = self.cells.words[:_PROBE]
        unit = shared_unit(probe)
        points, commas, either = decimal_votes(word.removesuffix(unit).rstrip() for word in probe if unit)
        return unit if points or commas or not either or "," not in either else ""

    def _bare(self, word: str) -> str:
        return word.removesuffix(self.unit).rstrip() if self.unit else word

    @cached_property
    def decimal(self) -> str:
        """The file's mark, unless all of this column's numbers that show a mark prove the other."""
        points, commas, _ = decimal_votes(map(self._bare, self.cells.words))
        if self._spelling.decimal == ",":
            return "." if points and not commas else ","
        return "," if commas > 1 and not points and self.cells.numbers is None else "."

    @cached_property
    def missing(self) -> Mask:
        """For each word, whether it is one of the words for missing. The arrays below are per word too."""
        return self._each_word(set(self._spelling.missing_words).__contains__, bool)

    @cached_property
    def _no_value(self) -> Mask:
        return self.missing | self._each_word(stands_for_no_number, bool)

    @cached_property
    def values(self) -> Floats:
        parsed = self._each_word(lambda word: parse_number(self._bare(word), self.decimal), float)
        return np.where(self.missing, np.nan, parsed)

    @cached_property
    def _moments_by_order(self) -> dict[bool, Moments]:
        """The readings, by whether the day comes first, that make the most words into dates."""
        words = self.cells.words
        if self._spelling.day_first is not None:
            return {self._spelling.day_first: parse_dates(words, self._spelling.day_first, self._tick)}
        readings = {True: parse_dates(words, True, self._tick)}
        if not all(word[:4].isdigit() for word in words):
            readings[False] = parse_dates(words, False, self._tick)
        fewest = min(np.isnat(moments).sum() for moments in readings.values())
        return {order: moments for order, moments in readings.items() if np.isnat(moments).sum() == fewest}

    @property
    def day_first(self) -> bool:
        return True in self._moments_by_order

    @property
    def dates_are_ambiguous(self) -> bool:
        return len({moments.tobytes() for moments in self._moments_by_order.values()}) > 1

    def guess_kind(self, name: str) -> Kind:
        words = [
            self._bare(word)
            for word in self.cells.words[:_PROBE]
            if word not in self._spelling.missing_words and not stands_for_no_number(word)
        ]
        if self._is_numeric(words):
            return "numeric"
        if sum(map(looks_like_date, words)) > 0.8 * len(words):
            unread = np.flatnonzero(np.isnat(self._moments_by_order[self.day_first]))
            if sum(not stands_for_no_number(self.cells.words[word]) for word in unread.tolist()) <= 0.2 * len(
                self.cells.words
            ):
                return "date"
        return "text" if self._is_text(name, words) else "categorical"

    def _is_numeric(self, first_words: list[str]) -> bool:
        cells = self.cells
        if len(first_words) > _PROBE / 2 and cells.numbers is None and not any(map(is_number, first_words)):
            return False
        if self._no_value.all():
            return cells.numbers is not None or not any(word.isalpha() for word in self._labels())
        if all(word.isdigit() for word in first_words) and any(map(_SERIAL_CODE.fullmatch, first_words)):
            return cells.numbers is not None
        is_value = ~np.isnan(self.values)
        is_stray = ~is_value & ~self._no_value
        strays = cells.counts[is_stray].sum()
        if not strays:
            return True
        given = np.empty(0) if cells.numbers is None else cells.numbers[~np.isnan(cells.numbers)]
        numbers = cells.counts[is_value].sum() + len(given)
        if strays <= 0.01 * numbers:
            return True
        values = pd.unique(np.append(self.values[is_value], given[:100_000]))
        distinct = len(values)
        # Among a few codes, a word that recurs is a code too, as in 0, 1, 2, 3+.
        is_scale = distinct <= 10 and strays > is_stray.sum()
        # Whole numbers among many different words are codes, such as ticket numbers.
        most_strays = max(1, distinct * (0.5 if (values[np.isfinite(values)] % 1).any() else 0.2))
        return bool(numbers > strays and not is_scale and is_stray.sum() <= most_strays)

    def _labels(self) -> list[str]:
        return [word for word, missing in zip(self.cells.words, self.missing, strict=True) if not missing]

    def _is_text(self, name: str, first_words: list[str]) -> bool:
        distinct, filled = (~self.missing).sum(), self.cells.counts[~self.missing].sum()
        if self.cells.numbers is not None:
            given = self.cells.numbers[~np.isnan(self.cells.numbers)]
            distinct, filled = distinct + len(pd.unique(given)), filled + len(given)
        if distinct > MOST_LABELS or distinct > max(20, filled / 2) or distinct == filled >= 8:
            return True
        sentences = sum(word.count(" ") >= 4 for word in first_words) > len(first_words) / 2
        if _FREE_TEXT_NAME.fullmatch(name) or (sentences and distinct > max(4, filled / 10)):
            return True
        return bool(first_words) and all(map(is_time_of_day, first_words))

    def convert(self, kind: Kind, order: Sequence[str] = ()) -> tuple[pd.Series, Mask]:
        """The column, and for each word whether it was lost because it does not fit the kind."""
        if kind == "numeric":
            return pd.Series(self._numbers(), copy=False), self._lost(np.isnan(self.values))
        if kind == "date":
            moments = self._moments_by_order[self.day_first]
            return pd.Series(self.cells.spread(moments, np.datetime64("NaT", "us"))), self._lost(np.isnat(moments))
        nothing = np.zeros(len(self.cells.words), bool)
        codes, labels = self._coded_labels()
        if kind == "text":
            return pd.Series(pd.array(labels, dtype="str").take(codes, allow_fill=True)), nothing
        return pd.Series(_categorical(codes, labels, order, self.decimal)), nothing

    def _lost(self, unread: Mask) -> Mask:
        return unread & ~self.missing

    def _numbers(self) -> Floats:
        given, codes = self.cells.numbers, self.cells.codes
        if given is None or codes is None:
            return self.cells.spread(self.values, np.nan) if given is None else given
        numbers, worded = given.copy(), np.flatnonzero(codes >= 0)
        numbers[worded] = self.values[codes[worded]]
        return numbers

    def _coded_labels(self) -> tuple[np.ndarray, Sequence[str]]:
        cells = self.cells
        if cells.numbers is None and cells.codes is not None and not self.missing.any():
            return cells.codes, cells.words
        codes, words = cells.spread(np.where(self.missing, -1, np.arange(len(cells.words))), -1), list(cells.words)
        if cells.numbers is not None:
            positions, distinct = pd.factorize(cells.numbers)
            codes = np.where(positions >= 0, positions + len(words), codes)
            words += [number_text(value) for value in distinct]
        labels = join([Cells(cells.size, None, codes, words).compacted()], self._tick, clean=str)
        return np.full(cells.size, -1) if labels.codes is None else labels.codes, labels.words

    def as_class_codes(self, numbers: pd.Series) -> pd.Series:
        """A numeric column as labels, each spelled as it was first typed, so that 1 and 1.0 are one class."""
        codes, distinct = pd.factorize(numbers.to_numpy(), sort=True)
        spellings = reversed(list(zip(self.values.tolist(), self.cells.words, strict=True)))
        # Nobody typed 1.000000e+00.
        typed = {value: word for value, word in spellings if "e" not in word.lower()}
        labels = [typed.get(value) or number_text(value) for value in distinct]
        return pd.Series(pd.Categorical.from_codes(codes, pd.Index(labels, dtype="str")))


def _categorical(codes: np.ndarray, labels: Sequence[str], order: Sequence[str], decimal: str) -> pd.Categorical:
    """In the declared order; else numbers by value, then words by alphabet."""
    declared = {label: position for position, label in enumerate(order)}

    def rank(label: str) -> tuple[int, float, str]:
        value = parse_number(label, decimal)
        return declared.get(label, len(declared)), math.inf if math.isnan(value) else value, label

    unordered = pd.Categorical.from_codes(codes, pd.Index(labels, dtype="str"))
    return unordered.reorder_categories(pd.Index(sorted(labels, key=rank), dtype="str"))
