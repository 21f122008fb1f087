"""Whose animation is whose, and copying it between pivots and bones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from . import curves
from .curves import Track
from .inversion import AXES_AT
from .space import Array
from .stored import data_of
from .transaction import Transaction

_BONE_PATH = re.compile(r'pose\.bones\[".*"\]')
_KEY_FIELDS = {
    **dict.fromkeys(
        ("interpolation", "easing", "type", "handle_left_type", "handle_right_type"), (np.int32, 1)
    ),
    **dict.fromkeys(("back", "amplitude", "period"), (np.float32, 1)),
    **dict.fromkeys(("co", "handle_left", "handle_right"), (np.float32, 2)),
}


def of(obj: Object) -> list[Track]:
    """All that was made for ``obj``: what it plays, its NLA strips, and what nothing plays now."""
    playing = filter(None, map(curves.track_of, curves.holders(obj)))
    return list(dict.fromkeys([*playing, *_shelved(obj)]))


def claimed(changes: Transaction, obj: Object) -> list[Track]:
    """The same, ready to be changed: each is copied first if another object plays it too."""
    own: dict[Track, Track] = {}
    for holder in curves.holders(obj):
        track = curves.track_of(holder)
        assert track is not None
        if track not in own:
            own[track] = _copy(changes, track) if _is_shared(obj, track) else track
        if own[track] != track:
            assign(changes, holder, own[track])
    return list(dict.fromkeys([*own.values(), *_shelved(obj)]))


def assign(changes: Transaction, holder: Any, track: Track | None) -> None:
    before = curves.track_of(holder)
    changes.on_failure(lambda: curves.assign(holder, before))
    curves.assign(holder, track)


def carry(source: Any, found: list[Any], target: Any, track: Track, turn: Array) -> None:
    """Give ``target`` the pose and curves of ``source``. ``turn`` takes one's axes to the other's.

    It is a quarter turn, so each curve only changes its place and perhaps its sign.
    """
    axes = abs(turn).argmax(axis=0)
    signs = turn[axes, range(3)]
    mode = source.rotation_mode
    target.rotation_mode = (
        "".join("XYZ"[axes["XYZ".index(a)]] for a in mode) if len(mode) == 3 else mode
    )
    for name, first in (AXES_AT | {"location": 0}).items():
        places, factors = (
            np.append([0] * first, axes + first).astype(int),
            np.append([1] * first, signs),
        )
        value = np.empty(len(places))
        value[places] = np.array(getattr(source, name)) * factors + 0.0
        setattr(target, name, value)
        for curve in found:
            if curve.data_path == curves.path_prefix(source) + name:
                path, index = curves.path_prefix(target) + name, curve.array_index
                copy = _copied(curve, track.curves(create=True).new(path, index=places[index]))
                if factors[index] < 0:
                    curves.negate(copy)


def _copied(curve: Any, copy: Any) -> Any:
    copy.keyframe_points.add(len(curve.keyframe_points))
    for field, (dtype, width) in _KEY_FIELDS.items():
        values: Array = np.empty(len(curve.keyframe_points) * width, dtype)
        curve.keyframe_points.foreach_get(field, values)
        copy.keyframe_points.foreach_set(field, values)
    copy.extrapolation, copy.auto_smoothing = curve.extrapolation, curve.auto_smoothing
    for modifier in curve.modifiers:
        added = copy.modifiers.new(modifier.type)
        for field in modifier.bl_rna.properties:
            if not field.is_readonly and field.identifier != "active":
                setattr(added, field.identifier, getattr(modifier, field.identifier))
    return copy


def _shelved(obj: Object) -> Iterator[Track]:
    """An armature's are known by their bones, unless they name another that has the same."""
    bones = {bone.path_from_id() for bone in obj.pose.bones} if obj.pose else set()
    if not (bones or obj.animation_data):
        return
    others = (
        {other.name for other in bpy.data.objects if other.pose and other != obj} if bones else ()
    )
    actions: Any = bpy.data.actions
    for action in actions:
        for slot in action.slots if curves.HAS_SLOTS else [None]:
            track = Track(action, slot)
            if action.library or (slot.users() if slot else action.users > action.use_fake_user):
                continue
            name = slot.name_display if slot else data_of(action).armature
            if not bones:
                is_own = slot is not None and name == obj.name
            else:
                keyed = {
                    found[0] for c in track.curves() if (found := _BONE_PATH.match(c.data_path))
                }
                is_own = bool(keyed & bones) and (
                    name == obj.name or (keyed <= bones and name not in others)
                )
            if is_own:
                yield track


def _is_shared(obj: Object, track: Track) -> bool:
    if track.action.library:
        return True
    if track.slot is not None:
        return any(user != obj for user in track.slot.users())
    mine = sum(holder.action == track.action for holder in curves.holders(obj))
    return bool(track.action.users - track.action.use_fake_user > mine)


def _copy(changes: Transaction, track: Track) -> Track:
    action: Any = track.action.copy()
    changes.made(action)
    return Track(action, track.slot and action.slots[track.slot.identifier])
