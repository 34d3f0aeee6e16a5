"""Metric learning beside Clarabel on the same program, and at sizes that no peer reaches."""

import json
from argparse import Namespace
from pathlib import Path

import clarabel
import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn import datasets

from .daemon import Json, encode, running
from .timing import best_time, duration, gain, header, row

TEXTBOOK = Path(__file__).parents[1] / "tests/e2e/cases/textbook_metric.json"
Array = NDArray[np.float64]
Groups = list[Array]


def clouds(seed: int, points: int, features: int, count: int) -> Groups:
    """Overlapping Gaussian groups, each of its own shape, with correlated features."""
    rng = np.random.default_rng(seed)
    centres = 2 * rng.normal(size=(count, features)) / features**0.5
    shapes = np.eye(features) + rng.normal(size=(count, features, features)) / (4 * features) ** 0.5
    drawn = rng.normal(size=(count, points // count, features)) @ shapes + centres[:, None]
    return list(drawn @ rng.normal(size=(features, features)))


def wine(per_group: int, features: int) -> Groups:
    points, labels = datasets.load_wine(return_X_y=True)
    points = ((points - points.mean(0)) / points.std(0))[:, :features]
    return [points[labels == label][:per_group] for label in range(3)]


def lifted_triplets(groups: Groups, neighbors: int | None) -> tuple[Array, Array]:
    """The packed scatter C, and a packed G_t in each row."""
    points = np.vstack(groups)
    label = np.repeat(range(len(groups)), [len(group) for group in groups])
    a, b = np.tril_indices(points.shape[1])
    scatter, rows = np.zeros(len(a)), []
    for i, point in enumerate(points):
        offsets = points - point
        lifted = offsets[:, a] * offsets[:, b] * np.where(a == b, 1, np.sqrt(2))
        targets = np.flatnonzero(label == label[i])
        if neighbors:
            targets = targets[targets != i]
            order = np.argsort(np.square(offsets[targets]).sum(1), kind="stable")
            targets = targets[order[:neighbors]]
        scatter += lifted[targets].sum(0)
        rows += [lifted[label != label[i]] - lifted[j] for j in targets]
    return scatter, np.vstack(rows)


def by_clarabel(groups: Groups, neighbors: int | None) -> tuple[float, float]:
    """The optimum and the seconds for it, without those for posing the program."""
    scatter, margins = lifted_triplets(groups, neighbors)
    count, size = margins.shape
    costs = np.concatenate([scatter, np.ones(count)])
    hinges = sp.hstack([sp.csr_matrix(margins), sp.eye(count)])
    rows = -sp.vstack([sp.eye(size + count), hinges], format="csc")
    offsets = np.concatenate([np.zeros(size + count), -np.ones(count)])
    cones = [clarabel.PSDTriangleConeT(groups[0].shape[1]), clarabel.NonnegativeConeT(2 * count)]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_rel, settings.tol_feas = 1e-6, 1e-7
    program = (sp.csc_matrix((len(costs), len(costs))), costs, rows, offsets, cones, settings)
    return best_time(lambda: float(clarabel.DefaultSolver(*program).solve().obj_val))


def request(groups: Groups, neighbors: int | None) -> Json:
    return {
        "groups": groups,
        "neighbors": neighbors,
        "store": False,
        "options": {"time_limit": 300},
    }


def small(arguments: Namespace) -> None:
    textbook = [np.array(g, float) for g in json.loads(TEXTBOOK.read_text())["request"]["groups"]]
    problems = {
        "textbook, 20 x 2": (textbook, None),
        "wine, 45 x 5": (wine(15, 5), None),
        "wine, 120 x 6, LMNN": (wine(40, 6), 3),
        "clouds, 100 x 3, LMNN": (clouds(arguments.seed, 100, 3, 2), 5),
    }
    header("Problem", "Triplets", "Clarabel", "convexd", "Gain", "Round trip")
    with running() as daemon:
        for name in filter(arguments.only.search, problems):
            optimum, peer = by_clarabel(*problems[name])
            timed = daemon.best("/metric/learn", request(*problems[name]))
            agrees = abs(timed.reply["objective"] / optimum - 1) < 1e-4
            ours = timed.seconds_if_optimal if agrees else np.inf
            cells = duration(peer), duration(ours), gain(peer, ours), duration(timed.round_trip)
            row(name, f"{timed.reply['triplets']:,.0f}", *cells)


def large(arguments: Namespace) -> None:
    problems = {
        "5,000 x 20": (clouds(arguments.seed, 5000, 20, 3), None),
        "10,000 x 64, LMNN": (clouds(arguments.seed, 10_000, 64, 10), 3),
    }
    header("Problem", "Triplets", "One thread", "Two threads", "Gain", "Peak memory")
    for name in filter(arguments.only.search, problems):
        body, seconds, peak = encode(request(*problems[name])), [], 0
        for threads in (1, 2):
            with running(threads) as daemon:
                timed = daemon.post("/metric/learn", body)
                seconds.append(timed.seconds_if_optimal)
                peak = max(peak, daemon.peak_bytes())
        cells = *map(duration, seconds), gain(*seconds), f"{peak / 1e6:.0f} MB"
        row(name, f"{timed.reply['triplets']:.2g}", *cells)
