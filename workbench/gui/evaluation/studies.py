"""The learning curve and the sweep, which need further training and so are made on request."""

from collections.abc import Callable

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import InputError
from workbench.core.evaluation.candidates import settings_text
from workbench.core.evaluation.results import Evaluation, Result
from workbench.core.evaluation.words import percent
from workbench.core.stepping.settings import setting_text
from workbench.core.wording import number
from workbench.gui.evaluation.desk import Desk
from workbench.gui.evaluation.view import Chart, ChartView, cell_extent, cell_ticks, shaded_cells
from workbench.gui.plots.shapes import Area, Bars, Line, Marks, Shape, Text
from workbench.gui.plots.viewport import Extent
from workbench.gui.shell.widgets import button


class _Measure:
    """Mean losses are shown as error rates unless errors have been given costs."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._costs = evaluation.has_losses
        self.label, self.scale = ("cost a row", 1) if self._costs else ("error, %", 100)

    def text(self, loss: float) -> str:
        return f"cost {number(loss, 3)}" if self._costs else f"{percent(loss)} error"


class LearningView(ChartView):
    title = "Learning"
    purpose = "Whether more rows would help will show here."

    def __init__(self, desk: Desk) -> None:
        self._button = button("Measure the curve", "Train on growing shares of each fold", desk.measure_learning_curve)
        super().__init__(desk, self._button)

    def offers_more(self) -> bool:
        self._button.show()
        return self.desk.result is not None

    def present(self, found: Chart) -> None:
        super().present(found)
        self._button.hide()

    @staticmethod
    def measure(evaluation: Evaluation, result: Result) -> Chart:
        if result.learning is None:
            raise InputError(
                f"Would more rows help {result.name}? A learning curve trains it on growing shares of them."
            )
        measure, (rows, *losses) = _Measure(evaluation), result.learning
        training, test, low, high = (measure.scale * values for values in losses)
        shapes: list[Shape] = [
            Area([*rows, *rows[::-1]], [*low, *high[::-1]], colour="accent", alpha=0.13, label="95% interval")
        ]
        for values, colour, name in ((training, "warning", "training rows"), (test, "accent", "unseen rows")):
            shapes += [Line(rows, values, 2, colour=colour, label=name), Marks(rows, values, size=7, colour=colour)]
        remarks = [
            f"{size:,.0f} rows: {measure.text(unseen)} on unseen rows, {measure.text(seen)} in training"
            for size, seen, unseen in zip(rows, *losses[:2], strict=True)
        ]
        extent = Extent.around([0, *rows], [0, *training, *high])
        caption = "More rows help while the curve for unseen rows still falls."
        return Chart(shapes, extent, ("training rows", measure.label), caption, np.column_stack([rows, test]), remarks)


class SweepView(ChartView):
    title = "Sweep"
    purpose = "How a method's settings change its error will show here."

    def __init__(self, desk: Desk, ask: Callable[[], object]) -> None:
        super().__init__(desk, button("Sweep…", "Try several values of one or two settings", ask))

    def offers_more(self) -> bool:
        return self.desk.result is not None

    @staticmethod
    def measure(evaluation: Evaluation, result: Result) -> Chart:
        if result.sweep is None:
            raise InputError(f"Which settings suit {result.name}? A sweep tries several values of one or two.")
        measure, losses, entrant = _Measure(evaluation), result.sweep, result.candidate
        names, values = list(entrant.grid), [[*map(setting_text, tried)] for tried in entrant.grid.values()]
        remarks = [
            f"{settings_text(tried)}: {measure.text(loss)}"
            for tried, loss in zip(entrant.combinations, losses, strict=True)
        ]
        honest, best = float(evaluation.losses(result).mean()), int(losses.round(12).argmin())
        caption = f"Best here: {remarks[best]}. Tuned inside the folds, expect {measure.text(honest)}."
        if len(names) == 2:
            shapes, points = _grid(measure.scale * losses.reshape(len(values[0]), -1), best)
            extent, ticks = cell_extent(*map(len, values)), (cell_ticks(values[1], 10), cell_ticks(values[0], 14, -1))
            return Chart(shapes, extent, (names[1], names[0]), caption, points, remarks, ticks)
        places, heights, level = np.arange(len(losses)), measure.scale * losses, measure.scale * honest
        interval = evaluation.design.mean_interval(evaluation.losses(result), evaluation.costs(result).loss)
        low, high = measure.scale * np.array(interval)
        shapes = [
            Bars(-1, len(places), low, high, colour="warning", alpha=0.09),
            Line([-1, len(places)], [level, level], 1.2, dashed=True, colour="warning", label="tuned, 95%"),
            Line(places, heights, 2, colour="accent", label="each value"),
            Marks(places, heights, size=7, colour="accent"),
            Marks(best, heights[best], "diamond", 11, colour="good", label="best here"),
        ]
        extent, across = Extent.around(places, [*heights, low, high], 0.1), cell_ticks(values[0], 12)
        return Chart(
            shapes,
            extent,
            (names[0], measure.label),
            caption,
            np.column_stack([places, heights]),
            remarks,
            (across, None),
        )


def _grid(losses: Floats, best: int) -> tuple[list[Shape], Floats]:
    points = np.array([[place, -line] for line, place in np.ndindex(losses.shape)], np.float64)
    merit = (losses.max() - losses) / (np.ptp(losses) or 1)
    shapes = shaded_cells(np.maximum(merit**2, 0.01), "accent")
    if max(losses.shape) <= 10:
        shapes += [Text(x, y, number(loss, 3)) for (x, y), loss in zip(points, losses.flat, strict=True)]
    across, up = points[best]
    return [*shapes, Marks(across + 0.36, up, "diamond", 9, colour="good", label="best here")], points
