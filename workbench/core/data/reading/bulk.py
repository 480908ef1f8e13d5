"""The fast way through a long delimited file."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property

import pandas as pd
from pandas.api.types import infer_dtype

from workbench.core.data.reading.cells import Cells, RawColumn, join
from workbench.core.data.reading.kinds import ColumnParser, Spelling
from workbench.core.data.reading.limits import THREADS
from workbench.core.data.reading.numbers import is_plain
from workbench.core.data.reading.text import Text
from workbench.core.data.source import MISSING_WORDS, SPACES, WIDE_SPACES, ReadingChoices

_BLOCK_CHARACTERS = 6 * 2**20
"""Above this, pandas maps fresh memory for each block. Below it, setting up each call costs too much."""
_SHORTEST_WHOLE = re.compile(r"0|-?[1-9]\d*")
_NO_MARK = "\x01"
"""While the decimal mark is in doubt, pandas reads only whole numbers."""


class _Parts(io.TextIOBase):
    """A block's parts as a stream for pandas, which takes whatever each read gives."""

    def __init__(self, parts: list[str]) -> None:
        self._parts = iter(parts)

    def read(self, size: int | None = -1) -> str:
        return next(self._parts, "")


def _is_respelled(column: pd.Series) -> bool:
    """pandas makes TRUE a boolean, and among categories it makes 007 the number 7."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return infer_dtype(column.cat.categories) not in ("string", "empty")
    return bool(infer_dtype(column) == "boolean")


class BulkParser:
    """Parses regular blocks with pandas, told by the head which columns hold measurements."""

    def __init__(
        self,
        separator: str,
        decimal: str | None,
        head: list[Cells],
        names: list[str],
        choices: ReadingChoices,
        tick: Callable[[], None],
        unmeasured: frozenset[int],
    ) -> None:
        self.separator = separator
        self._decimal = decimal or ("." if separator == "," else None)
        self._head = head
        self._names = names
        self._choices = choices
        self._tick = tick
        self._unmeasured = unmeasured
        self._may_be_padded = separator == SPACES
        self._missing_words: Sequence[str] = ()
        self._labelled = {position for position, cells in enumerate(head) if len(cells.words) < cells.size / 4}

    @cached_property
    def _measured(self) -> set[int]:
        """The other columns stay text for now, so that class codes such as +1 keep their spelling."""
        labelled = {name for name, kind in self._choices.kinds.items() if kind != "numeric"}
        measured, decimal = set(), self._decimal or "."
        for position, (name, cells) in enumerate(zip(self._names, self._head, strict=False)):
            parser = ColumnParser(join([cells.head(60)], self._tick), Spelling(decimal, missing_words=MISSING_WORDS))
            is_varied = len(cells.words) > min(40, cells.size / 2) or all(map(_SHORTEST_WHOLE.fullmatch, cells.words))
            is_chosen = (name or f"column {position + 1}") in labelled
            if is_varied and not is_chosen and parser.decimal == decimal and parser.guess_kind(name) == "numeric":
                measured.add(position)
        return measured - self._unmeasured

    def mistaken(self, columns: list[RawColumn]) -> set[int]:
        """The columns that began as measurements and went on as labels, so that `007` must not become 7."""
        missing = MISSING_WORDS if self._choices.missing_words is None else self._choices.missing_words
        spelling = Spelling(self._decimal or ".", missing_words=missing)
        return {
            position
            for position, column in enumerate(columns)
            if column.cells.words
            and column.cells.numbers is not None
            and position in self._measured
            and column.name not in self._choices.kinds
            and ColumnParser(column.cells, spelling, self._tick).guess_kind(column.name) != "numeric"
        }

    def compact(self, columns: list[Cells]) -> list[Cells]:
        """With numbers in place of the words that pandas could not read, such as 1,234.5."""
        for position, cells in enumerate(columns):
            if cells.words and self._decimal and position in self._measured:
                columns[position] = cells.with_numbers_parsed(self._decimal, self._tick)
        return columns

    def compact_head(self) -> list[Cells]:
        """Columns with marked numbers stay words here, so that a notice can show how they were spelled."""
        compacted = self.compact(list(self._head))
        is_plain_column = (all(is_plain(word, self._decimal or ".") for word in cells.words) for cells in self._head)
        return [new if plain else old for new, old, plain in zip(compacted, self._head, is_plain_column, strict=True)]

    def parse_all(self, text: Text) -> Iterator[tuple[list[str], list[Cells] | None]]:
        """Each block after the head with its columns, in order. A few are parsed ahead, on threads."""
        pending: deque[tuple[list[str], Future[list[Cells] | None]]] = deque()
        with ThreadPoolExecutor(THREADS, "reader") as pool:
            for block in text.blocks_after_head(max(_BLOCK_CHARACTERS, 4000 * len(self._names))):
                pending.append((block, pool.submit(self._parse, block, self._measured, text.has_quotes)))
                if len(pending) > 2 * THREADS:
                    oldest, parsed = pending.popleft()
                    yield oldest, parsed.result()
            for block, parsed in pending:
                yield block, parsed.result()

    def _parse(self, block: list[str], measured: set[int], may_be_quoted: bool) -> list[Cells] | None:
        """Skipping spaces and knowing the words for missing slow pandas, so each waits until a block needs it."""
        while True:
            padded, missing = self._may_be_padded, self._missing_words
            columns = self._columns(block, measured, may_be_quoted, padded, missing)
            if not padded and (columns is None or any(word[:1] == " " for cells in columns for word in cells.words)):
                self._may_be_padded = True
            elif not missing and (columns is None or any(columns[position].words for position in measured)):
                self._missing_words = MISSING_WORDS
            else:
                return columns

    def _columns(
        self, block: list[str], measured: set[int], may_be_quoted: bool, padded: bool, missing: Sequence[str]
    ) -> list[Cells] | None:
        """None unless each line is one full row of data."""
        separator, width, labelled = self.separator, len(self._names), self._labelled
        if separator == WIDE_SPACES:
            return None
        as_text = {at: "category" if at in labelled else object for at in range(width) if at not in measured}
        try:
            frame = pd.read_csv(
                _Parts(block),
                sep=r"\s+" if separator == SPACES else separator,
                header=None,
                dtype=as_text or None,
                decimal=self._decimal if self._decimal and self._decimal != separator else _NO_MARK,
                keep_default_na=False,
                na_values={at: ["", *missing] if at in measured else [""] for at in range(width)} if missing else [""],
                skipinitialspace=padded,
                skip_blank_lines=False,
                low_memory=False,
            )
        except (pd.errors.ParserError, pd.errors.EmptyDataError):
            return None
        series = [column for _, column in frame.items()]
        if respelled := {at for at in measured | labelled if at < len(series) and _is_respelled(series[at])}:
            self._labelled = self._labelled - respelled
            return self._columns(block, measured - respelled, may_be_quoted, padded, missing)
        if len(series) < width or any(extra.notna().any() for extra in series[width:]):
            return None
        is_quoted = may_be_quoted and any('"' in part for part in block)
        if is_quoted and len(frame) != sum(part.count("\n") for part in block) + (not block[-1].endswith("\n")):
            return None
        columns = [Cells.of_series(column) for column in series[:width]]
        # pandas fills up short lines without a word.
        if (gaps := series[width - 1].isna()).any():
            cells = self._count_cells(block, columns if is_quoted else [], len(frame))
            if cells != frame.size or frame[gaps].isna().all(axis=1).any():
                return None
        repeats_header = any(self._names) and all(n in c.words for n, c in zip(self._names, columns, strict=True) if n)
        return None if repeats_header else columns

    def _count_cells(self, block: list[str], quoted: list[Cells], rows: int) -> int:
        """From the separators, less those within the cells of the `quoted` columns."""

        def separators(text: str) -> int:
            return len(text.split()) - 1 if self.separator == SPACES else text.count(self.separator)

        all_cells = 1 + separators("".join(block)) if self.separator == SPACES else rows + sum(map(separators, block))
        return all_cells - sum(int(cells.counts @ [*map(separators, cells.words)]) for cells in quoted if cells.words)
