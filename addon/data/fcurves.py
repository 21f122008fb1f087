"""F-curves, reached the same way before and after Blender 4.4 gave actions slots."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object

from . import matrix_math
from .matrix_math import Array

HAS_SLOTS = bpy.app.version >= (4, 4)

ROTATION_PATHS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
TRANSFORM_PATHS = frozenset({
    "location", *ROTATION_PATHS, "scale",
    "delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale",
})  # fmt: skip

AT_REST = {
    "location": (0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}

_ELASTIC = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["ELASTIC"].value  # type: ignore[attr-defined]


class Interpolation(IntEnum):
    """Blender's numbers for a key's interpolation, as `foreach_set` takes them."""

    CONSTANT = 0
    LINEAR = 1


class Channelbag(NamedTuple):
    """The curves that one action holds for one object."""

    action: Action
    slot: Any = None

    def curves(self, *, create: bool = False) -> Any:
        """Blender's collection of them, or an empty tuple."""
        holder = self._holder(create)
        return holder.fcurves if holder else ()

    def groups(self) -> Any:
        holder = self._holder(False)
        return holder.groups if holder else ()

    def _holder(self, create: bool) -> Any:
        if not HAS_SLOTS:
            return self.action
        if self.slot is None:
            return None
        layers: Any = self.action.layers
        if create and not layers:
            layers.new("Layer")
        if create and not layers[0].strips:
            layers[0].strips.new(type="KEYFRAME")
        strips = layers[0].strips if layers else ()
        return strips[0].channelbag(self.slot, ensure=create) if strips else None

    def playing(self) -> list[FCurve]:
        return [curve for curve in self.curves() if is_playing(curve)]


def is_playing(curve: FCurve) -> bool:
    """Outside the NLA, Blender plays a muted group of an action with slots all the same."""
    is_muted = curve.mute or (not HAS_SLOTS and curve.group and curve.group.mute)
    return not is_muted and not curve.is_empty


def channelbag_of(holder: Any) -> Channelbag | None:
    """The channelbag that an object's animation data, or an NLA strip, plays."""
    if holder is None or holder.action is None:
        return None
    return Channelbag(holder.action, holder.action_slot if HAS_SLOTS else None)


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
    channelbags = filter(None, map(channelbag_of, holders(obj)))
    return [curve for channelbag in channelbags for curve in channelbag.playing()]


def active_curves(obj: Object) -> list[FCurve]:
    """Those of its action alone."""
    channelbag = channelbag_of(obj.animation_data)
    return channelbag.playing() if channelbag else []


def drivers(obj: Object) -> list[Any]:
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
    is_solo = any(layer.is_solo for layer in animation.nla_tracks)
    return is_blended or is_solo or animation.use_tweak_mode or bool(strips(obj))


def strips(obj: Object) -> list[Any]:
    """The NLA strips that play."""
    animation = obj.animation_data
    layers = list(animation.nla_tracks) if animation and animation.use_nla else []
    live = [layer for layer in layers if layer.is_solo] or [
        layer for layer in layers if not layer.mute
    ]
    return [strip for layer in live for strip in layer.strips if not strip.mute]


def new_channelbag(obj: Object, action: Action) -> Channelbag:
    """A new slot for ``obj`` in an action. It is not assigned."""
    return Channelbag(action, action.slots.new("OBJECT", obj.name) if HAS_SLOTS else None)


def assign(holder: Any, channelbag: Channelbag | None) -> None:
    holder.action = channelbag.action if channelbag else None
    if channelbag and HAS_SLOTS:
        holder.action_slot = channelbag.slot


def points(curve: FCurve, field: str = "co") -> Array:
    """The frame and value of each key or sample, or of one of each key's handles."""
    keys = curve.sampled_points or curve.keyframe_points
    pairs = np.empty((len(keys), 2), np.float32)
    keys.foreach_get(field, pairs.ravel())
    return pairs


def _interpolations(curve: FCurve) -> Array:
    modes = np.empty(len(curve.keyframe_points), np.int32)
    curve.keyframe_points.foreach_get("interpolation", modes)
    return modes[:-1]


def has_steps(curve: FCurve) -> bool:
    return Interpolation.CONSTANT in _interpolations(curve) or any(
        m.type == "STEPPED" for m in curve.modifiers
    )


def control_points(modifier: Any) -> list[tuple[float, float, float]]:
    """The frame, minimum and maximum of each, if it is an Envelope."""
    controls = modifier.control_points if modifier.type == "ENVELOPE" else ()
    return [(point.frame, point.min, point.max) for point in controls]


def set_control_points(envelope: Any, controls: list[tuple[float, float, float]]) -> None:
    for frame, _, _ in controls[len(envelope.control_points) :]:
        envelope.control_points.add(frame)
    # In bulk, because setting the value of a single point can crash Blender.
    envelope.control_points.foreach_set("min", [low for _, low, _ in controls])
    envelope.control_points.foreach_set("max", [high for _, _, high in controls])


def is_negatable(curve: FCurve) -> bool:
    """An elastic key starts its swing upwards, whichever way it goes."""
    return _ELASTIC not in _interpolations(curve)


def negate(curve: Any) -> None:
    """Give a curve that `is_negatable` the opposite value on every frame."""
    keys = curve.sampled_points or curve.keyframe_points
    for field in ("co",) if curve.sampled_points else ("co", "handle_left", "handle_right"):
        keys.foreach_set(field, (points(curve, field) * np.array([1, -1], np.float32)).ravel())
    for modifier in curve.modifiers:
        _negate_modifier(modifier)


def _negate_modifier(modifier: Any) -> None:
    """Those that are not named here change time alone, or multiply."""
    if modifier.type == "GENERATOR":
        values = np.array(modifier.coefficients)
        values[: None if modifier.mode == "POLYNOMIAL" else 2] *= -1
        modifier.coefficients = values
    elif modifier.type == "FNGENERATOR":
        modifier.amplitude, modifier.value_offset = -modifier.amplitude, -modifier.value_offset
    elif modifier.type == "NOISE" and modifier.blend_type != "MULTIPLY":
        modifier.strength *= -1
    elif modifier.type == "ENVELOPE":
        modifier.reference_value *= -1
        modifier.default_min, modifier.default_max = -modifier.default_max, -modifier.default_min
        set_control_points(
            modifier, [(frame, -high, -low) for frame, low, high in control_points(modifier)]
        )
    elif modifier.type == "LIMITS":
        low, high = -modifier.max_y, -modifier.min_y
        modifier.use_min_y, modifier.use_max_y = modifier.use_max_y, modifier.use_min_y
        # The two limit each other, so the first is set again.
        modifier.min_y, modifier.max_y, modifier.min_y = low, high, low


def write(
    channelbag: Channelbag,
    path: str,
    frames: Any,
    values: Any,
    interpolation: Any = Interpolation.LINEAR,
    first: int = 0,
) -> list[FCurve]:
    """Key each column of ``values`` as one component of a property that has no curves yet."""
    curves = channelbag.curves(create=True)
    modes = np.broadcast_to(interpolation, len(frames)).astype(np.int32)
    made = []
    for index, column in enumerate(np.asarray(values).T, first):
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


def sampled(owner: Any, name: str, curves: Any, frames: Any) -> Array:
    """A vector property at each frame: from its curves, and as it stands where it has none."""
    path = path_prefix(owner) + name
    return overlaid(getattr(owner, name), (c for c in curves if c.data_path == path), frames)


def overlaid(vector: Any, curves: Any, frames: Any) -> Array:
    """A vector at each frame, with the components that have a curve taken from that."""
    values = np.tile(np.array(vector, float), (len(frames), 1))
    for curve in curves:
        if curve.array_index < values.shape[1]:
            keys = points(curve) if len(curve.keyframe_points) == len(frames) else None
            if keys is not None and not curve.modifiers and np.array_equal(keys[:, 0], frames):
                values[:, curve.array_index] = keys[:, 1]
            else:
                values[:, curve.array_index] = list(map(curve.evaluate, frames))
    return values


def bases(owner: Any, curves: Any, frames: Any) -> Array:
    """The local transform that some curves give an object or pose bone at each frame."""

    def value(name: str) -> Array:
        return sampled(owner, name, curves, frames)

    mode, path = owner.rotation_mode, rotation_path(owner)
    axes, locations, scales = (
        matrix_math.rotation_matrices(mode, value(path)),
        value("location"),
        value("scale"),
    )
    if isinstance(owner, Object):
        locations, scales = locations + value("delta_location"), scales * value("delta_scale")
        if mode != "AXIS_ANGLE":
            axes = matrix_math.rotation_matrices(mode, value(f"delta_{path}")) @ axes
    return matrix_math.rigid(axes * scales[:, None, :], locations)


def basis_at(obj: Object, frame: float) -> Array:
    """The local transform that the active action gives ``obj`` at a frame."""
    basis: Array = bases(obj, active_curves(obj), [frame])[0]
    return basis
