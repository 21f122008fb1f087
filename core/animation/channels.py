"""What an animation can move in an assembly, and which Pose moves each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..assemblies.pose import pivot_of
from ..model.classes import MOTORS
from ..model.instances import Joint
from .clip import Clip


class Channel(NamedTuple):
    """A motor or a Bone."""

    #: Its Pose's name, after those of the Poses around it. It does not depend on the root.
    path: tuple[str, ...]
    joint: int | None = None
    attachment: int | None = None


def channels_of(forest: Forest, part: int) -> list[Channel]:
    """The active motors of the assembly that holds ``part``, parents first, and then its Bones."""
    model, members = forest.model, forest.members[forest.root[part]]
    joints = (forest.joint[member] for member in members)
    motors = [
        index for index in joints if index is not None and model.joints[index].class_name in MOTORS
    ]
    holder = {
        model.joints[index].part1: model.joints[index].part0
        for index in sorted(motors, reverse=True)
    }
    paths: dict[int | None, tuple[str, ...]] = {}

    def path_of(part: int | None) -> tuple[str, ...]:
        chain = [part]
        while chain[-1] not in paths and chain[-1] in holder:
            chain.append(holder[chain[-1]])
        for step in reversed(chain):
            if step not in paths:
                paths[step] = (*paths.get(holder.get(step), ()), model.parts[step or 0].name)
        return paths[part]

    channels = [
        Channel((*path_of(joint.part0), model.parts[joint.part1 or 0].name), joint=index)
        for index, joint in zip(motors, map(model.joints.__getitem__, motors), strict=True)
    ]
    bones: dict[int | None, tuple[str, ...]] = {}
    for index, point in enumerate(model.attachments):
        if point.is_bone and forest.root[point.part] == forest.root[part]:
            bones[index] = (*(bones.get(point.parent) or path_of(point.part)), point.name)
            channels.append(Channel(bones[index], attachment=index))
    return channels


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
    ends = (parts[joint.part0 or 0].cframe, parts[joint.part1 or 0].cframe)
    return pose.fitted(joint, *ends, side=int(not forest.is_reversed(index)))


def reach_of(forest: Forest, channel: Channel) -> float:
    """The furthest, in studs and in any pose, that what a channel moves can be from its pivot."""
    model = forest.model
    if channel.joint is None:
        return math.hypot(*model.parts[model.attachments[channel.attachment or 0].part].size)
    start = forest.moving_side(channel.joint) or 0
    ways: dict[int | None, float] = {}
    for part, depth in forest.subtree(start):
        pivot, own = pivot_of(model, model.joints[forest.joint[part] or 0]), model.parts[part]
        parent = forest.parent[part] or 0
        before = ways[parent] + model.parts[parent].cframe.distance_to(pivot) if depth else 0.0
        ways[part] = before + pivot.distance_to(own.cframe)
    return max(way + math.hypot(*model.parts[part or 0].size) / 2 for part, way in ways.items())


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
