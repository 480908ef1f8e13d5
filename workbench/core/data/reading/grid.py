"""Gathering the rows of a text file or a sheet into columns, without those that are no data."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from workbench.core.arrays import Integers
from workbench.core.data.reading.cells import Cells, GrowingColumn, RawColumn, RawTable, cell_text, places, tidy
from workbench.core.data.reading.layout import Layout, is_comment
from workbench.core.data.reading.limits import MAX_CELLS, check_shape
from workbench.core.data.reading.totals import subtotal_rows, summary_label, sums_up
from workbench.core.data.source import AmbiguousTable, ReadingChoices
from workbench.core.wording import count, quoted

_LONGEST_FOOTER = 30


class Grid:
    def __init__(
        self, layout: Layout, line_noun: str, tick: Callable[[], None], clean: Callable[[str], str] = tidy
    ) -> None:
        self.layout = layout
        self.width = len(layout.names)
        self.uneven: dict[int, int] = {}
        """The number of cells in each line that has too few or too many."""
        self._noun = line_noun
        self._clean = clean
        self._header = layout.header.cells if layout.header else None
        self._columns = [GrowingColumn(tick, clean) for _ in layout.names]
        self._lines: list[Integers] = [np.empty(0, int)]
        self._rows = 0
        self._left_out: dict[str, list[int]] = {"empty": [], "a comment": [], "a repeat of the header": []}

    def data_rows(self, rows: Iterable[tuple[int, list[Any]]]) -> tuple[list[int], list[Sequence[Any]]]:
        """The lines of these rows that hold data, and their cells by column."""
        lines, kept = [], []
        for line, cells in rows:
            if line < self.layout.first_line:
                continue
            if reason := self._reason_to_leave_out(cells):
                self._left_out[reason].append(line)
                continue
            if len(cells) != self.width:
                if len(cells) < self.width or any(map(tidy, cells[self.width :])):
                    self.uneven[line] = len(cells)
                cells = (cells + [""] * self.width)[: self.width]
            lines.append(line)
            kept.append(cells)
        if sum(cells > self.width for cells in self.uneven.values()) > _LONGEST_FOOTER:
            self._refuse_long_lines()
        return lines, list(zip(*kept, strict=True))

    def _reason_to_leave_out(self, cells: list[Any]) -> str | None:
        if cells and not isinstance(cells[0], str):
            return None
        first = cells[0].strip() if cells else ""
        if not first and all(isinstance(cell, str) and not cell.strip() for cell in cells):
            return "empty"
        if len(cells) != self.width and is_comment([first]):
            return "a comment"
        header = self._header
        if (
            header
            and first == header[0]
            and self.layout.profile.misfits(header)
            and [tidy(cell_text(cell)) for cell in cells] == header
        ):
            return "a repeat of the header"
        return None

    def add(self, lines: Sequence[int] | Integers, columns: Sequence[Cells], expected_rows: int) -> None:
        if len(lines):
            self._rows += len(lines)
            check_shape(self._rows, self.width)
            self._lines.append(np.asarray(lines))
            for column, cells in zip(self._columns, columns, strict=True):
                column.add(cells, min(expected_rows, MAX_CELLS // self.width))

    def finish(self, format: str, choices: ReadingChoices) -> RawTable:
        layout, lines = self.layout, np.concatenate(self._lines)
        columns = [column.cells() for column in self._columns]
        footer, doubt = self._footer_rows(columns, lines) if choices.footer_rows is None else (choices.footer_rows, "")
        rows = max(0, len(lines) - footer)
        notices = self._notices(choices, lines[rows - 1] if rows else 0)
        if doubt:
            where = places(self._noun, lines[rows - 1 : rows])
            notices.append(f"{quoted(doubt)} in {where} may be a summary, but does not add up, so it is kept as data.")
        if rows < len(lines):
            text = next(filter(None, (cells.text(rows) for cells in columns)), "")
            notices.append(f"Left out below the table: {places(self._noun, lines[rows:])} ({quoted(text)}).")
            columns = [cells.head(rows) for cells in columns]
            self.uneven = {line: cells for line, cells in self.uneven.items() if line < lines[rows]}
        self._refuse_long_lines()
        lines = lines[:rows]
        if choices.footer_rows != 0 and len(subtotals := subtotal_rows(columns)):
            notices.append(f"Left out as totals of the rows above them: {places(self._noun, lines[subtotals])}.")
            kept = np.delete(np.arange(rows), subtotals)
            columns, lines = [cells.take(kept) for cells in columns], lines[kept]
        header_line = layout.header.line if layout.header else 0
        used = ReadingChoices(header_line=header_line, first_line=layout.first_line, footer_rows=footer)
        named = [RawColumn(self._clean(name), cells) for name, cells in zip(layout.names, columns, strict=True)]
        return RawTable(format, named, used, notices, lines=lines, line_noun=self._noun)

    def _notices(self, choices: ReadingChoices, last_line: int) -> list[str]:
        layout, notices = self.layout, []
        if layout.header is None and choices.header_line is None:
            notices.append("No row of column names was found, so the columns are numbered.")
        if layout.skipped and choices.first_line is None:
            where = places(self._noun, [row.line for row in layout.skipped])
            text = " ".join(filter(None, layout.skipped[0].cells))
            notices.append(f"Left out above the data, as a title, notes or units: {where} ({quoted(text)}).")
        for reason, lines in self._left_out.items():
            if inside := [line for line in lines if line < last_line]:
                notices.append(f"Left out as {reason}: {places(self._noun, inside)}.")
        return notices

    def _refuse_long_lines(self) -> None:
        if long := [line for line, cells in self.uneven.items() if cells > self.width]:
            raise AmbiguousTable(
                f"Line {long[0]} has {self.uneven[long[0]]} cells, but the table has {count(self.width, 'column')}. "
                "Put quotes around a cell that holds the separator, or choose another separator or header line."
            )

    def _footer_rows(self, columns: Sequence[Cells], lines: Integers) -> tuple[int, str]:
        """How many of the last rows are notes or totals, and the label of a row above them that only looks like one."""
        summaries: list[list[str]] = []
        for footer in range(min(len(lines), _LONGEST_FOOTER)):
            row = [cells.text(-1 - footer) for cells in columns]
            if footer < len(lines) - 2 and summary_label(row, columns):
                summaries.append(row)
            elif summaries or not self._is_note(row, lines[-1 - footer]):
                doubt = ""
                while summaries and not sums_up(columns, summaries[-1], len(lines) - footer):
                    kept, footer = summaries.pop(), footer - 1
                    has_gaps = len([*filter(None, kept)]) < self.layout.profile.typically_filled
                    doubt = summary_label(kept, columns) if has_gaps else ""
                return footer, doubt
        return 0, ""

    def _is_note(self, cells: list[str], line: int) -> bool:
        profile = self.layout.profile
        if self.width < 2 or profile.is_data(cells) or profile.labels(cells)[0] or profile.values(cells[:1]):
            return False
        if any(cells[1:]):
            return line in self.uneven and profile.misfits(cells) > 0
        return bool(profile.misfits(cells)) or ":" in cells[0] or cells[0].count(" ") >= 2
