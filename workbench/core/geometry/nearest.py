"""Each row's nearest centre, or its k nearest.

Single-precision products settle nearly every row. One whose two best scores lie within the rounding
error is measured again from its differences in double precision, so the answer is always the exact one.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats, Integers, frozen
from workbench.core.compute import exact_kernel, inlined_kernel, kernel, run_blocks
from workbench.core.geometry.blocks import block_edges
from workbench.core.geometry.lanes import LANE_BYTES, aligned_zeros, if_less, load, multiply_add, repeat, store, total

Singles = NDArray[np.float32]

TILE = LANE_BYTES // 4
FAR = 1e30
"""A squared length, in the tiles' units, beyond which single precision may overflow."""

_SAMPLE = 101
_NO_LABELS = frozen([], np.int32)


class Transfers(NamedTuple):
    """What the rows that changed cluster bring to, or take from, each cluster."""

    labels: Integers
    changed: int
    sizes: Integers
    sums: Floats
    """(centres, features), measured from `Tiles.anchor`."""


class Tiles:
    """Rows, with a centred and scaled single-precision copy laid out for vector arithmetic."""

    def __init__(self, X: Floats) -> None:
        self.X = frozen(X)
        rows, features = X.shape
        sample = np.sort(self.X[:: rows // _SAMPLE + 1], axis=0) if rows else np.zeros((1, features))
        self.origin = sample[len(sample) // 2].copy()
        reach = sample[-1] - sample[0]
        self.anchor = np.where(np.abs(self.origin) > 1000 * reach, self.origin, 0.0)
        """Sums are taken from here: zero, unless an offset would swamp their digits."""
        self.scale = 1 / max(reach.max() or 1.0, 1e-300)
        self.values = aligned_zeros((-(-rows // TILE), features + 1, TILE), np.float32)
        """(tiles, features + 1, rows of a tile). The last line holds the squared lengths."""
        edges = self._edges(16)
        run_blocks(lambda a, b: _pack(self.X, self.origin, self.scale, edges[a], edges[b], self.values), len(edges) - 1)

    def nearest(self, centres: Floats) -> Integers:
        """The first centre wins a tie."""
        return self.transfers(centres, _NO_LABELS).labels

    def neighbours(self, points: Floats, k: int) -> tuple[Floats, Integers]:
        """The distances and positions of each row's k nearest points, in no order."""
        points, edges = frozen(points), self._edges(len(points))
        terms = _score_terms(points, self.origin, self.scale)
        heaps = np.full((len(self.X), k), np.inf), np.zeros((len(self.X), k), np.int64)
        rows = self.X, self.values, self.scale
        run_blocks(lambda a, b: _search(*rows, points, terms, edges[a], edges[b], *heaps), len(edges) - 1)
        return np.sqrt(heaps[0]), heaps[1]

    def transfers(self, centres: Floats, previous: Integers) -> Transfers:
        """Assign every row anew. In `previous`, −1 stands for no cluster."""
        centres, previous = frozen(centres), frozen(previous, np.int32)
        edges = self._edges(len(centres), centres.size)
        blocks = len(edges) - 1
        labels, changed = np.empty(len(self.X), np.int32), np.zeros(blocks, np.int64)
        sizes, sums = np.zeros((blocks, len(centres)), np.int64), np.zeros((blocks, *centres.shape))
        terms = _score_terms(centres, self.origin, self.scale)

        def work(first: int, stop: int) -> None:
            tally = previous, self.anchor, changed, sizes, sums
            _assign(self.X, self.values, centres, terms, edges, first, stop, labels, *tally)

        run_blocks(work, blocks)
        if blocks == 1:  # On a small table the sums would cost as much as the work.
            return Transfers(labels, int(changed[0]), sizes[0], sums[0])
        return Transfers(labels, int(changed.sum()), sizes.sum(axis=0), sums.sum(axis=0))

    def no_gaps_yet(self) -> Singles:
        """The gaps before there is any centre. The padding of the last tile has none."""
        gaps = np.zeros(len(self.values) * TILE, np.float32)
        gaps[: len(self.X)] = FAR
        return gaps.reshape(-1, TILE)

    def gaps_with(self, candidates: Floats, gaps: Singles) -> tuple[Singles, Floats]:
        """Roughly, each row's squared distance to its nearest centre, were each candidate added in turn.

        Returns those gaps (candidates, tiles, rows of a tile) and their sums (candidates, tiles).
        """
        points, edges = frozen(candidates), self._edges(2 * len(candidates))
        narrowed, sums = np.empty((len(points), *gaps.shape), np.float32), np.empty((len(points), len(gaps)))

        def work(first: int, stop: int) -> None:
            _narrow(self.values, points, self.origin, self.scale, gaps, edges[first], edges[stop], narrowed, sums)

        run_blocks(work, len(edges) - 1)
        return narrowed, sums

    def _edges(self, centres: int, sums_per_block: int = 1) -> Integers:
        return block_edges(len(self.values), TILE * (centres + 4) * (self.X.shape[1] + 4), sums_per_block)


def squared_distances(X: Floats, centres: Floats, labels: Integers) -> Floats:
    """From each row to the centre that its label names."""
    arrays, result = (frozen(X), frozen(centres), frozen(labels, np.int32)), np.empty(len(X))
    edges = block_edges(len(X), 16 * X.shape[1])
    run_blocks(lambda first, stop: _measure(*arrays, edges[first], edges[stop], result), len(edges) - 1)
    return result


@exact_kernel
def _pack(X: Floats, origin: Floats, scale: float, first: int, stop: int, values: Singles) -> None:
    features = X.shape[1]
    for tile in range(first, stop):
        for lane in range(min(TILE, len(X) - tile * TILE)):
            row = np.uint64(tile * TILE + lane)
            for feature in range(features):
                values[tile, feature, lane] = (X[row, feature] - origin[feature]) * scale
        length = repeat(np.float32(0))
        for feature in range(features):
            x = load(values, (tile, feature, 0))
            length = multiply_add(x, x, length)
        store(values, (tile, features, 0), if_less(length, repeat(np.float32(FAR)), length, repeat(np.float32(np.inf))))


@exact_kernel
def _rounding_error(features: int) -> float:
    """A score is out by at most this times ½‖x‖² + ‖c‖²."""
    return (features + 8) * 2.0**-24


@exact_kernel
def _score_terms(centres: Floats, origin: Floats, scale: float) -> Singles:
    """Per centre: −c, then ½‖c‖² less its error, then twice that error. Padded to fours with centres that lose."""
    count, features = centres.shape
    terms = np.zeros((-(-count // 4) * 4, features + 2), np.float32)
    too_far = False
    for centre in range(count):
        length = 0.0
        for feature in range(features):
            value = (centres[centre, feature] - origin[feature]) * scale
            terms[centre, feature] = -value
            length += value * value
        error = _rounding_error(features) * length + 1 / FAR
        terms[centre, features], terms[centre, features + 1] = length / 2 - error, 2 * error
        too_far |= length > FAR
    for centre in range(len(terms)):
        if centre >= count:
            terms[centre, features] = math.inf
        if too_far:
            terms[centre, features + 1] = math.inf
    return terms


@exact_kernel
def _ranked(ranking: Any, score: Any, centre: int, error: float, scores: Singles) -> Any:
    store(scores, (centre, 0), score)
    best, second, winner, doubt = ranking
    loser = if_less(score, best, best, score)
    return (
        if_less(score, best, score, best),
        if_less(loser, second, loser, second),
        if_less(score, best, repeat(np.float32(centre)), winner),
        if_less(score, best, repeat(error), doubt),
    )


@kernel
def _squared_distance(X: Floats, row: int, centres: Floats, centre: int) -> float:
    result = 0.0
    for feature in range(X.shape[1]):
        result += (X[row, feature] - centres[centre, feature]) ** 2
    return result


@exact_kernel
def _exactly_nearest(X: Floats, row: int, centres: Floats, scores: Singles) -> int:
    """Among the centres that the row's scores do not rule out."""
    winner, best, lane = 0, math.inf, row % TILE
    for centre in range(len(centres)):
        if scores[centre, lane] > scores[-1, lane]:
            continue
        distance = _squared_distance(X, row, centres, centre)
        if distance < best:
            winner, best = centre, distance
    return winner


@inlined_kernel
def _four_scores(values: Singles, tile: int, terms: Singles, j: int) -> Any:
    features = values.shape[1] - 1
    a, b = repeat(terms[j, features]), repeat(terms[j + 1, features])
    c, d = repeat(terms[j + 2, features]), repeat(terms[j + 3, features])
    for feature in range(features):
        x = load(values, (tile, feature, 0))
        a = multiply_add(x, repeat(terms[j, feature]), a)
        b = multiply_add(x, repeat(terms[j + 1, feature]), b)
        c = multiply_add(x, repeat(terms[j + 2, feature]), c)
        d = multiply_add(x, repeat(terms[j + 3, feature]), d)
    return a, b, c, d


@exact_kernel
def _clear_winners(values: Singles, tile: int, terms: Singles, scores: Singles) -> Any:
    """Per row of a tile, the centre with the least ½‖c‖² − x·c, or −2 where rounding leaves it in doubt.

    `scores` gets a line per centre, and last the score above which a centre is surely not the nearest.
    """
    features = values.shape[1] - 1
    endless, unclear = repeat(np.float32(np.inf)), repeat(np.float32(-2))
    ranking = endless, endless, unclear, endless
    for j in range(0, len(terms), 4):
        a, b, c, d = _four_scores(values, tile, terms, j)
        ranking = _ranked(ranking, a, j, terms[j, features + 1], scores)
        ranking = _ranked(ranking, b, j + 1, terms[j + 1, features + 1], scores)
        ranking = _ranked(ranking, c, j + 2, terms[j + 2, features + 1], scores)
        ranking = _ranked(ranking, d, j + 3, terms[j + 3, features + 1], scores)
    best, second, winner, doubt = ranking
    doubt = multiply_add(load(values, (tile, features, 0)), repeat(np.float32(_rounding_error(features))), doubt)
    store(scores, (len(terms), 0), best + doubt)
    return if_less(best + doubt, second, winner, unclear)


@exact_kernel
def _assign(
    X: Floats,
    values: Singles,
    centres: Floats,
    terms: Singles,
    edges: Integers,
    first: int,
    stop: int,
    labels: Integers,
    previous: Integers,
    anchor: Floats,
    changed: Integers,
    sizes: Integers,
    sums: Floats,
) -> None:
    winners, scores = np.empty(TILE, np.float32), np.empty((len(terms) + 1, TILE), np.float32)
    for block in range(first, stop):
        moves = 0
        for tile in range(edges[block], edges[block + 1]):
            store(winners, (0,), _clear_winners(values, tile, terms, scores))
            for lane in range(min(TILE, len(X) - tile * TILE)):
                row = np.uint64(tile * TILE + lane)
                new = int(winners[lane])
                if new < 0:
                    new = _exactly_nearest(X, tile * TILE + lane, centres, scores)
                labels[row] = new
                if len(previous) == 0 or new == previous[row]:
                    continue
                moves += 1
                for cluster, sign in ((new, 1), (np.int64(previous[row]), -1)):
                    if cluster >= 0:
                        sizes[block, cluster] += sign
                        for feature in range(X.shape[1]):
                            sums[block, cluster, feature] += sign * (X[row, feature] - anchor[feature])
        changed[block] = moves


@exact_kernel
def _search(
    X: Floats,
    values: Singles,
    scale: float,
    points: Floats,
    terms: Singles,
    first: int,
    stop: int,
    squares: Floats,
    found: Integers,
) -> None:
    """A row's bar is the score above which a point is surely further than the furthest that the row has kept."""
    features, none, one = X.shape[1], repeat(np.float32(0)), repeat(np.float32(1))
    bars, scores, error = np.empty(TILE, np.float32), np.empty((4, TILE), np.float32), _rounding_error(features)
    for tile in range(first, stop):
        rows = min(TILE, len(X) - tile * TILE)
        for lane in range(TILE):
            bars[lane] = np.inf if lane < rows else -np.inf
        for j in range(0, len(terms), 4):
            bar, (a, b, c, d) = load(bars, (0,)), _four_scores(values, tile, terms, j)
            passes = if_less(bar, a, if_less(bar, b, if_less(bar, c, if_less(bar, d, none, one), one), one), one)
            if total(passes) == 0:
                continue
            for line, score in enumerate((a, b, c, d)):
                store(scores, (line, 0), score)
            for point in range(j, min(j + 4, len(points))):
                for lane in range(rows):
                    if not bars[lane] < scores[point - j, lane]:
                        row = tile * TILE + lane
                        _keep(squares, found, row, _squared_distance(X, row, points, point), point)
                        reach, length = squares[row, 0] * scale * scale, values[tile, features, lane]
                        bars[lane] = (reach - length) / 2 + error * (reach + 2 * length) + 1 / FAR


@inlined_kernel
def _keep(squares: Floats, found: Integers, row: int, square: float, point: int) -> None:
    """Each row's line is a heap with the furthest on top, which a nearer point replaces."""
    if square < squares[row, 0]:
        place, child, k = 0, 1, squares.shape[1]
        while child < k:
            child += int(child + 1 < k and squares[row, child + 1] > squares[row, child])
            if squares[row, child] <= square:
                break
            squares[row, place], found[row, place] = squares[row, child], found[row, child]
            place, child = child, 2 * child + 1
        squares[row, place], found[row, place] = square, point


@exact_kernel
def _measure(X: Floats, centres: Floats, labels: Integers, first: int, stop: int, result: Floats) -> None:
    for row in range(first, stop):
        result[row] = _squared_distance(X, row, centres, labels[row])


@exact_kernel
def _narrow(
    values: Singles,
    candidates: Floats,
    origin: Floats,
    scale: float,
    gaps: Singles,
    first: int,
    stop: int,
    narrowed: Singles,
    sums: Floats,
) -> None:
    points = np.empty(candidates.shape, np.float32)
    for candidate in range(len(points)):
        for feature in range(len(origin)):
            points[candidate, feature] = (candidates[candidate, feature] - origin[feature]) * scale
    for tile in range(first, stop):
        gap = load(gaps, (tile, 0))
        for candidate in range(len(points)):
            distance = repeat(np.float32(0))
            for feature in range(len(origin)):
                difference = load(values, (tile, feature, 0)) - repeat(points[candidate, feature])
                distance = multiply_add(difference, difference, distance)
            distance = if_less(distance, gap, distance, gap)
            store(narrowed, (candidate, tile, 0), distance)
            sums[candidate, tile] = total(distance)
