"""Playing one of an armature's actions alone, with the actions of its helpers that belong to it.

A helper is whatever else moves the rig, such as an IK target.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from ...core.errors import RootPartError
from ...core.wording import listed
from ..data import fcurve_copies, fcurves, names
from ..data.fcurves import Channelbag
from ..data.transaction import Transaction, trial
from . import action_slots, bake, unkeyed_values

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_UNNAMED_LAYERS = ("NlaTrack", "[Action Stash]")


class ArmatureActions:
    """The actions of an armature. ``bones`` are those that its clips pose."""

    def __init__(self, armature: Any, helpers: Sequence[Any], bones: Sequence[Any]) -> None:
        self.clips = [
            channelbag for channelbag in action_slots.of(armature) if channelbag.playing()
        ]
        self._armature, self._bones = armature, bones
        self._choices = {helper: _choices(helper) for helper in helpers}
        owners = {armature: self.clips} | self._choices
        self._keyed = {
            (obj, curve.data_path)
            for obj, channelbags in owners.items()
            for channelbag in channelbags
            for curve in channelbag.playing()
        }

    @contextmanager
    def playing_alone(self, clip: Channelbag) -> Iterator[None]:
        """With no NLA, and with nothing left of the pose that another action gave."""
        playing = {self._armature: clip} | {
            helper: partner for helper in self._choices if (partner := self._partner(helper, clip))
        }
        with unkeyed_values.kept(self._keyed), trial() as changes:
            self._unpose(changes)
            for obj, channelbag in playing.items():
                animation = fcurve_copies.animation_of(changes, obj)
                if animation.use_tweak_mode:
                    raise RootPartError("leave the NLA's tweak mode first")
                changes.set(animation, "use_nla", False)
                bake.assign(changes, animation, channelbag)
            yield

    def leftovers(self, clip: Channelbag) -> list[str]:
        """Settings that only other actions key. They have no rest to go back to."""
        keyed = {curve.data_path for curve in clip.playing()}
        paths = (path for obj, path in self._keyed if obj == self._armature and path not in keyed)
        return sorted(path for path in paths if path.rpartition(".")[2] not in fcurves.AT_REST)

    def _unpose(self, changes: Transaction) -> None:
        """Put bones at rest, but for unkeyed controls and IK chains, whose pose sets the rig up."""
        every = self._armature.pose.bones
        solved = {
            chained
            for bone in every
            for constraint in bone.constraints
            if constraint.type == "IK"
            for chained in (bone, *bone.parent_recursive)[: constraint.chain_count or None]
        }
        posed = set(self._bones) - solved
        for bone in every:
            for name, rest in fcurves.AT_REST.items():
                is_keyed = (self._armature, fcurves.path_prefix(bone) + name) in self._keyed
                if is_keyed or bone in posed:
                    changes.set(bone, name, rest)

    def _partner(self, helper: Any, clip: Channelbag) -> Channelbag | None:
        """The helper's action that goes with ``clip``. None if it is to play as it does now."""
        choices, layers = self._choices[helper], _layers(self._armature, clip)
        for matches in (
            [choice for choice in choices if choice.action == clip.action],
            [choice for choice in choices if layers & _layers(helper, choice)],
            [choice for choice in choices if _namesake(choice, choices, self.clips) == clip],
        ):
            if len(matches) == 1:
                return matches[0]
        if len(choices) < 2 or clip == fcurves.channelbag_of(self._armature.animation_data):
            return None
        raise RootPartError(
            f"{helper.name} moves the rig, and nothing tells which of its actions goes with this "
            f"one: {listed(choice.action.name for choice in choices)}. "
            f"Put {clip.action.name} in that action's name"
        )


def _choices(helper: Any) -> list[Channelbag]:
    """A helper's actions. If it was renamed, its old slots are named like the one it plays."""
    choices, playing = action_slots.of(helper), fcurves.channelbag_of(helper.animation_data)
    actions: Any = bpy.data.actions
    for action in actions if playing and playing.slot and not helper.pose else ():
        slot = action.slots.get(playing.slot.identifier)  # type: ignore[union-attr]
        if slot and not slot.users():
            choices.append(Channelbag(action, slot))
    if playing and not fcurves.HAS_SLOTS and not helper.pose:
        choices += _unused_alike(playing)
    return [
        channelbag
        for channelbag in dict.fromkeys(choices)
        if any(
            helper.pose or not curve.data_path.startswith("pose.") for curve in channelbag.playing()
        )
    ]


def _unused_alike(playing: Channelbag) -> Iterator[Channelbag]:
    """Unused actions that key the same properties. Without slots, nothing else tells an owner."""
    paths = {curve.data_path for curve in playing.curves()}
    for action in bpy.data.actions:
        channelbag = Channelbag(action)
        if not action.library and action.users <= action.use_fake_user:
            if {curve.data_path for curve in channelbag.curves()} == paths:
                yield channelbag


def _layers(obj: Any, channelbag: Channelbag) -> set[str]:
    """The names that the user gave to the NLA tracks that hold an action."""
    return {
        layer.name
        for layer in (obj.animation_data.nla_tracks if obj.animation_data else ())
        if not layer.name.startswith(_UNNAMED_LAYERS)
        and channelbag in map(fcurves.channelbag_of, layer.strips)
    }


def _namesake(
    channelbag: Channelbag, siblings: list[Channelbag], clips: list[Channelbag]
) -> Channelbag | None:
    """The clip whose name is in a helper's action's: Walk, or Rig_Walk, for TargetWalk."""

    def words(named: Channelbag) -> frozenset[str]:
        pieces = _WORD.findall(names.stem(named.action.name))
        return frozenset(map(str.casefold, pieces)) - {"action"}

    common, own_common = (frozenset.intersection(*map(words, all_)) for all_ in (clips, siblings))
    fits = {
        clip: len(words(clip))
        for clip in clips
        if (words(clip) and words(clip) <= words(channelbag))
        or (words(clip) - common and words(clip) - common == words(channelbag) - own_common)
    }
    best = [clip for clip, size in fits.items() if size == max(fits.values())]
    return best[0] if len(best) == 1 else None
