"""The examples of the gallery. The notes stand on the item that opens first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from workbench.core.bayes.gaussian import GaussianBayes
from workbench.core.clustering.hierarchy.methods import Agglomerative
from workbench.core.clustering.mixture import GaussianMixture
from workbench.core.data import generators
from workbench.core.data.samples import load_sample
from workbench.core.data.table import Table
from workbench.core.linear.committee import Committee
from workbench.core.linear.fisher import Fisher
from workbench.core.linear.least_squares import LeastSquares
from workbench.core.linear.perceptron import Perceptron
from workbench.core.linear.pocket import Pocket
from workbench.core.networks import examples as networks
from workbench.core.networks.distributions import FullTable
from workbench.core.networks.model import Network, Node
from workbench.core.project.item import Item, Items
from workbench.core.project.network_item import NetworkItem
from workbench.core.project.problem_item import ProblemItem
from workbench.core.project.run_item import RunItem, Start
from workbench.core.project.table_item import TableItem
from workbench.core.selection.selector import FeatureSelector
from workbench.core.stepping.method import Method
from workbench.core.theory.densities import Density
from workbench.core.theory.problem import DecisionProblem


def correction_rules() -> Items:
    table = _points("Four points on a line", {"positive": [[2.0], [3.0]], "negative": [[-1.0], [0.5]]})
    textbook = Perceptron(standardize=False, shuffle=False)
    runs = {
        "Fixed increment": textbook.with_settings(eta0=0.5, init=[-2, 2]),
        "Absolute correction": textbook.with_settings(rule="absolute", init=[-2, 2]),
        "Fractional correction": textbook.with_settings(rule="fractional", init=[-2, 2]),
    }
    notes = (
        "With one feature, weight space is a plane: each row is a line, and the shaded wedge holds the solutions. "
        "Step by correction and watch the path. Then try the other rules under Project, "
        "or click in weight space to start there."
    )
    return _with_runs(table, runs, notes)


def ten_points() -> Items:
    positive = [[0.2, 0.7], [0.3, 0.3], [0.4, 0.5], [0.6, 0.5], [0.1, 0.4]]
    negative = [[0.4, 0.6], [0.6, 0.2], [0.7, 0.4], [0.8, 0.6], [0.7, 0.5]]
    runs: dict[str, Method[Any]] = {"Least squares": LeastSquares(), "Fisher": Fisher(), "Pocket": Pocket()}
    notes = (
        "No line separates these points. Step through least squares, which ends with 2 errors. Fisher finds the same "
        "direction, and the pocket a line with only 1. Use Compare to draw all three together."
    )
    return _with_runs(_points("Ten points", {"positive": positive, "negative": negative}), runs, notes)


def xor() -> Items:
    table = _points("XOR", {"same": [[0, 0], [1, 1]], "different": [[0, 1], [1, 0]]})
    notes = (
        "Run the perceptron to its end, and ask Why?: no line separates these four points. "
        "Then choose the committee under Project and play it: its three members vote."
    )
    return _with_runs(table, {"Perceptron": Perceptron(max_iter=50), "Committee of three": Committee()}, notes)


def gaussian_cases() -> Items:
    covariances: Any = [[[0.5, 0.55], [0.55, 1.1]], [[4, 1.2], [1.2, 1.5]]]
    table = replace(
        generators.Gaussians(means=np.array([[0, 0], [2.5, -0.5]]), covariances=covariances).table(),
        name="Two Gaussians",
    )
    runs = {
        "Σ = σ²I": GaussianBayes(covariance="spherical"),
        "One shared Σ": GaussianBayes(covariance="shared"),
        "One Σ per class": GaussianBayes(covariance="full"),
    }
    notes = (
        "Under Project, choose each run and play it to its end. "
        "With Σ = σ²I the boundary is at right angles to the line between the means; a shared Σ "
        "tilts it; one Σ per class bends it. Click anywhere in the plot to see how that place is decided."
    )
    return _with_runs(table, runs, notes)


def two_maxima() -> Items:
    x = np.random.default_rng(0).normal(size=60) + np.repeat([-2, 2], [20, 40])
    table = Table("Sixty draws", pd.DataFrame({"x": x.round(3)}))
    known = GaussianMixture(fix_weights=True, fix_covariances=True)
    known = known.with_settings(weights_init=[1 / 3, 2 / 3], precisions_init=[1, 1], means_init=[3.5, 2.5])
    notes = (
        "Sixty draws from ⅓N(−2, 1) + ⅔N(2, 1), with only the means unknown. Play: EM climbs the lower of two maxima. "
        "Click elsewhere on the likelihood to start there, and try 3-D."
    )
    return _with_runs(table, {"Two unknown means": known}, notes)


def linkages() -> Items:
    random = np.random.default_rng(0)
    turn, reach = np.arange(30) * np.pi * (3 - 5**0.5), np.sqrt((np.arange(30) + 0.5) / 30)
    disc = np.column_stack([reach * np.cos(turn), reach * np.sin(turn)])
    bridge = np.column_stack([np.linspace(1.1, 2.9, 8), np.zeros(8)])
    along = np.linspace(0, 8, 34)
    shapes = {
        "A thin bridge": [np.vstack([disc, bridge[:4], [-1.2, 0.9]]), np.vstack([bridge[4:], disc + np.array([4, 0])])],
        "Two long clusters": [np.column_stack([along, 0.2 * along + height]) for height in (0, 1.4)],
    }
    notes = (
        "Play single linkage: it creeps along the bridge, and leaves one stray row as the second cluster. Complete "
        "linkage finds both groups. On “Two long clusters” it is the other way round. Drag the cut to see more."
    )
    reversal = "Single linkage follows each band to its ends. Complete linkage wants round clusters, and cuts across."
    items: dict[str, Item] = {}
    for name, (first, second) in shapes.items():
        points = np.vstack([first, second])
        frame = pd.DataFrame((points + random.normal(0, 0.04, points.shape)).round(3), columns=["x", "y"])
        group = pd.Categorical(["first"] * len(first) + ["second"] * len(second))
        two = Agglomerative(n_clusters=2, linkage="single")
        runs = {"Single linkage": two, "Complete linkage": two.with_settings(linkage="complete")}
        items |= _with_runs(Table(name, frame.assign(group=group), "group"), runs, reversal if items else notes)
    return items


def salmon_or_sea_bass() -> Items:
    classes = {"salmon": Density(4, 1.2), "sea bass": Density(7, 1.2)}
    problem = DecisionProblem(classes, priors=[0.6, 0.4], loss=[[0, 5], [1, 0]], features=["lightness"])
    notes = (
        "Selling sea bass as salmon costs 5, and the opposite 1, so the Bayes rule accepts more errors (red) for less "
        "risk. Drag the 5 under Losses leftwards to 1, and the boundary moves to where the curves cross."
    )
    return {"fish": ProblemItem(name="Salmon or sea bass", problem=problem, notes=notes)}


def roc_and_d_prime() -> Items:
    problem = DecisionProblem({"noise": Density(0, 1), "signal": Density(3, 1)}, threshold=0.2, features=["response"])
    notes = (
        "Drag the blue threshold: the point runs along the ROC curve and the counts change, but d′ stays 3. "
        "Then drag a peak, and the whole curve changes."
    )
    return {"signal": ProblemItem(name="Signal in noise", problem=problem, notes=notes)}


def branch_and_bound() -> Items:
    wine = load_sample("wine")
    kept = ["alcohol", "malic_acid", "magnesium", "total_phenols", "color_intensity", "hue", "cultivar"]
    table = replace(wine, name="Six measures of wine", frame=wine.frame[kept])
    best_three = FeatureSelector(search="branch-and-bound", n_features=3)
    runs = {"Branch and bound": best_three, "Exhaustive": best_three.with_settings(search="exhaustive")}
    notes = (
        "Step to grow the tree. Each branch removes a feature, which never raises the score, so a node below the best "
        "leaf is pruned unseen. The exhaustive search ends on the same three."
    )
    return _with_runs(table, runs, notes)


def fish() -> Items:
    notes = (
        "Click light and south: P(salmon) goes from 0.445 to 0.7308. Click a node's name to see and change its table."
    )
    return {"fish": replace(NetworkItem.laid_out(networks.fish()), notes=notes)}


def asia() -> Items:
    notes = (
        "Click yes under Abnormal X-ray and Short of breath: P(lung cancer) rises to 0.6213. "
        "Then add the visit to Asia, and see tuberculosis explain the X-ray away."
    )
    return {"asia": replace(NetworkItem.laid_out(networks.asia()), notes=notes)}


def elimination() -> Items:
    def network(name: str, parents: Mapping[str, str]) -> NetworkItem:
        yes: dict[int, Any] = {0: 0.3, 1: [0.9, 0.2], 2: [[0.95, 0.7], [0.6, 0.1]]}
        nodes = tuple(
            Node(
                node,
                ("yes", "no"),
                tuple(above),
                FullTable(np.stack([yes[len(above)], 1 - np.array(yes[len(above)])], -1).round(2)),
            )
            for node, above in parents.items()
        )
        return NetworkItem.laid_out(Network(name, nodes))

    notes = (
        "Open Network ▸ Questions, choose “Explain this answer” about D, and step. In the chain each sum leaves a "
        "table of one node. Then do the same in Loop, under Project."
    )
    chain = replace(network("Chain", {"A": "", "B": "A", "C": "B", "D": "C"}), notes=notes)
    loop = network("Loop", {"A": "", "B": "A", "C": "A", "D": "BC"})
    joins = "Explain the answer about D. Here summing out A joins B and C in one table."
    return {"chain": chain, "loop": replace(loop, notes=joins)}


def _points(name: str, by_class: Mapping[str, Sequence[Sequence[float]]]) -> Table:
    points = np.concatenate(list(by_class.values()), dtype=np.float64)
    labels = [label for label, rows in by_class.items() for _ in rows]
    frame = pd.DataFrame(points, columns=["x", "y"][: points.shape[1]])
    return Table(name, frame.assign(kind=pd.Categorical(labels, list(by_class))), "kind")


def _with_runs(table: Table, runs: Mapping[str, Method[Any]], notes: str) -> dict[str, Item]:
    items: dict[str, Item] = {table.name: TableItem(name=table.name, table=table)}
    for place, (name, method) in enumerate(runs.items()):
        items[f"{table.name}/{name}"] = RunItem(
            name=name, parent=table.name, origin=Start(table, method), notes="" if place else notes
        )
    return items
