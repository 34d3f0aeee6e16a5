"""Sparse quadratic programs beside Clarabel."""

import csv
from argparse import Namespace
from functools import partial

import clarabel
import numpy as np
import scipy.sparse as sp

from .daemon import Daemon, Json, running
from .qp_problems import (
    ACCURACY,
    SPARSE_FAMILIES,
    is_solved,
    read_maros,
    request_for,
    with_defaults,
)
from .timing import best_time, duration, geometric_mean, header, row, save_profile


def clarabel_seconds(problem: Json) -> float:
    """Set-up and solve, at the same absolute accuracy."""
    p = with_defaults(problem)
    eye, capped, floored = sp.eye(len(p["q"]), format="csr"), p["ub"] < np.inf, p["lb"] > -np.inf
    P, C = (
        sp.triu(p["P"], format="csc"),
        sp.vstack([p["A"], p["G"], eye[capped], -eye[floored]], "csc"),
    )
    d = np.r_[p["b"], p["h"], p["ub"][capped], -p["lb"][floored]]
    cones = [clarabel.ZeroConeT(len(p["b"])), clarabel.NonnegativeConeT(len(d) - len(p["b"]))]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.time_limit = False, 1, 10
    settings.tol_feas, settings.tol_gap_abs, settings.tol_gap_rel = ACCURACY, ACCURACY, 0
    create = partial(clarabel.DefaultSolver, P, p["q"], C, d, cones, settings)
    status, seconds = best_time(lambda: str(create().solve().status))
    return seconds if status == "Solved" else np.inf


def our_seconds(daemon: Daemon, problem: Json) -> float:
    timed = daemon.best("/qp", request_for(problem))
    return timed.solve if is_solved(problem, timed.reply) else np.inf


def maros(arguments: Namespace) -> None:
    """PIQP has no package, so its time is Clarabel's here times a ratio recorded with the data."""
    folder = arguments.data / "maros_meszaros"
    with open(folder / "reference.csv") as file:
        ratios = {entry["name"]: entry["piqp_over_clarabel"] for entry in csv.DictReader(file)}
    times: dict[str, list[float]] = {"convexd": [], "PIQP (estimated)": [], "Clarabel": []}
    header("Problem", *times)
    with running() as daemon:
        for name in filter(arguments.only.search, ratios):
            problem = read_maros(folder / f"{name}.mat")
            ours = our_seconds(daemon, problem)
            peer = clarabel_seconds(problem) if ratios[name] else np.inf
            if peer == np.inf:
                row(name, duration(ours), "", "")
                continue
            found = (ours, peer * float(ratios[name]), peer)
            row(name, *map(duration, found))
            for column, seconds in zip(times.values(), found, strict=True):
                column.append(seconds)
    for name in list(times)[1:]:
        gains = [
            theirs / min(ours, 10)
            for ours, theirs in zip(times["convexd"], times[name], strict=True)
        ]
        print(f"{geometric_mean(gains):.2f}x {name} on {len(gains)} problems")
    if arguments.plot:
        save_profile(times, arguments.plot)


def families(arguments: Namespace) -> None:
    rng = np.random.default_rng(arguments.seed)
    header("Problem", "Variables", "convexd", "Clarabel", "Gain")
    with running() as daemon:
        for make, sizes in SPARSE_FAMILIES.items():
            for problem in (
                make(rng, size) for size in sizes if arguments.only.search(make.__name__)
            ):
                ours, peer = our_seconds(daemon, problem), clarabel_seconds(problem)
                row(
                    make.__name__,
                    len(problem["q"]),
                    duration(ours),
                    duration(peer),
                    f"{peer / ours:.1f}x",
                )
