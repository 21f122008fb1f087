"""The symmetric 3x3 matrices that inertia needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import mul
from typing import NamedTuple

from ..cframe import IDENTITY, CFrame, Vector3, cross, dot, times


class Tensor(NamedTuple):
    """A symmetric matrix, by its upper triangle."""

    xx: float = 0.0
    xy: float = 0.0
    xz: float = 0.0
    yy: float = 0.0
    yz: float = 0.0
    zz: float = 0.0

    @classmethod
    def total(cls, tensors: Iterable[Tensor], weights: Sequence[float]) -> Tensor:
        return cls(*(sum(map(mul, weights, entries)) for entries in zip(*tensors, strict=True)))

    @classmethod
    def outer(cls, vector: Vector3) -> Tensor:
        x, y, z = vector
        return cls(x * x, x * y, x * z, y * y, y * z, z * z)

    @property
    def rows(self) -> tuple[Vector3, Vector3, Vector3]:
        xx, xy, xz, yy, yz, zz = self
        return ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))

    def apply(self, vector: Vector3) -> Vector3:
        (xx, xy, xz, yy, yz, zz), (x, y, z) = self, vector
        return (xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z)

    def solve(self, vector: Vector3) -> Vector3:
        """The vector that this matrix takes to ``vector``. Zero if the matrix is singular."""
        a, b, c = self.rows
        x, y, z = cross(b, c), cross(c, a), cross(a, b)
        volume = dot(a, x)
        return times((dot(x, vector), dot(y, vector), dot(z, vector)), 1 / volume if volume else 0)

    def times(self, factor: float) -> Tensor:
        return Tensor(*[entry * factor for entry in self])

    def stretched(self, factors: Vector3) -> Tensor:
        return Tensor(*[a * b for a, b in zip(self, Tensor.outer(factors), strict=True)])

    def rotated(self, cframe: CFrame) -> Tensor:
        """The same tensor, seen from outside ``cframe``."""
        if cframe[3:] == IDENTITY[3:]:
            return self
        a, b, c = cframe[3:6], cframe[6:9], cframe[9:12]
        u, v, w = self.apply(a), self.apply(b), self.apply(c)
        return Tensor(dot(a, u), dot(a, v), dot(a, w), dot(b, v), dot(b, w), dot(c, w))

    def inertia(self) -> Tensor:
        """The inertia tensor of a body whose second moments of mass these are."""
        xx, xy, xz, yy, yz, zz = self
        return Tensor(yy + zz, -xy, -xz, xx + zz, -yz, xx + yy)

    def moments(self) -> Tensor:
        """The reverse of `inertia`."""
        xx, xy, xz, yy, yz, zz = self
        half = (xx + yy + zz) / 2
        return Tensor(half - xx, -xy, -xz, half - yy, -yz, half - zz)
