"""A node's numbers as the rows and columns that are typed into, whatever the kind of its distribution."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.core.arrays import Floats, Mask
from workbench.core.errors import InputError
from workbench.core.networks.distributions import Deterministic, Distribution, FullTable, NoisyMax
from workbench.core.networks.editing.arcs import no_effect, shape_of
from workbench.core.networks.editing.nodes import with_nodes
from workbench.core.networks.editing.numbers import exact_text, parse_grid, split_grid
from workbench.core.networks.editing.states import UNDECIDED
from workbench.core.networks.evidence import in_state
from workbench.core.networks.model import ROW_TOLERANCE, Network, Node
from workbench.core.wording import count

LEAK = ("Leak", "no cause")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A column for each state. A row for each combination of the parents' states, the last parent changing fastest.

    A noisy-MAX node has a row for each state of each parent instead, and a last row for the leak.
    """

    network: Network
    node: Node

    @property
    def noisy(self) -> bool:
        return isinstance(self.node.distribution, NoisyMax)

    @property
    def deterministic(self) -> bool:
        return isinstance(self.node.distribution, Deterministic)

    @cached_property
    def values(self) -> Floats:
        if isinstance(distribution := self.node.distribution, NoisyMax):
            return np.vstack([*distribution.links, distribution.leak])
        return self.node.table.reshape(-1, len(self.node.states))

    @cached_property
    def sums(self) -> Floats:
        # Several times faster than `sum` along so short an axis.
        return np.einsum("ij->i", self.values)

    @cached_property
    def faulty(self) -> Mask:
        return np.abs(self.sums - 1) > ROW_TOLERANCE

    def support(self, row: int) -> float | None:
        """In a learned table, the number of cases behind the row."""
        distribution = self.node.distribution
        if isinstance(distribution, FullTable) and distribution.support is not None:
            return float(np.asarray(distribution.support).flat[row])
        return None

    @cached_property
    def parents(self) -> tuple[str, ...]:
        return tuple(self.network.shown_name(parent) for parent in self.node.parents)

    @property
    def headings(self) -> tuple[str, ...]:
        """Of the columns that say what each row is for."""
        return ("Cause", "State") if self.noisy else self.parents

    @cached_property
    def _causes(self) -> list[tuple[str, str]]:
        return [(parent, state) for parent in self.node.parents for state in self.network.states(parent)] + [LEAK]

    def label(self, row: int, level: int) -> tuple[str, range]:
        """What the row is for under one heading, and the run of rows that share that label."""
        if self.noisy:
            if level == 1 or row == len(self._causes) - 1:
                return self._causes[row][level], range(row, row + 1)
            parent, state = self._causes[row]
            states = self.network.states(parent)
            first = row - states.index(state)
            return self.network.shown_name(parent), range(first, first + len(states))
        run = math.prod(self.node.table.shape[level + 1 : -1])
        states = self.network.states(self.node.parents[level])
        return states[row // run % len(states)], range(row - row % run, row - row % run + run)

    def condition(self, row: int) -> str:
        """`Season = winter, Place = north`."""
        if self.noisy:
            return "the leak" if row == len(self._causes) - 1 else f"{in_state(*self._causes[row])} alone"
        return ", ".join(in_state(parent, self.label(row, level)[0]) for level, parent in enumerate(self.node.parents))

    @cached_property
    def placeholders(self) -> Mask:
        """The rows of an unfilled table that nobody has set."""
        if not self.node.unfilled:
            return np.zeros(len(self.values), dtype=bool)
        uniform, distribution = np.ptp(self.values, axis=1) == 0, self.node.distribution
        settled = distribution.settled if isinstance(distribution, FullTable) else None
        return uniform if settled is None else uniform & ~settled.ravel()

    def holding(self, entries: Floats) -> Network:
        """The network with these numbers in the sheet. A cell that is NaN here stays as it is."""
        given = ~np.isnan(entries)
        values, open_rows = np.where(given, entries, self.values), self.placeholders.copy()
        open_rows[np.flatnonzero(given) // given.shape[1]] = False
        if np.array_equal(values, self.values) and np.array_equal(open_rows, self.placeholders):
            return self.network
        shape = shape_of(self.network, (*self.node.parents, self.node.name))
        changed: Distribution
        if self.noisy:
            *links, leak = np.split(self._balanced(values), np.cumsum(shape[:-1], dtype=int))
            changed = NoisyMax(tuple(links), leak[0])
        elif self.deterministic:
            if not np.isin(values, (0, 1)).all() or (values.sum(axis=1) > 1).any():
                raise InputError("A deterministic node has one outcome in each row. Make it a full table first.")
            changed = Deterministic(np.where(values.any(axis=1), values.argmax(axis=1), UNDECIDED).reshape(shape[:-1]))
        else:
            changed = FullTable(values.reshape(shape), settled=(~open_rows).reshape(shape[:-1]))
        unfilled = bool(open_rows.any())
        return with_nodes(self.network, [replace(self.node, distribution=changed, unfilled=unfilled)])

    def _balanced(self, values: Floats) -> Floats:
        """In a noisy-MAX node the last state, no effect, takes what a change to the others leaves of 1."""
        changed = values != self.values
        following = changed.any(axis=1) & ~changed[:, -1]
        rest = (1 - values[:, :-1].sum(axis=1)).round(15).clip(0)
        return np.column_stack([values[:, :-1], np.where(following, rest, values[:, -1])])

    def as_text(self, decimal_mark: str = ".") -> str:
        """The whole sheet with its headings and labels, for a spreadsheet."""
        lines = [(*self.headings, *self.node.states)]
        for row, numbers in enumerate(self.values.tolist()):
            labels = (self.label(row, level)[0] for level in range(len(self.headings)))
            lines.append((*labels, *(exact_text(number).replace(".", decimal_mark) for number in numbers)))
        words = len(self.headings)
        return "".join(
            "\t".join(_inert(cell) if row == 0 or place < words else cell for place, cell in enumerate(line)) + "\n"
            for row, line in enumerate(lines)
        )

    def pasted(self, text: str, chosen: Mask) -> Floats:
        """A range set down at the first chosen cell, with NaN all around. It repeats to fill a larger choice."""
        cells = split_grid(text)
        if cells and [cell.lstrip("'") for cell in cells[0]] == [*self.headings, *self.node.states]:
            cells = [row[len(self.headings) :] for row in cells[1:]]
        block = parse_grid(cells)
        rows, columns = np.flatnonzero(chosen.any(axis=1)), np.flatnonzero(chosen.any(axis=0))
        if len(rows) % block.shape[0] or len(columns) % block.shape[1]:
            top, left = (0, 0) if block.shape == self.values.shape else (rows[0], columns[0])
            rows = rows if len(rows) % block.shape[0] == 0 else top + np.arange(block.shape[0])
            columns = left + np.arange(block.shape[1])
        if rows[-1] >= len(self.values) or columns[-1] >= len(self.node.states):
            raise InputError(
                f"Nothing was pasted: {count(block.shape[0], 'row')} of {count(block.shape[1], 'number')} "
                "do not fit from this cell on."
            )
        entries = np.full(self.values.shape, np.nan)
        entries[np.ix_(rows, columns)] = np.tile(block, (len(rows) // block.shape[0], len(columns) // block.shape[1]))
        return entries


def _inert(label: str) -> str:
    """A label that a spreadsheet will not take for a formula."""
    plain = " ".join(label.split())
    return f"'{plain}" if plain.startswith(("=", "+", "-", "@", '"')) else plain


def as_full_table(network: Network, name: str) -> Network:
    node = network.node(name)
    return with_nodes(network, [replace(node, distribution=FullTable(node.table))])


def as_deterministic(network: Network, name: str) -> Network:
    """Each row's likeliest state becomes certain."""
    node = network.node(name)
    return with_nodes(network, [replace(node, distribution=Deterministic(np.asarray(node.table.argmax(axis=-1))))])


def as_noisy_max(network: Network, name: str) -> Network:
    """Read each cause's effect from the rows where it acts alone. A parent's last state is taken as its absence."""
    node = network.node(name)
    shape = node.table.shape
    if node.unfilled and not np.ptp(node.table):
        links = [no_effect(causes, shape[-1]) for causes in shape[:-1]]
        for link in links:
            link[:-1] = 1 / shape[-1]
        return with_nodes(network, [replace(node, distribution=NoisyMax(tuple(links), no_effect(1, shape[-1])[0]))])
    absent = (-1,) * len(node.parents)
    leak = node.table[absent]
    base = np.cumsum(leak[::-1])
    links = []
    for axis in range(len(node.parents)):
        alone = np.cumsum(np.moveaxis(node.table, axis, -2)[absent[1:]][:, ::-1], axis=1)
        no_stronger = np.divide(alone, base, out=np.ones_like(alone), where=base > 0).clip(0, 1)
        no_stronger[:, -1] = 1
        links.append(np.diff(np.maximum.accumulate(no_stronger, axis=1), prepend=0.0)[:, ::-1].round(14))
    return with_nodes(network, [replace(node, distribution=NoisyMax(tuple(links), leak))])


def follow_rule(network: Network, name: str, rule: Callable[..., np.ndarray]) -> Network:
    """Make the outcome `rule` of the parents' state positions: with yes before no, `np.min` is OR and `np.max` AND."""
    node = network.node(name)
    if not node.parents:
        raise InputError(f"{name} has no parents for a rule to work on.")
    positions = np.broadcast_arrays(*np.indices(shape_of(network, node.parents), dtype=np.int16, sparse=True))
    outcomes = np.minimum(rule(positions, axis=0), len(node.states) - 1).astype(np.int64)
    return with_nodes(network, [replace(node, distribution=Deterministic(outcomes), unfilled=False)])
