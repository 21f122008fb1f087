"""Holding a clip against the viewport: the Animator must move a rig as Blender does.

Both are measured from the scene at rest, which is what the exported model is held to.
"""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np

from ...core.animation import playback
from ...core.animation.channels import bind, held
from ...core.animation.clip import Clip
from ...core.assemblies import pose
from ...core.errors import RootPartError
from ..armature.rig_controls import Rig
from ..data import matrix_math
from ..data.matrix_math import EYE, Array
from ..sync import motion_guard

#: How many frames are compared, of a clip that has as many.
_SPREAD = 32
_CORNERS = np.array([(*corner, 1) for corner in itertools.product((-0.5, 0.5), repeat=3)]).T


class Seen(NamedTuple):
    """What Blender showed while a clip's source played."""

    frames: Array
    times: Array
    film: Array


class Witness:
    """Make it while the scene is at rest."""

    def __init__(self, rig: Rig) -> None:
        self._rig, reading = rig, rig.reading
        self._parts = [] if rig.root is None else reading.forest.members[rig.root]
        self._bones = [
            at for at, own in enumerate(rig.controls) if own.channel.joint is None and own.owner
        ]
        self._things: list[Any] = [reading.objects[part] for part in self._parts]
        self._things += [rig.controls[at].owner for at in self._bones]
        self._skins = {reading.objects[part]: bone for part, bone in rig.skins.items()}
        self._rest = motion_guard.Camera(self._things, self._skins).shot()

    def watch(self, frames: Array, times: Array) -> Seen:
        rows = motion_guard.spread(np.arange(len(frames)), _SPREAD)
        scene = self._rig.reading.part_index.hierarchy.scene
        film = motion_guard.Camera(self._things, self._skins).film(scene, frames[rows].tolist())
        # A file holds times in single precision, which matters where a clip jumps.
        return Seen(frames[rows], times[rows].astype(np.float32), film)

    def prove(self, clip: Clip, seen: Seen, tolerance: float) -> None:
        """Raise `RootPartError` unless ``clip`` plays as was seen."""
        for track, time in playback.detours(clip):
            raise RootPartError(
                f"Nothing was written, because {track.path[-1]} would turn the long way round "
                f"in {clip.name}, after {time:.3g} seconds"
            )
        if difference := self.difference(clip, seen, tolerance):
            raise RootPartError(f"Nothing was written, because {difference}")

    def difference(self, clip: Clip, seen: Seen, tolerance: float) -> str | None:
        """The first part or Bone that Roblox would show elsewhere than Blender, in words."""
        units = self._rig.reading.part_index.units
        moved, boxes = self._played(clip, seen.times)
        error = (moved - seen.film @ matrix_math.inverse(self._rest)) @ boxes @ _CORNERS
        gaps = np.linalg.norm(error, axis=-2).max(axis=-1) * units.studs_per_unit
        # The root stays. Sampling has given its motion to its motors, or has refused it.
        gaps[:, : min(len(self._parts), 1)] = 0
        allowed = motion_guard.allowance(units, seen.film) + 2 * tolerance * max(self._rig.scale, 1)
        for at in np.flatnonzero((~(gaps <= allowed)).any(axis=0)):
            row = gaps[:, at].argmax()
            return (
                f"Roblox would play {self._things[at].name} {gaps[row, at]:.3g} studs from where "
                f"Blender shows it, on frame {seen.frames[row]:g} of {clip.name}"
            )
        return None

    def _played(self, clip: Clip, times: Array) -> tuple[Array, Array]:
        """How the Animator moves each thing from its rest, and the box that each one fills."""
        rig, forest, units = self._rig, self._rig.reading.forest, self._rig.reading.part_index.units
        model, channels = forest.model, [control.channel for control in rig.controls]
        still = np.tile(EYE, (len(times), 1, 1))
        rows, stretch = playback.play(clip, times), np.repeat([rig.scale, 1], [3, 9])
        turns = {
            at: units.matrices(rows[own] * stretch) for at, own in bind(clip, channels).items()
        }
        motors = {own.joint: turns.get(at, still) for at, own in enumerate(channels)}

        parts: dict[int | None, Array] = dict.fromkeys(self._parts[:1], still)
        for part in self._parts[1:]:
            parts[part], index = parts[forest.parent[part]], forest.joint[part] or 0
            if index in motors:
                joint = held(forest, index)
                seat = units.matrix(model.parts[joint.part0 or 0].cframe @ joint.c0)
                turn = (
                    seat
                    @ motors[index]
                    @ matrix_math.inverse(seat @ units.matrix(pose.motion(joint)))
                )
                parts[part] = parts[part] @ (
                    turn if part == joint.part1 else matrix_math.inverse(turn)
                )
        boxes = [
            units.matrix(own.cframe) @ matrix_math.scaling(units.dimensions(own.size))
            for own in map(model.parts.__getitem__, self._parts)
        ]

        bones: dict[tuple[str, ...], Array] = {}
        for at, rest in zip(self._bones, self._rest[len(self._parts) :], strict=True):
            path, _, attachment = channels[at]
            if attachment is None:
                axes = matrix_math.rotations(rest[None])[0] * np.sign(matrix_math.scales(rest))
                axes = axes @ rig.controls[at].twist.T
                seat, above = matrix_math.rigid(axes, rest[:3, 3]), still
            else:
                point = model.attachments[attachment]
                seat, above = (
                    units.matrix(model.parts[point.part].cframe @ point.cframe),
                    parts[point.part],
                )
            turn = seat @ turns.get(at, still) @ matrix_math.inverse(seat)
            bones[path] = bones.get(path[:-1], above) @ turn
            boxes.append(seat @ matrix_math.scaling(units.dimensions((2, 2, 2))))
        moved = [*parts.values(), *(bones[channels[at].path] for at in self._bones)]
        return np.stack(moved, axis=1), np.array(boxes)
