"""F-curves as plain values, to put in another place or to put back after a failure."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from . import fcurves
from .fcurves import Channelbag
from .matrix_math import Array
from .transaction import Transaction

_SETTINGS = ("extrapolation", "auto_smoothing", "mute", "lock", "hide", "select", "color_mode")
_KEY_FIELDS = {
    **dict.fromkeys(
        ("interpolation", "easing", "type", "handle_left_type", "handle_right_type"), (np.int32, 1)
    ),
    **dict.fromkeys(("back", "amplitude", "period"), (np.float32, 1)),
    **dict.fromkeys(("co", "handle_left", "handle_right"), (np.float32, 2)),
}


class Copy(NamedTuple):
    settings: dict[str, Any]
    keys: dict[str, Array]
    #: What Keys to Samples leaves in place of keys.
    samples: Array | None
    #: The type, the settings and, for an Envelope, the control points of each.
    modifiers: list[tuple[str, dict[str, Any], list[tuple[float, float, float]]]]


def copy(curve: Any) -> Copy:
    keys: dict[str, Array] = {}
    for field, (dtype, width) in _KEY_FIELDS.items():
        keys[field] = np.empty(len(curve.keyframe_points) * width, dtype)
        curve.keyframe_points.foreach_get(field, keys[field])
    modifiers = [(own.type, _fields(own), fcurves.control_points(own)) for own in curve.modifiers]
    samples = fcurves.points(curve) if curve.sampled_points else None
    return Copy({name: getattr(curve, name) for name in _SETTINGS}, keys, samples, modifiers)


def _fields(modifier: Any) -> dict[str, Any]:
    return {
        field.identifier: value[:] if hasattr(value, "__len__") else value
        for field in modifier.bl_rna.properties
        if not field.is_readonly and field.identifier != "active"
        for value in [getattr(modifier, field.identifier)]
    }


def paste(source: Copy, channelbag: Channelbag, path: str, index: int) -> Any:
    curve = channelbag.curves(create=True).new(path, index=index)
    if source.samples is not None:
        # Samples can only be made from keys.
        start = int(source.samples[0, 0])
        curve.keyframe_points.insert(start, 0)
        curve.convert_to_samples(start, start + len(source.samples))
        curve.sampled_points.foreach_set("co", source.samples.ravel())
    for kind, fields, control_points in source.modifiers:
        modifier = curve.modifiers.new(kind)
        # Twice, since the two ends of a range limit each other.
        for name, value in [*fields.items()] * 2:
            setattr(modifier, name, value)
        if control_points:
            fcurves.set_control_points(modifier, control_points)
    for name, value in source.settings.items():
        setattr(curve, name, value)
    if count := len(source.keys["type"]):
        curve.keyframe_points.add(count)
        for field, values in source.keys.items():
            curve.keyframe_points.foreach_set(field, values)
    return curve


def guard(changes: Transaction, channelbag: Channelbag) -> None:
    """Have a channelbag's curves put back as they are now, if the transaction fails."""
    before = [
        (copy(curve), curve.data_path, curve.array_index, curve.group and curve.group.name)
        for curve in channelbag.curves()
    ]
    muted = {group.name for group in channelbag.groups() if group.mute}

    def put_back() -> None:
        for curve in list(channelbag.curves()):
            channelbag.curves().remove(curve)
        for source, path, index, name in before:
            curve = paste(source, channelbag, path, index)
            if name:
                curve.group = channelbag.groups().get(name) or channelbag.groups().new(name)
                curve.group.mute = name in muted
        channelbag.action.update_tag()

    changes.on_failure(put_back)
