import time

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QComboBox, QLabel, QListWidget, QPushButton, QSlider, QTextBrowser

from tests.gui.training.trainer import SQUARE, XOR
from workbench import Perceptron
from workbench.core.bayes.neighbours import Windows
from workbench.core.progress import pulse
from workbench.gui.plots.plot import Plot


@pytest.fixture
def square(trainer, user):
    """The corrections fall at steps 1, 3, 5, 7 and 9, to rows 1, 3, 1, 3 and 1."""
    trainer.open(SQUARE)
    user.click("Textbook", QPoint(8, 8))
    assert "Scaled" not in user.text_in(user.panel("Method"))
    user.settle()


def endless(*_):
    while True:
        pulse()
        time.sleep(0.01)


def step(trainer):
    return int(trainer.shown("Position").split()[1].replace(",", ""))


def test_a_breakpoint_on_a_point_stops_in_both_directions(trainer, user, square):
    user.right_click(trainer.plot, trainer.plot.pixel_of((1, 0)), "Break when row 3 causes")
    assert user.find("Breakpoints", QListWidget).item(0).text() == "When row 3 causes an update"
    visited = []
    for button in ("Continue", "Continue", "Back"):
        user.click(button)
        visited.append(step(trainer))
    assert visited == [3, 7, 3]
    assert "Stopped: When row 3" in trainer.page("This step")


def test_playing_stops_at_a_breakpoint_from_the_form(trainer, user, square):
    user.panel("Breakpoints")
    user.type("six", into="Step, row or value")
    user.click("Add")
    assert "Type the step as a number" in user.text_in(user.panel("Breakpoints"))
    user.type("2", into="Step, row or value")
    user.click("Add")
    user.click("Play")
    user.wait_for(lambda: user.find("Play").text() == "Play")
    assert step(trainer) == 2


def test_a_breakpoint_on_a_curve(trainer, user, square):
    curve = user.find("Curve 1")
    user.right_click(curve, curve.pixel_of((6, 1)), "Break when training errors get worse")
    user.press("F5")
    assert step(trainer) == 7


def test_a_changed_setting_forks_and_the_two_can_be_compared(trainer, user, square):
    user.click("Step")
    user.click("Step")
    user.type("10", into="Rate ρ")
    user.click("Fork here")
    assert trainer.project[1:] == ["Perceptron", "Rate ρ = 10 at step 2"]
    user.click("Step")
    assert "(−10, 0, −9)" in trainer.page("This step")
    user.popup(user.find("Compare", QPushButton), "Perceptron")
    assert "Perceptron" in trainer.plot.legend and "Perceptron" in user.find("Curve 1").legend
    user.popup(user.find("Compare", QPushButton), "Side by side")
    assert "Perceptron" not in trainer.plot.legend and "wrong" in user.find("Compared run").legend
    user.menu("Edit", "Undo Fork")
    assert trainer.project[1:] == ["Perceptron"] and step(trainer) == 2


def test_dragging_the_boundary_makes_one_fork(trainer, user, square):
    user.click("Run to the end")
    plot = trainer.plot
    user.drag(plot, plot.pixel_of((0.5, 0.5)), plot.pixel_of((0.6, 0.5)), plot.pixel_of((0.8, 0.5)))
    np.testing.assert_allclose(trainer.drawn("boundary").ends[..., 0], 0.8, atol=0.01)
    assert len(trainer.project) == 3 and trainer.project[2].startswith("Weights set by hand")
    user.press("Ctrl+Z")
    np.testing.assert_allclose(trainer.drawn("boundary").ends[..., 0], 0.5, atol=0.01)


def test_dragging_a_centre(trainer, user):
    trainer.open("x,y\n0,0.5\n1,0\n0.5,1\n10,10.5\n11,10\n10.5,11\n5,0.5\n6,0\n")
    plot, goal = trainer.plot, (2, 8)
    user.drag(plot, plot.pixel_of(trainer.marks("centre")[0]), plot.pixel_of(goal))
    np.testing.assert_allclose(trainer.marks("centre")[0], goal, atol=0.1)


def test_live_mode_trains_again_as_a_point_or_a_slider_is_dragged(trainer, user, square):
    user.click("Live", QPoint(8, 8))
    plot = trainer.plot
    user.drag(plot, plot.pixel_of((0, 1)), plot.pixel_of((0.4, 1)), plot.pixel_of((0.75, 1)))
    assert trainer.shown("Outcome") == "Converged"
    np.testing.assert_allclose(trainer.marks("plus"), [[0, 0], [0.75, 1]], atol=0.02)
    slider = user.find("Rate ρ slider", QSlider)
    user.drag(slider, QPoint(round(slider.width() * 0.64), slider.height() // 2), QPoint(10, slider.height() // 2))
    assert len(trainer.project) == 3 and "Rate ρ" in trainer.project[2] and "row 2 moved" in trainer.project[2]
    assert trainer.shown("Outcome") == "Converged"


def test_xor_is_diagnosed_and_a_remedy_cures_it(trainer, user):
    trainer.open(XOR)
    user.click("Run to the end")
    assert trainer.shown("Outcome").startswith("Did not converge")
    user.panel("State")
    user.click("Why?")
    panel = user.panel("Diagnosis")
    assert "separa" in user.text_in(panel) and len(trainer.marks("evidence")) == 4
    user.click(
        next(
            button
            for button in panel.findChildren(QPushButton)
            if "product" in button.text().lower() or "degree" in button.text().lower()
        )
    )
    assert trainer.shown("Outcome") == "Converged" and len(trainer.project) == 3


def test_the_event_log_jumps_to_its_steps(trainer, user, square):
    user.click("Step")
    assert "Step 9" in trainer.page("Events")
    page = user.find("Events", QTextBrowser)
    cursor = page.document().find("Step 3")
    cursor.movePosition(QTextCursor.MoveOperation.Left, n=1)
    user.click(page, page.cursorRect(cursor).center() + QPoint(8, 0))
    assert step(trainer) == 3


def test_clicking_a_point_tells_its_history(trainer, user, square):
    user.click(trainer.plot, trainer.plot.pixel_of((1, 0)))
    assert "Row 3 (minus)" in trainer.page("Row") and "2 of 5 corrections" in trainer.page("Row")


def test_other_axes(trainer, user):
    trainer.sample("Iris")
    user.choose("Horizontal axis", "Fisher axis 1")
    user.choose("Vertical axis", "Principal axis 2")
    assert trainer.plot.labels == ("Fisher axis 1", "Principal axis 2")
    setosa, virginica = (trainer.marks(name)[:, 0] for name in ("setosa", "virginica"))
    assert abs(setosa.mean() - virginica.mean()) > 10 * setosa.std()


def test_a_trace_and_an_animation_are_exported(trainer, user, square, tmp_path):
    user.click("Run to the end")
    with user.giving_file(tmp_path / "solution.md"):
        user.menu("File", "Export trace")
    assert "(−2, 0, 1)" in (tmp_path / "solution.md").read_text("utf-8")
    with user.giving_file(tmp_path / "film"):
        user.menu("File", "Export animation")
    with Image.open(tmp_path / "film.gif") as film:
        assert (film.n_frames, film.size) == (7, (720, 480))


@pytest.mark.parametrize(("name", "sign"), [("a.png", b"PNG"), ("a.svg", b"plus"), ("a.pdf", b"%PDF")])
def test_a_plot_is_exported(trainer, user, square, tmp_path, name, sign):
    with user.giving_file(tmp_path / name):
        user.right_click(trainer.plot, trainer.plot.pixel_of((0.3, 0.3)), "Export picture")
    assert sign in (tmp_path / name).read_bytes()


def test_the_steps_in_the_event_log_each_take_one_line(trainer, user, square):
    user.click("Step")
    trainer.page("Events")
    block = user.find("Events", QTextBrowser).document().find("Step 3").block()
    assert block.layout().lineCount() == 1


def test_the_textbook_switch_forks_a_run_at_its_start(trainer, user):
    trainer.open(SQUARE)
    user.click("Run to the end")
    user.click("Textbook", QPoint(8, 8))
    assert trainer.project[1:] == ["Perceptron", "Textbook"] and step(trainer) == 0
    user.click("Run to the end")
    assert trainer.page("This step").split()[-6:] == ["x", "−2", "y", "0", "bias", "1"]


def test_a_fork_shows_the_weights_that_it_begins_with(trainer, user, square):
    user.click("Step")
    user.right_click(trainer.plot, trainer.plot.pixel_of((1, 1)), "Fork without row 4")
    assert trainer.project[2] == "Row 4 removed at step 1"
    assert trainer.page("This step").split()[-6:] == ["x", "0", "y", "0", "bias", "1"]


def test_a_diagnosis_can_be_cancelled_and_asked_for_again(trainer, user, monkeypatch):
    trainer.open(XOR)
    user.panel("State")
    user.click("Run to the end")

    with monkeypatch.context() as patch:
        patch.setattr(Perceptron, "diagnose", endless)
        QTest.mouseClick(user.find("Why?"), Qt.MouseButton.LeftButton)
        user.wait_for(
            lambda: any(b.isVisible() and b.text() == "Cancel" for b in user.window.findChildren(QPushButton))
        )
        user.click("Cancel")
    assert "cancelled" in user.text_in(user.panel("Diagnosis"))
    user.click("Diagnose again")
    assert "not separable" in user.text_in(user.panel("Diagnosis"))


def test_a_slow_view_withdraws_the_old_numbers_and_one_cancel_stops_every_view(trainer, user, monkeypatch):
    trainer.open(XOR)
    user.menu("View", "Large plot")  # The curves would work ahead.
    user.choose("Method", "Parzen windows")
    metrics, plot = user.find("Metrics"), user.find("Feature space", Plot)
    assert "training errors 2" in metrics.text()

    with monkeypatch.context() as patch:
        patch.setattr(Windows, "log_likelihoods", endless)
        QTest.mouseClick(user.find("Run to the end"), Qt.MouseButton.LeftButton)
        user.wait_for(lambda: metrics.text() == plot.message == "Working…")
        user.click("Cancel")
    assert metrics.text().startswith("Cancelled")
    assert plot.message.startswith("Cancelled")
    user.press("Left")
    assert "training errors" in metrics.text()
    assert not plot.message


@pytest.mark.parametrize(("typed", "chosen"), [("svm", "Support vector machine"), ("least sq", "Least squares")])
def test_the_methods_are_searched_by_typing(trainer, user, typed, chosen):
    trainer.sample("Iris")
    box = user.find("Method", QComboBox)
    user.click(box)
    QTest.keyClicks(box.view(), typed)
    assert box.view().isRowHidden(box.findText("Pocket"))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    user.settle()
    assert box.currentText() == trainer.shown("Outcome") == chosen


def test_a_search_that_finds_nothing_changes_nothing(trainer, user):
    trainer.sample("Iris")
    box = user.find("Method", QComboBox)
    user.click(box)
    QTest.keyClicks(box.view(), "zzz")
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    box.hidePopup()
    user.settle()
    assert box.currentText() == trainer.shown("Outcome") == "Perceptron"


def test_the_plot_is_enlarged_alone_and_beside_the_weight_space(trainer, user, square):
    usual, small = trainer.plot.size(), user.find("Weight space", Plot).height()
    user.popup(user.find("Enlarge"), "Plot alone")
    assert trainer.plot.height() > 1.5 * usual.height()
    user.popup(user.find("Enlarge"), "Plot beside Weight space")
    user.click("Step")
    weights = user.find("Weight space", Plot)
    assert weights.height() > 2 * small and "path" in weights.legend
    user.menu("View", "Large plot")
    assert trainer.plot.width() == usual.width() and user.find("Curve 1").legend == ["training"]


def test_curves_that_have_no_room_are_behind_tabs(trainer, user, square):
    tabs = user.find("Curve shown")
    assert user.find("Curve 1").width() > 300
    user.click(tabs, tabs.tabRect(1).center())
    assert user.find("Curve 2").labels == ("step", "criterion")


def test_an_automatic_rate_is_told_and_has_a_slider_and_a_growing_criterion_is_drawn_in_powers(trainer, user):
    trainer.sample("Iris")
    user.choose("Method", "LMS (Widrow–Hoff)")
    assert "Automatic: rate ρ = 0.002 and at most 1,000 epochs." in trainer.page("This step")
    slider = user.find("Rate ρ slider", QSlider)
    user.drag(slider, QPoint(5, slider.height() // 2), QPoint(slider.width() - 3, slider.height() // 2))
    user.click("Run to the end")
    assert "overflowed" in trainer.shown("Outcome") and trainer.shown("Metrics") == "The model is of no use."
    tabs = user.find("Curve shown")
    user.click(tabs, tabs.tabRect(1).center())
    assert 100 < user.find("Curve 2").view.extent.top < 400


def test_a_plot_that_was_panned_offers_the_way_back(trainer, user, square):
    plot, home = trainer.plot, trainer.plot.view.extent
    user.drag(plot, plot.pixel_of((0.3, 0.5)), plot.pixel_of((0.5, 0.5)), plot.pixel_of((0.8, 0.5)))
    assert plot.view.extent != home
    user.click("Fit to data")
    np.testing.assert_allclose(plot.view.extent, home)


def test_the_curves_follow_the_first_steps_of_a_long_run_up_close(trainer, user):
    trainer.open(XOR)
    user.click("Run to the end")
    curve = user.find("Curve 1")
    assert curve.view.extent.right > 4000
    user.click("Go to the start")
    for _ in range(3):
        user.click("Step")
    assert curve.view.extent.right < 100
    assert [*next(shape for shape in curve.shapes if shape.label == "training").x] == [0, 1, 2, 3]


def test_the_evidence_has_a_switch_that_shows_whether_it_is_ringed(trainer, user):
    trainer.open(XOR)
    user.click("Run to the end")
    proof, cycle, *_ = user.panel("Diagnosis").findChildren(QCheckBox)
    assert (proof.text(), proof.isChecked(), cycle.isChecked()) == ("Ring the evidence (4 rows)", True, False)
    user.click(proof, QPoint(8, 8))
    assert not proof.isChecked() and "evidence" not in [shape.label for shape in trainer.plot.shapes]


def test_a_method_that_accepts_errors_is_one_click_away(trainer, user):
    trainer.open(XOR)
    user.click("Textbook", QPoint(8, 8))
    user.click("Try Pocket instead")
    assert trainer.project[1:] == ["Perceptron", "Pocket"] and step(trainer) > 0
    assert "Scaled" not in user.text_in(user.panel("Method"))


def test_a_line_of_working_never_breaks_within_a_vector(trainer, user):
    trainer.open("x,y,kind\n0.31,7.7,a\n1.93,2.1,b\n5.17,3.3,a\n2.71,9.4,b\n")
    user.click("Step")
    user.click("Step")
    block, lines = user.find("This step", QTextBrowser).document().begin(), []
    while block.isValid():
        wrapped = map(block.layout().lineAt, range(block.layout().lineCount()))
        lines += [block.text()[line.textStart() :][: line.textLength()].strip() for line in wrapped]
        block = block.next()
    assert any(line.startswith("=") for line in lines)
    assert all(line.count("(") == line.count(")") for line in lines)


def test_the_outcome_leaves_out_what_it_has_no_room_for(trainer, user):
    trainer.open(XOR)
    user.click("Run to the end")
    user.click("Live", QPoint(8, 8))
    metrics = user.find("Metrics", QLabel)
    assert metrics.text().startswith("training errors")
    assert metrics.fontMetrics().horizontalAdvance(metrics.text()) <= metrics.width()


def test_the_history_of_a_row_follows_a_long_run_to_its_end(trainer, user):
    trainer.open(XOR)
    user.click("Run to the end")
    user.click(trainer.plot, trainer.plot.pixel_of((1, 0)))
    assert "Red where wrong, in steps 0 to 4,000" in trainer.page("Row") and "Step 3,99" in trainer.page("Row")
    page = user.find("Row", QTextBrowser)
    cursor = page.document().find("|")
    user.click(page, page.cursorRect(cursor).center() - QPoint(2, 0))
    assert step(trainer) == 0 and "Step 3,99" not in trainer.page("Row")


def test_a_finished_run_is_compared_with_the_end_of_a_longer_one(trainer, user):
    user.click("Ten points")
    user.click("Run to the end")
    user.popup(user.find("Compare", QPushButton), "Pocket")
    user.popup(user.find("Compare", QPushButton), "Side by side")
    text = user.text_in(user.window)
    assert "Finished · training errors 2" in text and "Pocket\nDid not converge · training errors 1" in text


def test_the_last_run_does_not_stand_for_one_that_is_slow_to_come(trainer, user, square, monkeypatch):
    user.click("Run to the end")
    monkeypatch.setattr(Perceptron, "start", endless)
    QTest.mouseClick(user.find("New run", QPushButton), Qt.MouseButton.LeftButton)
    user.wait_for(lambda: trainer.shown("Outcome") == "No run")
    user.click("Cancel")


def test_the_first_errors_do_not_flatten_the_curve_of_a_long_run(trainer, user):
    trainer.sample("Breast cancer")
    assert user.find("Curve 1").view.extent.top > 200
    user.click("Run to the end")
    assert user.find("Curve 1").view.extent.top < 80


def test_the_diagnosis_says_why_it_waits_during_play(trainer, user):
    trainer.open(XOR)
    panel = user.panel("Diagnosis")
    QTest.mouseClick(user.find("Play", QPushButton), Qt.MouseButton.LeftButton)
    user.wait_for(lambda: step(trainer) > 1 and "Pause to see this" in user.text_in(panel))
    user.press("Space")


def test_a_dragged_boundary_leaves_a_trace_of_where_it_was(trainer, user, square):
    for _ in range(9):
        user.click("Step")
    user.drag(trainer.plot, *(trainer.plot.pixel_of((x, 0.5)) for x in (0.5, 0.6, 0.8)))
    np.testing.assert_allclose(trainer.drawn("previous").ends[..., 0], 0.5, atol=0.01)
