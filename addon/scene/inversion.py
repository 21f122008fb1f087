"""Turning a pivot or a bone round: the same relative motion, seen from the joint's other side.

A rotation is inverted exactly by negating its curves. A translation is not, since the inverse
depends on the rotation, so it is resampled on every frame. The original curves are kept, muted,
and come back when the pivot is turned round again with its keys unedited.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from bpy.types import Object

from . import curves
from .curves import Track
from .space import Array
from .stored import data_of
from .transaction import Transaction

_KEPT = "rootpart.kept_location"
#: Where the three axes start in each rotation property.
AXES_AT = {"rotation_euler": 0, "rotation_quaternion": 1, "rotation_axis_angle": 1}
#: A bone also turns half about its X, to point at the side that it now moves.
BONE_FLIP = np.array([1.0, -1.0, -1.0])


def invert(changes: Transaction, owner: Any, tracks: list[Track]) -> None:
    """Replace the pose of a pivot or bone, and its animation in ``tracks``, with the inverse."""
    data = changes.data(owner) if isinstance(owner, Object) else data_of(owner)
    changes.set(data, "is_reversed", not data.is_reversed)
    _invert(owner, tracks)
    changes.on_failure(lambda: _invert(owner, tracks))


def _flip(owner: Any) -> Array:
    return np.ones(3) if isinstance(owner, Object) else BONE_FLIP


def _invert(owner: Any, tracks: list[Track]) -> None:
    shifted = [_inverse_locations(owner, track, "location") for track in tracks]
    _, (location,) = _inverse_locations(owner, None, "location")

    negated = {path: first + np.flatnonzero(_flip(owner) > 0) for path, first in AXES_AT.items()}
    values = {path: np.array(getattr(owner, path)) for path in negated}
    if len(owner.rotation_mode) == 3:
        owner.rotation_mode = owner.rotation_mode[::-1]
    for path, components in negated.items():
        values[path][components] *= -1
        setattr(owner, path, values[path] + 0.0)
    owner.location = location

    negated = {curves.path_prefix(owner) + path: components for path, components in negated.items()}
    for track, (frames, locations) in zip(tracks, shifted, strict=True):
        for curve in track.curves():
            if curve.array_index in negated.get(curve.data_path, ()):
                curves.negate(curve)
        _replace_locations(owner, track, frames, locations)
        track.action.update_tag()


def _inverse_locations(owner: Any, track: Track | None, path: str) -> tuple[list[float], Array]:
    """Frames that cover the track, and the translation of the inverted pose at each."""
    turning = curves.rotation_path(owner)
    paths = [curves.path_prefix(owner) + name for name in (path, turning)]
    found = [curve for curve in (track.curves() if track else ()) if curve.data_path in paths]
    found = [
        curve for curve in found if curve.data_path.endswith(_KEPT) or curves.is_playing(curve)
    ]
    times = {float(time) for curve in found for time in curves.points(curve)[:, 0]} or {0.0}
    frames = sorted(times | set(range(math.ceil(min(times)), math.ceil(max(times)))))
    locations = curves.sampled(owner, "location", found, frames, path)
    if locations.any():
        turns = curves.sampled(owner, turning, found, frames)
        matrices = curves.rotation_matrices(owner.rotation_mode, turns)
        locations = -np.einsum("nji,nj->ni", matrices, locations) * _flip(owner)
    return frames, locations + 0.0


def _replace_locations(owner: Any, track: Track, frames: list[float], locations: Array) -> None:
    """Give a track, whose rotation is already inverted, the matching translation."""
    everything = track.curves()
    prefix = curves.path_prefix(owner)
    present = [curve for curve in everything if curve.data_path == prefix + "location"]
    kept = [curve for curve in everything if curve.data_path == prefix + _KEPT]
    is_keyed = any(curve.data_path.startswith(prefix) for curve in everything)
    if not is_keyed or not (locations.any() or kept):
        return

    if kept:
        # Inverting what was kept must give what is here, or else the user has edited the keys.
        times, expected = _inverse_locations(owner, track, _KEPT)
        actual = curves.sampled(owner, "location", present, times)
        is_unedited = times == frames and np.allclose(actual, expected, atol=1e-5)
        for curve in present if is_unedited else kept:
            everything.remove(curve)
        if is_unedited:
            for curve in kept:
                curve.data_path, curve.mute = prefix + "location", False
            return

    is_still = np.allclose(locations, owner.location, atol=1e-6)
    was_made = data_of(owner).has_made_locations
    data_of(owner).has_made_locations = not present and not is_still
    for curve in present:
        if was_made and is_still:
            everything.remove(curve)
        else:
            curve.data_path, curve.mute = prefix + _KEPT, True
    if not is_still or (present and not was_made):
        cyclic = any(m.type == "CYCLES" for curve in everything for m in curve.modifiers)
        for curve in curves.write(track, prefix + "location", frames, locations):
            if cyclic:
                curve.modifiers.new("CYCLES")
