"""A text file, handed out in blocks of whole lines."""

import io
from collections.abc import Iterator
from typing import BinaryIO, TextIO

import chardet

from workbench.core.data.source import AmbiguousTable
from workbench.core.errors import InputError
from workbench.core.progress import Progress

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Old Macintosh",
}
_CANDIDATES = sorted({*ENCODINGS, "ascii", "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"} - {"mac-roman"})
"""Mac Roman is too easily seen in Windows' curly quotes."""
_NUMBERS_BLANKED = bytes.maketrans(b"0123456789.,;-\t\r\n", b" " * 17)
"""A table's numbers would drown the few words that show its language."""
_EXAMINED_BYTES = 2**23
_HEAD_CHARACTERS = 2**15
_PART_CHARACTERS = 2**18
_HEAD_LINES = 60
_FEWEST_HEAD_LINES = 8
_LONGEST_LINE = 2**24
_LONGEST_QUOTE = 1000


def _guessed_encoding(stream: BinaryIO) -> str | None:
    words = stream.read(_EXAMINED_BYTES).translate(_NUMBERS_BLANKED)
    guess = chardet.detect(words, max_bytes=_EXAMINED_BYTES, include_encodings=_CANDIDATES, compat_names=False)
    return "utf-8" if guess["encoding"] == "ascii" else guess["encoding"]


class Text:
    def __init__(self, stream: TextIO, size: int, progress: Progress, encoding: str | None = None) -> None:
        self.encoding = encoding
        self._stream = stream
        self._size = size
        self._done = 0
        self._progress = progress
        self.ends_with_line_end = True
        self.has_quotes = False
        self.head = "".join(self._block(_HEAD_CHARACTERS, _HEAD_LINES)).removeprefix("\ufeff")
        """The first block, from which the format and the layout are guessed."""
        self.is_short = size < 4 * _HEAD_CHARACTERS
        self.expected_lines = int(1.1 * (self.head.count("\n") + 1) * size / max(1, len(self.head)))

    @staticmethod
    def decode(stream: BinaryIO, size: int, encoding: str | None, progress: Progress) -> "Text":
        encoding = encoding or _guessed_encoding(stream)
        if encoding is None:
            raise InputError("It is a binary file, and in none of the formats that hold tables.")
        stream.seek(0)
        try:
            return Text(io.TextIOWrapper(stream, encoding), size, progress, encoding.lower())
        except LookupError as error:
            raise AmbiguousTable(f"There is no encoding {encoding!r}.") from error

    def rewound(self) -> "Text":
        self._stream.seek(0)
        return Text(self._stream, self._size, self._progress, self.encoding)

    def close(self) -> None:
        self._stream.close()

    def tick(self) -> None:
        self._progress(0.9 * min(1, self._done / max(1, self._size)), "Reading rows")

    def blocks_after_head(self, characters: int) -> Iterator[list[str]]:
        """Each block comes in parts, since one long string costs more to make than to parse."""
        while block := self._block(characters):
            yield block

    def blocks(self) -> Iterator[str]:
        """The whole text, in blocks small enough to parse between two reports of progress."""
        yield self.head
        yield from map("".join, self.blocks_after_head(_PART_CHARACTERS))

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        lines = (line.strip() for block in self.blocks() for line in block.removesuffix("\n").split("\n"))
        return enumerate(lines, 1)

    def _block(self, characters: int, least_lines: int = 0) -> list[str]:
        """Ends at a line end that is outside quotes, unless a lone quote makes that impossible."""
        self.tick()
        try:
            parts = [
                self._stream.read(min(characters, _PART_CHARACTERS)) for _ in range(0, characters, _PART_CHARACTERS)
            ]
            parts.append(self._line())
            for lines in range(parts[0].count("\n"), least_lines) if least_lines else ():
                if lines < _FEWEST_HEAD_LINES or sum(map(len, parts)) < 16 * characters:
                    parts.append(self._line())
            quotes = sum(part.count('"') for part in parts if '"' in part)
            self.has_quotes |= quotes > 0
            for _ in range(_LONGEST_QUOTE):
                if quotes % 2 == 0 or not parts[-1]:
                    break
                parts.append(self._line())
                quotes += parts[-1].count('"')
        except UnicodeError as error:
            raise AmbiguousTable(f"It is not {self.encoding} text throughout. Choose its encoding.") from error
        if parts := [part for part in parts if part]:
            self._done += sum(map(len, parts))
            self.ends_with_line_end = parts[-1].endswith("\n")
        return parts

    def _line(self) -> str:
        line = self._stream.readline(_LONGEST_LINE)
        if len(line) == _LONGEST_LINE:
            raise InputError(f"It has a line of more than {_LONGEST_LINE:,} characters, which is the limit.")
        return line
