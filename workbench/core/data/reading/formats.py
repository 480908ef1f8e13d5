"""Telling a file's format from its content, since extensions are often wrong."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from typing import Any, BinaryIO

from workbench.core.data.reading.arff import is_arff, read_arff
from workbench.core.data.reading.cells import RawTable
from workbench.core.data.reading.delimited import read_delimited
from workbench.core.data.reading.libsvm import is_libsvm, read_libsvm
from workbench.core.data.reading.limits import check_bytes
from workbench.core.data.reading.orange import is_orange, read_orange
from workbench.core.data.reading.text import ENCODINGS, Text
from workbench.core.data.source import ReadingChoices
from workbench.core.errors import InputError
from workbench.core.progress import Cancelled, Progress, no_progress
from workbench.core.wording import quoted

UNPACKING_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_PACKED: dict[bytes, Callable[[BinaryIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ZIP = rb"PK\x03\x04"
# Version 4 has no mark. It begins with a matrix's type, size and name, in either byte order.
_MATLAB_4 = rb"([\0-\x34]\0\0\0.{8}[\0\1]\0\0\0[^\0]\0\0\0|\0\0[\3\4].{12}[\0\1]\0\0\0[^\0])[A-Za-z]"
# Each module is imported when a file needs it, since their libraries are slow to load.
_BINARY = {
    _ZIP: ("a workbook or archive", "zipped", "read_zip"),
    rb"\xd0\xcf\x11\xe0": ("a workbook", "workbook", "read_workbook"),
    rb"\x93NUMPY": ("a NumPy file", "numpy_files", "read_npy"),
    rb"MATLAB \S+ MAT-file": ("a MATLAB file", "matlab", "read_matlab"),
    _MATLAB_4: ("a MATLAB file", "matlab", "read_matlab"),
    b"PAR1": ("a Parquet file", "parquet", "read_parquet"),
}
_NOT_TABLES = {
    "a PDF document": r"%PDF",
    "XML or HTML": r"\s*<(\?xml|!doctype|html|table|bif)",
    "JSON": r'\s*(\[\s*)?\{\s*"|\s*\[\s*\[',
    "a Bayesian network": r"\s*(network\b[^\n,;]*|net\s*)\s*\{",
}


def read_stream(stream: BinaryIO, choices: ReadingChoices, progress: Progress) -> RawTable:
    check_bytes(size := stream.seek(0, io.SEEK_END))
    if unpacked := _unpacked(stream):
        with unpacked:
            raw = _read_unpacked(unpacked, _measure(unpacked, progress), choices, progress)
        if isinstance(unpacked, zipfile.ZipExtFile):
            raw.notices.insert(0, f"The table is {quoted(unpacked.name)} in the archive.")
        return raw
    return _read_unpacked(stream, size, choices, progress)


def _read_unpacked(stream: BinaryIO, size: int, choices: ReadingChoices, progress: Progress) -> RawTable:
    start = _start(stream)
    if not size:
        raise InputError("It is empty.")
    for mark, (noun, module, function) in _BINARY.items():
        if re.match(mark, start, re.DOTALL):
            read = getattr(import_module(f"{__package__}.{module}"), function)
            try:
                return read(stream, choices, progress)
            except (InputError, Cancelled):
                raise
            except Exception as error:  # The libraries raise errors of every sort on damaged files.
                raise InputError(f"It begins like {noun}, but is damaged or cut short ({error}).") from error
    with closing(Text.decode(stream, size, choices.encoding, progress)) as text:
        return read_text(text, choices)


def read_text(text: Text, choices: ReadingChoices) -> RawTable:
    head = text.head
    if not head.strip():
        raise InputError("It is empty.")
    for noun, pattern in _NOT_TABLES.items():
        if re.match(pattern, head, re.IGNORECASE):
            raise InputError(f"It is {noun}, not a table.")
    if choices.sheet is not None:
        raise InputError(f"It is a text file, so it has no sheet {choices.sheet!r}.")
    readers = ((is_arff, read_arff), (is_libsvm, read_libsvm), (is_orange, read_orange))
    raw = next((read for fits, read in readers if fits(head)), read_delimited)(text, choices)
    raw.used = replace(raw.used, encoding=text.encoding)
    if text.encoding and not text.encoding.startswith("utf") and choices.encoding is None:
        name = f"{ENCODINGS[text.encoding]} ({text.encoding})" if text.encoding in ENCODINGS else text.encoding
        raw.notices.append(f"The text is taken to be {name}. If letters look wrong, choose its encoding.")
    return raw


def read_head(stream: BinaryIO, encoding: str | None) -> str:
    """The first lines of a text file."""
    with closing(Text.decode(_unpacked(stream) or stream, 0, encoding, no_progress)) as text:
        return text.head


def _unpacked(stream: BinaryIO) -> BinaryIO | None:
    """The content of a compressed file, or the one table of an archive."""
    start = _start(stream)
    if re.match(_ZIP, start):
        return import_module(f"{__package__}.zipped").lone_table(stream)
    return next((unpack(stream) for mark, unpack in _PACKED.items() if re.match(mark, start)), None)


def _start(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(32)
    stream.seek(0)
    return start


def _measure(unpacked: BinaryIO, progress: Progress) -> int:
    """The content is measured first, so that nothing past the limit is ever held."""
    size = 0
    try:
        while chunk := unpacked.read(2**22):
            progress(None, "Unpacking")
            check_bytes(size := size + len(chunk), "unpacks to")
    except UNPACKING_ERRORS as error:
        raise InputError(f"It is a compressed file, but is damaged or cut short ({error}).") from error
    return size
