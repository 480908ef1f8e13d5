"""A run as a table: every number as CSV, or a worked solution in Markdown or LaTeX."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.files import PathLike, replacing
from workbench.core.inspection.readout import readouts
from workbench.core.linear.narration import augmented, is_wide
from workbench.core.linear.single_sample import SingleSample
from workbench.core.progress import Progress, no_progress
from workbench.core.stepping.run import Run
from workbench.core.stepping.state import Outcome, State
from workbench.core.stepping.stretch import lineage, stretches
from workbench.core.wording import listing, vector

MOST_CSV_LINES = 100_000
MOST_WORKED_LINES = 500
_MOST_WORKED_ENTRIES = 32
_CELLS_MEASURED_AT_EACH_UPDATE = 100_000


def write_trace(run: Run, path: PathLike, progress: Progress = no_progress) -> list[str]:
    """The start, each update and the last step reached. The extension picks the format. Returns any notices."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".md", ".tex"):
        raise InputError(f"{path} must end in .csv, .md or .tex.")
    most = MOST_CSV_LINES if suffix == ".csv" else MOST_WORKED_LINES
    moments = _moments(run, progress)
    if suffix == ".csv":
        text = _csv(run, islice(moments, most))
    else:
        lines = list(_worked_lines(run, (state for state, _ in islice(moments, most))))
        text = (_markdown if suffix == ".md" else _latex)(["Step", "What happens", "Calculation", "Result"], lines)
    cut_short = next(moments, None) is not None
    with replacing(path) as stream:
        stream.write(text.encode("utf-8-sig" if suffix == ".csv" else "utf-8"))
    return [f"{Path(path).name} holds the first {most:,} lines; the run has more."] if cut_short else []


def _moments(run: Run, progress: Progress) -> Iterator[tuple[State, int | None]]:
    """States, each with the dataset's row that led to it, if one alone did."""
    last, state = run.state_at(run.reached), run.state_at(0)
    yield state, None
    for stretch in stretches(run, 0, last.step, progress):
        rows = getattr(stretch, "event_rows", [None])
        for state, row in zip(stretch.event_states(), rows, strict=True):
            yield state, row
    if state.step < last.step:
        yield last, None


def _csv(run: Run, moments: Iterator[tuple[State, int | None]]) -> str:
    lines = []
    for state, row in moments:
        branch = run.branch_at(state.step)
        data = branch.data
        line = {
            "step": state.step,
            "epoch": state.epoch + (state.offset > 0),
            "row": "" if row is None else data.row_number(row),
        }
        if row is None or data.X.size <= _CELLS_MEASURED_AT_EACH_UPDATE:
            line |= run.metrics(state)
        for readout in readouts(state.parameters, data):
            # Each heading starts with our own word, so that a spreadsheet never takes one for a formula.
            names = (
                f"{readout.title.lower()}[{owner}, {entry}]" for owner in readout.owners for entry in readout.entries
            )
            line |= dict(zip(names, readout.values.ravel().tolist(), strict=True))
        lines.append(line)
    text = io.StringIO()
    writer = csv.DictWriter(text, dict.fromkeys(name for line in lines for name in line))
    writer.writeheader()
    writer.writerows(lines)
    return text.getvalue()


def _worked_lines(run: Run, states: Iterator[State]) -> Iterator[list[list[str]]]:
    """The step at which a run forks is told as its parent took it, and the fork gets a line of its own."""
    forks = sorted({branch.origin for branch in lineage(run)} - {0})
    for state in states:
        while forks and forks[0] < state.step:
            yield _worked_line(run, run.state_at(forks.pop(0)))
        if state.step in forks:
            parent = run.branch_at(state.step - 1)
            yield _worked_line(parent, parent.state_at(state.step), goes_on=True)
            yield _worked_line(run, run.state_at(forks.pop(0)))
        else:
            yield _worked_line(run, state)


def _worked_line(run: Run, state: State, goes_on: bool = False) -> list[list[str]]:
    explanation = run.explain_at(state.step)
    branch, spelt = run.branch_at(state.step), partial(vector, most=_MOST_WORKED_ENTRIES)
    result = [
        f"{owner} = {spelt(values)}" if len(readout.owners) == 1 else f"{readout.title}, {owner}: {spelt(values)}"
        for readout in readouts(state.moving, branch.data, prepared=True)
        for owner, values in zip(readout.owners, readout.values, strict=True)
    ]
    # The explanation of a wide row has x in a table, for which a cell has no room.
    presented = explanation.rows[:1] if isinstance(branch.method, SingleSample) and branch.method.per_sample else ()
    wide = [f"x = {spelt(x)}" for row in presented if is_wide(x := augmented(branch.data, row))]
    return [
        [str(state.step)],
        [explanation.sentence, *_remarks(branch, state, not goes_on and state.step == run.reached)],
        [*filter(None, [explanation.formula]), *wide, *explanation.working],
        result,
    ]


def _remarks(branch: Run, state: State, is_last: bool) -> list[str]:
    """What a reader without the window needs: what the numbers stand for, and how the run ended."""
    remarks = []
    if state.step == 0:
        remarks += [f"{step}." for step in branch.data.preparation.steps]
        for readout in readouts(state.moving, branch.data, prepared=True)[:1]:
            remarks.append(f"The entries are for {listing(readout.entries, _MOST_WORKED_ENTRIES)}.")
    if state.outcome is Outcome.CONVERGED:
        remarks.append(f"The run has {branch.method.end_name}.")
    elif state.finished:
        remarks.append(f"The run did not converge: it {state.outcome.value}.")
    elif is_last:
        remarks.append("The run is not finished.")
    return remarks


def _markdown(headings: list[str], lines: Sequence[Sequence[list[str]]]) -> str:
    def cell(parts: list[str]) -> str:
        return "<br>".join(re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(part.split())) for part in parts)

    rows = [headings, ["---"] * len(headings), *([*map(cell, line)] for line in lines)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


_LATEX_SIGNS = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
}


def _latex(headings: list[str], lines: Sequence[Sequence[list[str]]]) -> str:
    def cell(parts: list[str]) -> str:
        return r" \newline ".join(" ".join(part.split()).translate(str.maketrans(_LATEX_SIGNS)) for part in parts)

    return "\n".join(
        [
            "% Typeset with xelatex or lualatex: the symbols are Unicode.",
            r"\documentclass{article}",
            r"\usepackage[margin=15mm,landscape]{geometry}",
            r"\usepackage{fontspec,longtable}",
            r"\setmainfont{DejaVu Sans}",
            r"\begin{document}\footnotesize",
            r"\begin{longtable}{r p{.28\linewidth} p{.38\linewidth} p{.22\linewidth}}",
            rf"{' & '.join(headings)} \\ \hline \endhead",
            *(rf"{' & '.join(map(cell, line))} \\ \hline" for line in lines),
            r"\end{longtable}",
            "\\end{document}\n",
        ]
    )
