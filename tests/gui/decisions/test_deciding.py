import math
import runpy

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QLineEdit, QPushButton, QToolButton
from scipy.stats import norm

from tests.gui.user import LEFT, NO_KEYS
from workbench.core.project.problem_item import ProblemItem
from workbench.gui.plots.plot import Plot
from workbench.gui.plots.shapes import Picture, Segments, Text
from workbench.gui.reports.writing import write_report

approx = pytest.approx


def start(user, kind):
    user.click("Decide")
    user.click(kind)
    return user.find("Classes and regions", Plot)


def problem(user):
    return user.bench.current(ProblemItem).problem


def figure(user, name):
    return float(user.find(name, QLabel).text().replace("−", "-"))


def value(user, name):
    return float(user.find(name, QLineEdit).text().replace("−", "-"))


def enter(user, name, text):
    user.type(text, into=user.find(name, QLineEdit))
    user.press("Return")


def drag(user, plot, *points):
    user.drag(plot, *map(plot.pixel_of, points))


def turn(user, name, pixels):
    dial = user.find(name, QLineEdit)
    user.drag(dial, dial.rect().center(), dial.rect().center() + QPoint(pixels, 0))


def drawn(plot, label):
    return next(shape for shape in plot.shapes if shape.label == label)


def texts(plot):
    return " ".join(shape.text for shape in plot.shapes if isinstance(shape, Text))


def test_a_dragged_threshold_moves_the_point_and_the_counts(user):
    user.click("ROC and d′")
    plot, roc = user.find("Classes and regions", Plot), user.find("ROC", Plot)
    assert figure(user, "Bayes error") == 0.06681 and "AUC 0.9831\nd′ 3" in texts(roc)
    drag(user, plot, (drawn(plot, "your threshold").x[0], 0.2), (2.5, 0.2))
    place = drawn(plot, "your threshold").x[0]
    alarms, hits = norm.sf(place), norm.sf(place - 3)
    assert place == approx(2.5, abs=0.03) and drawn(plot, "Bayes boundary").x[0] == approx(1.5, abs=1e-3)
    assert (drawn(roc, "threshold").x, drawn(roc, "threshold").y) == approx((alarms, hits), abs=1e-3)
    assert figure(user, "Excess error") == approx((alarms + 1 - hits) / 2 - 0.066807, abs=1e-3)
    lines = user.panel("Counts").toPlainText().splitlines()
    at = lines.index("Decide signal")
    assert [*map(float, lines[at + 1 : at + 3])] == approx([500 * alarms, 500 * hits], abs=0.2)
    assert lines[lines.index("d′ from these rates") + 1] == "3" and "excess error" in plot.legend
    user.click("Back to Bayes")
    assert figure(user, "Excess error") == 0 and "your threshold" not in plot.legend


def test_the_threshold_is_dragged_in_every_view(user):
    plot = start(user, "Classes on a line")
    ratio, roc, posteriors = (user.find(name, Plot) for name in ("Likelihood ratio", "ROC", "Posteriors"))
    drag(user, ratio, (4, 0), (4, 1))
    assert math.log10(value(user, "Threshold")) == approx(1, abs=0.1)
    drag(user, roc, (0.02, 0.65), (0.5, 0.99))
    assert drawn(plot, "your threshold").x[0] == approx(0, abs=0.05)
    drag(user, posteriors, (0, 0.5), (2, 0.5))
    assert drawn(plot, "your threshold").x[0] == approx(2, abs=0.1)
    enter(user, "Threshold", "1/4")
    assert "θ = 0.25" in texts(ratio)


def test_views_follow_during_a_drag_which_is_one_edit(user):
    plot = start(user, "Classes on a line")
    top, before = norm.pdf(0) / 2, figure(user, "Bayes error")
    QTest.mousePress(plot.viewport(), LEFT, NO_KEYS, plot.pixel_of((2.5, top)))
    for place in (3.5, 1.5):
        QTest.mouseMove(plot.viewport(), plot.pixel_of((place, top)))
        user.settle()
        mean = value(user, "Mean of B")
        assert mean == approx(place, abs=0.04) and figure(user, "Bayes error") == approx(norm.sf(mean / 2), abs=1e-4)
        assert f"d′ {mean:g}" in texts(user.find("ROC", Plot))
    QTest.mouseRelease(plot.viewport(), LEFT, NO_KEYS, plot.pixel_of((1.5, top)))
    user.press("Ctrl+Z")
    assert (value(user, "Mean of B"), figure(user, "Bayes error")) == (2.5, before)
    drag(user, plot, (-1, norm.pdf(1) / 2), (-2, 0.1))
    assert value(user, "Deviation of A") == approx(2, abs=0.03)


def test_priors_and_losses_are_dragged(user):
    user.click("Salmon or sea bass")
    plot = user.find("Classes and regions", Plot)
    assert figure(user, "Error") > figure(user, "Bayes error") and figure(user, "Excess risk") == 0
    turn(user, "Loss of salmon for sea bass", -40)
    assert value(user, "Loss of salmon for sea bass") == 1 and figure(user, "Excess error") == 0
    turn(user, "Prior of salmon", -20)
    assert value(user, "Prior of sea bass") == 0.5 and drawn(plot, "Bayes boundary").x[0] == approx(5.5, abs=1e-3)
    user.click("Reject at", QPoint(6, 10))
    assert "reject" in texts(plot) and figure(user, "Undecided") > 0.1
    assert "reject" in user.find("Conditional risks", Plot).legend
    drag(user, plot, (drawn(plot, "Bayes boundary").x[0], 0.2), (4.5, 0.2))
    assert value(user, "Cost of rejecting") == approx(1 / (1 + math.exp(3 / 1.44)), abs=0.01)


def test_means_ellipses_and_the_boundary_on_a_plane(user):
    plot = start(user, "Classes on a plane")
    drag(user, plot, (0, 0), (-1, 1))
    assert [value(user, f"Mean of A in {axis}") for axis in "xy"] == approx([-1, 1], abs=0.06)
    user.press("Ctrl+Z")
    drag(user, plot, (-2, 0), (-2.8, -2.8))
    assert problem(user).population.densities[0].covariance == approx(np.array([[2.46, 1.46], [1.46, 2.46]]), abs=0.2)
    user.press("Ctrl+Z")
    ends = drawn(plot, "Bayes boundary").ends[:, 0]
    drag(user, plot, tuple(ends[ends[:, 1] < -2][0]), (1, -2.5))
    assert np.hypot(*(drawn(plot, "your threshold").ends[:, 0] - (1, -2.5)).T).min() < 0.2
    maps = set()
    for shading in ("Densities", "Posteriors", "Likelihood ratio", "Conditional risk", "Regions and errors"):
        user.choose("Shading", shading)
        maps.add(next(shape for shape in plot.shapes if isinstance(shape, Picture)).pixels.tobytes())
    assert len(maps) == 5


def test_tables_are_dragged_and_typed(user):
    plot = start(user, "Discrete tables")
    assert figure(user, "Bayes error") == 0.2
    drag(user, plot, (-0.19, 0.25), (-0.19, 0.1))
    assert [value(user, f"Probability of {name} in A") for name in ("none", "low")] == approx([0.2, 0.48], abs=0.011)
    for name, share in (("none", "0.4"), ("low", "0,3"), ("medium", "0.2")):
        enter(user, f"Probability of {name} in A", share)
    assert value(user, "Probability of high in A") == 0.1 and figure(user, "Bayes error") == 0.25
    user.click(plot, plot.pixel_of((3, 0.02)))
    assert "At x = high. The decision is B" in user.panel("Decision").toPlainText()
    user.click("Remove the value")
    user.click("Sample")
    user.click("Learn")
    assert {"Naive Bayes", "share in the sample"} <= set(plot.legend)


def test_a_bad_number_or_name_changes_nothing(user):
    start(user, "Classes on a line")
    before = problem(user)
    for name, text, words in [
        ("Deviation of A", "-1", "above 0"),
        ("Prior of A", "1", "between 0 and 1"),
        ("Mean of B", "abc", "Mean of B"),
        ("Mean of B", "1/0", "fraction"),
        ("Name of class 1", "B", "name of its own"),
    ]:
        shown = user.find(name, QLineEdit).text()
        enter(user, name, text)
        assert words in user.message and problem(user) is before and user.find(name, QLineEdit).text() == shown
    enter(user, "Name of class 1", "<b>x</b>")
    assert not user.message and "<b>x</b>" in user.panel("Counts").toPlainText()


def test_more_classes_mixtures_and_shapes(user):
    plot = start(user, "Classes on a line")
    user.choose("Shape of A", "Laplace")
    assert value(user, "Scale of A") == 1 and max(drawn(plot, "A").y) == approx(0.25)
    user.click("Add a component")
    enter(user, "Weight in A", "0.8")
    assert problem(user).population.shares[:2, 0] == approx([0.8, 0.2])
    user.menu("Edit", "Add class")
    assert {"A", "B", "C"} <= set(plot.legend) and "B : the rest" in user.find("Likelihood ratio", Plot).legend
    user.click("Add class")
    assert "otherwise" in user.panel("Counts").toPlainText()
    panel = user.find("Name of class 4").parent()
    user.wait_for(lambda: not user.find("Deviation of D").visibleRegion().isEmpty())
    user.click([one for one in panel.findChildren(QToolButton) if one.accessibleName() == "Remove the class"][-1])
    assert problem(user).names == ["A", "B", "C"] and user.window.size() == QSize(1280, 720)


def test_a_boundary_learned_in_train_is_drawn_against_the_optimal_one(user, tmp_path):
    plot = start(user, "Classes on a plane")
    user.click("Sample")
    user.click("Train…")
    user.choose("Method", "Least squares")
    user.click("Run to the end")
    assert user.window.shown == "Train" and {"Bayes boundary", "boundary"} <= set(
        user.find("Feature space", Plot).legend
    )
    user.click("Decide")
    learned = drawn(plot, "Least squares")
    assert isinstance(learned, Segments) and len(learned.ends) > 20 and "Bayes boundary" in plot.legend
    lines = user.find("Learned").toPlainText().splitlines()
    error, excess = map(float, lines[lines.index("Least squares") + 1 :][:2])
    assert excess > 0 and error - excess == approx(figure(user, "Bayes error"), abs=2e-5)

    with user.giving_file(tmp_path / "lesson.pwb"):
        user.menu("File", "Save")
    user.menu("File", "New project")
    user.open(tmp_path / "lesson.pwb")
    user.click("Decide")
    assert np.allclose(drawn(plot, "Least squares").ends[0], learned.ends[0], atol=0.5)
    write_report(user.bench.document.items, "Lesson", tmp_path / "lesson.html")
    assert all(fact in (tmp_path / "lesson.html").read_text("utf-8") for fact in ("0.06811", str(error)))
    with user.giving_file(tmp_path / "lesson"):
        user.menu("File", "Export as Python")
    assert runpy.run_path(str(tmp_path / "lesson.py"))["problem"].bayes_error == approx(0.06811, abs=1e-5)
    enter(user, "Name of feature 1", "length")
    assert (
        "Least squares" not in plot.legend
        and "Least squares is not drawn. It needs 'x'" in user.find("Learned").toPlainText()
    )


def test_learning_here_takes_the_losses(user):
    user.click("Salmon or sea bass")
    user.type("20000", into="Rows to sample")
    user.click("Sample")
    user.click("Learn")
    plot = user.find("Classes and regions", Plot)
    assert drawn(plot, "Gaussian Bayes").x[0] == approx(drawn(plot, "Bayes boundary").x[0], abs=0.05)


def test_classes_from_a_model(user):
    user.click("Iris")
    user.click("Train")
    user.click("Run to the end")
    user.click("Decide")

    def answer(dialog):
        ok = dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok)
        user.wait_for(lambda: "no class distributions" in user.text_in(dialog))
        assert not ok.isEnabled()
        QTest.keyClick(user.find("Source", within=dialog), Qt.Key.Key_Up)
        user.wait_for(ok.isEnabled)
        QTest.mouseClick(ok, LEFT)

    with user.answering(answer):
        QTest.mouseClick(user.find("From a model…", QPushButton), LEFT)
    assert {"setosa", "versicolor", "virginica"} <= set(user.find("Classes and regions", Plot).legend)
    assert value(user, f"Mean of setosa in {problem(user).features[0]}") == 5.006


def test_a_curve_is_held_anywhere_and_lifted_to_change_its_prior(user):
    plot = start(user, "Classes on a line")
    drag(user, plot, (-0.55, norm.pdf(0.55) / 2), (-1.55, norm.pdf(0.55) / 2 + 0.003))
    assert (value(user, "Mean of A"), value(user, "Prior of A")) == (approx(-1, abs=0.03), 0.5)
    drag(user, plot, (2.5, norm.pdf(0) / 2), (2.55, norm.pdf(0) / 4))
    assert (value(user, "Mean of B"), value(user, "Prior of B")) == (2.5, approx(0.25, abs=0.011))


def test_densities_are_shown_without_their_priors(user):
    user.click("Salmon or sea bass")
    plot = user.find("Classes and regions", Plot)
    assert user.find("Rule in force", QLabel).text() == "Bayes rule: decide sea bass if lightness > 4.922."
    user.click("× prior", QPoint(6, 10))
    top = norm.pdf(0) / 1.2
    assert max(drawn(plot, "sea bass").y) == approx(top) and plot.view.extent.top > top
    assert plot.labels[1] == "density" and "excess error" not in plot.legend
    drag(user, plot, (7, top), (8, top))
    assert value(user, "Mean of sea bass") == approx(8, abs=0.04)


def test_the_textbook_boundary_is_typed_in_and_written_out(user):
    plot = start(user, "Classes on a plane")
    typed = {"A": ("3", "6", "sqrt(1/2)", "sqrt2"), "B": ("3", "-2", "sqrt 2", "SQRT(2)")}
    for name, numbers in typed.items():
        for field, text in zip(
            ("Mean of ? in x", "Mean of ? in y", "Deviation of ? in x", "Deviation of ? in y"), numbers, strict=True
        ):
            enter(user, field.replace("?", name), text)
    enter(user, "Correlation of B", "0")
    user.click(plot, plot.pixel_of((8, 0)))
    assert "y = 3.514 − 1.125x + 0.1875x²" in user.panel("Decision").toPlainText()


def test_a_run_that_is_watched_in_train_has_the_method_and_the_losses(user):
    user.click("Salmon or sea bass")
    user.click("Reject at", QPoint(6, 10))
    user.menu("Run", "Open the sample in Train")
    assert user.window.shown == "Train" and value(user, "Cost of rejecting") == 0.2
    user.click("Run to the end")
    user.click("Decide")
    plot = user.find("Classes and regions", Plot)
    assert drawn(plot, "Gaussian Bayes").x[::3] == approx(drawn(plot, "Bayes boundary").x[::3], abs=0.3)


def test_an_example_takes_its_notes_with_it(user):
    user.click("Salmon or sea bass")
    assert "Selling sea bass" in user.message
    user.menu("File", "New decision problem", "Discrete tables")
    assert not user.message
    assert user.find("Rule in force", QLabel).text() == "Bayes rule: decide B if x is medium or high."


def test_there_is_no_threshold_where_one_action_is_always_best(user):
    user.click("Salmon or sea bass")
    enter(user, "Loss of salmon for sea bass", "0")
    assert user.find("Threshold").text() == "–"
