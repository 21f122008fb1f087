"""F-curves, reached the same way before and after Blender 4.4 gave actions slots."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object
from mathutils import Euler, Matrix, Quaternion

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


def new_track(obj: Object, name: str) -> Track:
    """A new action, with a slot for ``obj``. It is not assigned."""
    action = bpy.data.actions.new(name)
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


def sampled(owner: Any, name: str, curves: Any, frames: Any, path: str | None = None) -> Array:
    """A vector property at each frame: from its curves, and as it stands where it has none."""
    values = np.tile(np.array(getattr(owner, name), float), (len(frames), 1))
    for curve in curves:
        if curve.data_path == (path or name) and curve.array_index < values.shape[1]:
            values[:, curve.array_index] = list(map(curve.evaluate, frames))
    return values


def rotation_matrix(mode: str, value: Any) -> Matrix:
    if mode == "QUATERNION":
        return Quaternion(value).normalized().to_matrix()
    if mode == "AXIS_ANGLE":
        return Quaternion(value[1:], value[0]).to_matrix()
    return Euler(value, mode).to_matrix()  # type: ignore[arg-type]


def basis_at(obj: Object, frame: float) -> Array:
    """The local transform that the active action gives ``obj`` at a frame."""
    track = track_of(obj.animation_data)
    curves = track.playing() if track else []

    def value(name: str) -> Any:
        return sampled(obj, name, curves, [frame])[0]

    turn = rotation_matrix(obj.rotation_mode, value(rotation_path(obj)))
    if obj.rotation_mode != "AXIS_ANGLE":
        turn = rotation_matrix(obj.rotation_mode, value(f"delta_{rotation_path(obj)}")) @ turn
    location = value("location") + value("delta_location")
    return np.array(Matrix.LocRotScale(location, turn, value("scale") * value("delta_scale")))
