"""A run cut into short stretches, each of which knows what happened in it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.core.arrays import Floats, Integers
from workbench.core.progress import Progress, pulsing
from workbench.core.stepping.parameters import Hyperplanes
from workbench.core.stepping.state import EventLog, State

if TYPE_CHECKING:
    from workbench.core.stepping.run import Run

_FIRST_STEPS = 256
_MOST_STEPS = 1 << 17
_MOST_LOGGED_WEIGHTS = 1 << 21


class Stretch:
    """One step of any method. The steps are those after `first`, up to and including `last`."""

    def __init__(self, branch: "Run", first: State, last: State) -> None:
        self.branch, self.first, self.last = branch, first, last

    @property
    def event_steps(self) -> Integers:
        return self._last_step_if(self.last.events > self.first.events)

    def steps_involving(self, row: int) -> Integers:
        """The events in which a row of the dataset took part."""
        method, data = self.branch.method, self.branch.data
        return self._last_step_if(len(self.event_steps) > 0 and method.involves(self.first, self.last, data, row))

    def verdicts(self, row: int) -> tuple[Integers, Integers]:
        """Steps, starting with `first`, and the row's class or cluster as of each."""
        return self._verdicts_in([self.first, self.last], row)

    def event_states(self) -> Iterator[State]:
        yield self.last

    def _verdicts_in(self, states: Iterable[State], row: int) -> tuple[Integers, Integers]:
        method: Any = self.branch.method
        steps, verdicts = np.transpose([(state.step, method.verdict(state, self.branch.data, row)) for state in states])
        return steps, verdicts

    def _last_step_if(self, condition: bool) -> Integers:
        return np.array([self.last.step] if condition else [], np.int64)


class LoggedStretch(Stretch):
    """Many steps of a per-sample method, examined through the kernel's log. Valid until the next one is made."""

    def __init__(self, branch: "Run", first: State, last: State, log: EventLog, progress: Progress) -> None:
        super().__init__(branch, first, last)
        self._log, self._progress = log, progress

    @property
    def event_steps(self) -> Integers:
        return self._log.steps[: self._log.count]

    @property
    def event_rows(self) -> Integers:
        return self._log.rows[: self._log.count]

    @property
    def weights(self) -> Floats:
        """(events + 1, planes, features + 1): the hyperplanes at first, and after each event."""
        start = self._planes.weights
        return np.concatenate([start[np.newaxis], self._log.weights[: self._log.count].reshape(-1, *start.shape)])

    def steps_involving(self, row: int) -> Integers:
        return self.event_steps[self.event_rows == row]

    def verdicts(self, row: int) -> tuple[Integers, Integers]:
        if not isinstance(self.first.moving, Hyperplanes):  # Then a row changes only by its own events.
            return self._verdicts_in(chain([self.first], self._states_at(self.steps_involving(row))), row)
        point, start = np.append(self.branch.data.X[row], 1.0), self._planes.weights
        later = self._log.weights[: self._log.count].reshape(-1, len(point)) @ point
        scores = np.append(start @ point, later).reshape(-1, len(start))
        return np.append(self.first.step, self.event_steps), self._planes.decide(scores)

    def event_states(self) -> Iterator[State]:
        return self._states_at(self.event_steps)

    def _states_at(self, steps: Integers) -> Iterator[State]:
        state = self.first
        for step in steps.tolist():
            self._progress(None, "Replaying")
            state = self.branch.method.advance(state, self.branch.data, step - state.step)
            yield state

    @property
    def _planes(self) -> Hyperplanes:
        assert isinstance(self.first.moving, Hyperplanes)
        return self.first.moving


def stretches(
    run: "Run",
    start: int,
    stop: float,
    progress: Progress,
    *,
    with_weights: bool = False,
    by_epoch: bool = False,
) -> Iterator[Stretch]:
    """The steps after `start` up to `stop`. With `by_epoch`, no stretch runs past the end of an epoch."""
    state = run.state_at(start, progress)
    while state.step < stop:
        branch = run.branch_at(state.step)
        leaves_at = min([stop, *(fork.origin for fork in lineage(run) if fork.origin > state.step)])
        yield from _branch_stretches(branch, state, leaves_at, progress, with_weights, by_epoch)
        if leaves_at >= stop:
            return
        state = run.state_at(leaves_at)


def lineage(run: "Run | None") -> Iterator["Run"]:
    while run:
        yield run
        run = run.parent


def _branch_stretches(
    branch: "Run", state: State, stop: float, progress: Progress, with_weights: bool, by_epoch: bool
) -> Iterator[Stretch]:
    method, data, log = branch.method, branch.data, None
    if method.per_sample:
        width = state.moving.weights.size if with_weights and isinstance(state.moving, Hyperplanes) else 0
        log = EventLog(max(1, min(_MOST_STEPS, _MOST_LOGGED_WEIGHTS // max(1, width))), width)
    size = _FIRST_STEPS
    while state.step < stop and not state.finished:
        doing = "Training" if state.step >= branch.reached else "Replaying"
        if log is None:
            with pulsing(progress, None, doing):
                stretch = Stretch(branch, state, method.advance(state, data, 1))
        else:
            progress(None, doing)
            limits = [size, len(log.steps), stop - state.step]
            if state.step + size > branch.reached:
                limits.append(branch.history.steps_to_checkpoint(state))
            if by_epoch:
                limits.append(method.epoch_length(data) - state.offset)
            stretch = LoggedStretch(branch, state, method.advance(state, data, int(min(limits)), log), log, progress)
            size = min(size * 4, _MOST_STEPS)
        state = stretch.last
        branch.remember(state)
        yield stretch
