"""Holding a clip against the viewport: the Animator must move a rig as Blender does.

Both are measured from the scene at rest, which is what the exported model is held to.
"""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np

from ...core.animation import playback, posing
from ...core.animation.channels import frame_of
from ...core.animation.clip import Clip
from ...core.cframe import CFrame
from ...core.errors import RootPartError
from ..armature.rig_controls import Control, Rig
from ..data import matrix_math
from ..data.matrix_math import Array
from ..sync import motion_guard

#: How many frames are compared, of a clip that has as many.
_SPREAD = 32
#: Studs. A Bone is measured at the corners of a box around it, as a part is at its own.
_BONE_SIZE = (2, 2, 2)
_CORNERS = np.array([(*corner, 1) for corner in itertools.product((-0.5, 0.5), repeat=3)]).T


class Evaluated(NamedTuple):
    """What Blender showed while a clip's source played."""

    frames: Array
    times: Array
    #: The world matrix of each part and Bone, on each frame.
    worlds: Array


class Prover:
    """Compares clips with what Blender shows of one rig. Make it while the scene is at rest."""

    def __init__(self, rig: Rig) -> None:
        self._rig, reading, units = rig, rig.reading, rig.reading.part_index.units
        self._parts = [] if rig.root is None else reading.forest.members[rig.root]
        bones = {
            index: control
            for index, control in enumerate(rig.controls)
            if control.channel.joint is None and control.owner
        }
        self._things: list[Any] = [reading.objects[part] for part in self._parts]
        self._things += [control.owner for control in bones.values()]
        self._skins = {reading.objects[part]: bone for part, bone in rig.skins.items()}
        self._rest = motion_guard.WorldMatrices(self._things, self._skins).now()
        rests = zip(bones.items(), self._rest[len(self._parts) :], strict=True)
        self._bones = {index: self._frame_of(control, rest) for (index, control), rest in rests}

        parts = [reading.model.parts[part] for part in self._parts]
        cframes = [*(part.cframe for part in parts), *self._bones.values()]
        sizes = np.reshape([*(part.size for part in parts), *[_BONE_SIZE] * len(bones)], (-1, 3))
        boxes = units.matrices(cframes) @ matrix_math.scaling(units.dimensions(sizes))
        self._corners = boxes @ _CORNERS

    def evaluate(self, frames: Array, times: Array) -> Evaluated:
        """What Blender shows on some of these frames, which are at these times of the clip."""
        rows = motion_guard.spread(np.arange(len(frames)), _SPREAD)
        scene = self._rig.reading.part_index.hierarchy.scene
        worlds = motion_guard.WorldMatrices(self._things, self._skins).on_frames(
            scene, frames[rows].tolist()
        )
        # A file holds times in single precision, which matters where a clip jumps.
        return Evaluated(frames[rows], times[rows].astype(np.float32), worlds)

    def prove(self, clip: Clip, shown: Evaluated, tolerance: float) -> None:
        """Raise `RootPartError` unless ``clip`` plays as Blender did."""
        for track, time in playback.detours(clip):
            raise RootPartError(
                f"Nothing was written, because {track.path[-1]} would turn the long way round "
                f"in {clip.name}, after {time:.3g} seconds"
            )
        if difference := self.difference(clip, shown, tolerance):
            raise RootPartError(f"Nothing was written, because {difference}")

    def difference(self, clip: Clip, shown: Evaluated, tolerance: float) -> str | None:
        """The first part or Bone that Roblox would show elsewhere than Blender, in words."""
        units = self._rig.reading.part_index.units
        moved = self._played(clip, shown.times)
        error = (moved - shown.worlds @ matrix_math.inverse(self._rest)) @ self._corners
        gaps = np.linalg.norm(error, axis=-2).max(axis=-1) * units.studs_per_unit
        # The root stays. Sampling has given its motion to its motors, or has refused it.
        gaps[:, : min(len(self._parts), 1)] = 0
        allowed = motion_guard.allowance(units, shown.worlds) + 2 * tolerance * max(
            self._rig.scale, 1
        )
        for column in np.flatnonzero((~(gaps <= allowed)).any(axis=0)):
            row = gaps[:, column].argmax()
            name = self._things[column].name
            return (
                f"Roblox would play {name} {gaps[row, column]:.3g} studs from where "
                f"Blender shows it, on frame {shown.frames[row]:g} of {clip.name}"
            )
        return None

    def _played(self, clip: Clip, times: Array) -> Array:
        """How the Animator moves each part and Bone from its rest, at each time."""
        rig, units = self._rig, self._rig.reading.part_index.units
        transforms = posing.transforms(clip, rig.channels, times, rig.scale)
        parts, bones = posing.motions(
            rig.reading.forest, rig.root, rig.channels, transforms, self._bones
        )
        return np.stack([units.matrices(rows) for rows in (*parts.values(), *bones.values())], 1)

    def _frame_of(self, control: Control, rest: Array) -> CFrame:
        """Where a Bone is at rest, given the world matrix of the bone that stands for it."""
        reading = self._rig.reading
        if control.channel.attachment is not None:
            return frame_of(reading.model, control.channel)
        axes = matrix_math.rotations(rest[None])[0] * np.sign(matrix_math.scales(rest))
        frame = matrix_math.rigid(axes @ control.twist.T, rest[:3, 3])
        return reading.part_index.units.cframe(frame)
