"""The other actions of a user's own armature, when a conversion takes the parts off its bones.

A pivot plays one action, so for more the parts get a built armature.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.assemblies import pose
from ...core.cframe import CFrame
from ...core.errors import RootPartError
from . import bones, curves, filming, influences, keying, rigs, skeletons, timing, tracks
from .curves import Track
from .layout import Layout
from .pairing import Repertoire
from .reading import read
from .stored import data_of
from .timing import Timeline
from .transaction import Transaction


class Reel(NamedTuple):
    """Where some parts are at each moment of a timeline."""

    timeline: Timeline
    paths: dict[Object, list[CFrame]]

    @classmethod
    def of(cls, layout: Layout, members: Sequence[int]) -> Reel:
        """All that they play now, within the scene's frames and beyond."""
        sources = timing.sources(layout.objects[part] for part in members)
        timeline = timing.of_blocks(layout.survey.scene, sources, whole_scene=True)
        found = filming.film(layout, members, [], timeline.moments).parts.items()
        return cls(timeline, {layout.objects[at]: layout.units.cframes(own) for at, own in found})

    def path(self, layout: Layout, part: int | None) -> list[CFrame]:
        """A part that is newer than the reel stands still."""
        still = [layout.parts[part or 0].cframe]
        return self.paths.get(layout.objects[part or 0]) or still * len(self.timeline.moments)

    def turns(self, layout: Layout, joint: Any) -> list[CFrame]:
        """The Transforms that make a joint hold."""
        ends = zip(self.path(layout, joint.part0), self.path(layout, joint.part1), strict=True)
        return [pose.transform_between(joint, *pair) for pair in ends]


class Shelf(NamedTuple):
    #: A part that rode the armature.
    rider: Object
    #: The action that is all that the armature plays now, if there is one.
    playing: Any
    reels: dict[Any, Reel]


def film(layout: Layout, members: Sequence[int], notes: list[str]) -> list[Shelf]:
    """Each action by itself, of each armature that has more than it plays."""
    objects = [layout.objects[part] for part in members]
    seats = {part: bones.seat(layout, part) for part in members}
    riders = {seat[0]: layout.objects[part] for part, seat in seats.items() if seat}
    # A part that stays skinned goes on playing the armature's actions as they are.
    skins = (influences.skinning(layout.objects[part]) for part in members if not seats[part])
    bending = {skin.object for skin in skins if skin}
    found = []
    for armature, rider in riders.items():
        if armature in bending or data_of(armature).is_built:
            continue
        moving = (own for own in timing.sources(objects) if isinstance(own, Object))
        helpers = [own for own in moving if own.animation_data and own != armature]
        repertoire, reels = Repertoire(armature, helpers, []), {}
        playing = None if curves.has_strips(armature) else curves.track_of(armature.animation_data)
        for track in (own for own in repertoire.clips if own != playing):
            try:
                with repertoire.playing_alone(track):
                    reels[track.action] = Reel.of(layout, members)
            except RootPartError as error:
                notes.append(f"{track.action.name} stays on {armature.name} alone: {error}.")
        if reels:
            found.append(Shelf(rider, playing and playing.action, reels))
    return found


def stock(changes: Transaction, scene: Scene, shelf: Shelf) -> None:
    """Build an armature for the converted parts, with all the actions."""
    reading = read(scene)
    root = reading.forest.root[reading.layout.part_of[shelf.rider]]
    if not rigs.of_assembly(reading, root).controls:
        return
    if (skeleton := skeletons.find(reading).get(root)) is None:
        skeleton = skeletons.new(changes, reading, root)
        if shelf.playing:
            # Blender can crash if an armature gets an action before it has a pose.
            scene.view_layers[0].update()
            track = _beside(changes, skeleton.armature, shelf.playing)
            curves.assign(skeleton.armature.animation_data_create(), track)
        skeletons.put_on(changes, scene, skeleton)

    rest = read(scene, at_rest=True)
    rig = rigs.of_assembly(rest, rest.layout.part_of[shelf.rider])
    stretch = np.repeat([rig.scale, 1], [3, 9])
    for action, reel in shelf.reels.items():
        track = _beside(changes, skeleton.armature, action)
        for control in (own for own in rig.controls if own.channel.joint is not None):
            turns = reel.turns(rest.layout, rest.model.joints[control.channel.joint or 0])
            keying.key_transforms(
                track, control.owner, reel.timeline, control.bases(turns / stretch)
            )


def _beside(changes: Transaction, armature: Object, action: Any) -> Track:
    """A slot for the new armature in an action of the old one, or else a new action like it."""
    if action.library or not curves.HAS_SLOTS:
        source, action = action, changes.made(bpy.data.actions.new(action.name))
        tracks.inherit(action, [source])
        data_of(action).armature = armature.name
    changes.set(action, "use_fake_user", True)
    track = curves.new_track(armature, action)
    if track.slot:
        changes.on_failure(lambda: action.slots.remove(track.slot))
    return track
