"""F-curves and drivers as plain values, to put in another place or to put back after a failure."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from bpy.types import FCurve, Object

from . import fcurves
from .fcurves import Channelbag
from .matrix_math import Array
from .transaction import Transaction

_SETTINGS = (
    "extrapolation",
    "auto_smoothing",
    "mute",
    "lock",
    "hide",
    "select",
    "color_mode",
    "color",
)
_GROUP_SETTINGS = ("mute", "lock", "select", "show_expanded", "use_pin", "color_set")
_KEY_FIELDS = {
    **dict.fromkeys(
        ("interpolation", "easing", "type", "handle_left_type", "handle_right_type"), (np.int32, 1)
    ),
    **dict.fromkeys(("back", "amplitude", "period"), (np.float32, 1)),
    **dict.fromkeys(("co", "handle_left", "handle_right"), (np.float32, 2)),
}


class Copy(NamedTuple):
    """All of an F-curve but the property that it animates, and its group."""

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
    modifiers = [
        (modifier.type, _settings(modifier), fcurves.control_points(modifier))
        for modifier in curve.modifiers
    ]
    samples = fcurves.points(curve) if curve.sampled_points else None
    return Copy(_values(curve, _SETTINGS), keys, samples, modifiers)


def _settings(struct: Any) -> dict[str, Any]:
    """Every writable property of a modifier, a driver or a driver's target."""
    fields = (field for field in struct.bl_rna.properties if not field.is_readonly)
    return _values(struct, (field.identifier for field in fields if field.identifier != "active"))


def _values(struct: Any, names: Iterable[str]) -> dict[str, Any]:
    values = ((name, getattr(struct, name)) for name in names)
    return {name: value[:] if hasattr(value, "__len__") else value for name, value in values}


def _set_all(struct: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(struct, name, value)


def paste(source: Copy, channelbag: Channelbag, path: str, index: int) -> FCurve:
    """A new curve like ``source``."""
    curve: FCurve = channelbag.curves(create=True).new(path, index=index)
    _fill(curve, source)
    return curve


def _fill(curve: Any, source: Copy) -> None:
    if source.samples is not None:
        # Samples can only be made from keys.
        start = int(source.samples[0, 0])
        curve.keyframe_points.insert(start, 0)
        curve.convert_to_samples(start, start + len(source.samples))
        curve.sampled_points.foreach_set("co", source.samples.ravel())
    for kind, settings, control_points in source.modifiers:
        modifier = curve.modifiers.new(kind)
        # Twice, since the two ends of a range limit each other.
        _set_all(modifier, settings)
        _set_all(modifier, settings)
        if control_points:
            fcurves.set_control_points(modifier, control_points)
    _set_all(curve, source.settings)
    if count := len(source.keys["type"]):
        curve.keyframe_points.add(count)
        for field, values in source.keys.items():
            curve.keyframe_points.foreach_set(field, values)


def guard(changes: Transaction, channelbag: Channelbag) -> None:
    """Have a channelbag's curves and groups put back as they are now, if the transaction fails."""
    curves = [
        (copy(curve), curve.data_path, curve.array_index, curve.group and curve.group.name)
        for curve in channelbag.curves()
    ]
    groups = {group.name: _values(group, _GROUP_SETTINGS) for group in channelbag.groups()}

    def put_back() -> None:
        for curve in list(channelbag.curves()):
            channelbag.curves().remove(curve)
        for group in list(channelbag.groups()):
            channelbag.groups().remove(group)
        for name, settings in groups.items():
            _set_all(channelbag.groups().new(name), settings)
        for source, path, index, name in curves:
            curve = paste(source, channelbag, path, index)
            if name:
                curve.group = channelbag.groups()[name]
        channelbag.action.update_tag()

    changes.on_failure(put_back)


def animation_of(changes: Transaction, obj: Object) -> Any:
    """An object's animation data. If it has to be made, a failure takes it away again."""
    if obj.animation_data is None:
        changes.on_failure(obj.animation_data_clear)
    return obj.animation_data_create()


def guard_drivers(changes: Transaction, obj: Object) -> None:
    """Have an object's drivers put back as they are now, if the transaction fails."""
    drivers = animation_of(changes, obj).drivers
    copies = [_copy_driver(curve) for curve in drivers]

    def put_back() -> None:
        for curve in list(drivers):
            drivers.remove(curve)
        for source in copies:
            _fill_driver(drivers.new(source.path, index=source.component), source)

    changes.on_failure(put_back)


class _DriverCopy(NamedTuple):
    path: str
    component: int
    curve: Copy
    settings: dict[str, Any]
    #: The name and type of each, and the settings of each of its targets.
    variables: list[tuple[str, str, list[dict[str, Any]]]]


def _copy_driver(curve: Any) -> _DriverCopy:
    variables = [
        (variable.name, variable.type, list(map(_settings, variable.targets)))
        for variable in curve.driver.variables
    ]
    return _DriverCopy(
        curve.data_path, curve.array_index, copy(curve), _settings(curve.driver), variables
    )


def _fill_driver(curve: Any, source: _DriverCopy) -> None:
    curve.keyframe_points.clear()
    _fill(curve, source.curve)
    for name, kind, targets in source.variables:
        variable = curve.driver.variables.new()
        variable.name, variable.type = name, kind
        for target, settings in zip(variable.targets, targets, strict=True):
            # The type of data-block limits which can be set, so it comes first.
            if kind == "SINGLE_PROP":
                target.id_type = settings["id_type"]
            _set_all(target, {key: value for key, value in settings.items() if key != "id_type"})
    _set_all(curve.driver, source.settings)
