"""Where the boxes of parts touch."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

from ..cframe import Vector3
from ..model.instances import Part

_Bounds = list[tuple[float, float]]


def meeting_point(a: Part, b: Part) -> Vector3:
    """The middle of where two boxes overlap or touch, or else of the gap between them."""
    small, large = sorted((a, b), key=lambda part: math.prod(part.size))
    relative = large.cframe.inverse() @ small.cframe
    x, y, z = (
        (max(low, -side / 2) + min(high, side / 2)) / 2
        for (low, high), side in zip(
            _bounds(small._replace(cframe=relative)), large.size, strict=True
        )
    )
    return large.cframe.point_to_world((x, y, z))


def touching(parts: Sequence[Part], reach: float) -> Iterator[tuple[int, int]]:
    """Each pair of parts whose boxes are within ``reach`` of each other."""
    bounds = [_bounds(part, reach / 2) for part in parts]
    spans = sorted(
        max(high - low for low, high in box) for box in bounds if math.isfinite(box[0][0])
    )
    if not spans:
        return
    # A grid of cells that fit most parts. The few much larger ones are tried against everything.
    cell = 2 * spans[len(spans) * 9 // 10]
    grid: dict[tuple[int, ...], list[int]] = {}
    pairs: set[tuple[int, int]] = set()
    for index, box in enumerate(bounds):
        if not all(high - low <= 4 * cell for low, high in box):
            pairs.update((min(index, i), max(index, i)) for i in range(len(parts)) if i != index)
            continue
        for key in itertools.product(
            *(range(int(lo // cell), int(hi // cell) + 1) for lo, hi in box)
        ):
            pairs.update((other, index) for other in grid.setdefault(key, []))
            grid[key].append(index)
    for a, b in sorted(pairs):
        near = all(p[0] <= q[1] and q[0] <= p[1] for p, q in zip(bounds[a], bounds[b], strict=True))
        if near and _within(parts[a], parts[b], reach):
            yield a, b


def _bounds(part: Part, margin: float = 0.0) -> _Bounds:
    cframe, (x, y, z) = part.cframe, part.size
    reaches = [
        (abs(cframe[row]) * x + abs(cframe[row + 1]) * y + abs(cframe[row + 2]) * z) / 2 + margin
        for row in (3, 6, 9)
    ]
    return [
        (middle - reach, middle + reach) for middle, reach in zip(cframe[:3], reaches, strict=True)
    ]


def _within(a: Part, b: Part, reach: float) -> bool:
    """The separating axis test, in the frame of ``a``."""
    relative = a.cframe.inverse() @ b.cframe
    axes_a: list[Sequence[float]] = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    axes_b: list[Sequence[float]] = [relative[3 + axis :: 3] for axis in range(3)]
    edges = [
        (v * z - w * y, w * x - u * z, u * y - v * x) for u, v, w in axes_a for x, y, z in axes_b
    ]
    for x, y, z in (*axes_a, *axes_b, *edges):
        extent = sum(
            abs(x * u + y * v + z * w) * side / 2
            for (u, v, w), side in zip((*axes_a, *axes_b), (*a.size, *b.size), strict=True)
        )
        distance = abs(x * relative.x + y * relative.y + z * relative.z)
        if distance > extent + reach * math.hypot(x, y, z) + 1e-9:
            return False
    return True
