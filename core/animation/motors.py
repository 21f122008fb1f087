"""From where a rig's parts are to what its motors must play, or why they cannot."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..cframe import IDENTITY
from ..errors import RootPartError
from ..model.classes import MOTORS
from ..model.instances import Model
from ..model.rig_names import IMPORTED_ROOT_PART, ROOT_PART, namesakes
from . import matrices, playback
from .channels import Channel, held
from .clip import Array


class Transforms(NamedTuple):
    #: The Transform of each of the assembly's motors at each moment, by joint.
    by_motor: dict[int, Array]
    #: The root moved, which an animation cannot make it do, so its motors took on its motion.
    has_root_motion: bool


def transforms(forest: Forest, root: int, paths: Mapping[int, Array]) -> Transforms:
    """What makes an assembly follow ``paths``: the CFrames of each of its parts, in the world.

    Raises `RootPartError` for motion that Roblox has no way to play.
    """
    model = forest.model
    worlds = {part: matrices.of(path) for part, path in paths.items()}
    start = matrices.of(model.parts[root].cframe)
    if has_root_motion := _moves(matrices.inverse(start) @ worlds[root]):
        _check_root_motion(forest, root)
        worlds[root] = start

    by_motor = {}
    for part in forest.members[root][1:]:
        index = forest.joint_of(part)
        joint = held(forest, index)
        part0, part1 = (worlds[end] for end in joint.ends)
        motion = matrices.inverse(part0 @ matrices.of(joint.c0)) @ part1 @ matrices.of(joint.c1)
        if joint.class_name in MOTORS:
            # By way of quaternions, so that a C0 with skewed axes still gives true rotations.
            by_motor[index] = playback.to_cframes(playback.to_poses(matrices.cframes(motion)))
        elif _moves(motion):
            raise RootPartError(
                f"{model.path(model.parts[part])} moves against its {joint.class_name}. "
                "That needs a Motor6D; select it and use Convert Motion"
            )
    return Transforms(by_motor, has_root_motion)


def check_posable(model: Model, channels: Sequence[Channel], posed: Iterable[Channel]) -> None:
    """Raise `RootPartError` unless a Pose can move each of ``posed``, among a rig's channels."""
    shared = namesakes(model, (channel.joint for channel in channels if channel.joint is not None))
    for path, index, _ in posed:
        if index is None:
            continue
        if parts := shared.get(path[-1]):
            raise RootPartError(
                f"{len(parts)} parts that motors move are named {path[-1]}, so an animation "
                "cannot tell them apart; give each its own Roblox name"
            )
        if (joint := model.joints[index]).class_name == "Motor":
            raise RootPartError(
                f"{model.path(joint)} is a Motor, which has no Transform; make it a Motor6D"
            )


def _check_root_motion(forest: Forest, root: int) -> None:
    """The root's motion can be given to its motors only if nothing is seen to stay behind."""
    model = forest.model
    joints = (model.joints[forest.joint_of(child)] for child in forest.children.get(root, ()))
    is_unseen = model.parts[root].name in (ROOT_PART, IMPORTED_ROOT_PART)
    if not (is_unseen and all(joint.class_name in MOTORS for joint in joints)):
        raise RootPartError(
            f"{model.path(model.parts[root])} moves, but it is the root, and an animation cannot "
            f"move that; join the rig to a still {ROOT_PART} by a Motor6D"
        )


def _moves(motion: Array) -> bool:
    return bool(abs(matrices.cframes(motion) - IDENTITY).max() > pose.HOLD_DISTANCE / 10)
