"""Separators, headers, titles, units and footers."""

import gzip

import pytest

from tests.core.data.reading.helpers import cells, noticed
from workbench import InputError
from workbench.core.data.reading import read_pasted
from workbench.core.data.source import AmbiguousTable

HEAD = "length,weight,fish\n"
BODY = "1.5,20,cod\n2.25,31,sea bass\n-3,42,cod\n4.5,53,sea bass\n"
CLEAN = HEAD + BODY
FISH = {"length": [1.5, 2.25, -3, 4.5], "weight": [20, 31, 42, 53], "fish": ["cod", "sea bass"] * 2}

FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "aligned": "  " + CLEAN.replace(",", "    "),
    "spaces and quotes": CLEAN.replace("sea bass", '"sea bass"').replace(",", " "),
    "padded": CLEAN.replace(",", " , "),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzipped": gzip.compress(CLEAN.encode(), mtime=0),
    "stated separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Catch of the day, by boat\n\n" + CLEAN,
    "title as wide as the header": "Catch 4, boat 2, net B\n" + CLEAN,
    "padded title": "Catch,,\n,,\n" + CLEAN,
    "details": "Exported:,2024-01-01\nRows,4\n\n" + CLEAN,
    "comments": "# one, two, three\n# four\n" + CLEAN + "# end\n",
    "commented header": "# " + CLEAN,
    "units": HEAD + "cm,(g),\n" + BODY,
    "spelled units": HEAD + "centimetres,grams,\n" + BODY,
    "group names": "Size,,Kind\n" + CLEAN,
    "empty rows and columns": ",,,,\n" + "".join(f",{line},\n,,,,\n" for line in CLEAN.splitlines()),
    "totals": CLEAN + "Total,146,\n",
    "footnote": CLEAN + "\nSource: the harbour\n",
    "header twice": CLEAN.replace("-3", HEAD + "-3"),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_reads_the_same_however_it_was_saved(read, form):
    table = read(FORMS[form])
    assert cells(table) == FISH
    assert table.target == "fish"


def test_a_clean_file_has_no_notices(read):
    assert read(CLEAN).notices == ()


def test_what_is_left_out_is_named_by_its_line(read):
    table = read("Catch\n" + HEAD + "cm,g,\n" + BODY.replace("-3", "\n-3") + "Total,146,\n")
    assert noticed(table, "above", "lines 1 and 3", "Catch")
    assert noticed(table, "empty", "line 6")
    assert noticed(table, "below", "line 9", "Total")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column 1", "column 2", "column 3"], 4),
        ("oops,20,cod\n" + BODY * 2, ["column 1", "column 2", "column 3"], 9),
        ("1,2,3\n4,5,6\n", ["column 1", "column 2", "column 3"], 2),
        ("y,n\ny,y\nn,n\ny,n\nn,y\n", ["column 1", "column 2"], 5),
        ("1\n2\n3\n", ["column 1"], 3),
        ("x\n1,5\n2,25\n", ["x"], 2),
        ("x,y\n1,2\n", ["x", "y"], 1),
        ("x,y\n<0.5,1.5\n0.7,2.5\n0.9,3.5\n", ["x", "y"], 3),
        ("Old Faithful geyser data\neruptions waiting\n3.6 79\n1.8 54\n", ["eruptions", "waiting"], 2),
        ("p,q\nc,d\nc,c\nd,d\n", ["p", "q"], 3),
        ("colour,class\nred,A\nred,A\nred,A\nblue,B\n", ["colour", "class"], 4),
        ("colour\ngreen\n", ["colour"], 1),
        ("pain,flag,region\nNone,True,NA\nMild,False,EU\nNone,True,NA\n", ["pain", "flag", "region"], 3),
        ('"a" "b"\n"r1" 1.5 2\n"r2" 2.5 3\n', ["column 1", "a", "b"], 2),
        ("a,b\n1.5,2,\n2.5,3,\n", ["a", "b"], 2),
        ("a,a,a (2),a\n1,2,3,4\n", ["a", "a (3)", "a (2)", "a (4)"], 1),
        ("0,1,2\n" + "0.5,1.5,0.25\n0.75,0.5,2.5\n" * 3, ["0", "1", "2"], 6),
        ("land,2019,2020\n" + "".join(f"L{n},{n}.5,{n}\n" for n in range(6)), ["land", "2019", "2020"], 6),
        ("#,x,y\n1,0.5,2\n2,0.7,3\n", ["#", "x", "y"], 2),
        ("% fat,x\n1,0.5\n2,0.7\n", ["% fat", "x"], 2),
        ("# x y\n0.5 2\n0.7 3\n", ["x", "y"], 2),
        ("x,y\nm,s\n0.5,2\n0.7,3\n", ["x", "y"], 2),
        ("x,y\n?,?\n0.5,2\n0.7,3\n", ["x", "y"], 3),
        ("name,x,y\nAnn,,\nBo,0.5,2\nCy,0.7,3\n", ["name", "x", "y"], 3),
        ("x,y,class\n1,,\n2,3,A\n4,5,B\n6,7,A\n", ["x", "y", "class"], 4),
        ("colour,x\n#ff0000,1\n#00ff00,2\n#ff0000,3\n", ["colour", "x"], 3),
        ("x,grade\n1,good\n2,average\n3,bad\n9,good\n7,average\n", ["x", "grade"], 5),
        ("x,grade\n1,good\n2,average\n3,bad\n2,average\n", ["x", "grade"], 4),
    ],
)
def test_the_header_is_told_from_the_data(read, text, names, rows):
    frame = read(text).frame
    assert (list(frame.columns), len(frame)) == (names, rows)


def test_doubled_tabs_are_alignment_only_where_they_add_a_cell(read):
    assert cells(read("1\t2\n3\t\t4\n5\t6\n")) == {"column 1": [1, 3, 5], "column 2": [2, 4, 6]}
    assert cells(read("a\tb\tc\n1\t\t2\n3\t4\t5\n"))["b"] == [None, 4]


def test_the_user_overrides_each_guess(read):
    table = read("a:b\nx:y\n1:2\n3:4\n5:6\n", separator=":", header_line=2, first_line=4, footer_rows=1)
    assert cells(table) == {"x": [3], "y": [4]}
    assert len(read(CLEAN, header_line=0).frame) == 5


def test_short_lines_are_filled_with_a_notice(read):
    table = read("a,b,c\n1,2,3\n4,5\n6,7,8\n")
    assert cells(table)["c"] == [3, None, 8]
    assert noticed(table, "absent", "line 3")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("2.25", "2,25"), "Line 3 has 4 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 cells"),
        (CLEAN + "5.5,6", "cut short: its last line 6 has only 2 cells"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "Line 3 has only 2 cells"),
    ],
)
def test_uneven_lines_that_could_be_misread_are_refused(read, text, cause):
    with pytest.raises(AmbiguousTable, match=f"table.csv.*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (HEAD, "no rows"),
        (bytes(range(256)) * 20, "binary"),
        (CLEAN.replace("sea", '"sea', 1), "line 3 is never closed"),
        ('[{"a": 1}]', "JSON"),
        ("<!DOCTYPE html><html></html>", "HTML"),
        ("network asia {\n}\n", "Bayesian network"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "cut short"),
    ],
)
def test_a_wrong_file_is_refused_by_name(read, content, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "Zürich;Bern;Basel"),
        ("cp1252", "côté;été;crème"),
        ("cp1252", "año;niño;pequeño"),
        ("cp1250", "długość;łosoś;śledź"),
        ("cp1251", "длина;ширина;класс"),
        ("cp1253", "μήκος;πλάτος;είδος"),
        ("cp1254", "uzunluk;genişlik;sınıf"),
        ("cp950", "長度;寬度;種類"),
        ("cp949", "길이;너비;종류"),
        ("cp1252", "don’t;won’t;can’t"),
        ("utf-32", "Größe;Güte;mäßig"),
    ],
)
def test_a_few_words_among_many_numbers_show_the_code_page(read, encoding, header):
    rows = "".join(f"{row / 7:.2f};{row * 37 % 101};{row % 3}\r\n" for row in range(400))
    assert list(read(f"{header}\r\n{rows}".encode(encoding)).frame.columns) == header.split(";")


def test_a_legacy_encoding_is_read_and_named(read):
    table = read(("Größe;Güte\n" + "1,5;mäßig\n2;schön\n" * 5).encode("cp1252"))
    assert cells(table)["Güte"][:2] == ["mäßig", "schön"]
    assert noticed(table, "encoding")


def test_pasted_cells():
    table = read_pasted(CLEAN.replace(",", "\t").replace("\n", "\r\n"))
    assert cells(table) == FISH
    assert table.source.path is None


@pytest.mark.parametrize("rows", [5, 3000])
def test_a_table_as_r_prints_it(read, rows):
    lines = [f"{row + 1:<5}{row % 7 + 0.5:12}{row % 5 + 0.25:12}{'ab'[row % 2]:>8}\n" for row in range(rows)]
    table = read("".join(["     Sepal.Length Sepal.Width Species\n", *lines]))
    assert (table.features, table.target, len(table.frame)) == (["Sepal.Length", "Sepal.Width"], "Species", rows)
