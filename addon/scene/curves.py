"""F-curves, reached the same way before and after Blender 4.4 gave actions slots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from ...core.animation import rotations
from . import space
from .space import Array

HAS_SLOTS = bpy.app.version >= (4, 4)

ROTATION_PATHS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
TRANSFORM_PATHS = frozenset({
    "location", *ROTATION_PATHS, "scale",
    "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale",
})  # fmt: skip

CONSTANT, LINEAR = 0, 1


class Track(NamedTuple):
    """The curves that one action holds for one object."""

    action: Action
    slot: Any = None

    def curves(self, *, create: bool = False) -> Any:
        """Blender's collection of them, or an empty tuple."""
        if not HAS_SLOTS:
            return self.action.fcurves  # type: ignore[attr-defined]
        if self.slot is None:
            return ()
        layers: Any = self.action.layers
        if create and not layers:
            layers.new("Layer")
        if create and not layers[0].strips:
            layers[0].strips.new(type="KEYFRAME")
        strips = layers[0].strips if layers else ()
        bag = strips[0].channelbag(self.slot, ensure=create) if strips else None
        return bag.fcurves if bag else ()

    def playing(self) -> list[FCurve]:
        return [curve for curve in self.curves() if is_playing(curve)]


def is_playing(curve: FCurve) -> bool:
    return not curve.mute and not curve.is_empty and not (curve.group and curve.group.mute)


def track_of(holder: Any) -> Track | None:
    """The track that an object's animation data, or an NLA strip, plays."""
    if holder is None or holder.action is None:
        return None
    return Track(holder.action, holder.action_slot if HAS_SLOTS else None)


def holders(obj: Object) -> Iterator[Any]:
    """The animation data and every NLA strip of ``obj`` that has an action."""
    if animation := obj.animation_data:
        pending: list[Any] = [animation]
        pending += [strip for layer in animation.nla_tracks for strip in layer.strips]
        for holder in pending:
            pending += getattr(holder, "strips", ())
            if holder.action:
                yield holder


def all_curves(obj: Object) -> list[FCurve]:
    """The keyed curves of ``obj``, in its action and its NLA strips."""
    tracks = filter(None, map(track_of, holders(obj)))
    return [curve for track in tracks for curve in track.playing()]


def drivers(obj: Object) -> list[FCurve]:
    animation = obj.animation_data
    return [curve for curve in animation.drivers if not curve.mute] if animation else []


def animated_paths(obj: Object) -> set[str]:
    """Every property of ``obj`` that keys or drivers set."""
    return {curve.data_path for curve in (*all_curves(obj), *drivers(obj))}


def has_strips(obj: Object) -> bool:
    """Whether the NLA has a say, so that the active action's curves are not the whole story."""
    animation = obj.animation_data
    if animation is None:
        return False
    is_blended = animation.action_blend_type != "REPLACE" or animation.action_influence < 1
    layers = animation.nla_tracks if animation.use_nla else ()
    return is_blended or any(layer.strips and not layer.mute for layer in layers)


def new_track(obj: Object, action: Action) -> Track:
    """A new slot for ``obj`` in an action. It is not assigned."""
    return Track(action, action.slots.new("OBJECT", obj.name) if HAS_SLOTS else None)


def assign(holder: Any, track: Track | None) -> None:
    holder.action = track.action if track else None
    if track and HAS_SLOTS:
        holder.action_slot = track.slot


def points(curve: FCurve, field: str = "co") -> Array:
    """The frame and value of each key, or of one of its handles."""
    found = np.empty((len(curve.keyframe_points), 2), np.float32)
    curve.keyframe_points.foreach_get(field, found.ravel())
    return found


def has_steps(curve: FCurve) -> bool:
    modes = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get("interpolation", modes)
    return bool((modes[:-1] == CONSTANT).any()) or any(
        own.type == "STEPPED" for own in curve.modifiers
    )


def negate(curve: Any) -> None:
    for field in ("co", "handle_left", "handle_right"):
        negated = points(curve, field) * np.array([1, -1], np.float32)
        curve.keyframe_points.foreach_set(field, negated.ravel())


def write(
    track: Track, path: str, frames: Any, values: Any, interpolation: Any = LINEAR
) -> list[FCurve]:
    """Key each column of ``values`` as one component of a property that has no curves yet."""
    curves = track.curves(create=True)
    modes = np.broadcast_to(interpolation, len(frames)).astype(np.int32)
    made = []
    for index, column in enumerate(np.asarray(values).T):
        curve = curves.new(path, index=index)
        keys = curve.keyframe_points
        keys.add(len(frames))
        keys.foreach_set("co", np.column_stack([frames, column]).astype(np.float32).ravel())
        keys.foreach_set("interpolation", modes)
        curve.update()
        made.append(curve)
    return made


def rotation_path(owner: Any) -> str:
    """The property that holds the rotation of an object or pose bone."""
    named = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return named.get(owner.rotation_mode, "rotation_euler")


def path_prefix(owner: Any) -> str:
    """What comes before a property's name in the curves of an object or pose bone."""
    return "" if isinstance(owner, Object) else f"{owner.path_from_id()}."


def sampled(owner: Any, name: str, curves: Any, frames: Any, path: str | None = None) -> Array:
    """A vector property at each frame: from its curves, and as it stands where it has none."""
    values = np.tile(np.array(getattr(owner, name), float), (len(frames), 1))
    path = path_prefix(owner) + (path or name)
    for curve in curves:
        if curve.data_path == path and curve.array_index < values.shape[1]:
            keys = points(curve) if len(curve.keyframe_points) == len(frames) else None
            is_baked = (
                keys is not None and not curve.modifiers and np.array_equal(keys[:, 0], frames)
            )
            values[:, curve.array_index] = (
                keys[:, 1] if is_baked and keys is not None else list(map(curve.evaluate, frames))
            )
    return values


def rotation_matrices(mode: str, values: Array) -> Array:
    """The rotation that each value of a rotation property stands for."""
    if mode == "QUATERNION":
        return rotations.matrices(values)
    if mode == "AXIS_ANGLE":
        vectors = rotations.normalised(values[:, 1:]) * values[:, :1]
        return rotations.matrices(rotations.from_vectors(vectors))
    turns = rotations.matrices(rotations.from_vectors(values[:, :, None] * np.eye(3)))
    first, second, third = (turns[:, "XYZ".index(axis)] for axis in mode)
    product: Array = third @ second @ first
    return product


def bases(owner: Any, curves: Any, frames: Any) -> Array:
    """The local transform that some curves give an object or pose bone at each frame."""

    def value(name: str) -> Array:
        return sampled(owner, name, curves, frames)

    mode, path = owner.rotation_mode, rotation_path(owner)
    turns, locations, scales = (
        rotation_matrices(mode, value(path)),
        value("location"),
        value("scale"),
    )
    if isinstance(owner, Object):
        locations, scales = locations + value("delta_location"), scales * value("delta_scale")
        if mode != "AXIS_ANGLE":
            turns = rotation_matrices(mode, value(f"delta_{path}")) @ turns
    return space.rigid(turns * scales[:, None, :], locations)


def basis_at(obj: Object, frame: float) -> Array:
    """The local transform that the active action gives ``obj`` at a frame."""
    track = track_of(obj.animation_data)
    basis: Array = bases(obj, track.playing() if track else [], [frame])[0]
    return basis
