"""The motion of a standard R15 skeleton, as tracks for an R15 rig. Bones and parts go by name."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..assemblies.pose import pivot_of
from ..cframe import CFrame
from ..errors import RootPartError
from ..model.instances import Model
from . import matrices, rotations
from .channels import Channel
from .clip import Array, EasingDirection, EasingStyle, Track

#: The joints that tell which way a body faces, and how long its legs are.
_MEASURED = ("RightUpperArm", "LeftUpperArm", "LeftUpperLeg", "LeftFoot")
#: Radians. Arms that differ by more were modelled in another pose, such as a T.
_OTHER_POSE = math.radians(20)


class BoneMotion(NamedTuple):
    """A bone of the skeleton, in Roblox's axes and in any unit."""

    #: Its head at rest.
    head: Array
    #: At each time, the 4x4 matrix in the world that takes it from its rest to its pose.
    motion: Array


def matched(channels: Sequence[Channel], bones: Collection[str]) -> dict[str, Channel]:
    """The motor for each bone that has one. Raises `RootPartError` unless both sides are R15."""
    motors = {
        channel.path[-1]: channel
        for channel in channels
        if channel.joint is not None and channel.path[-1] in bones
    }
    if missing := [name for name in _MEASURED if name not in motors]:
        raise RootPartError(
            f"Both the skeleton and the rig must be R15, but one has no {missing[0]}"
        )
    return motors


def tracks(
    model: Model, channels: Sequence[Channel], bones: Mapping[str, BoneMotion], times: Array
) -> list[Track]:
    """A track for each motor that is `matched`, with a Linear key at each time, in studs."""
    motors = matched(channels, bones)
    pivots = {
        name: matrices.of(pivot_of(model, model.joints[channel.joint]))
        for name, channel in motors.items()
        if channel.joint is not None
    }
    positions = {name: pivot[:3, 3] for name, pivot in pivots.items()}
    fit = _fit({name: bones[name].head for name in motors}, positions)
    heads = {name: fit[:3, :3] @ bones[name].head for name in motors}
    motions = {name: fit @ bones[name].motion @ matrices.inverse(fit) for name in motors}
    lifts = {name: _lift(name, heads, positions) for name in motors}

    easing = np.full(len(times), EasingStyle.LINEAR), np.full(len(times), EasingDirection.IN)
    keyed = []
    for name, channel in motors.items():
        parent, axes = channel.path[-2], pivots[name][:3, :3]
        relative = matrices.inverse(motions.get(parent, np.eye(4))) @ motions[name]
        shifts = relative[:, :3, :3] @ heads[name] + relative[:, :3, 3] - heads[name]
        into_joint = (lifts.get(parent, np.eye(3)) @ axes).T
        rotated = into_joint @ rotations.nearest(relative[:, :3, :3]) @ lifts[name] @ axes
        cframes = np.column_stack([shifts @ into_joint.T, rotated.reshape(-1, 9)])
        keyed.append(Track(channel.path, times, cframes, *easing))
    return keyed


def _fit(heads: Mapping[str, Array], pivots: Mapping[str, Array]) -> Array:
    """The rotation and the scale that give the skeleton the rig's facing and length of leg."""

    def measure(joints: Mapping[str, Array]) -> tuple[float, float]:
        right, left, hip, ankle = (joints[name] for name in _MEASURED)
        x, _, z = right - left
        return math.atan2(-z, x), math.dist(hip, ankle)

    (rig_heading, rig_leg), (heading, leg) = measure(pivots), measure(heads)
    fit = matrices.of(CFrame.angles(y=rig_heading - heading))
    fit[:3, :3] *= rig_leg / leg if leg else 1
    return fit


def _lift(name: str, heads: Mapping[str, Array], pivots: Mapping[str, Array]) -> Array:
    """The rotation that takes a part of the rig's arm to the skeleton's pose at rest."""
    side = "Left" if name.startswith("Left") else "Right"
    elbow, wrist = f"{side}LowerArm", f"{side}Hand"
    if name not in (f"{side}UpperArm", elbow, wrist) or not {elbow, wrist} <= heads.keys():
        return np.eye(3)
    lift = rotations.between(pivots[wrist] - pivots[elbow], heads[wrist] - heads[elbow])
    is_other_pose = np.linalg.norm(lift) > _OTHER_POSE
    return rotations.matrices(rotations.from_vectors(lift)) if is_other_pose else np.eye(3)
