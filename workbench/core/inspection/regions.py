"""Decision regions and their borders on a plane, for any model that can label points."""

from collections.abc import Callable

import numpy as np

from workbench.core.arrays import Floats, Integers

Labeller = Callable[[Floats], Integers]
"""From places (n, 2) to labels."""

_HALVINGS = 5


def label_grid(labeller: Labeller, x: Floats, y: Floats) -> Integers:
    """(len(y), len(x))"""
    return labeller(np.column_stack([np.tile(x, len(y)), np.repeat(y, len(x))])).reshape(len(y), len(x))


def borders(labeller: Labeller, x: Floats, y: Floats, labels: Integers) -> Floats:
    """Segments (n, 2 ends, 2 coordinates) between the regions of a labelled grid.

    Each grid edge whose ends differ is bisected, so a coarse grid still gives smooth lines.
    """
    across, down = np.nonzero(labels[:, 1:] != labels[:, :-1]), np.nonzero(labels[1:] != labels[:-1])
    line, column = np.concatenate([across, down], axis=1)
    if not len(line):
        return np.empty((0, 2, 2))
    level = np.arange(len(line)) < len(across[0])
    near, far = np.column_stack([x[column], y[line]]), np.column_stack([x[column + level], y[line + ~level]])
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        same = (labeller(middle) == labels[line, column])[:, np.newaxis]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    crossings = np.tile((near + far) / 2, (2, 1))
    # A crossing belongs to the cells on both sides of its edge. A cell's two crossings are joined to each other, and
    # more than two to their middle.
    width = len(x) + 1
    cell = (line + 1) * width + column + 1
    _, firsts, cells, sizes = np.unique(
        np.concatenate([cell, cell - np.where(level, width, 1)]),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    middles = np.column_stack([np.bincount(cells, coordinate) for coordinate in crossings.T]) / sizes[:, np.newaxis]
    hubs = np.where(sizes[:, np.newaxis] > 2, middles, crossings[firsts])
    is_hub = (sizes[cells] <= 2) & (firsts[cells] == np.arange(len(cells)))
    return np.stack([crossings, hubs[cells]], axis=1)[~is_hub]


def ellipse(centre: Floats, covariance: Floats, deviations: float) -> Floats:
    """(points, 2): a contour of a two-dimensional Gaussian."""
    unit = np.sqrt(np.maximum(np.diag(covariance), 1e-300))
    variances, axes = np.linalg.eigh(covariance / unit / unit[:, np.newaxis])
    turn = np.linspace(0, 2 * np.pi, 65)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return centre + deviations * (circle * np.sqrt(np.maximum(variances, 0))) @ axes.T * unit
