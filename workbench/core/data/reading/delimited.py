"""CSV, TSV and space-aligned text.

The csv module reads the head, and any block with an irregular line. pandas reads the rest, on several threads.
"""

import io
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.core.data.reading.aligned import with_blanks_placed
from workbench.core.data.reading.bulk import BulkParser
from workbench.core.data.reading.cells import Cells, RawTable, places, tidy
from workbench.core.data.reading.grid import Grid
from workbench.core.data.reading.layout import Row, find_layout
from workbench.core.data.reading.numbers import evident_decimal
from workbench.core.data.reading.separators import check_separator, guess_separator, split_rows
from workbench.core.data.reading.text import Text
from workbench.core.data.source import SPACES, WIDE_SPACES, AmbiguousTable, ReadingChoices
from workbench.core.wording import count

FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""A cell that a spreadsheet would run. An apostrophe before it keeps it text, and is not part of it."""

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)


def read_delimited(text: Text, choices: ReadingChoices, unmeasured: frozenset[int] = frozenset()) -> RawTable:
    head, separator = text.head, choices.separator
    if stated := _SEPARATOR_LINE.match(head):
        head, separator = head[stated.end() - 1 :], separator or stated[1]
    separator = check_separator(separator or guess_separator(head))
    rows = split_rows(head, separator)
    grid = Grid(find_layout(rows, choices), "line", text.tick, unescaped)
    if separator in (SPACES, WIDE_SPACES):
        rows = with_blanks_placed(rows, head, 1, grid.layout)
    lines, words = grid.data_rows(rows)
    columns = [Cells.of_words(column) for column in words]
    decimal = choices.decimal or evident_decimal(map(str.strip, cells.words) for cells in columns)
    parser = BulkParser(separator, decimal, columns, grid.layout.names, choices, text.tick, unmeasured)
    grid.add(lines, columns if text.is_short else parser.compact_head(), text.expected_lines)
    multiline = _multiline_cells(rows) + _read_rest(text, grid, head.count("\n") + 1, parser)
    raw = grid.finish("delimited text", choices)
    if mistaken := parser.mistaken(raw.columns):
        del grid, raw
        return read_delimited(text.rewound(), choices, unmeasured | mistaken)
    raw.used = replace(raw.used, separator=separator, decimal=decimal)
    _check_short_lines(raw, grid, text)
    if multiline:
        raw.notices.append(f"A quoted cell runs on over several lines from {places('line', multiline)}.")
    return raw


def unescaped(word: str) -> str:
    word = tidy(word)
    return word[1:] if word.startswith("'") and FORMULA.match(word) else word


def _multiline_cells(rows: list[Row]) -> list[int]:
    return [row.line for row, following in pairwise(rows) if following.line > row.line + 1]


def _check_short_lines(raw: RawTable, grid: Grid, text: Text) -> None:
    if not (short := list(grid.uneven)):
        return
    problem = f"{short[0]} has only {count(grid.uneven[short[0]], 'cell')} of {grid.width}"
    if raw.lines is not None and short == [raw.lines[-1]] and not text.ends_with_line_end:
        raise AmbiguousTable(
            f"It seems to be cut short: its last line {problem}. To read the rest, leave out that row."
        )
    if raw.used.separator in (SPACES, WIDE_SPACES):
        raise AmbiguousTable(
            f"Line {problem}, and spaces do not show which are missing. "
            "Write ? for a missing cell, or choose another separator or header line."
        )
    raw.notices.append(f"Cells that are absent from the end of {places('line', short)} count as missing.")


def _read_rest(text: Text, grid: Grid, line: int, parser: BulkParser) -> list[int]:
    """Returns the lines in which a cell of several lines begins."""
    multiline = []
    for block, columns in parser.parse_all(text):
        if columns is not None and line >= grid.layout.first_line:
            grid.add(np.arange(line, line + columns[0].size), parser.compact(columns), text.expected_lines)
            line += columns[0].size
            continue
        for part in Text(io.StringIO("".join(block)), 0, lambda *_: text.tick()).blocks():
            rows = split_rows(part, parser.separator, line)
            if parser.separator in (SPACES, WIDE_SPACES):
                rows = with_blanks_placed(rows, part, line, grid.layout)
            multiline += _multiline_cells(rows)
            lines, words = grid.data_rows(rows)
            grid.add(lines, parser.compact([Cells.of_words(column) for column in words]), text.expected_lines)
            line += part.count("\n")
    return multiline
