"""How much parts, and the models that hold them, have been scaled as a whole."""

from __future__ import annotations

import math
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

from ..cframe import CFrame, Vector3
from .instances import Container, Model, Part
from .sizes import MAX_SIDE, MIN_SIDE, NOISE

#: Two factors this close, as a share of themselves, come from one act of scaling.
_ALIKE = 1e-3


def is_alike(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=_ALIKE)


def grown(frame: CFrame, factor: float) -> CFrame:
    return frame.at((frame.x * factor, frame.y * factor, frame.z * factor))


def growth_of(before: Vector3, after: Vector3) -> float | None:
    """The factor between two Sizes, whichever way their axes lie. None for a stretch."""
    pairs = list(zip(sorted(before), sorted(after), strict=True))
    free = [new / old for old, new in pairs if MIN_SIDE * (1 + NOISE) < new < MAX_SIDE]
    factor = free[-1] if free else 1.0
    if not all(is_alike(new, min(max(old * factor, MIN_SIDE), MAX_SIDE)) for old, new in pairs):
        return None
    return 1.0 if math.isclose(factor, 1, rel_tol=10 * NOISE) else factor


def rescaled(
    containers: Sequence[Container], parts: Sequence[Part], first_sizes: Mapping[int, Vector3]
) -> list[Container]:
    """``containers``, each with its scale times the factor that most of its parts have grown by.

    ``first_sizes`` has the Size that a part had at the stored scale, where that is known.
    """
    model = Model(containers=containers)
    factors: dict[int, list[float]] = {}
    for index, before in first_sizes.items():
        part = parts[index]
        if part.size != before and (factor := growth_of(before, part.size) or 1) != 1:
            for holder in model.ancestors(part.container):
                factors.setdefault(holder, []).append(factor)
    result = list(containers)
    counts = Counter(parts[index].container for index in first_sizes)
    for index in reversed(range(len(containers)) if factors else ()):
        container = containers[index]
        counts[container.parent] += counts[index]
        if part_factors := factors.get(index):
            middle = statistics.median_low(part_factors)
            if 2 * sum(is_alike(factor, middle) for factor in part_factors) > counts[index]:
                result[index] = container._replace(scale=container.scale * middle)
    return result
