"""How things are timed, and how the results are shown."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def repeats(seconds: float = 0.5) -> Iterator[int]:
    """Up to seven rounds, for as long as they fit in the time."""
    end = time.perf_counter() + seconds
    for index in range(7):
        yield index
        if time.perf_counter() > end:
            return


def best_time(work: Callable[[], T]) -> tuple[T, float]:
    least = np.inf
    for _ in repeats():
        start = time.perf_counter()
        result = work()
        least = min(least, time.perf_counter() - start)
    return result, least


def geometric_mean(ratios: list[float]) -> float:
    return float(np.exp(np.mean(np.log(ratios))))


def duration(seconds: float) -> str:
    if not np.isfinite(seconds):
        return "failed"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def gain(peer: float, ours: float) -> str:
    return f"{peer / ours:.2f}x"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*names: str) -> None:
    row(*names)
    print("|" + "---|" * len(names))


def save_profile(times: dict[str, list[float]], path: Path) -> None:
    """Dolan and More's performance profile; an infinite time is a failure."""
    from matplotlib.figure import Figure

    table = np.array(list(times.values()))
    fastest = np.minimum(table.min(axis=0), 1e9)
    factors = np.geomspace(1, 100, 300)
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, own in zip(times, table, strict=True):
        axes.step(factors, [np.mean(own <= f * fastest) for f in factors], where="post", label=name)
    axes.set(xscale="log", xlim=(1, 100), ylim=(0, 1.02))
    axes.set(xlabel="within this factor of the fastest solver", ylabel="share of problems solved")
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)
