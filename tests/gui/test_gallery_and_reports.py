import re
import runpy
from dataclasses import replace

import pytest
from PySide6.QtCore import QSize, QSizeF
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QLabel

from tests.core.project.test_saved_examples import finished_gallery
from tests.gui.training.trainer import Trainer
from workbench.core.gallery import GALLERY, examples
from workbench.core.project.archive import write_project
from workbench.core.project.run_item import RunItem
from workbench.gui.reports.writing import keep_headings_with_what_follows
from workbench.gui.shell import page
from workbench.gui.shell.theme import theme


def finished(example):
    items = example()
    runs = {item.name: item.open(items) for item in items.values() if isinstance(item, RunItem)}
    for run in runs.values():
        run.finish()
    return runs


@pytest.mark.parametrize("name", GALLERY)
def test_an_example_opens_with_what_to_try(user, name):
    user.click(GALLERY[name][0])
    assert user.message in [item.notes for item in user.bench.document.items.values() if item.notes]
    assert user.window.shown not in (None, "Data") and user.window.size() == QSize(1280, 720)


def test_the_notes_tell_the_truth():
    errors = {name: run.metrics()["training_errors"] for name, run in finished(examples.ten_points).items()}
    assert errors == {"Least squares": 2, "Fisher": 2, "Pocket": 1}
    assert [run.model.converged_ for run in finished(examples.xor).values()] == [False, True]
    assert all(run.model.converged_ and run.state.events > 1 for run in finished(examples.correction_rules).values())


@pytest.fixture(scope="module")
def whole_gallery(tmp_path_factory):
    items = finished_gallery()
    first = next(iter(items))
    items[first] = replace(items[first], name="<script>alert(1)</script>", notes="<b>bold</b> $title")
    path = tmp_path_factory.mktemp("report") / "gallery.pwb"
    write_project(items, path)
    return path


def test_a_report_is_one_file_with_everything_as_text(application, command, whole_gallery):
    path = whole_gallery.with_suffix(".html")
    assert command("report", whole_gallery, "--output", path)[0] == 0
    html = path.read_text("utf-8")
    assert "<script>" not in html and "&lt;b&gt;bold&lt;/b&gt; $title" in html
    assert all(source.startswith("data:image/png") for source in re.findall(r'(?:src|href)="([^"]*)', html))
    assert html.count("<img") > 20
    theme.apply("light")  # The plots that were closed must no longer listen.
    for fact in ("−3.218", "salmon 0.445", "The run stopped at its limit", "Training errors"):
        assert fact in html


def test_a_report_needs_a_known_extension(command, whole_gallery):
    code, _, errors = command("report", whole_gallery, "--output", "report.docx")
    assert code == 2 and ".html or .pdf" in errors


def test_a_pdf_report_and_a_script_from_the_window(user, tmp_path):
    user.click("Ten points")
    user.click("Run to the end")
    with user.giving_file(tmp_path / "lesson.pdf"):
        user.menu("File", "Export report")
    assert user.message == "Saved lesson.pdf." and (tmp_path / "lesson.pdf").read_bytes().count(b"/Subtype /Image") >= 3
    with user.giving_file(tmp_path / "lesson"):
        user.menu("File", "Export as Python")
    assert runpy.run_path(str(tmp_path / "lesson.py"))["run"].metrics()["training_errors"] == 2
    assert "training errors 2" in user.find("Metrics", QLabel).text()


def test_spherical_gaussians_are_drawn_to_scale_so_that_the_right_angle_shows(user):
    user.click("Three Gaussian cases")
    user.menu("Run", "Run to the end")
    view = Trainer(user, None).plot.view
    left, right, bottom, top = view.extent
    assert (right - left) / view.width == pytest.approx((top - bottom) / view.height, rel=0.16)


@pytest.mark.parametrize("lines", range(6, 16))
def test_a_heading_stays_on_the_page_of_its_table(application, lines):
    document = QTextDocument()
    document.setHtml("<p>line</p>" * lines + "<h2>Run</h2>" + page.table("Weights", ["name"], [["bias"]] * 30))
    document.setPageSize(QSizeF(400, 360))
    keep_headings_with_what_follows(document)
    boxes = [document.documentLayout().blockBoundingRect(document.find(text).block()) for text in ("Run", "bias")]
    assert boxes[0].bottom() // 360 == boxes[1].bottom() // 360


def test_page_breaks_lose_nothing_of_a_long_report(application):
    document = QTextDocument()
    tables = (page.table("Weights", ["name"], [["bias"]] * (3 + section % 7)) for section in range(120))
    document.setHtml("".join(f"<h2>Run</h2><p>words</p>{table}" for table in tables))
    document.setPageSize(QSizeF(400, 500))
    keep_headings_with_what_follows(document)
    fresh = document.clone()
    fresh.setPageSize(document.pageSize())
    assert document.pageCount() == fresh.pageCount()
    assert all(document.findBlockByNumber(number).layout().lineCount() for number in range(document.blockCount()))
