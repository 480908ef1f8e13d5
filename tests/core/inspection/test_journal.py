import csv

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.core.inspection import trace
from workbench.core.inspection.curves import curves_of
from workbench.core.inspection.journal import events_around, row_history


@pytest.fixture
def run():
    """The corrections fall at steps 1, 3, 5, 7 and 9, to rows 1, 3, 1, 3 and 1."""
    X = pd.DataFrame({"=a": [0, 0, 1, 1], "b|c": [0, 1, 0, 1]})
    run = wb.Run(wb.Perceptron(standardize=False, shuffle=False), X, ["y_$", "y_$", "<b>", "<b>"])
    run.finish()
    return run


def test_events_around_a_step(run):
    assert [entry.step for entry in events_around(run, 5, each_side=2)] == [3, 5, 7, 9]


def test_the_history_of_a_row(run):
    history = row_history(run, 2)
    assert (history.updates, history.all_updates) == (2, 5)
    assert (history.moved, history.all_moved) == pytest.approx((2 * 2**0.5, 3 + 2 * 2**0.5))
    assert history.steps_wrong == 2
    assert [entry.step for entry in history.entries if "causes" in entry.text] == [3, 7]


def test_curves_hold_the_errors_at_each_step(run):
    curves = curves_of(run)
    assert curves.complete and curves.steps.tolist() == list(range(run.end + 1))
    assert curves.values["training_errors"][[0, 1, 3, 5, 7, 9]].tolist() == [2, 2, 2, 0, 2, 0]


def test_a_csv_trace_has_each_correction(run, tmp_path):
    assert trace.write_trace(run, tmp_path / "t.csv") == []
    heading, *lines = csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
    assert all(name[0].isalpha() for name in heading)
    assert [(line[0], line[2]) for line in lines[1:6]] == [("1", "1"), ("3", "3"), ("5", "1"), ("7", "3"), ("9", "1")]
    assert np.array(lines[-1][-3:], float).tolist() == [-2, 0, 1]


def test_a_worked_solution_keeps_labels_as_text(run, tmp_path):
    trace.write_trace(run, tmp_path / "t.md")
    trace.write_trace(run, tmp_path / "t.tex")
    markdown, latex = ((tmp_path / name).read_text("utf-8") for name in ("t.md", "t.tex"))
    assert r"\<b\>" in markdown and "<b>" not in markdown
    assert r"y\_\$" in latex and "y_$" not in latex
    assert "w = (−2, 0, 1)" in markdown and "w = (−2, 0, 1)" in latex


def test_a_trace_that_is_cut_short_says_so(run, tmp_path, monkeypatch):
    monkeypatch.setattr(trace, "MOST_CSV_LINES", 3)
    assert "first 3 lines" in trace.write_trace(run, tmp_path / "t.csv")[0]


def test_a_worked_solution_says_what_its_numbers_are_and_how_the_run_ended(tmp_path):
    run = wb.Run(wb.Perceptron(max_iter=2), pd.DataFrame({"u": [0, 1, 2]}), ["a", "b", "a"])
    for goal, ending in ((2, "is not finished"), (6, "did not converge")):
        run.seek(goal)
        trace.write_trace(run, tmp_path / "t.md")
        _, _, first, *_, last = (tmp_path / "t.md").read_text("utf-8").splitlines()
        assert "Scaled" in first and "u and bias" in first and ending in last


def test_when_a_row_was_wrong(run):
    wrong = [run.state_at(step).moving.assign(run.data.X)[0] != run.data.y[0] for step in range(run.end)]
    history = row_history(run, 0)
    assert history.wrong.tolist() == wrong
    assert [entry.step for entry in history.entries_around(4, each_side=1)] == [3, 5]


def test_a_short_run_on_a_large_table_has_a_whole_curve():
    random = np.random.default_rng(0)
    run = wb.Run(wb.LMS(eta0=5), random.normal(size=(60_000, 2)), random.integers(2, size=60_000))
    run.finish()
    assert len(run.checkpoints()) == 2 and len(curves_of(run).steps) > 50


@pytest.mark.parametrize(("step", "lines"), [(3, ["0", "1", "3", "3"]), (4, ["0", "1", "3", "4"])])
def test_a_worked_solution_keeps_the_correction_at_a_fork(run, tmp_path, step, lines):
    trace.write_trace(run, tmp_path / "whole.md")
    run.seek(step)
    fork = run.fork(eta0=0.5)
    fork.finish()
    trace.write_trace(fork, tmp_path / "fork.md")
    whole, forked = ((tmp_path / name).read_text("utf-8").splitlines()[2:6] for name in ("whole.md", "fork.md"))
    assert [line.split()[1] for line in forked] == lines
    assert forked[:3] == whole[:3]
    assert "forks here" in forked[3]
