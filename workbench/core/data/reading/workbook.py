"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from workbench.core.data.reading.cells import Cells, RawTable, cell_text
from workbench.core.data.reading.grid import Grid
from workbench.core.data.reading.layout import Row, find_layout
from workbench.core.data.reading.limits import MAX_SHEET_CELLS, check_shape
from workbench.core.data.reading.numbers import is_number
from workbench.core.data.source import ReadingChoices
from workbench.core.errors import InputError, suggest
from workbench.core.progress import Progress
from workbench.core.wording import listing, quoted

_SAMPLED_ROWS = 300
_BATCH_CELLS = 50_000


def read_workbook(stream: BinaryIO, choices: ReadingChoices, progress: Progress) -> RawTable:
    progress(None, "Opening the workbook")
    with CalamineWorkbook.from_filelike(stream) as workbook:
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        if choices.sheet is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            sheet = _first_table(workbook, visible, progress)
        else:
            sheet = workbook.get_sheet_by_name(_find_sheet(choices.sheet, names), load_merged_cells=False)
        raw = _read_sheet(sheet, choices, progress)
    raw.sheets, raw.used = names, replace(raw.used, sheet=sheet.name)
    if choices.sheet is None and len(names) > 1:
        others = listing(quoted(name) for name in names if name != sheet.name)
        raw.notices.insert(0, f"The sheet {quoted(sheet.name)} was read. The workbook also has {others}.")
    return raw


def _find_sheet(typed: str, names: Sequence[str]) -> str:
    for name in names:
        if name.strip().casefold() == typed.strip().casefold():
            return name
    raise InputError(f"It has no sheet {typed!r}. {suggest(typed, names)}")


def _first_table(workbook: CalamineWorkbook, names: Sequence[str], progress: Progress) -> CalamineSheet:
    """Notes and cover sheets have few rows, one column or no numbers. They serve only if no sheet is better."""
    best, best_rank = None, 0
    for name in names:
        progress(None, f"Opening the sheet {name}")
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        filled = [cells for row in _sample(sheet) if (cells := [cell for cell in row.cells if cell])]
        wide = [cells for cells in filled if len(cells) > 1]
        numbered = sum(any(map(is_number, cells)) for cells in wide)
        if len(wide) > max(2, len(filled) / 2) and (numbered >= len(wide) * 0.6 or len(wide[-1]) > 2 or len(wide) > 20):
            return sheet
        if (rank := sum(map(len, filled))) > best_rank:
            best, best_rank = sheet, rank
    if best is None:
        raise InputError("All its sheets are empty.")
    return best


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    """Each cell is a float or a word."""
    if sheet.start is None:
        return
    check_shape(sheet.height, sheet.width, MAX_SHEET_CELLS)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, 1):
        yield line, [cell if type(cell) in (float, str) else _plain(cell) for cell in cells]


def _plain(cell: object) -> float | str:
    if isinstance(cell, CellError):
        return cell.value
    return float(cell) if type(cell) is int else cell_text(cell)


def _sample(sheet: CalamineSheet) -> list[Row]:
    filled = (row for row in _rows(sheet) if any(cell != "" for cell in row[1]))
    return [Row(line, [cell_text(cell) for cell in cells]) for line, cells in islice(filled, _SAMPLED_ROWS)]


def _read_sheet(sheet: CalamineSheet, choices: ReadingChoices, progress: Progress) -> RawTable:
    done = 0.0
    grid = Grid(find_layout(_sample(sheet), choices), "sheet row", lambda: progress(done, "Reading rows"))
    rows = _rows(sheet)
    for first in rows:
        progress(done := 0.9 * first[0] / (sheet.total_height + 1), "Reading rows")
        lines, columns = grid.data_rows(chain([first], islice(rows, max(100, _BATCH_CELLS // grid.width))))
        grid.add(lines, [_cells(column) for column in columns], sheet.height)
    return grid.finish("workbook", choices)


def _cells(column: Sequence[float | str]) -> Cells:
    if all(type(cell) is float for cell in column):
        return Cells.of_numbers(column)
    words = Cells.of_words([cell if isinstance(cell, str) else "" for cell in column])
    if all(type(cell) is str for cell in column):
        return words
    return replace(words, numbers=np.array([np.nan if isinstance(cell, str) else cell for cell in column]))
