"""A whole assembly as one rigid body, and what forces do to it. All vectors are in world space."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from operator import mul
from typing import NamedTuple

from ..assemblies.forest import Forest
from ..cframe import IDENTITY, ZERO, CFrame, Vector3, add, cross, subtract, times
from .mass import adds_mass, part_mass
from .tensors import Tensor

#: Workspace's default, in studs a second squared.
GRAVITY = 196.2

_INFINITE: Vector3 = (math.inf, math.inf, math.inf)
_STEP_RADIANS = 0.05
_MOST_STEPS = 200


class Body(NamedTuple):
    """Roblox's Assembly properties. The impulse methods return the body as it is afterwards."""

    root: int
    #: Infinite when anchored.
    mass: float
    center_of_mass: Vector3
    #: About the centre of mass. None when anchored, where it is infinite.
    inertia: Tensor | None
    #: The velocity of the centre of mass.
    linear_velocity: Vector3
    angular_velocity: Vector3
    #: The sum of the parts' masses, anchored or not, and the share of it that is an estimate.
    parts_mass: float
    estimated_share: float

    def velocity_at(self, position: Vector3) -> Vector3:
        arm = subtract(position, self.center_of_mass)
        return add(self.linear_velocity, cross(self.angular_velocity, arm))

    def apply_impulse(self, impulse: Vector3) -> Body:
        gained = times(impulse, 1 / self.mass)
        return self._replace(linear_velocity=add(self.linear_velocity, gained))

    def apply_angular_impulse(self, impulse: Vector3) -> Body:
        gained = self.inertia.solve(impulse) if self.inertia else ZERO
        return self._replace(angular_velocity=add(self.angular_velocity, gained))

    def apply_impulse_at_position(self, impulse: Vector3, position: Vector3) -> Body:
        angular_impulse = cross(subtract(position, self.center_of_mass), impulse)
        return self.apply_impulse(impulse).apply_angular_impulse(angular_impulse)

    def torque_for(self, acceleration: Vector3, spin: Vector3 = ZERO) -> Vector3:
        """Roblox's ``AngularAccelerationToTorque``."""
        if self.inertia is None:
            return _INFINITE
        return add(self.inertia.apply(acceleration), cross(spin, self.inertia.apply(spin)))

    def angular_acceleration_from(self, torque: Vector3, spin: Vector3 = ZERO) -> Vector3:
        """Roblox's ``TorqueToAngularAcceleration``."""
        if self.inertia is None:
            return ZERO
        return self.inertia.solve(subtract(torque, cross(spin, self.inertia.apply(spin))))

    def flight(self, interval: float, gravity: float = GRAVITY) -> Iterator[CFrame]:
        """Free flight: for now, and each ``interval`` after, the motion that takes it there."""
        inertia, rotation, seconds = self.inertia, IDENTITY, 0.0
        while inertia is None:
            yield IDENTITY
        momentum = inertia.apply(self.angular_velocity)
        back = IDENTITY.at(times(self.center_of_mass, -1))
        while True:
            travel = add(times(self.linear_velocity, seconds), (0, -gravity * seconds**2 / 2, 0))
            yield rotation.at(add(self.center_of_mass, travel)) @ back
            speed = math.hypot(*inertia.rotated(rotation).solve(momentum))
            steps = min(_MOST_STEPS, 1 + int(speed * interval / _STEP_RADIANS))
            for _ in range(steps):
                # The momentum is constant; the spin is not, as the body rotates.
                halfway = _spun(
                    rotation, inertia.rotated(rotation).solve(momentum), interval / steps / 2
                )
                rotation = _spun(
                    rotation, inertia.rotated(halfway).solve(momentum), interval / steps
                )
            seconds += interval


def body_of(forest: Forest, part: int, cframes: Sequence[CFrame] | None = None) -> Body:
    """The assembly that holds ``part``: as its parts stand, or with them at ``cframes``."""
    parts, root = forest.model.parts, forest.root[part]
    members = [index for index in forest.members[root] if adds_mass(forest, index)]
    masses = [part_mass(parts[index]) for index in members]
    places = [cframes[index] if cframes else parts[index].cframe for index in members]
    centers = [
        place.point_to_world(piece.center) for place, piece in zip(places, masses, strict=True)
    ]
    total = sum(piece.mass for piece in masses)
    share = sum(piece.mass for piece in masses if piece.estimated) / total
    # A part saves the velocity of its own middle.
    velocity, spin = parts[root].velocity, parts[root].angular_velocity
    if parts[root].anchored:
        return Body(root, math.inf, centers[0], None, velocity, spin, total, share)

    weights = [piece.mass for piece in masses]
    x, y, z = (sum(map(mul, weights, axis)) / total for axis in zip(*centers, strict=True))
    spreads = [piece.spread.rotated(place) for piece, place in zip(masses, places, strict=True)]
    arms = [Tensor.outer((u - x, v - y, w - z)) for u, v, w in centers]
    center, moments = (x, y, z), Tensor.total(spreads + arms, weights + weights)
    velocity = add(velocity, cross(spin, subtract(center, places[0].position)))
    return Body(root, total, center, moments.inertia(), velocity, spin, total, share)


def _spun(rotation: CFrame, spin: Vector3, seconds: float) -> CFrame:
    return CFrame.from_rotation_vector(times(spin, seconds)) @ rotation
