"""Where each cone lies among the rows of h - Gx."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .replies import Floats, Json


@dataclass
class Cones:
    linear: int
    q: list[int]
    s: list[int]

    @classmethod
    def of(cls, dims: Mapping[str, Any] | None, rows: int) -> "Cones":
        if not dims:
            return cls(rows, [], [])
        return cls(dims.get("l", 0), list(dims.get("q", ())), list(dims.get("s", ())))

    def dims(self) -> Json:
        return {"l": self.linear, "q": self.q, "s": self.s}

    def second_order(self, rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
        start = self.linear
        for size in self.q:
            yield rows[start : start + size]
            start += size

    def semidefinite(self, rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
        """Each block as a square view."""
        start = self.linear + sum(self.q)
        for order in self.s:
            yield rows[start : start + order**2].reshape(order, order, order="F")
            start += order**2

    def mirrors(self) -> NDArray[np.int64]:
        """For each row, that of its mirror image; a row outside the blocks is its own."""
        rows = np.arange(self.linear + sum(self.q) + sum(order**2 for order in self.s))
        for block in self.semidefinite(rows):
            block[:] = block.T.copy()
        return rows

    def slack(self, rows: Floats) -> float:
        """The largest t for which rows - t e is in the cones, with e their identity."""
        slacks = [rows[: self.linear].min()] if self.linear else []
        slacks += [cone[0] - np.linalg.norm(cone[1:]) for cone in self.second_order(rows)]
        slacks += [np.linalg.eigvalsh(block)[0] for block in self.semidefinite(rows) if block.size]
        return float(min(slacks, default=0))
