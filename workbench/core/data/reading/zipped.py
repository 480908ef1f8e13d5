"""The formats that are zip archives."""

import re
import zipfile
from functools import reduce
from typing import IO, BinaryIO

from defusedxml.ElementTree import iterparse

from workbench.core.data.reading.cells import RawTable
from workbench.core.data.reading.limits import MAX_SHEET_CELLS, check_bytes, check_shape
from workbench.core.data.reading.numpy_files import read_npz
from workbench.core.data.reading.workbook import read_workbook
from workbench.core.data.source import ReadingChoices
from workbench.core.errors import InputError
from workbench.core.progress import Progress
from workbench.core.wording import listing, quoted

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
_TABLE_FILE = re.compile(r"\.(csv|tsv|txt|data?|arff|tab|libsvm|svm|xls[xm]?|ods)$", re.IGNORECASE)
_SIDE_FILE = re.compile(r"(^|/)(__MACOSX/|\.[^/]+$|(readme|licen[cs]e)\.txt$)", re.IGNORECASE)
_UNPACK = "Unpack it, and open the table inside."
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def lone_table(stream: BinaryIO) -> IO[bytes] | None:
    """Of an archive that holds just one, as downloads often do."""
    try:
        archive = zipfile.ZipFile(stream)
        return archive.open(tables[0]) if len(tables := _tables(archive.namelist())) == 1 else None
    except zipfile.BadZipFile:
        return None
    except RuntimeError as error:  # It has a password, or a way of packing that zipfile lacks.
        raise InputError(f"It is a zip archive that cannot be unpacked here. {_UNPACK}") from error


def _is_workbook(names: list[str]) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in names)


def _tables(names: list[str]) -> list[str]:
    """Beside any other table, a .txt file is taken for its description."""
    tables = [name for name in names if _TABLE_FILE.search(name) and not _SIDE_FILE.search(name)]
    return [] if _is_workbook(names) else [name for name in tables if not name.lower().endswith(".txt")] or tables


def read_zip(stream: BinaryIO, choices: ReadingChoices, progress: Progress) -> RawTable:
    with zipfile.ZipFile(stream) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()), "unpacks to")
        _check_extents(archive, progress)
        names = archive.namelist()
    stream.seek(0)
    if all(name.endswith(".npy") for name in names):
        return read_npz(stream, choices, progress)
    if _is_workbook(names):
        return read_workbook(stream, choices, progress)
    if len(tables := _tables(names)) > 1:
        raise InputError(f"It is a zip archive of several tables: {listing(map(quoted, tables))}. {_UNPACK}")
    raise InputError(f"It is a zip archive, with no text table or workbook in it. {_UNPACK}")


def _check_extents(archive: zipfile.ZipFile, progress: Progress) -> None:
    """For one cell in a far corner, calamine would allocate the whole empty area, and abort if it could not."""
    for name in archive.namelist():
        with archive.open(name) as member:
            if name == "content.xml":
                _check_ods(member, progress)
            elif name.startswith("xl/worksheets/") and (extent := _EXTENT.search(member.read(4096))):
                columns = reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, extent[1], 0)
                check_shape(int(extent[2]), columns, MAX_SHEET_CELLS)


def _check_ods(content: IO[bytes], progress: Progress) -> None:
    """The format states no extent, but counts the repeats of each row and cell."""
    rows = width = 0
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table":
            rows = width = 0
        elif element.tag == f"{_TABLE}table-row":
            progress(None, "Opening the workbook")
            rows += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            columns = filled = 0
            for cell in element:
                columns += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                filled = columns if any(key.endswith("value-type") for key in cell.attrib) else filled
            if filled:
                check_shape(rows, width := max(width, filled), MAX_SHEET_CELLS)
            element.clear()
