"""Reading tables.

`formats` picks the reader, each reader makes raw columns, and `assembly` gives them names, kinds and roles.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from workbench.core.data.reading.assembly import assemble, find_column
from workbench.core.data.reading.companion import companion_of, read_companion
from workbench.core.data.reading.formats import UNPACKING_ERRORS, read_head, read_stream, read_text
from workbench.core.data.reading.text import Text
from workbench.core.data.samples import SAMPLES, load_sample
from workbench.core.data.source import ReadingChoices
from workbench.core.data.table import Table
from workbench.core.errors import InputError
from workbench.core.files import PathLike
from workbench.core.progress import Progress, no_progress

_EXTENSIONS = "csv tsv txt data dat xlsx xlsm xls ods arff tab libsvm svm mat npy npz parquet gz bz2 xz zip"
FILE_PATTERNS = tuple(f"*.{extension}" for extension in _EXTENSIONS.split())


def read_table(
    source: PathLike,
    *,
    sheet: str | None = None,
    target: str | None = None,
    choices: ReadingChoices | None = None,
    progress: Progress = no_progress,
) -> Table:
    """Read a file, or the sample of that name. Whatever `choices` leaves open is guessed."""
    path = Path(source).expanduser()
    with _naming(path.name or str(source)):
        if str(source) in SAMPLES and not path.is_file():
            return _sample(str(source), target)
        if choices is None and sheet is None and (exported := _as_exported(path, target, progress)):
            return exported
        choices = choices or ReadingChoices()
        return _read_file(path, choices if sheet is None else replace(choices, sheet=sheet), target, progress)


def read_pasted(text: str, *, choices: ReadingChoices | None = None, progress: Progress = no_progress) -> Table:
    """Read cells copied from a spreadsheet, or any other text that a file might hold."""
    choices = choices or ReadingChoices()
    with _naming("The pasted text"):
        raw = read_text(Text(io.StringIO(text, newline=None), len(text), progress), choices)
        return replace(_tidied(assemble(raw, choices, None, progress), choices), name="Pasted table")


def first_lines(path: Path, encoding: str | None = None) -> str:
    """How a text file begins. Empty for any other file."""
    with suppress(InputError, *UNPACKING_ERRORS), path.open("rb") as stream:
        return read_head(stream, encoding)
    return ""


def current_choices(table: Table) -> ReadingChoices:
    """The choices that the table was read with, and the kinds and roles that it has been given since."""
    if table.source is None:
        return ReadingChoices()
    choices, used = table.source.choices, table.source.used
    names = [name for name in table.frame.columns if name in used.kinds]
    kinds = {name: table.kind(name) for name in names if table.kind(name) != used.kinds[name]}
    roles = {name: table.role(name) for name in names if table.role(name) != used.roles[name]}
    return replace(choices, kinds={**choices.kinds, **kinds}, roles={**choices.roles, **roles})


def reload_table(table: Table, progress: Progress = no_progress) -> Table:
    """Read the table's file again, with the same choices."""
    if table.source is None or table.source.path is None:
        raise InputError(f"{table.name} did not come from a file.")
    choices = current_choices(table)
    if table.source.format == "workbook":  # A sheet added in front must not take the place of this one.
        choices = replace(choices, sheet=table.source.used.sheet)
    return replace(read_table(table.source.path, choices=choices, progress=progress), name=table.name)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name} could not be read. {error}") from error
    except OSError as error:
        raise InputError(f"{name} could not be read. {error.strerror or error}.") from error
    except MemoryError as error:
        raise InputError(f"{name} could not be read. It does not fit in memory.") from error


def _sample(name: str, target: str | None) -> Table:
    table = load_sample(name)
    return table if target is None else replace(table, target=find_column(target, list(table.frame.columns)))


def _read_file(path: Path, choices: ReadingChoices, target: str | None, progress: Progress) -> Table:
    if not path.exists():
        raise InputError(f"There is no such file in {path.absolute().parent}, and no sample of that name.")
    with path.open("rb") as stream:
        table = _tidied(assemble(read_stream(stream, choices, progress), choices, target, progress), choices)
    source = table.source and replace(table.source, path=str(path.absolute()))
    return replace(table, name=path.name, source=source)


def _tidied(table: Table, choices: ReadingChoices) -> Table:
    if not choices.merge_labels:
        return table
    from workbench.core.data.tidying import merge_alike_labels  # Edits stand on this package.

    return merge_alike_labels(table)


def _as_exported(path: Path, target: str | None, progress: Progress) -> Table | None:
    """None unless the file has a companion and still has the columns that it lists."""
    if saved := read_companion(path):
        with suppress(InputError):
            table = _read_file(path, saved, target, progress)
            if set(table.frame.columns) == set(saved.kinds):
                return replace(table, notices=(f"Kinds and roles are from {companion_of(path).name}.", *table.notices))
    return None
