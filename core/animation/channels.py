"""What an animation can move in an assembly, and which Pose moves each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..assemblies.pose import pivot_of
from ..cframe import CFrame
from ..model.classes import MOTORS
from ..model.instances import Attachment, Joint, Model
from .clip import Array, Clip


class Channel(NamedTuple):
    """A motor or a Bone."""

    #: Its Pose's name, after those of the Poses around it. It does not depend on the root.
    path: tuple[str, ...]
    joint: int | None = None
    attachment: int | None = None


def channels_of(forest: Forest, part: int) -> list[Channel]:
    """The active motors of the assembly that holds ``part``, parents first, and then its Bones."""
    model, members = forest.model, forest.members[forest.root[part]]
    joints = map(forest.joint_of, members[1:])
    motors = {
        index: model.joints[index].ends
        for index in joints
        if model.joints[index].class_name in MOTORS
    }
    part0_of = {part1: part0 for _, (part0, part1) in sorted(motors.items(), reverse=True)}
    paths: dict[int | None, tuple[str, ...]] = {}

    def path_of(part: int) -> tuple[str, ...]:
        chain = [part]
        while chain[-1] not in paths and chain[-1] in part0_of:
            chain.append(part0_of[chain[-1]])
        for step in reversed(chain):
            if step not in paths:
                paths[step] = (*paths.get(part0_of.get(step), ()), model.parts[step].name)
        return paths[part]

    channels = [
        Channel((*path_of(part0), model.parts[part1].name), joint=index)
        for index, (part0, part1) in motors.items()
    ]
    bones: dict[int | None, tuple[str, ...]] = {}
    for index, point in enumerate(model.attachments):
        if point.is_bone and forest.root[point.part] == forest.root[part]:
            bones[index] = (*(bones.get(point.parent) or path_of(point.part)), point.name)
            channels.append(Channel(bones[index], attachment=index))
    return channels


def bone_of(model: Model, channel: Channel) -> Attachment:
    """The Bone of a channel that is known to have one."""
    if channel.attachment is None:
        raise ValueError(f"{channel.path[-1]} is not one of the model's Bones")
    return model.attachments[channel.attachment]


def frame_of(model: Model, channel: Channel) -> CFrame:
    """Where a channel's motor or Bone is in the world."""
    if channel.joint is not None:
        return pivot_of(model, model.joints[channel.joint])
    bone = bone_of(model, channel)
    return model.parts[bone.part].cframe @ bone.cframe


def moved_by(forest: Forest, joint: int) -> int:
    """`Forest.moving_side`, for a joint that is known to be active."""
    return forest.model.joints[joint].ends[not forest.is_reversed(joint)]


def bind(clip: Clip, channels: Sequence[Channel]) -> dict[int, int]:
    """The track of each channel that has one.

    A motor goes by the names of both its parts, and a Bone by its own. Real clips also nest a
    reversed motor's Poses the other way round. That their CFrame is still the Transform is a guess.
    """
    pairs = {track.path[-2:]: index for index, track in reversed(list(enumerate(clip.tracks)))}
    names = {track.path[-1]: index for index, track in reversed(list(enumerate(clip.tracks)))}
    tracks = {}
    for index, (path, joint, _) in enumerate(channels):
        track = pairs.get(
            path[-2:], names.get(path[-1]) if joint is None else pairs.get(path[:-3:-1])
        )
        if track is not None:
            tracks[index] = track
    return tracks


def held(forest: Forest, index: int) -> Joint:
    """An active joint, made to hold as its parts stand. An offset that is unmet is no motion."""
    joint, parts = forest.model.joints[index], forest.model.parts
    ends = (parts[end].cframe for end in joint.ends)
    return pose.fitted(joint, *ends, side=int(not forest.is_reversed(index)))


def reach_of(forest: Forest, channel: Channel) -> float:
    """The furthest, in studs and in any pose, that what a channel moves can be from its pivot."""
    model = forest.model
    if channel.joint is None:
        return math.hypot(*model.parts[bone_of(model, channel).part].size)
    ways: dict[int, float] = {}
    for part, depth in forest.subtree(moved_by(forest, channel.joint)):
        pivot, parent = pivot_of(model, model.joints[forest.joint_of(part)]), forest.parent_of(part)
        before = ways[parent] + model.parts[parent].cframe.distance_to(pivot) if depth else 0.0
        ways[part] = before + pivot.distance_to(model.parts[part].cframe)
    return max(way + math.hypot(*model.parts[part].size) / 2 for part, way in ways.items())


def scale_of(forest: Forest, part: int) -> float:
    """What the Animator multiplies translations by: the scale of the rig's Model."""
    model = forest.model
    holders = [
        model.containers[index]
        for index in model.ancestors(model.parts[forest.root[part]].container)
    ]
    scale = next(
        (holder.scale for holder in holders if holder.rig), holders[0].scale if holders else 1.0
    )
    return scale if 0 < scale < math.inf else 1.0


def with_scale(cframes: npt.ArrayLike, scale: float) -> Array:
    """CFrames with their translations multiplied, as the Animator does by `scale_of`."""
    scaled: Array = np.asarray(cframes) * np.repeat([scale, 1], [3, 9])
    return scaled
