"""Writing sampled transforms as keys."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from . import curves, placing, space, timing
from .curves import Track
from .space import Array
from .timing import Timeline
from .transaction import Transaction

_PLACING = ("location", "rotation_euler", "rotation_quaternion")
_DELTAS = {f"delta_{name}": curves.AT_REST[name] for name in _PLACING}


def key_transforms(track: Track, owner: Any, timeline: Timeline, matrices: Array) -> None:
    """Key the location and rotation of an object or pose bone, given them at each moment."""
    prefix, (frames, matrices, modes) = curves.path_prefix(owner), timeline.keys(matrices)
    turns = placing.rotation_values(owner.rotation_mode, space.rotations(matrices))
    curves.write(track, prefix + "location", frames, matrices[:, :3, 3], modes)
    curves.write(track, prefix + curves.rotation_path(owner), frames, turns, modes)


def key_object(changes: Transaction, obj: Any, timeline: Timeline, matrices: Array) -> Track:
    """Give an object a new action that alone moves it through ``matrices``."""
    animation = obj.animation_data_create()
    if animation.use_tweak_mode:
        changes.set(animation, "use_tweak_mode", False)
    if animation.action and not animation.action.library:
        changes.set(animation.action, "use_fake_user", True)
    if animation.nla_tracks:
        changes.set(animation, "use_nla", False)
    _drop_deltas(changes, obj, np.array(obj.matrix_basis))
    track = curves.new_track(obj, changes.made(bpy.data.actions.new(f"{obj.name}Action")))
    key_transforms(track, obj, timeline, matrices)
    assign(changes, animation, track)
    return track


def assign(changes: Transaction, holder: Any, track: Track | None) -> None:
    before = curves.track_of(holder)
    changes.on_failure(lambda: curves.assign(holder, before))
    curves.assign(holder, track)


def set_mode(changes: Transaction, owner: Any, mode: str) -> None:
    """A change of rotation mode converts the rotation, so on failure the pose goes back last."""
    for name in ("location", *curves.ROTATION_PATHS):
        changes.set(owner, name, getattr(owner, name))
    changes.set(owner, "rotation_mode", mode)


def fold_deltas(changes: Transaction, obj: Object, tracks: list[Track]) -> None:
    """Move an object's delta location and rotation into its own, in its pose and in ``tracks``."""
    is_keyed = any(curve.data_path in _DELTAS for track in tracks for curve in track.playing())
    if is_keyed or any(getattr(obj, name)[:] != rest for name, rest in _DELTAS.items()):
        change_axes(changes, obj, tracks, space.EYE)


def change_axes(changes: Transaction, obj: Object, tracks: list[Track], into: Array) -> None:
    """Resample an object's pose and ``tracks`` for other units. ``into`` takes the old to those."""
    scene: Any = bpy.context.scene
    paths, back = {"location", curves.rotation_path(obj), *_DELTAS}, space.inverse(into)
    for track in tracks:
        found = [curve for curve in track.curves() if curve.data_path in paths]
        if playing := list(filter(curves.is_playing, found)):
            timeline = timing.of_curves(scene, playing)
            matrices = curves.bases(obj, playing, timeline.moments)
            for curve in found:
                track.curves().remove(curve)
            key_transforms(track, obj, timeline, into @ matrices @ back)
    _drop_deltas(changes, obj, into @ np.array(obj.matrix_basis) @ back)


def _drop_deltas(changes: Transaction, obj: Object, basis: Array) -> None:
    for name, rest in _DELTAS.items():
        changes.set(obj, name, rest)
    placing.set_basis(changes, obj, basis)
