from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.core.networks.editing.support import networks, pick
from workbench.core.errors import InputError
from workbench.core.networks.distributions import NoisyMax
from workbench.core.networks.editing import numbers, rows, sheets
from workbench.core.networks.editing.arcs import add_arc
from workbench.core.networks.editing.nodes import add_node, rename_node
from workbench.core.networks.examples import asia, fish


def sheet_of(network, name):
    return sheets.Sheet(network, network.node(name))


def choice(shape, *place):
    chosen = np.zeros(shape, dtype=bool)
    chosen[place] = True
    return chosen


@pytest.mark.parametrize("text", ["0.25", "0,25", "25%", "25 %", "1/4", " 1 / 4 ", ".25", "2.5e-1", "25,0%"])
def test_ways_to_type_a_quarter(text):
    assert numbers.parse_probability(text) == 0.25


@pytest.mark.parametrize("text", ["", "x", "-0.1", "1/0", "nan", "inf", "1.2.3", "1_0", "%", "1e400", "1/2/3"])
def test_what_is_no_probability(text):
    with pytest.raises(InputError):
        numbers.parse_probability(text)


def test_a_percentage_is_the_same_number_as_its_decimal():
    assert all(numbers.parse_number(f"{whole}.1%") == float(f"0.{whole:02}1") for whole in range(100))


@pytest.mark.parametrize(
    ("text", "cuts"), [("18, 65", [18, 65]), ("1,5; 2,5", [1.5, 2.5]), ("1,2,3", [1, 2, 3]), ("-1 0.5", [-1, 0.5])]
)
def test_cuts(text, cuts):
    assert numbers.parse_cuts(text) == cuts


@pytest.mark.parametrize("text", ["18,65", "500; 1,250"])
def test_ambiguous_cuts_are_refused(text):
    with pytest.raises(InputError, match="could be"):
        numbers.parse_cuts(text)


@given(st.text('0123456789.,%/e-x;\t\n\r "', max_size=30))
def test_any_paste_gives_probabilities_or_a_message(text):
    sheet = sheet_of(fish(), "Species")
    with suppress(InputError):
        assert (sheet.holding(sheet.pasted(text, choice((8, 2), 2, 0))).node("Species").table >= 0).all()


@given(networks, st.data(), st.sampled_from(".,"))
def test_a_sheet_survives_a_spreadsheet(network, data, mark):
    sheet = sheets.Sheet(network, pick(data, network.nodes))
    blank = sheet_of(sheet.holding(sheet.values * 0), sheet.node.name)
    for text in (sheet.as_text(mark), numbers.grid_text(sheet.values, mark)):
        filled = blank.holding(blank.pasted(text, choice(sheet.values.shape, 0, 0))).node(sheet.node.name)
        assert type(filled.distribution) is type(sheet.node.distribution)
        assert_allclose(filled.table, sheet.node.table, atol=1e-13)


def test_a_table_is_unfilled_until_every_row_is_set():
    sheet = sheet_of(add_arc(add_node(fish(), "Size"), "Place", "Size"), "Size")
    half = sheet_of(sheet.holding(np.array([[0.5, 0.5], [np.nan, np.nan]])), "Size")
    assert half.node.unfilled
    assert half.placeholders.tolist() == [False, True]
    assert not half.holding(np.array([[np.nan, np.nan], [0.1, 0.9]])).node("Size").unfilled


def test_pasting_repeats_skips_labels_and_refuses_what_does_not_fit():
    sheet = sheet_of(fish(), "Species")

    def after(text, *place):
        return sheet_of(sheet.holding(sheet.pasted(text, choice((8, 2), *place))), "Species").values

    assert_array_equal(after("10%\t90%\r\n", slice(1, 4))[:5, 0], [0.5, 0.1, 0.1, 0.1, 0.4])
    assert_array_equal(after("when\tp\tq\nwinter\t0,2\t\n", 1, 0)[1], [0.2, 0.3])
    with pytest.raises(InputError, match="do not fit"):
        sheet.pasted("1\t0\n1\t0", choice((8, 2), 7, 0))
    with pytest.raises(InputError, match="row 2 of the clipboard"):
        sheet.pasted("1\t0\n1\toops", choice((8, 2), 0, 0))


def test_a_label_does_not_become_a_formula():
    assert sheet_of(rename_node(fish(), "Season", "=1+1"), "Species").as_text().startswith("'=1+1\t")


def test_row_labels_are_grouped():
    sheet = sheet_of(fish(), "Species")
    assert sheet.label(5, 0) == ("summer", range(4, 6))
    assert sheet.condition(5) == "Season = summer, Place = south"


def test_row_operations():
    values = np.array([[2.0, 1, 1], [0.7, 0, 0], [0, 0, 0]])
    everything = np.ones((3, 3), dtype=bool)
    assert_array_equal(rows.normalise(values, everything), [[0.5, 0.25, 0.25], [1, 0, 0], [0, 0, 0]])
    assert_array_equal(rows.complement(values, choice((3, 3), 1, 2)), [[2, 1, 1], [0.7, 0, 0.3], [0, 0, 0]])
    assert_array_equal(rows.uniform(values, choice((3, 3), 2, 0))[1:], [[0.7, 0, 0], [1 / 3] * 3])
    assert_array_equal(rows.fill_down(values, choice((3, 3), slice(1, 3), 0))[:, 0], [2, 0.7, 0.7])
    with pytest.raises(InputError, match="more than 1"):
        rows.complement(values, choice((3, 3), 0, 1))


def test_a_noisy_or_comes_back_from_its_full_table():
    noisy = sheet_of(sheets.as_noisy_max(asia(), "dysp"), "dysp")
    typed = noisy.holding(np.array([[0.8, 0.2], [0, 1], [0.5, 0.5], [0, 1], [0.1, 0.9]]))
    assert typed.node("dysp").table[0, 0, 0] == pytest.approx(1 - 0.2 * 0.5 * 0.9)
    again = sheets.as_noisy_max(sheets.as_full_table(typed, "dysp"), "dysp")
    assert isinstance(again.node("dysp").distribution, NoisyMax)
    assert_allclose(sheet_of(again, "dysp").values, sheet_of(typed, "dysp").values, atol=1e-13)


def test_rules():
    assert_array_equal(sheets.follow_rule(asia(), "dysp", np.min).node("dysp").table, asia().node("either").table)
    assert sheets.follow_rule(asia(), "dysp", np.max).node("dysp").table[..., 0].tolist() == [[1, 0], [0, 0]]


def test_a_noisy_or_is_unfilled_until_every_cause_is_set():
    network = add_arc(add_arc(add_node(asia(), "cough"), "smoke", "cough"), "tub", "cough")
    sheet = sheet_of(sheets.as_noisy_max(network, "cough"), "cough")
    for row, unfilled in ((0, True), (2, False)):
        entries = np.full(sheet.values.shape, np.nan)
        entries[row, 0] = 0.9
        sheet = sheet_of(sheet.holding(entries), "cough")
        assert sheet.node.unfilled == unfilled
