"""Rigid transforms, with Roblox's axes (Y up, -Z forward) and component order."""

from __future__ import annotations

import math
from typing import NamedTuple

Vector3 = tuple[float, float, float]

ZERO: Vector3 = (0.0, 0.0, 0.0)

# A named tuple's own constructor takes longer than the arithmetic of a product.
_new = tuple.__new__


class CFrame(NamedTuple):
    """A position, then a rotation matrix by rows. ``a @ b`` is Luau's ``a * b``."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    r00: float = 1.0
    r01: float = 0.0
    r02: float = 0.0
    r10: float = 0.0
    r11: float = 1.0
    r12: float = 0.0
    r20: float = 0.0
    r21: float = 0.0
    r22: float = 1.0

    @classmethod
    def angles(cls, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> CFrame:
        """Luau's ``CFrame.Angles``: Rx * Ry * Rz, in radians."""
        cx, sx = math.cos(x), math.sin(x)
        cy, sy = math.cos(y), math.sin(y)
        cz, sz = math.cos(z), math.sin(z)
        return (
            cls(r11=cx, r12=-sx, r21=sx, r22=cx)
            @ cls(r00=cy, r02=sy, r20=-sy, r22=cy)
            @ cls(r00=cz, r01=-sz, r10=sz, r11=cz)
        )

    @classmethod
    def from_orientation(cls, x: float, y: float, z: float) -> CFrame:
        """Luau's ``CFrame.fromOrientation``: Ry * Rx * Rz, in radians."""
        return cls.angles(y=y) @ cls.angles(x=x, z=z)

    @property
    def orientation(self) -> Vector3:
        """The reverse of `from_orientation`."""
        level = math.hypot(self.r10, self.r11)
        x = math.atan2(-self.r12, level) + 0.0
        if level < 1e-6:
            return (x, math.atan2(-self.r20, self.r00) + 0.0, 0.0)
        return (x, math.atan2(self.r02, self.r22), math.atan2(self.r10, self.r11))

    @classmethod
    def from_rotation_vector(cls, vector: Vector3) -> CFrame:
        """A rotation about ``vector``, by as many radians as it is long."""
        angle = math.hypot(*vector)
        if not angle:
            return cls()
        x, y, z = vector[0] / angle, vector[1] / angle, vector[2] / angle
        c, s = math.cos(angle), math.sin(angle)
        t = 1 - c
        return cls(
            0.0, 0.0, 0.0,
            t * x * x + c, t * x * y - s * z, t * x * z + s * y,
            t * x * y + s * z, t * y * y + c, t * y * z - s * x,
            t * x * z - s * y, t * y * z + s * x, t * z * z + c,
        )  # fmt: skip

    @property
    def position(self) -> Vector3:
        return (self.x, self.y, self.z)

    def at(self, position: Vector3) -> CFrame:
        """The same rotation at another position."""
        return CFrame(*position, *self[3:])

    def __matmul__(self, other: CFrame) -> CFrame:
        x, y, z, a, b, c, d, e, f, g, h, i = self
        u, v, w, j, k, m, n, o, p, q, r, s = other
        return _new(CFrame, (
            x + a * u + b * v + c * w, y + d * u + e * v + f * w, z + g * u + h * v + i * w,
            a * j + b * n + c * q, a * k + b * o + c * r, a * m + b * p + c * s,
            d * j + e * n + f * q, d * k + e * o + f * r, d * m + e * p + f * s,
            g * j + h * n + i * q, g * k + h * o + i * r, g * m + h * p + i * s,
        ))  # fmt: skip

    def inverse(self) -> CFrame:
        x, y, z, a, b, c, d, e, f, g, h, i = self
        return _new(CFrame, (
            -(a * x + d * y + g * z), -(b * x + e * y + h * z), -(c * x + f * y + i * z),
            a, d, g, b, e, h, c, f, i,
        ))  # fmt: skip

    def vector_to_world(self, vector: Vector3) -> Vector3:
        """Rotate a direction out of this frame."""
        _, _, _, a, b, c, d, e, f, g, h, i = self
        u, v, w = vector
        return (a * u + b * v + c * w, d * u + e * v + f * w, g * u + h * v + i * w)

    def point_to_world(self, point: Vector3) -> Vector3:
        """Rotate and move a point out of this frame."""
        u, v, w = self.vector_to_world(point)
        return (self.x + u, self.y + v, self.z + w)

    def distance_to(self, other: CFrame) -> float:
        """Studs between the two positions."""
        return math.dist(self[:3], other[:3])

    def angle_to(self, other: CFrame) -> float:
        """Radians between the two rotations."""
        # The chord form stays exact near zero, where acos of the trace does not.
        return 2 * math.asin(min(1.0, math.dist(self[3:], other[3:]) / math.sqrt(8)))

    def is_finite(self) -> bool:
        return math.isfinite(sum(self))


IDENTITY = CFrame()


def add(a: Vector3, b: Vector3) -> Vector3:
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def subtract(a: Vector3, b: Vector3) -> Vector3:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def times(a: Vector3, factor: float) -> Vector3:
    return (a[0] * factor, a[1] * factor, a[2] * factor)


def dot(a: Vector3, b: Vector3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector3, b: Vector3) -> Vector3:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])
