"""The rows that a method trains on: prepared numbers, class codes, and where each row came from."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from workbench.core.arrays import Floats, Integers, Mask, frozen
from workbench.core.data import encoding as coding
from workbench.core.data.column_edit import ColumnEdit
from workbench.core.data.preparation import Preparation, Recipe, fit_preparation
from workbench.core.errors import InputError
from workbench.core.wording import count, listing

MAX_CLASSES = 1_000

T = TypeVar("T")

Chooser = Callable[[Integers | None], tuple[Sequence[int], str]]
"""From the training rows to the rising positions of the columns to keep, and the step in words."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Read-only. Without classes, `y` and `classes` are empty."""

    X: Floats
    """(rows, features) as the method sees them: finite, float64 and C-ordered."""
    y: Integers
    """int32 positions in `classes`."""
    classes: np.ndarray
    encoded: Floats
    """The same rows in the data's own units, with gaps filled and labels coded."""
    preparation: Preparation
    picked: Integers | None = None
    """The rising positions of these rows in the table, unless they are all of it."""
    held_out: "Dataset | None" = None
    notices: tuple[str, ...] = ()
    _derived: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def feature_names(self) -> list[str]:
        return self.derived("feature names", lambda: self.preparation.feature_names)

    def __getstate__(self) -> dict[str, Any]:
        """What is derived is quicker to compute again than to send to another machine."""
        return {**vars(self), "_derived": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        read_only = {name: frozen(state[name], state[name].dtype) for name in ("X", "y", "encoded")}
        vars(self).update(state | read_only)

    def derived(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that depends only on these rows, computed once."""
        if key not in self._derived:
            self._derived.setdefault(key, compute())  # Of two threads, both get the first one's.
        return self._derived[key]

    def table_rows(self, rows: Sequence[int] | Integers) -> Integers:
        positions = np.asarray(rows, np.intp)
        return positions if self.picked is None else self.picked[positions]

    def own_rows(self, table_rows: Sequence[int] | Integers) -> Integers:
        """The positions here of those rows of the table that are here."""
        wanted = np.asarray(table_rows, np.intp)
        if self.picked is None:
            return wanted[(wanted >= 0) & (wanted < len(self.X))]
        found = np.minimum(np.searchsorted(self.picked, wanted), len(self.picked) - 1)
        return found[self.picked[found] == wanted]

    def row_number(self, row: int) -> int:
        """As the user sees it: counted from 1, in the table."""
        return int(self.table_rows([row])[0]) + 1

    def with_history(self, history: tuple[ColumnEdit, ...]) -> "Dataset":
        encoding = replace(self.preparation.encoding, history=history)
        return replace(self, preparation=replace(self.preparation, encoding=encoding)) if history else self

    def edited(self, moved: Mapping[int, Sequence[float]], removed: Sequence[int] | Integers) -> "Dataset":
        """With rows of the table moved (in own units) or removed. The preparation stays as it was fitted."""
        if not moved and not len(removed):
            return self
        encoded, X = self.encoded.copy(), self.X.copy()
        for table_row, values in moved.items():
            point = np.asarray([values], np.float64)
            if point.shape != (1, encoded.shape[1]) or not np.isfinite(point).all():
                raise InputError(f"Row {table_row + 1:,} needs {count(encoded.shape[1], 'finite number')}.")
            rows = self.own_rows([table_row])
            encoded[rows], X[rows] = point, self.preparation.apply(point)
        kept = np.delete(np.arange(len(X)), self.own_rows(removed))
        y = self.y[kept] if len(self.y) else self.y
        if not len(kept) or np.count_nonzero(np.bincount(y)) < len(self.classes):
            raise InputError(f"That would leave {'a class with ' if len(kept) else ''}no rows to train on.")
        picked = self.table_rows(kept)
        return replace(self, X=frozen(X[kept]), y=frozen(y, np.int32), encoded=frozen(encoded[kept]), picked=picked)


def make_dataset(
    X: Any,
    y: Any,
    recipe: Recipe,
    needs_classes: bool,
    *,
    rows: Integers | None = None,
    held_out: float | Integers = 0.0,
    borrow: bool = False,
    choose: Chooser | None = None,
) -> Dataset:
    """Only with `borrow` may the result share memory with X."""
    source = coding.as_source(X)
    codes, classes = class_codes(y, len(source)) if needs_classes else (np.empty(0, np.int32), np.empty(0))
    notices: list[str] = []
    steps: list[str] = []
    usable = _usable_rows(source, codes, rows, recipe, notices, steps)
    training, testing = _split(usable, len(source), codes, held_out)
    if needs_classes:
        codes, classes = _without_absent_classes(codes, classes, training)

    chosen = _take(source, training)
    kept = None
    if choose:
        kept, words = choose(training)
        steps.append(words)
    encoding, encoded = _fit_encoding(chosen, training, recipe, steps, borrow, kept)
    if testing is not None:
        steps.insert(0, f"Held out {count(len(testing), 'row')} for testing")
    preparation, remarks = fit_preparation(encoding, encoded, recipe, steps)

    def dataset(matrix: Floats, picked: Integers | None) -> Dataset:
        y = codes if picked is None or not needs_classes else codes[picked]
        return Dataset(preparation.apply(matrix), frozen(y, np.int32), classes, frozen(matrix), preparation, picked)

    tested = None if testing is None else dataset(encoding.encode(_take(source, testing)), testing)
    return replace(dataset(encoded, training), held_out=tested, notices=(*notices, *remarks))


def _first_column(source: coding.Source) -> np.ndarray:
    return source.iloc[:1, 0].to_numpy() if isinstance(source, pd.DataFrame) else source


def _take(source: coding.Source, rows: Integers | None) -> coding.Source:
    return source if rows is None else source.take(rows, axis=0)


def class_codes(y: Any, rows: int) -> tuple[Integers, np.ndarray]:
    """Codes into the sorted classes, −1 where the class is missing. Only distinct values are sorted or checked."""
    if y is None:
        raise InputError("A classifier requires y to be passed, but the target y is None. Choose a class column.")
    labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    if len(labels) != rows:
        raise InputError(f"There are {count(rows, 'row')} but {count(len(labels), 'class label')}.")
    codes, distinct = pd.factorize(labels)
    classes = np.asarray(distinct)
    if classes.dtype == object and not all(isinstance(label, str) for label in classes):
        classes = np.array(classes.tolist())
    if classes.dtype.kind == "f" and not np.isfinite(classes).all():
        raise InputError("The class column holds infinity.")
    if classes.dtype.kind == "f" and (classes != np.round(classes)).any():
        raise InputError("Unknown label type: continuous. The class column holds measurements; bin them first.")
    if len(classes) > MAX_CLASSES:
        raise InputError(f"The class column has {len(classes):,} different values; the limit is {MAX_CLASSES:,}.")
    order = np.argsort(classes)
    return np.append(np.argsort(order), -1).astype(np.int32).take(codes), classes[order]


def _without_absent_classes(codes: Integers, classes: np.ndarray, rows: Integers | None) -> tuple[Integers, np.ndarray]:
    if rows is not None:
        present = np.bincount(codes[rows], minlength=len(classes)) > 0
        codes, classes = (np.cumsum(present) - 1)[codes], classes[present]
    if len(classes) < 2:
        raise InputError(
            f"There is only one class, {str(classes[0])!r}, and a classifier needs two. "
            "Choose another class column, or a clustering method."
        )
    return codes, classes


def _usable_rows(
    source: coding.Source,
    codes: Integers,
    rows: Integers | None,
    recipe: Recipe,
    notices: list[str],
    steps: list[str],
) -> Integers | None:
    usable = np.ones(len(source), bool) if rows is None else np.isin(np.arange(len(source)), rows)

    def leave_out(faulty: Mask, fault: str) -> list[str]:
        numbers = np.flatnonzero(faulty & usable) + 1
        usable[faulty] = False
        where = f"{'row' if len(numbers) == 1 else 'rows'} {listing(numbers)}"
        return [f"Left out {count(len(numbers), 'row')} with {fault} ({where})"] if len(numbers) else []

    if len(codes) and codes.min() < 0:
        notices += [f"{sentence}." for sentence in leave_out(codes < 0, "no class")]
    if recipe.missing == "drop":
        steps += leave_out(np.asarray(np.any(pd.isna(source), axis=1)), "missing cells")
    if not usable.any():
        raise InputError("No row is left to train on: each is excluded, or lacks its class or a cell.")
    return None if usable.all() else np.flatnonzero(usable)


def _split(
    usable: Integers | None, total: int, codes: Integers, share: float | Integers
) -> tuple[Integers | None, Integers | None]:
    """A seeded split that holds out the same share of each class, and never a class's last row.

    `share` may instead be the very rows to hold out. Those of a class with no other rows are left out.
    """
    if isinstance(share, np.ndarray | list):
        rows = np.arange(total) if usable is None else usable
        training, testing = rows[~np.isin(rows, share)], rows[np.isin(rows, share)]
        testing = testing[np.isin(codes[testing], codes[training])] if len(codes) else testing
        return training, testing if len(testing) else None
    if not 0 <= share < 1:
        raise InputError(f"The held-out share must be at least 0 and below 1, not {share}.")
    if share == 0:
        return usable, None
    shuffled = np.random.default_rng(0).permutation(total if usable is None else usable)
    strata = codes[shuffled] if len(codes) else np.zeros(len(shuffled), np.int32)
    held = np.zeros(len(shuffled), bool)
    for stratum, size in enumerate(np.bincount(strata)):
        held[np.flatnonzero(strata == stratum)[: min(size - 1, round(size * share))]] = True
    if not held.any():
        raise InputError(f"There are too few rows to hold out {share:.0%} of them.")
    return np.sort(shuffled[~held]), np.sort(shuffled[held])


def _fit_encoding(
    source: coding.Source,
    rows: Integers | None,
    recipe: Recipe,
    steps: list[str],
    borrow: bool,
    kept: Sequence[int] | None,
) -> tuple[coding.Encoding, Floats]:
    columns, offered = coding.find_columns(source), list[str]()
    if kept is not None:
        offered = [column.name for column in columns]
        columns, source = tuple(columns[place] for place in kept), coding.columns_at(source, kept)
    matrix = coding.with_gaps(source, columns)
    copy = np.empty(matrix.shape) if not borrow and np.may_share_memory(matrix, _first_column(source)) else None
    means, gaps = coding.means_and_gaps(matrix, columns, rows, copy)
    matrix = matrix if copy is None else copy
    by_median = recipe.missing == "median"
    fill = coding.fill_values(matrix, means, columns, by_median)
    encoding = coding.Encoding(columns, coding.is_named(source), fill, offered)
    labelled = [column.name for column in columns if column.levels]
    if gaps is not None:
        matrix = np.where(gaps, encoding.fill, matrix)
        missing = np.asarray(pd.isna(source)).sum(axis=0)
        holed = [column for column, cells in zip(columns, missing, strict=True) if cells]
        fills = {"commonest label" if column.levels else "median" if by_median else "mean" for column in holed}
        steps.append(
            f"Filled {count(int(missing.sum()), 'missing cell')} with the column's {' or '.join(sorted(fills))} "
            f"({listing(column.name for column in holed)})"
        )
    if labelled:
        steps.append(f"Coded the labels of {listing(labelled)} as columns of 0 and 1")
    return encoding, matrix
