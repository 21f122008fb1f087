"""Turning a pivot round: the same relative motion, seen from the joint's other side.

A rotation is inverted exactly by negating its curves. A translation is not, since the inverse
depends on the rotation, so it is resampled on every frame. The original curves are kept, muted,
and come back when the pivot is turned round again with its keys unedited.
"""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from . import curves
from .curves import Track
from .space import Array
from .stored import data_of
from .transaction import Transaction

_KEPT = "rootpart.kept_location"
_NEGATED = {
    "rotation_euler": (0, 1, 2),
    "rotation_quaternion": (1, 2, 3),
    "rotation_axis_angle": (0,),
}


def invert(changes: Transaction, pivot: Object) -> None:
    """Replace the pivot's pose, and all its animation, with the inverse."""
    tracks = _own_tracks(changes, pivot)
    changes.data(pivot).is_reversed ^= True
    _invert(pivot, tracks)
    changes.on_failure(lambda: _invert(pivot, tracks))


def _own_tracks(changes: Transaction, pivot: Object) -> list[Track]:
    """The pivot's tracks, each copied first if another object plays it too."""
    own: dict[Track, Track] = {}
    for holder in curves.holders(pivot):
        track = curves.track_of(holder)
        assert track is not None
        if track not in own:
            own[track] = _copy(changes, track) if _is_shared(pivot, track) else track
        if own[track] != track:
            changes.on_failure(lambda holder=holder, track=track: curves.assign(holder, track))  # type: ignore[misc]
            curves.assign(holder, own[track])
    shelved = [
        Track(action, slot)
        for action in (bpy.data.actions if curves.HAS_SLOTS and pivot.animation_data else ())
        if (slot := action.slots.get(f"OB{pivot.name}")) and not slot.users() and not action.library
    ]
    return [*{*own.values(), *shelved}]


def _is_shared(pivot: Object, track: Track) -> bool:
    if track.action.library:
        return True
    if track.slot is not None:
        return any(user != pivot for user in track.slot.users())
    mine = sum(holder.action == track.action for holder in curves.holders(pivot))
    return bool(track.action.users - track.action.use_fake_user > mine)


def _copy(changes: Transaction, track: Track) -> Track:
    action: Any = changes.made(track.action.copy())
    return Track(action, track.slot and action.slots[track.slot.identifier])


def _invert(pivot: Any, tracks: list[Track]) -> None:
    shifted = [_inverse_locations(pivot, track, "location") for track in tracks]
    _, (location,) = _inverse_locations(pivot, None, "location")

    mode = pivot.rotation_mode
    values = {path: np.array(getattr(pivot, path)) for path in _NEGATED}
    if len(mode) == 3:
        pivot.rotation_mode = mode[::-1]
    for path, components in _NEGATED.items():
        values[path][list(components)] *= -1
        setattr(pivot, path, values[path] + 0.0)
    pivot.location = location

    for track, (frames, locations) in zip(tracks, shifted, strict=True):
        for curve in track.curves():
            if curve.array_index in _NEGATED.get(curve.data_path, ()):
                _negate(curve)
        _replace_locations(pivot, track, frames, locations)
        track.action.update_tag()


def _negate(curve: Any) -> None:
    for field in ("co", "handle_left", "handle_right"):
        negated = curves.points(curve, field) * np.array([1, -1], np.float32)
        curve.keyframe_points.foreach_set(field, negated.ravel())


def _inverse_locations(pivot: Any, track: Track | None, path: str) -> tuple[list[float], Array]:
    """Frames that cover the track, and the translation of the inverted pose at each."""
    turning = curves.rotation_path(pivot)
    found = [c for c in (track.curves() if track else ()) if c.data_path in (path, turning)]
    found = [curve for curve in found if curve.data_path == _KEPT or curves.is_playing(curve)]
    times = {float(time) for curve in found for time in curves.points(curve)[:, 0]} or {0.0}
    frames = sorted(times | set(range(math.ceil(min(times)), math.ceil(max(times)))))
    locations = curves.sampled(pivot, "location", found, frames, path)
    if locations.any():
        turns = curves.sampled(pivot, turning, found, frames)
        matrices = np.array([curves.rotation_matrix(pivot.rotation_mode, turn) for turn in turns])
        locations = -np.einsum("nji,nj->ni", matrices, locations)
    return frames, locations + 0.0


def _replace_locations(pivot: Any, track: Track, frames: list[float], locations: Array) -> None:
    """Give a track, whose rotation is already inverted, the matching translation."""
    everything = track.curves()
    present = [curve for curve in everything if curve.data_path == "location"]
    kept = [curve for curve in everything if curve.data_path == _KEPT]
    if not everything or not (locations.any() or kept):
        return

    if kept:
        # Inverting what was kept must give what is here, or else the user has edited the keys.
        times, expected = _inverse_locations(pivot, track, _KEPT)
        actual = curves.sampled(pivot, "location", present, times)
        is_unedited = times == frames and np.allclose(actual, expected, atol=1e-5)
        for curve in present if is_unedited else kept:
            everything.remove(curve)
        if is_unedited:
            for curve in kept:
                curve.data_path, curve.mute = "location", False
            return

    is_still = np.allclose(locations, pivot.location, atol=1e-6)
    was_made = data_of(pivot).has_made_locations
    data_of(pivot).has_made_locations = not present and not is_still
    for curve in present:
        if was_made and is_still:
            everything.remove(curve)
        else:
            curve.data_path, curve.mute = _KEPT, True
    if not is_still or (present and not was_made):
        cyclic = any(m.type == "CYCLES" for curve in everything for m in curve.modifiers)
        for curve in curves.write(track, "location", frames, locations):
            if cyclic:
                curve.modifiers.new("CYCLES")
