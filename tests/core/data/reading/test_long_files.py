"""Files of several blocks, whose irregular lines lie far from the head."""

import gzip

import numpy as np
import pandas as pd
import pytest

from tests.core.data.reading.helpers import noticed
from workbench import InputError, read_table
from workbench.core.data.reading import bulk, limits
from workbench.core.progress import Cancelled

ROWS = 9000
RANDOM = np.random.default_rng(1)
FRAME = pd.DataFrame(
    {"x": RANDOM.normal(size=ROWS) * 5000, "fish": RANDOM.choice(["cod", "eel"], ROWS), "y": RANDOM.normal(size=ROWS)}
).astype({"fish": "category"})
LINES = FRAME.to_csv(index=False).splitlines()


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(bulk, "_BLOCK_CHARACTERS", 30_000)


def with_line(text, number=5001):
    return "\n".join([*LINES[: number - 1], text, *LINES[number - 1 :]]) + "\n"


@pytest.mark.parametrize(
    "form", [{}, {"sep": ";", "decimal": ","}, {"sep": " "}, {"sep": "\t", "lineterminator": "\r\n"}, {"quoting": 1}]
)
def test_every_bit_is_kept(read, form):
    pd.testing.assert_frame_equal(read(FRAME.to_csv(index=False, **form)).frame, FRAME, check_exact=True)


def test_the_first_accent_may_come_late(read, monkeypatch):
    monkeypatch.setattr("workbench.core.data.reading.text._EXAMINED_BYTES", 1000)
    assert read(with_line("1.5,bär,2.5")).frame.fish[4999] == "bär"


def test_rows_that_get_shorter_outgrow_the_room_that_the_head_asked_for(read):
    table = read("\n".join([*LINES[:2000], *["1,eel,2"] * 50_000]))
    np.testing.assert_array_equal(table.frame.x, [*FRAME.x[:1999], *[1] * 50_000])
    assert table.frame.fish.tolist() == [*FRAME.fish[:1999], *["eel"] * 50_000]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_numbers_that_turn_out_to_be_labels_keep_their_spelling(read, pack, encoding):
    codes = [*map(str, range(100, 200)), "250.1", "250.10", "008"] * 150 + [f"V{row % 50}" for row in range(20_000)]
    table = read(pack(("x,code\n" + "".join(f"1.5,{code}\n" for code in codes)).encode(encoding)))
    assert table.frame.code.tolist() == codes


def test_many_numbers_and_then_words_are_free_text_in_either_order(read):
    lines = [f"1.5,{value:.5f}\n" for value in FRAME.y] + ["1.5,LOW\n", "1.5,HIGH\n"] * ROWS
    assert [read("x,level\n" + "".join(lines[::step])).kind("level") for step in (1, -1)] == ["text", "text"]


def test_a_quoted_comma_does_not_hide_a_short_line(read):
    assert noticed(read(with_line('1.5,cod\n1.5,"eel, smoked",2.5')), "absent from the end of line 5001")


def test_thousands_marks_throughout(read):
    table = read(FRAME.assign(x=FRAME.x.map("{:,.2f}".format)).to_csv(index=False))
    np.testing.assert_allclose(table.frame.x, FRAME.x, atol=0.0051)
    assert noticed(table, "without their marks")


def test_a_decimal_comma_that_shows_only_late_counts_for_earlier_cells(read):
    text = "a;b\n" + "".join(f"{n * 7};{n % 900}\n" for n in range(20_000)) + "1.250;1\n" + "3;4\n" * 9000 + "2;980,5\n"
    frame = read(text).frame
    assert (frame.a[20_000], frame.b.iloc[-1]) == (1250, 980.5)


@pytest.mark.parametrize(
    ("line", "added", "phrases"),
    [
        ("1.2.3,cod,1", 1, ["'1.2.3' in 'x', row 5000 (line 5001)"]),
        ("NA,cod,1", 1, ["missing", "'x', row 5000 (line 5001)"]),
        ("1,cod", 1, ["absent", "line 5001"]),
        ('1,"c\nod",2', 1, ["several lines", "line 5001"]),
        ("", 0, ["empty", "line 5001"]),
        (",,", 0, ["empty", "line 5001"]),
        ("# pause", 0, ["comment", "line 5001"]),
        (LINES[0], 0, ["repeat of the header", "line 5001"]),
    ],
)
def test_an_irregular_line_is_found(read, line, added, phrases):
    table = read(with_line(line))
    assert len(table.frame) == ROWS + added
    assert table.frame.y.iloc[-1] == FRAME.y.iloc[-1]
    assert noticed(table, *phrases)


def test_a_long_line_is_refused(read):
    with pytest.raises(InputError, match="Line 5001 has 4 cells"):
        read(with_line("1,cod,2,3"))


def test_a_cut_file_is_refused(read):
    with pytest.raises(InputError, match="cut short"):
        read("\n".join([*LINES, "1.5,co"]))


def test_reading_reports_progress_and_can_be_cancelled(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("\n".join(LINES))
    fractions = []

    def progress(fraction, doing):
        fractions.append(fraction)
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, progress=progress)
    assert fractions == sorted(fractions)
    assert len(fractions) > 3
    assert fractions[-1] < 0.8


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_BYTES", 300_000, "unpacks to more than"),
        ("MAX_CELLS", 9000, "9,000 cells"),
        ("MAX_COLUMNS", 2, "3 columns"),
    ],
)
def test_limits(read, monkeypatch, limit, value, cause):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"long.csv.gz.*{cause}"):
        read(gzip.compress("\n".join(LINES).encode(), 1), "long.csv.gz")


@pytest.mark.parametrize("gaps", [[], [""]])
@pytest.mark.parametrize("start", ["", "0", "TRUE"])
def test_truth_words_keep_their_spelling(read, start, gaps):
    flags = [start] * 3000 + (["TRUE", "FALSE", *gaps] * ROWS)[: ROWS - 3000]
    table = read(FRAME.assign(flag=flags).to_csv(index=False))
    assert table.frame.flag.value_counts().to_dict() == {word: flags.count(word) for word in set(flags) - {""}}


@pytest.mark.parametrize("labels", [["007", "010"], ["+1", "-1"], ["1.10", "1.1"]])
def test_labels_that_look_like_numbers_keep_their_spelling(read, labels):
    table = read(FRAME.assign(code=labels * (ROWS // 2)).to_csv(index=False), kinds={"code": "categorical"})
    assert table.frame.code.tolist() == labels * (ROWS // 2)


def test_a_number_among_the_words_for_missing_holds_in_every_block(read):
    assert read(with_line("-999,cod,1"), missing_words=("-999",)).frame.x.isna().sum() == 1


def test_padding_that_begins_late_is_still_skipped(read):
    body = "".join(f"{row}.5,{'ab'[row % 2]}\n" for row in range(20_000))
    table = read("x,class\n" + body + ' 1.5, "a"\n NA, b\n')
    assert table.frame["class"].value_counts().tolist() == [10_001, 10_001]
    assert table.frame["x"].isna().sum() == 1
