"""Writing sampled transforms as keys."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..data import fcurve_copies, fcurves, matrix_math
from ..data.fcurves import Channelbag
from ..data.matrix_math import Array
from ..data.transaction import Transaction
from ..objects import timing, transforms
from ..objects.timing import Timeline

_PLACING = ("location", "rotation_euler", "rotation_quaternion")
_DELTAS = {f"delta_{name}": fcurves.AT_REST[name] for name in _PLACING}


def key_transforms(channelbag: Channelbag, owner: Any, timeline: Timeline, matrices: Array) -> None:
    """Key the location and rotation of an object or pose bone, given them at each moment."""
    prefix, (frames, matrices, modes) = fcurves.path_prefix(owner), timeline.keys(matrices)
    rotations = transforms.rotation_values(owner.rotation_mode, matrix_math.rotations(matrices))
    fcurves.write(channelbag, prefix + "location", frames, matrices[:, :3, 3], modes)
    fcurves.write(channelbag, prefix + fcurves.rotation_path(owner), frames, rotations, modes)


def key_object(changes: Transaction, obj: Any, timeline: Timeline, matrices: Array) -> Channelbag:
    """Give an object a new action that alone moves it through ``matrices``."""
    animation = fcurve_copies.animation_of(changes, obj)
    if animation.use_tweak_mode:
        changes.set(animation, "use_tweak_mode", False)
    if animation.action and not animation.action.library:
        changes.set(animation.action, "use_fake_user", True)
    if animation.nla_tracks:
        changes.set(animation, "use_nla", False)
    _drop_deltas(changes, obj, np.array(obj.matrix_basis))
    channelbag = fcurves.new_channelbag(
        obj, changes.made(bpy.data.actions.new(f"{obj.name}Action"))
    )
    key_transforms(channelbag, obj, timeline, matrices)
    assign(changes, animation, channelbag)
    return channelbag


def assign(changes: Transaction, holder: Any, channelbag: Channelbag | None) -> None:
    """Have an object's animation data, or an NLA strip, play a channelbag."""
    if fcurves.HAS_SLOTS:
        changes.set(holder, "last_slot_identifier", holder.last_slot_identifier)
    before = fcurves.channelbag_of(holder)
    changes.on_failure(lambda: fcurves.assign(holder, before))
    fcurves.assign(holder, channelbag)


def reset_pose(changes: Transaction, owner: Any) -> None:
    """Put an object or pose bone at rest. Its `matrix_basis` could not be put back exactly."""
    for name in ("location", fcurves.rotation_path(owner), "scale"):
        changes.set(owner, name, fcurves.AT_REST[name])


def set_mode(changes: Transaction, owner: Any, mode: str) -> None:
    """A change of rotation mode converts the rotation, so on failure the pose goes back last."""
    for name in ("location", *fcurves.ROTATION_PATHS):
        changes.set(owner, name, getattr(owner, name))
    changes.set(owner, "rotation_mode", mode)


def fold_deltas(changes: Transaction, obj: Object, channelbags: list[Channelbag]) -> None:
    """Move an object's delta location and rotation into its own, in its pose and its keys."""
    is_keyed = any(
        curve.data_path in _DELTAS for channelbag in channelbags for curve in channelbag.playing()
    )
    if is_keyed or any(getattr(obj, name)[:] != rest for name, rest in _DELTAS.items()):
        change_axes(changes, obj, channelbags, matrix_math.EYE)


def change_axes(
    changes: Transaction, obj: Object, channelbags: list[Channelbag], into: Array
) -> None:
    """Resample an object's pose and keys for other units. ``into`` takes the old to those."""
    scene: Any = bpy.context.scene
    paths, back = {"location", fcurves.rotation_path(obj), *_DELTAS}, matrix_math.inverse(into)
    for channelbag in channelbags:
        curves = [curve for curve in channelbag.curves() if curve.data_path in paths]
        if playing := list(filter(fcurves.is_playing, curves)):
            timeline = timing.of_curves(scene, playing)
            matrices = fcurves.bases(obj, playing, timeline.moments)
            for curve in curves:
                channelbag.curves().remove(curve)
            key_transforms(channelbag, obj, timeline, into @ matrices @ back)
    _drop_deltas(changes, obj, into @ np.array(obj.matrix_basis) @ back)


def _drop_deltas(changes: Transaction, obj: Object, basis: Array) -> None:
    for name, rest in _DELTAS.items():
        changes.set(obj, name, rest)
    transforms.set_basis(changes, obj, basis)
