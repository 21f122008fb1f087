"""Inverting a pivot or a bone: the same relative motion, seen from the joint's other side.

A rotation is inverted exactly by negating its curves. A translation is not, since the inverse
depends on the rotation, so it is resampled on every frame. The original curves are kept, muted,
and come back when the pivot is inverted again with its keys unedited.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..data import fcurves, matrix_math
from ..data.block_records import Invertible
from ..data.fcurves import Channelbag
from ..data.matrix_math import Array
from ..data.stored import inversion_data
from ..data.transaction import Transaction
from ..objects import timing
from . import bake

#: Where the three axes start in each rotation property.
AXES_AT = {"rotation_euler": 0, "rotation_quaternion": 1, "rotation_axis_angle": 1}
#: A bone also rotates half about its X, to point at the side that it now moves.
BONE_FLIP = np.array([1.0, -1.0, -1.0])

_KEPT = {"location": "rootpart.kept_location"} | dict.fromkeys(AXES_AT, "rootpart.kept_rotation")
#: Added to the index of a kept curve that the user had muted, so that it comes back muted.
_MUTED = 4
_WHOLE = ("REPLACE", 1)


def invert(changes: Transaction, owner: Any, channelbags: list[Channelbag]) -> None:
    """Replace the pose of a pivot or bone, and its animation in ``channelbags``, with the inverse.

    The channelbags must be from `action_slots.claimed`.
    """
    data = inversion_data(owner)
    if isinstance(owner, Object):
        changes.writable(data)
        bake.fold_deltas(changes, owner, channelbags)
    before = _Inverse(owner, channelbags)
    changes.set_field(data, Invertible.is_reversed, not data.is_reversed)

    values, mode = {path: getattr(owner, path)[:] for path in AXES_AT}, owner.rotation_mode
    bake.set_mode(changes, owner, mode[::-1] if len(mode) == 3 else mode)
    for path, value in values.items():
        changes.set(owner, path, value * before.signs(path) + 0.0)
    changes.set(owner, "location", before.locations(None, [0])[0])

    made = [
        _invert_curves(owner, channelbag, before, data.has_made_locations)
        for channelbag in channelbags
    ]
    changes.set_field(data, Invertible.has_made_locations, any(made))


def inverted_basis(pivot: Object) -> Array:
    """The `matrix_basis` that `invert` would leave a pivot with. It keeps its scale."""
    scale = matrix_math.scaling(np.array(pivot.scale) * np.array(pivot.delta_scale))
    rigid = np.array(pivot.matrix_basis) @ matrix_math.inverse(scale)
    basis: Array = matrix_math.inverse(rigid) @ scale
    return basis


def is_blended(owner: Any) -> bool:
    """Whether the NLA mixes its actions so that the mix of their inverses is not the inverse."""
    obj, strips = owner.id_data, fcurves.strips(owner.id_data)
    if not strips:
        return False
    animation = obj.animation_data
    mixes = {
        strip.blend_type
        for strip in strips
        if strip.blend_type != "REPLACE"
        or strip.type == "TRANSITION"
        or any((strip.blend_in, strip.blend_out, strip.use_animated_influence))
    }
    if animation.action and (animation.action_blend_type, animation.action_influence) != _WHOLE:
        mixes.add(animation.action_blend_type)
    path = fcurves.path_prefix(owner) + "location"
    curves = (curve for curve in fcurves.all_curves(obj) if curve.data_path == path)
    slides = any(owner.location) or any(fcurves.points(curve)[:, 1].any() for curve in curves)
    return bool(mixes and slides) or not mixes.isdisjoint(("COMBINE", "MULTIPLY"))


class _Inverse:
    """The inverse of what an owner's curves say, as long as they have not been changed."""

    def __init__(self, owner: Any, channelbags: list[Channelbag]) -> None:
        self._owner, self._mode = owner, owner.rotation_mode
        self._flip = np.ones(3) if isinstance(owner, Object) else BONE_FLIP
        self._playing = fcurves.channelbag_of(owner.id_data.animation_data)
        names = ("location", fcurves.rotation_path(owner))
        self._pose = {name: np.array(getattr(owner, name)) for name in names}
        # What another action has left in a property is no part of this one.
        self._alone = {name: value.copy() for name, value in self._pose.items()}
        for name, value in self._alone.items():
            for curve in (
                curve for channelbag in channelbags for curve in _curves_of(owner, channelbag, name)
            ):
                if fcurves.is_playing(curve) and curve.array_index < len(value):
                    value[curve.array_index] = fcurves.AT_REST[name][curve.array_index]

    def signs(self, path: str) -> Array:
        return np.append(np.ones(AXES_AT[path]), -self._flip)

    def rotations(self, channelbag: Channelbag | None, frames: Any) -> Array:
        path = fcurves.rotation_path(self._owner)
        rotations: Array = self._sampled(channelbag, path, frames) * self.signs(path) + 0.0
        return rotations

    def locations(self, channelbag: Channelbag | None, frames: Any) -> Array:
        locations = self._sampled(channelbag, "location", frames)
        if locations.any():
            rotations = self._sampled(channelbag, fcurves.rotation_path(self._owner), frames)
            matrices = matrix_math.rotation_matrices(self._mode, rotations)
            locations = -np.einsum("nji,nj->ni", matrices, locations) * self._flip + 0.0
        return locations

    def _sampled(self, channelbag: Channelbag | None, name: str, frames: Any) -> Array:
        unkeyed = self._pose if channelbag in (None, self._playing) else self._alone
        curves = (
            filter(fcurves.is_playing, _curves_of(self._owner, channelbag, name))
            if channelbag
            else ()
        )
        return fcurves.overlaid(unkeyed[name], curves, frames)


def _curves_of(owner: Any, channelbag: Channelbag, name: str) -> list[Any]:
    path = fcurves.path_prefix(owner) + name
    return [curve for curve in channelbag.curves() if curve.data_path == path]


def _invert_curves(owner: Any, channelbag: Channelbag, inverse: _Inverse, had_made: bool) -> bool:
    """Returns whether it now has location curves that stand for none of the user's."""
    rotation_path = fcurves.rotation_path(owner)
    rotating, present = (
        _curves_of(owner, channelbag, name) for name in (rotation_path, "location")
    )
    playing = list(filter(fcurves.is_playing, rotating + present))
    shifted = _Resampling(owner, channelbag, "location", playing, inverse.locations)
    is_exact = all(map(fcurves.is_negatable, rotating)) and not _curves_of(
        owner, channelbag, _KEPT[rotation_path]
    )
    rotated = (
        None
        if is_exact
        else _Resampling(owner, channelbag, rotation_path, playing, inverse.rotations)
    )

    for path in AXES_AT.keys() - ({rotation_path} if rotated else set()):
        for curve in _curves_of(owner, channelbag, path):
            if curve.array_index in np.flatnonzero(inverse.signs(path) < 0):
                fcurves.negate(curve)
    if rotated and not rotated.take_kept():
        rotated.write()
    channelbag.action.update_tag()
    if not playing or shifted.take_kept() or not shifted.wanted.any():
        return False
    if (had_made or not present) and np.allclose(shifted.wanted, owner.location, atol=2e-6):
        for curve in present:
            channelbag.curves().remove(curve)
        return False
    shifted.write()
    return not present


class _Resampling:
    """New curves for one property. What they must play is worked out before any curve changes."""

    def __init__(
        self,
        owner: Any,
        channelbag: Channelbag,
        name: str,
        playing: list[Any],
        sample: Callable[[Channelbag, Any], Array],
    ) -> None:
        self._owner, self._track, self._name = owner, channelbag, name
        scene: Any = bpy.context.scene
        shown = timing.shown_by_strips(owner.id_data, channelbag)
        self._timeline = timing.of_curves(scene, playing, shown)
        self._samples = sample(channelbag, self._timeline.moments)
        self.wanted = self._timeline.on_frames(self._samples)[0]
        self._cycle = None
        if any(modifier.type == "CYCLES" for curve in playing for modifier in curve.modifiers):
            once = timing.of_curves(scene, playing, shown, beyond_keys=False)
            self._cycle = once.keys(sample(channelbag, once.moments))

    def take_kept(self) -> bool:
        """Bring the kept curves back, or drop them if the user has edited the keys since."""
        kept = _curves_of(self._owner, self._track, _KEPT[self._name])
        is_unedited = bool(kept) and self._plays(kept)
        for curve in _curves_of(self._owner, self._track, self._name) if is_unedited else kept:
            self._track.curves().remove(curve)
        for curve in kept if is_unedited else ():
            curve.data_path = fcurves.path_prefix(self._owner) + self._name
            curve.mute, curve.array_index = divmod(curve.array_index, _MUTED)
        return is_unedited

    def write(self) -> None:
        prefix = fcurves.path_prefix(self._owner)
        for curve in _curves_of(self._owner, self._track, self._name):
            curve.data_path = prefix + _KEPT[self._name]
            curve.mute, curve.array_index = True, curve.array_index + _MUTED * curve.mute
        if self._cycle:
            made = fcurves.write(self._track, prefix + self._name, *self._cycle)
            for curve in made:
                curve.modifiers.new("CYCLES")
            if self._plays(made):
                return
            for curve in made:
                self._track.curves().remove(curve)
        fcurves.write(self._track, prefix + self._name, *self._timeline.keys(self._samples))

    def _plays(self, curves: list[Any]) -> bool:
        frames, poses = self._timeline.frames, getattr(self._owner, self._name)
        return any(
            np.allclose(fcurves.overlaid(unkeyed, curves, frames), self.wanted, atol=1e-5)
            for unkeyed in (poses, fcurves.AT_REST[self._name])
        )
