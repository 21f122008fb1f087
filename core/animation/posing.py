"""How the Animator moves a rig's parts and Bones when it plays a clip."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..assemblies import pose
from ..assemblies.forest import Forest
from ..cframe import IDENTITY, CFrame
from . import matrices, playback
from .channels import Channel, bind, held, with_scale
from .clip import Array, Clip


class Motions(NamedTuple):
    """For each time, the CFrame that takes something from its place in the model to its pose."""

    parts: dict[int, Array]
    #: By the number of the channel.
    bones: dict[int, Array]


def transforms(clip: Clip, channels: Sequence[Channel], times: Array, scale: float) -> list[Array]:
    """Each channel's Transform at each time. ``scale`` is that of `channels.scale_of`."""
    played, tracks = playback.play(clip, times), bind(clip, channels)
    still = np.tile(IDENTITY, (len(times), 1))
    return [
        with_scale(played[tracks[index]], scale) if index in tracks else still
        for index in range(len(channels))
    ]


def motions(
    forest: Forest,
    root: int | None,
    channels: Sequence[Channel],
    cframes: Sequence[Array],
    bones: Mapping[int, CFrame],
) -> Motions:
    """What the `transforms` in ``cframes`` do to the assembly of ``root``, and to some Bones.

    ``bones`` has each one's place in the world at rest, by channel, parents first. ``root`` is None
    for Bones that are in no part of the model.
    """
    model = forest.model
    still = matrices.of(np.tile(IDENTITY, (len(cframes[0]) if cframes else 0, 1)))
    by_motor = {channel.joint: rows for channel, rows in zip(channels, cframes, strict=True)}
    members = [] if root is None else forest.members[root]
    parts = dict.fromkeys(members[:1], still)
    for part in members[1:]:
        parts[part], index = parts[forest.parent_of(part)], forest.joint_of(part)
        if index in by_motor:
            joint = held(forest, index)
            pivot = pose.pivot_of(model, joint)
            motion = _about(pivot, by_motor[index], pivot @ pose.motion(joint))
            parts[part] = parts[part] @ (
                motion if part == joint.part1 else matrices.inverse(motion)
            )

    by_path: dict[tuple[str, ...], Array] = {}
    for index, rest in bones.items():
        path, _, attachment = channels[index]
        holder = still if attachment is None else parts[model.attachments[attachment].part]
        by_path[path] = by_path.get(path[:-1], holder) @ _about(rest, cframes[index], rest)
    return Motions(
        {part: matrices.cframes(motion) for part, motion in parts.items()},
        {index: matrices.cframes(by_path[channels[index].path]) for index in bones},
    )


def _about(pivot: CFrame, transform: Array, rest: CFrame) -> Array:
    """The motion in the world that takes ``rest`` to ``pivot * transform``."""
    posed = matrices.of(pivot) @ matrices.of(transform)
    motion: Array = posed @ matrices.inverse(matrices.of(rest))
    return motion
