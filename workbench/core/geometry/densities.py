"""Weighted Gaussian densities, and the weighted moments that re-estimate them, in one pass over the rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from workbench.core.arrays import Floats, Integers, Mask, frozen
from workbench.core.compute import exact_kernel, kernel, run_blocks
from workbench.core.geometry.blocks import block_edges
from workbench.core.geometry.lanes import (
    LANE_BYTES,
    aligned_zeros,
    if_less,
    into_exponent,
    load,
    multiply_add,
    repeat,
    store,
    total,
)

_LANES = LANE_BYTES // 8
_CHUNK = 256
"""Rows worked on at once, few enough to stay in the cache."""
_WINDOWS = 64
"""Points whose distances are held at once."""
_NEGLIGIBLE = -300.0
"""A responsibility whose logarithm is below this is zero, which keeps slow subnormal numbers out."""
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


class Moments(NamedTuple):
    """Sums over the rows, weighted by responsibility and measured from each component's own mean."""

    sizes: Floats
    shifts: Floats
    """(components, features)"""
    scatters: Floats
    """(components, features, features), or only the diagonals (components, features)."""


class Densities:
    """Components made ready for the kernels, from positive definite covariances or only their diagonals."""

    def __init__(self, weights: Floats, means: Floats, covariances: Floats) -> None:
        variances = diagonals(covariances)
        if np.count_nonzero(covariances) == np.count_nonzero(variances):
            whiteners, log_roots = variances[:, np.newaxis] ** -0.5, np.log(variances).sum(axis=1) / 2
        else:
            whiteners, log_roots = _whiten(frozen(covariances))
        with np.errstate(divide="ignore"):
            heights = np.log(weights) - log_roots - means.shape[1] * math.log(2 * math.pi) / 2
        self._model = frozen(means), frozen(whiteners), frozen(heights)
        self._components, self._features = means.shape

    def posteriors(self, X: Floats, *, shares: bool = False) -> tuple[Integers, Floats, Floats]:
        """Each row's likeliest component. With `shares`, also the responsibilities and the log density."""
        X, edges, wanted = frozen(X), self._edges(X, 1), len(X) if shares else 0
        result = np.empty(len(X), np.int32), np.empty((wanted, self._components)), np.empty(wanted)
        run_blocks(lambda a, b: _classify(X, *self._model, edges[a], edges[b], *self._room(), *result), len(edges) - 1)
        return result

    def log_likelihood(self, X: Floats) -> float:
        return self._sums(X, 0)[0]

    def expect(self, X: Floats, *, diagonal: bool) -> tuple[float, Moments]:
        """The log-likelihood and the moments."""
        features = self._features
        log_likelihood, sums = self._sums(X, 2 if diagonal else _in_fours(features + 1))
        scatters = sums[:, 1:, 1] if diagonal else sums[:, 1:, 1 : features + 1]
        if not diagonal:
            scatters = np.where(np.tri(features, dtype=bool), scatters, scatters.swapaxes(1, 2))
        return log_likelihood, Moments(sums[:, 0, 0], sums[:, 1:, 0], scatters)

    def _sums(self, X: Floats, columns: int) -> tuple[float, Floats]:
        shape = self._components, self._features + 1, columns
        X, edges = frozen(X), self._edges(X, max(1, math.prod(shape)))
        logs, sums = np.zeros(len(edges) - 1), np.zeros((len(edges) - 1, *shape))
        run_blocks(lambda a, b: _expect(X, *self._model, edges, a, b, *self._room(), logs, sums), len(logs))
        return float(logs.sum()), sums.sum(axis=0)

    def _edges(self, X: Floats, sums_per_block: int) -> Integers:
        return block_edges(-(-len(X) // _CHUNK), _CHUNK * (self._model[1].size + 64 * self._components), sums_per_block)

    def _room(self) -> tuple[Floats, Floats, Floats]:
        """One thread's working space, a column per row: the chunk, its differences from a mean, and the scores."""
        lines = _in_fours(self._features + 1)
        # The spare columns keep the lines from all falling into the same sets of the cache.
        room = aligned_zeros((2 * lines + self._components + 2, _CHUNK + 8))
        return room[:lines], room[lines : 2 * lines], room[2 * lines :]


def log_window_sums(X: Floats, points: Floats, weights: Floats | None = None) -> Floats:
    """log Σ w·exp(−½‖x − p‖²) over the points, for each row x. The weights are positive."""
    X, logs, spare = frozen(X), np.empty(len(X)), -len(points) % 4
    offsets = np.zeros(len(points)) if weights is None else -2 * np.log(weights)
    windows = frozen(np.vstack([points, np.zeros((spare, X.shape[1]))])), frozen(np.append(offsets, [np.inf] * spare))

    def add(first: int, stop: int) -> None:
        room = aligned_zeros((X.shape[1], _CHUNK + 8)), aligned_zeros((_WINDOWS, _LANES))
        _add_windows(X, *windows, first, stop, *room, logs)

    run_blocks(add, -(-len(X) // _CHUNK))
    return logs


def diagonals(covariances: Floats) -> Floats:
    """(components, features), from whole matrices or from those diagonals themselves."""
    return covariances if covariances.ndim == 2 else covariances.diagonal(axis1=1, axis2=2)


def whole_matrices(covariances: Floats) -> Floats:
    """(components, features, features), from either form."""
    return covariances if covariances.ndim == 3 else covariances[..., np.newaxis] * np.eye(covariances.shape[1])


def positive_definite(matrices: Floats) -> Mask:
    """For each of (matrices, features, features)."""
    return np.isfinite(_whiten(frozen(matrices))[1])


def _in_fours(count: int) -> int:
    return -(-count // 4) * 4


@kernel
def _whiten(covariances: Floats) -> tuple[Floats, Floats]:
    """The inverses of the Cholesky factors, padded to fours with rows of zeros, and ½ log |Σ|."""
    count, features = covariances.shape[:2]
    inverses, log_roots = np.zeros((count, -(-features // 4) * 4, features)), np.zeros(count)
    factor = np.zeros((features, features))
    for j in range(count):
        for a in range(features):
            for b in range(a + 1):
                rest = covariances[j, a, b]
                for c in range(b):
                    rest -= factor[a, c] * factor[b, c]
                factor[a, b] = math.sqrt(rest) if a == b else rest / factor[b, b]
            log_roots[j] += math.log(factor[a, a])
            inverses[j, a, a] = 1 / factor[a, a]
            for b in range(a):
                share = factor[a, b] / factor[a, a]
                for c in range(b + 1):
                    inverses[j, a, c] -= share * inverses[j, b, c]
    return inverses, log_roots


@exact_kernel
def _exp(x: Any) -> Any:
    """eˣ for x ≤ 0, as 2ⁿ·eʳ with a small r."""
    rounder = repeat(2.0**52 + 1023)  # Adding it rounds to a whole n, and leaves 2ⁿ's exponent in the lowest bits.
    rounded = multiply_add(x, repeat(1 / math.log(2)), rounder)
    rest = multiply_add(rounded - rounder, repeat(-math.log(2)), x)
    series = repeat(0.0)
    for coefficient in _TAYLOR:
        series = multiply_add(series, rest, repeat(coefficient))
    return if_less(x, repeat(_NEGLIGIBLE), repeat(0.0), series * into_exponent(rounded))


@exact_kernel
def _take_chunk(X: Floats, chunk: int, columns: Floats) -> int:
    rows = min(_CHUNK, len(X) - chunk * _CHUNK)
    for feature in range(X.shape[1]):
        for row in range(rows):
            columns[feature, row] = X[np.uint64(chunk * _CHUNK + row), feature]
    return rows


@exact_kernel
def _score(
    columns: Floats, rows: int, means: Floats, whiteners: Floats, heights: Floats, centred: Floats, scores: Floats
) -> None:
    """log(weight × density) of each component. A whitener of one row is a diagonal."""
    features = means.shape[1]
    diagonal = whiteners.shape[1] == 1
    for j in range(len(means)):
        for row in range(0, rows, _LANES):
            distance = repeat(0.0)
            for feature in range(features):
                x = load(columns, (feature, row)) - repeat(means[j, feature])
                if diagonal:
                    x = x * repeat(whiteners[j, 0, feature])
                    distance = multiply_add(x, x, distance)
                else:
                    store(centred, (feature, 0), x)
            for axis in range(0, 0 if diagonal else features, 4):
                a = b = c = d = repeat(0.0)
                for feature in range(min(axis + 4, features)):
                    x = load(centred, (feature, 0))
                    a = multiply_add(x, repeat(whiteners[j, axis, feature]), a)
                    b = multiply_add(x, repeat(whiteners[j, axis + 1, feature]), b)
                    c = multiply_add(x, repeat(whiteners[j, axis + 2, feature]), c)
                    d = multiply_add(x, repeat(whiteners[j, axis + 3, feature]), d)
                distance = multiply_add(a, a, multiply_add(b, b, multiply_add(c, c, multiply_add(d, d, distance))))
            # A distance that overflowed is capped, so that the shares of a remote row still add up to 1.
            distance = if_less(distance, repeat(1e300), distance, repeat(1e300))
            store(scores, (j, row), multiply_add(distance, repeat(-0.5), repeat(heights[j])))


@exact_kernel
def _share_out(scores: Floats, rows: int) -> None:
    """Turn scores into responsibilities. The last two lines get p and s, where the density is eᵖ·s."""
    count = len(scores) - 2
    for row in range(0, rows, _LANES):
        peak, whole = load(scores, (0, row)), repeat(0.0)
        for j in range(1, count):
            score = load(scores, (j, row))
            peak = if_less(peak, score, score, peak)
        for j in range(count):
            part = _exp(load(scores, (j, row)) - peak)
            store(scores, (j, row), part)
            whole = whole + part
        inverse = repeat(1.0) / whole
        for j in range(count):
            store(scores, (j, row), load(scores, (j, row)) * inverse)
        store(scores, (count, row), peak)
        store(scores, (count + 1, row), whole)
    for j in range(count):
        for row in range(rows, _CHUNK):
            scores[j, row] = 0.0


@kernel
def _log_likelihood(scores: Floats, rows: int) -> float:
    result, count = 0.0, len(scores) - 2
    for first in range(0, rows, 64):
        product = 1.0  # One logarithm serves many rows, as each factor lies between 1 and the number of components.
        for row in range(min(64, rows - first)):
            result += scores[count, np.uint64(first + row)]
            product *= scores[count + 1, np.uint64(first + row)]
        result += math.log(product)
    return result


@exact_kernel
def _add_scatters(columns: Floats, rows: int, means: Floats, shares: Floats, centred: Floats, sums: Floats) -> None:
    """Add the lower triangle of Σ r·z·zᵀ, where z is x − μ with a 1 in front."""
    features = means.shape[1]
    for j in range(len(means)):
        for row in range(0, rows, _LANES):
            store(centred, (0, row), repeat(1.0))
            for feature in range(features):
                store(centred, (feature + 1, row), load(columns, (feature, row)) - repeat(means[j, feature]))
        for first in range(0, features + 1, 4):
            for line in range(first, features + 1):
                a = b = c = d = repeat(0.0)
                for row in range(0, rows, _LANES):
                    x = load(centred, (line, row)) * load(shares, (j, row))
                    a = multiply_add(x, load(centred, (first, row)), a)
                    b = multiply_add(x, load(centred, (first + 1, row)), b)
                    c = multiply_add(x, load(centred, (first + 2, row)), c)
                    d = multiply_add(x, load(centred, (first + 3, row)), d)
                sums[j, line, first] += total(a)
                sums[j, line, first + 1] += total(b)
                sums[j, line, first + 2] += total(c)
                sums[j, line, first + 3] += total(d)


@exact_kernel
def _add_squares(columns: Floats, rows: int, means: Floats, shares: Floats, sums: Floats) -> None:
    """As `_add_scatters`, but only the first column and, beside it, the diagonal."""
    for j in range(len(means)):
        for row in range(0, rows, _LANES):
            sums[j, 0, 0] += total(load(shares, (j, row)))
        for feature in range(means.shape[1]):
            shift = square = repeat(0.0)
            for row in range(0, rows, _LANES):
                x = load(columns, (feature, row)) - repeat(means[j, feature])
                weighted = x * load(shares, (j, row))
                shift, square = shift + weighted, multiply_add(weighted, x, square)
            sums[j, feature + 1, 0] += total(shift)
            sums[j, feature + 1, 1] += total(square)


@exact_kernel
def _expect(
    X: Floats,
    means: Floats,
    whiteners: Floats,
    heights: Floats,
    edges: Integers,
    first: int,
    stop: int,
    columns: Floats,
    centred: Floats,
    scores: Floats,
    logs: Floats,
    sums: Floats,
) -> None:
    for block in range(first, stop):
        for chunk in range(edges[block], edges[block + 1]):
            rows = _take_chunk(X, chunk, columns)
            _score(columns, rows, means, whiteners, heights, centred, scores)
            _share_out(scores, rows)
            logs[block] += _log_likelihood(scores, rows)
            if sums.shape[3] == 2:
                _add_squares(columns, rows, means, scores, sums[block])
            elif sums.shape[3] > 2:
                _add_scatters(columns, rows, means, scores, centred, sums[block])


@exact_kernel
def _classify(
    X: Floats,
    means: Floats,
    whiteners: Floats,
    heights: Floats,
    first: int,
    stop: int,
    columns: Floats,
    centred: Floats,
    scores: Floats,
    labels: Integers,
    shares: Floats,
    log_densities: Floats,
) -> None:
    count = len(means)
    for chunk in range(first, stop):
        rows, start = _take_chunk(X, chunk, columns), chunk * _CHUNK
        _score(columns, rows, means, whiteners, heights, centred, scores)
        for row in range(0, rows, _LANES):
            peak, winner = load(scores, (0, row)), repeat(0.0)
            for j in range(1, count):
                score = load(scores, (j, row))
                peak, winner = if_less(peak, score, score, peak), if_less(peak, score, repeat(float(j)), winner)
            store(scores, (count, row), winner)
        for row in range(rows):
            labels[start + row] = int(scores[count, row])
        if len(shares):
            _share_out(scores, rows)
            for row in range(rows):
                log_densities[start + row] = scores[count, row] + math.log(scores[count + 1, row])
                for j in range(count):
                    shares[start + row, j] = scores[j, row]


@exact_kernel
def _add_windows(
    X: Floats, points: Floats, offsets: Floats, first: int, stop: int, columns: Floats, squares: Floats, logs: Floats
) -> None:
    """The sum is kept relative to the nearest point so far, so that it cannot underflow. Points come in fours."""
    half = repeat(0.5)
    for chunk in range(first, stop):
        rows = _take_chunk(X, chunk, columns)
        for row in range(0, rows, _LANES):
            least, whole = repeat(1e300), repeat(0.0)
            for start in range(0, len(points), _WINDOWS):
                some, before = min(_WINDOWS, len(points) - start), least
                for j in range(0, some, 4):
                    p, q, r, s = (
                        np.uint64(start + j),
                        np.uint64(start + j + 1),
                        np.uint64(start + j + 2),
                        np.uint64(start + j + 3),
                    )
                    a, b, c, d = repeat(offsets[p]), repeat(offsets[q]), repeat(offsets[r]), repeat(offsets[s])
                    for feature in range(points.shape[1]):
                        x = load(columns, (feature, row))
                        a, b = _plus_square(a, x, points[p, feature]), _plus_square(b, x, points[q, feature])
                        c, d = _plus_square(c, x, points[r, feature]), _plus_square(d, x, points[s, feature])
                    for line, square in enumerate((a, b, c, d)):
                        store(squares, (j + line, 0), square)
                        least = if_less(square, least, square, least)
                whole = whole * _exp((least - before) * half)
                for j in range(some):
                    whole = whole + _exp((least - load(squares, (j, 0))) * half)
            store(squares, (0, 0), whole)
            store(squares, (1, 0), least)
            for lane in range(min(_LANES, rows - row)):
                # A row so remote that every distance overflowed has no sum.
                logs[chunk * _CHUNK + row + lane] = math.log(max(squares[0, lane], 1.0)) - squares[1, lane] / 2


@exact_kernel
def _plus_square(start: Any, x: Any, coordinate: float) -> Any:
    difference = x - repeat(coordinate)
    return multiply_add(difference, difference, start)
