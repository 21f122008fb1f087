"""Which actions and slots belong to an object, and copying curves between pivots and bones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..data import fcurve_copies, fcurves
from ..data.fcurves import Channelbag
from ..data.matrix_math import Array
from ..data.stored import action_data
from ..data.transaction import Transaction
from ..objects import timing
from . import bake, markers
from .inversion import AXES_AT

_BONE_PATH = re.compile(r'pose\.bones\[".*"\]')


def of(obj: Object) -> list[Channelbag]:
    """All that was made for ``obj``: what it plays, its NLA strips, and what nothing plays now."""
    playing = filter(None, map(fcurves.channelbag_of, fcurves.holders(obj)))
    return list(dict.fromkeys([*playing, *_unassigned(obj)]))


def claimed(changes: Transaction, obj: Object) -> list[Channelbag]:
    """The same, ready to be changed: each is copied first if another object plays it too.

    If the transaction fails, their curves are put back.
    """
    unshared: dict[Channelbag, Channelbag] = {}
    for holder in fcurves.holders(obj):
        channelbag = fcurves.channelbag_of(holder)
        assert channelbag is not None
        if channelbag not in unshared:
            unshared[channelbag] = (
                _copy(changes, channelbag) if _is_shared(obj, channelbag) else channelbag
            )
        if unshared[channelbag] != channelbag:
            bake.assign(changes, holder, unshared[channelbag])
    channelbags = list(dict.fromkeys([*unshared.values(), *_unassigned(obj)]))
    for channelbag in channelbags:
        fcurve_copies.guard(changes, channelbag)
    return channelbags


def carry(
    changes: Transaction,
    source: Any,
    curves: list[Any],
    target: Any,
    channelbag: Channelbag,
    twist: Array,
) -> None:
    """Give ``target`` the pose of ``source``, and its ``curves`` as new ones in ``channelbag``.

    ``twist`` takes one's axes to the other's. It is a quarter turn, so each curve only changes its
    place and perhaps its sign.
    """
    axes = abs(twist).argmax(axis=0)
    signs = twist[axes, range(3)]
    mode, firsts = source.rotation_mode, AXES_AT | {"location": 0}
    mode = "".join("XYZ"[axes["XYZ".index(a)]] for a in mode) if len(mode) == 3 else mode
    bake.set_mode(changes, target, mode)
    for name, first in firsts.items():
        places = np.append([0] * first, axes + first).astype(int)
        factors = np.append([1] * first, signs)
        value = np.empty(len(places))
        value[places] = np.array(getattr(source, name)) * factors + 0.0
        changes.set(target, name, value)
        for curve in curves:
            if curve.data_path == fcurves.path_prefix(source) + name:
                path, index = fcurves.path_prefix(target) + name, curve.array_index
                _paste(curve, channelbag, path, places[index], factors[index])


def _paste(curve: Any, channelbag: Channelbag, path: str, index: int, sign: int) -> None:
    if sign > 0 or fcurves.is_negatable(curve):
        made = fcurve_copies.paste(fcurve_copies.copy(curve), channelbag, path, index)
        if sign < 0:
            fcurves.negate(made)
    else:
        scene: Any = bpy.context.scene
        timeline = timing.of_curves(scene, [curve])
        values = -np.array([[curve.evaluate(moment)] for moment in timeline.moments])
        (made,) = fcurves.write(channelbag, path, *timeline.keys(values), first=index)
    made.mute = not fcurves.is_playing(curve)


def inherit(action: Any, sources: list[Any]) -> None:
    """Give a new action what the actions that it replaces had, besides their curves."""
    data, first = action_data(action), action_data(sources[0])
    data.loop, data.priority, data.hip_height = first.loop, first.priority, first.hip_height
    action.use_cyclic = sources[0].use_cyclic
    if spans := [source.frame_range[:] for source in sources if source.use_frame_range]:
        action.frame_range = timing.joined(spans)
    for marker in dict.fromkeys(marker for source in sources for marker in markers.read(source)):
        markers.add(action, marker, marker.time)


def _unassigned(obj: Object) -> Iterator[Channelbag]:
    """The channelbags that nothing plays, and that were made for ``obj``.

    One is an object's if it bears its name. One that keys only bones that an armature has is that
    armature's too, unless it bears the name of another armature.
    """
    bones = {bone.path_from_id() for bone in obj.pose.bones} if obj.pose else set()
    if not (bones or obj.animation_data):
        return
    others = (
        {other.name for other in bpy.data.objects if other.pose and other != obj} if bones else ()
    )
    actions: Any = bpy.data.actions
    for action in actions:
        for slot in action.slots if fcurves.HAS_SLOTS else [None]:
            channelbag = Channelbag(action, slot)
            if action.library or (slot.users() if slot else action.users > action.use_fake_user):
                continue
            name = slot.name_display if slot else action_data(action).armature
            if not bones:
                is_own = slot is not None and name == obj.name
            else:
                keyed = {
                    match[0]
                    for c in channelbag.curves()
                    if (match := _BONE_PATH.match(c.data_path))
                }
                is_own = bool(keyed & bones) and (
                    name == obj.name or (keyed <= bones and name not in others)
                )
            if is_own:
                yield channelbag


def _is_shared(obj: Object, channelbag: Channelbag) -> bool:
    if channelbag.action.library:
        return True
    if channelbag.slot is not None:
        return any(user != obj for user in channelbag.slot.users())
    mine = sum(holder.action == channelbag.action for holder in fcurves.holders(obj))
    return bool(channelbag.action.users - channelbag.action.use_fake_user > mine)


def _copy(changes: Transaction, channelbag: Channelbag) -> Channelbag:
    action: Any = channelbag.action.copy()
    changes.made(action)
    return Channelbag(action, channelbag.slot and action.slots[channelbag.slot.identifier])
