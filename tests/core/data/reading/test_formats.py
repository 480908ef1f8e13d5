"""The formats other than delimited text, written by their own libraries where there is one."""

import gc
import gzip
import io
import warnings
import zipfile
from datetime import datetime

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
import xlsxwriter
from sklearn.datasets import dump_svmlight_file

from tests.core.data.reading.helpers import cells, noticed
from workbench import InputError

X = np.array([[1.5, 0], [0, 2.5], [3.5, 4], [5, 6.5]])
Y = np.array([1, 2, 1, 2])


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def workbook(**sheets):
    def write(stream):
        with xlsxwriter.Workbook(stream, {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for place, row in rows.items():
                    sheet.write_row(place, row)

    return written(write)


def matlab_73(stream):
    with h5py.File(stream, "w", userblock_size=512) as file:
        file["X"] = X.T
        labels = [file.create_dataset(f"#refs#/{n}", data=np.array([[ord(str(y))]], "u2")) for n, y in enumerate(Y)]
        for label in labels:
            label.attrs["MATLAB_class"] = np.bytes_("char")
        file["labels"] = np.array([[label.ref for label in labels]], h5py.ref_dtype)
    stream.seek(0)
    stream.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


ARFF = "% note\n@RELATION r\n@attribute 'a b' REAL\n@attribute c integer\n@attribute k {1, 2}\n@data\n"
FILES = {
    "xlsx": workbook(data={f"A{row}": [*x, y] for row, (x, y) in enumerate(zip(X, Y, strict=True), 1)}),
    "arff": (ARFF + "1.5,0,1\n0, 2.5, '2' % note\n3.5\t4\t1\n5,6.5,2\n").encode(),
    "keel": (ARFF.replace("@data", "@inputs c\n@outputs k\n@data") + "1.5,0,1\n0,2.5,2\n3.5,4,1\n5,6.5,2").encode(),
    "sparse arff": (ARFF + "{0 1.5}\n{1 2.5, 2 2}\n{0 3.5,1 4}\n{0 5, 1 6.5, 2 '2'}\n").encode(),
    "tab": b"k\ta\tb\nd\tc\tcontinuous\nclass\n1\t1.5\t0\n2\t0\t2.5\n1\t3.5\t4\n2\t5\t6.5\n",
    "tab with a title": b'Title\n\n"a"\tb\tk\nc\tc\t2 1\n\t\t\n1.5\t0\t1\n0\t2.5\t2\n3.5\t4\t1\n5\t6.5\t2\n',
    "tab with commas": b"k,a,b\nd,c,c\nclass,,\n1,1.5,0\n2,0,2.5\n1,3.5,4\n2,5,6.5\n",
    "flagged tab": b"C#a\tcD#k\tC#b\n1.5\t1\t0\n0\t2\t2.5\n3.5\t1\t4\n5\t2\t6.5\n",
    "libsvm": written(lambda stream: dump_svmlight_file(X, Y, stream, zero_based=False, query_id=Y)),
    "libsvm from 0": written(lambda stream: dump_svmlight_file(X, Y, stream, comment="note")),
    "mat": written(lambda stream: scipy.io.savemat(stream, {"X": X, "y": Y, "k": 3}, do_compression=True)),
    "mat 4": written(lambda stream: scipy.io.savemat(stream, {"X": X, "t": np.eye(2)[Y - 1]}, format="4")),
    "mat struct": written(lambda stream: scipy.io.savemat(stream, {"s": {"X": scipy.sparse.csc_array(X), "y": Y}})),
    "mat transposed": written(lambda stream: scipy.io.savemat(stream, {"X": X.T, "y": Y.astype(str).astype(object)})),
    "mat 7.3": written(matlab_73),
    "npy": written(lambda stream: np.save(stream, np.c_[X, Y])),
    "npy records": written(lambda stream: np.save(stream, np.rec.fromarrays([*X.T, Y.astype("S")], names="a,b,k"))),
    "npz": written(lambda s: np.savez_compressed(s, x_train=X, y_test=Y[::-1], y_train=Y, x_test=X)),
}


@pytest.mark.parametrize("format", FILES)
def test_each_format_gives_the_same_table_whatever_its_extension(read, format):
    table = read(FILES[format], "table.dat")
    np.testing.assert_array_equal(table.frame[table.features], X)
    assert cells(table)[table.target] == ["1", "2", "1", "2"]


@pytest.mark.parametrize("format", ["xlsx", "mat", "mat 4", "mat 7.3", "npy", "npz", "arff", "sparse arff"])
def test_a_truncated_file_is_refused(read, format):
    content = FILES[format]
    with pytest.raises(InputError, match=r"table\.dat could not be read"):
        read(content[: -3 if "arff" in format else len(content) * 2 // 3], "table.dat")


def test_the_first_sheet_with_a_table_is_read(read):
    rows = {"C2": ["Catch"], "C4": ["day", "x", "ok"], "C5": [datetime(2024, 1, 31), 1.5, True]}
    rows |= {"C6": [datetime(2024, 2, 1), "=1/0", False], "C7": [datetime(2024, 2, 2), "2.5", True]}
    content = workbook(notes={"A1": ["Author", "Ann"]}, empty={}, data=rows)
    table = read(content)
    assert cells(table)["day"][0] == pd.Timestamp(2024, 1, 31)
    assert cells(table)["x"][::2] == [1.5, 2.5]
    assert cells(table)["ok"] == ["True", "False", "True"]
    assert noticed(table, "sheet row 2", "Catch")
    assert (table.source.used.sheet, table.source.sheets) == ("data", ("notes", "empty", "data"))
    with pytest.raises(InputError, match="Did you mean 'data'"):
        read(content, sheet="dat")


def test_a_spreadsheet_error_is_a_missing_cell_with_its_row(read):
    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["x", 1.5, 0, 2.5])
            sheet.write_formula("A3", "=1/0", None, "#DIV/0!")

    table = read(written(write))
    assert cells(table) == {"x": [1.5, None, 2.5]}
    assert noticed(table, "'#DIV/0!' in 'x', row 2 (sheet row 3)")


def test_a_cell_in_a_far_corner_is_refused_before_the_sheet_is_loaded(read):
    with pytest.raises(InputError, match="limit"):
        read(workbook(data={"A1": [1, 2], "CV400000": [3]}))


def test_a_far_corner_of_an_ods_sheet_is_refused_too(read):
    cell = '<table-cell office:value-type="float" office:value="1" table:number-columns-repeated="900"/>'
    space = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
    names = f'xmlns="{space}" xmlns:table="{space}" xmlns:office="office"'
    content = f'<table {names}><table-row table:number-rows-repeated="90000"/><table-row>{cell}</table-row></table>'

    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("content.xml", content)

    with pytest.raises(InputError, match="90,001 rows of 900 columns"):
        read(written(write))


def test_variables_can_be_named(read):
    assert cells(read(FILES["npz"], sheet="x_test"))["y_test"] == ["2", "1", "2", "1"]
    assert read(FILES["npz"], sheet="y_train, x_test").target == "y_train"
    with pytest.raises(InputError, match="no variable 'z'"):
        read(FILES["npz"], sheet="z")


def test_python_objects_are_never_loaded(read):
    objects = np.array([{}, {}, {}, {}])
    with pytest.raises(InputError, match="Python objects"):
        read(written(lambda stream: np.save(stream, objects)))
    assert noticed(read(written(lambda stream: np.savez(stream, X=X, extra=objects))), "'extra'")


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


@pytest.mark.parametrize("name", ["catch/table.csv", "./licenses.csv", "table.txt", "table.xlsx"])
def test_the_one_table_of_an_archive_is_read(read, name):
    table = FILES["xlsx"] if name.endswith("xlsx") else "x,fish\n1.5,cod\n2.5,eel\n"
    notes = "README.txt" if name.endswith("txt") else "variables.txt"
    found = read(zipped({notes: "Fish", name: table, "__MACOSX/catch/._table.csv": "\0"}))
    assert cells(found) == cells(read(table))
    assert noticed(found, name)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"train.csv": "a,b", "test.csv": "a,b"}, "several tables: 'train.csv' and 'test.csv'"),
        ({"a.png": ""}, "Unpack"),
    ],
)
def test_another_archive_is_refused(read, members, cause):
    with pytest.raises(InputError, match=cause):
        read(zipped(members))


def test_an_archive_that_is_locked_or_damaged_is_refused(read):
    archive = zipped({"table.csv": "x,fish\n" + "1.5,cod\n" * 50})
    flags = archive.index(b"PK\1\2") + 8
    with pytest.raises(InputError, match="cannot be unpacked"):
        read(archive[:flags] + b"\1" + archive[flags + 1 :])
    for damaged in (archive[:-30], archive[:45] + b"\xff\xff" + archive[47:]):
        with pytest.raises(InputError, match="damaged"):
            read(damaged)


def test_arff_keeps_declared_labels_and_their_order(read):
    header = "@relation r\n@attribute k {NA, 'it\\'s, so', A}\n@attribute s string\n@data\n"
    table = read(header + "A,'?'\n'it\\'s, so',?\nNA,x\nB,x\n")
    assert table.frame.k.cat.categories.tolist() == ["NA", "it's, so", "A", "B"]
    assert cells(table)["s"] == ["?", None, "x", "x"]
    assert noticed(table, "does not declare", "row 4 (line 8)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "1,2\n", "Line 7 has 2 values"),
        (ARFF + "{7 1}\n", "Line 7 names attribute '7'"),
        ("@relation r\n@attribute a real\n", "no @data"),
        ("1 1:2\n1 2:3\n1 1:4\n1 2:x\n", "Line 4"),
        ("1 1:2 99999999:1\n", "limit"),
    ],
)
def test_faults_are_placed(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_parquet(read):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"x": [1.5, None], "day": pd.to_datetime(["2024-01-31", None]), "region": ["NA", "EU"]})
    table = read(frame.assign(nested=[[1], [2]]).to_parquet())
    assert cells(table) == {"x": [1.5, None], "day": [pd.Timestamp(2024, 1, 31), None], "region": ["NA", "EU"]}
    assert noticed(table, "'nested'")


@pytest.mark.parametrize(
    "content",
    [
        'x,label\n1,x\n0,"a,b\nc"\n0,=1+1\n0,=1+1\n',
        "grade\nc\nc\nd\nc\n",
        "cap\tstem\nc\td\nc\tm\nt\td\nc\ts\n",
        "who,medium\nAnn Lee,text\n\nBo Li,video\nCy Ng,text\n",
        "x\tkind\n1\ta\n\tc\n\tm\n2\ta\n",
    ],
)
def test_labels_that_are_also_oranges_types_stay_data(read, content):
    assert read(content).source.format == "delimited text"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_no_stream_is_left_open(read, pack):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        read(pack(b"a,b\n1,2\n"))
        gc.collect()
    assert [str(warning.message) for warning in caught if "table.csv" in str(warning.message)] == []


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_matrix_for_each_class(read, turn):
    table = read(written(lambda stream: scipy.io.savemat(stream, {"class1": turn(X), "class2": turn(X + 1)})))
    assert table.frame[table.target].tolist() == ["class1"] * 4 + ["class2"] * 4
    np.testing.assert_array_equal(table.frame[table.features], np.vstack([X, X + 1]))
