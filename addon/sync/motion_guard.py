"""Where Blender shows things on each frame, and holding an operator to keeping that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.errors import RootPartError
from ..actions import bone_drivers, frame_stepping, unkeyed_values
from ..armature.built_armatures import is_plain
from ..data import fcurves, matrix_math
from ..data.matrix_math import Array
from ..data.roblox_axes import Units
from ..data.stored import pivot_data
from ..data.transaction import transaction
from ..objects import motion_sources, timing
from ..read.reading import Reading

#: Studs.
_NOTICEABLE = 0.002
#: What float32 loses down a hierarchy, as a share of the distance from the origin.
_NOISE = 4e-6
#: How many frames are evaluated where the curves can be compared on all of them.
_EVALUATED = 6


class WorldMatrices:
    """Reads Blender's own world matrices, of objects and pose bones."""

    def __init__(self, things: Sequence[Any], skins: Mapping[Object, Any] | None = None) -> None:
        """``skins`` has the pose bone that deforms an object. By default, its only one."""
        self.things = things
        self.objects = [thing.id_data for thing in things]
        rows = {obj: row for row, obj in enumerate(bpy.data.objects)}
        self._rows = [rows[obj] for obj in self.objects]
        self._bones = {
            row: thing for row, thing in enumerate(things) if not isinstance(thing, Object)
        }
        self._skins = {
            row: bone
            for row, thing in enumerate(things)
            if row not in self._bones and (bone := (skins or {}).get(thing) or _sole_bone(thing))
        }

    def now(self) -> Array:
        """One for each thing. That of a skinned object includes what its bone does to it."""
        every = np.empty((len(bpy.data.objects), 4, 4), np.float32)
        bpy.data.objects.foreach_get("matrix_world", every.ravel())
        matrices: Array = every[self._rows].swapaxes(1, 2).astype(float)
        for row, bone in self._bones.items():
            matrices[row] = matrices[row] @ np.array(bone.matrix)
        for row, bone in self._skins.items():
            world = np.array(bone.id_data.matrix_world)
            rest = world @ np.array(bone.bone.matrix_local)
            matrices[row] = (
                world @ np.array(bone.matrix) @ matrix_math.inverse(rest) @ matrices[row]
            )
        return matrices

    def on_frames(self, scene: Scene, frames: Sequence[float]) -> Array:
        """`now`, on each frame."""
        with frame_stepping.frames_visited(scene, frames, self.objects) as visits:
            return np.array([self.now() for _ in visits])


def _sole_bone(obj: Object) -> Any:
    skin = motion_sources.skinning(obj)
    name = skin and motion_sources.sole_bone(obj, skin.object)
    return skin.object.pose.bones[name] if name else None


def allowance(units: Units, worlds: Array) -> float:
    """How far apart, in studs, two of these world matrices may be and still count as one."""
    reach = np.nan_to_num(abs(worlds[..., :3, 3])).max(initial=0)
    return _NOTICEABLE + _NOISE * float(reach) * units.studs_per_unit


@contextmanager
def preserved(
    scene: Scene, objects: Sequence[Object], frames: Array, pivots: Sequence[Object] = ()
) -> Iterator[None]:
    """Raise `RootPartError` if the block changes where an object is on any of these frames.

    ``pivots`` are given by a block that does nothing but move their keys.
    """
    with _curves_preserved(scene, list(pivots), frames) as frames:
        before = WorldMatrices(objects).on_frames(scene, frames.tolist())
        yield
    after = WorldMatrices(objects).on_frames(scene, frames.tolist())
    _compare(scene, objects, frames, _steadied(before), _steadied(after), before)


@contextmanager
def joints_preserved(reading: Reading) -> Iterator[None]:
    """The same for how each motor's ends move against each other, where the root has changed."""
    motors, scene = _motors_at_stake(reading), reading.part_index.hierarchy.scene
    if not motors:
        yield
        return
    with transaction() as changes:
        unkeyed_values.guard(changes)
    ends = [reading.objects[part] for pair in motors for part in pair]
    # Between frames, a translation that was resampled is only close.
    frames = np.unique(timing.of_blocks(scene, timing.sources(ends)).frames.round())
    with _curves_preserved(scene, list(motors.values()), frames) as frames:
        before = WorldMatrices(ends).on_frames(scene, frames.tolist())
        yield
    after = WorldMatrices(ends).on_frames(scene, frames.tolist())
    old, new = (
        matrix_math.inverse(worlds[:, ::2]) @ worlds[:, 1::2]
        for worlds in map(_rigid, (before, after))
    )
    advice = ". Bake its constraints, drivers or blended NLA strips into keys first"
    _compare(scene, ends[1::2], frames, old, new, before, advice)


def _motors_at_stake(reading: Reading) -> dict[tuple[int, int], Object]:
    """The ends and pivots of the animated motors of each assembly where one is to be inverted."""
    hierarchy, forest = reading.part_index.hierarchy, reading.forest
    motors = {
        index: (*joint_source.joint.ends, pivot)
        for index, joint_source in enumerate(reading.joint_sources if hierarchy.motions else ())
        if (pivot := joint_source.pivot) in hierarchy.motions and forest.reason[index] is None
    }
    roots = {
        forest.root[part1]
        for index, (_, part1, pivot) in motors.items()
        if forest.is_reversed(index) != hierarchy.data[pivot].is_reversed
    }
    return {
        (part0, part1): hierarchy.objects[pivot]
        for part0, part1, pivot in motors.values()
        if forest.root[part1] in roots
    }


@contextmanager
def _curves_preserved(scene: Scene, pivots: list[Any], frames: Array) -> Iterator[Array]:
    """Compare what the curves of plainly keyed pivots say. Gives the frames to evaluate as well.

    Each frame that is evaluated costs as much as the whole scene does, and a curve costs nothing.
    """
    if not (pivots and all(map(_is_plain, pivots))):
        yield frames
        return
    before = np.stack([_keyed_transforms(pivot, frames) for pivot in pivots], axis=1)
    yield spread(frames, _EVALUATED)
    after = np.stack([_keyed_transforms(pivot, frames) for pivot in pivots], axis=1)
    owners = [pivot_data(pivot).owner or pivot for pivot in pivots]
    _compare(scene, owners, frames, before, after, before)


def spread(values: Array, most: int) -> Array:
    """The first and the last, and others evenly between them."""
    chosen: Array = values[np.unique(np.linspace(0, len(values) - 1, most).round().astype(int))]
    return chosen


def _is_plain(pivot: Any) -> bool:
    bone = bone_drivers.bone_of(pivot)
    if bone:
        return (
            bone_drivers.is_sole_mover(pivot) and not pivot.constraints and is_plain(bone.id_data)
        )
    return not (pivot.constraints or fcurves.drivers(pivot) or fcurves.has_strips(pivot))


def _keyed_transforms(pivot: Any, frames: Array) -> Array:
    """What the curves of a pivot, or of its bone, do to Part1 on each frame."""
    owner = bone_drivers.bone_of(pivot) or pivot
    matrices = fcurves.bases(owner, fcurves.active_curves(owner.id_data), frames.tolist())
    if owner != pivot:
        twist = matrix_math.rigid(bone_drivers.twist_of(owner))
        matrices = twist @ matrices @ twist.T
    matrices = _rigid(matrices[None])[0]
    return matrix_math.inverse(matrices) if pivot_data(pivot).is_reversed else matrices


def _rigid(worlds: Array) -> Array:
    axes = matrix_math.rotations(worlds.reshape(-1, 4, 4)).reshape(*worlds.shape[:2], 3, 3)
    return matrix_math.rigid(axes, worlds[..., :3, 3])


def _steadied(worlds: Array) -> Array:
    """Without the scale that each object starts with, which Sync may move into its mesh."""
    scales = matrix_math.scales(worlds[0])
    steadied: Array = worlds @ matrix_math.scaling(1 / np.where(scales, scales, 1))
    return steadied


def _compare(
    scene: Scene,
    objects: Sequence[Object],
    frames: Array,
    old: Array,
    new: Array,
    shown: Array,
    advice: str = "",
) -> None:
    """Raise `RootPartError` where matrices differ, by frame and object. See `allowance`."""
    units, change = Units.of(scene), new - old
    sizes = np.max([obj.dimensions[:] for obj in objects], axis=1, initial=1 / units.studs_per_unit)
    swings = np.linalg.norm(change[..., :3, :3], axis=-2).max(axis=-1)
    gaps = (np.linalg.norm(change[..., :3, 3], axis=-1) + swings * sizes) * units.studs_per_unit
    # The first object that is off is the cause, since parents come first.
    for column in np.flatnonzero((gaps > allowance(units, shown)).any(axis=0)).tolist():
        row = np.nanargmax(gaps[:, column])
        raise RootPartError(
            f"Nothing was changed, because {objects[column].name} would move differently, by "
            f"{gaps[row, column]:.3g} studs on frame {frames[row]:g}{advice}"
        )
