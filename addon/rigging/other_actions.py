"""The other actions of a user's own armature, when a conversion takes the parts off its bones.

A pivot plays one action, so for more the parts get a built armature.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Scene

from ...core.animation.channels import with_scale
from ...core.assemblies import pose
from ...core.cframe import CFrame
from ...core.errors import RootPartError
from ..actions import action_slots, bake
from ..actions.helper_actions import Repertoire
from ..armature import built_armatures, fitting, rig_controls
from ..data import fcurve_copies, fcurves
from ..data.fcurves import Channelbag
from ..data.stored import action_data, armature_data
from ..data.transaction import Transaction
from ..objects import motion_sources, timing
from ..objects.timing import Timeline
from ..read import bone_joints, evaluated_frames
from ..read.part_index import PartIndex
from ..read.reading import read


class Reel(NamedTuple):
    """Where some parts are at each moment of a timeline."""

    timeline: Timeline
    paths: dict[Object, list[CFrame]]

    @classmethod
    def of(cls, part_index: PartIndex, members: Sequence[int]) -> Reel:
        """All that they play now, within the scene's frames and beyond."""
        sources = timing.sources(part_index.objects[part] for part in members)
        timeline = timing.of_blocks(part_index.hierarchy.scene, sources, whole_scene=True)
        paths = evaluated_frames.evaluate_frames(
            part_index, members, [], timeline.moments
        ).parts.items()
        return cls(
            timeline,
            {part_index.objects[part]: part_index.units.cframes(path) for part, path in paths},
        )

    def path(self, part_index: PartIndex, part: int | None) -> list[CFrame]:
        """A part that is newer than the reel stands still."""
        still = [part_index.parts[part or 0].cframe]
        return self.paths.get(part_index.objects[part or 0]) or still * len(self.timeline.moments)

    def turns(self, part_index: PartIndex, joint: Any) -> list[CFrame]:
        """The Transforms that make a joint hold."""
        ends = zip(
            self.path(part_index, joint.part0), self.path(part_index, joint.part1), strict=True
        )
        return [pose.transform_between(joint, *pair) for pair in ends]


class Shelf(NamedTuple):
    #: A part that rode the armature.
    rider: Object
    #: The action that is all that the armature plays now, if there is one.
    playing: Any
    reels: dict[Any, Reel]


def film(part_index: PartIndex, members: Sequence[int], notes: list[str]) -> list[Shelf]:
    """Each action by itself, of each armature that has more than it plays."""
    objects = [part_index.objects[part] for part in members]
    seats = {part: bone_joints.carrying_bone(part_index, part) for part in members}
    riders = {seat[0]: part_index.objects[part] for part, seat in seats.items() if seat}
    # A part that stays skinned goes on playing the armature's actions as they are.
    skins = (
        motion_sources.skinning(part_index.objects[part]) for part in members if not seats[part]
    )
    bending = {skin.object for skin in skins if skin}
    others = []
    for armature, rider in riders.items():
        if armature in bending or armature_data(armature).is_built:
            continue
        moving = (block for block in timing.sources(objects) if isinstance(block, Object))
        helpers = [obj for obj in moving if obj.animation_data and obj != armature]
        repertoire, reels = Repertoire(armature, helpers, []), {}
        playing = (
            None if fcurves.has_strips(armature) else fcurves.channelbag_of(armature.animation_data)
        )
        for channelbag in (clip for clip in repertoire.clips if clip != playing):
            try:
                with repertoire.playing_alone(channelbag):
                    reels[channelbag.action] = Reel.of(part_index, members)
            except RootPartError as error:
                notes.append(f"{channelbag.action.name} stays on {armature.name} alone: {error}.")
        if reels:
            others.append(Shelf(rider, playing and playing.action, reels))
    return others


def stock(changes: Transaction, scene: Scene, shelf: Shelf) -> None:
    """Build an armature for the converted parts, with all the actions."""
    reading = read(scene)
    root = reading.forest.root[reading.part_index.part_of[shelf.rider]]
    if not rig_controls.of_assembly(reading, root).controls:
        return
    if (built := built_armatures.find(reading).get(root)) is None:
        built = fitting.new(changes, reading, root)
        if shelf.playing:
            # Blender can crash if an armature gets an action before it has a pose.
            scene.view_layers[0].update()
            channelbag = _beside(changes, built.armature, shelf.playing)
            bake.assign(changes, fcurve_copies.animation_of(changes, built.armature), channelbag)
        fitting.put_on(changes, read(scene, at_rest=True), built)

    rest = read(scene, at_rest=True)
    rig = rig_controls.of_assembly(rest, rest.part_index.part_of[shelf.rider])
    for action, reel in shelf.reels.items():
        channelbag = _beside(changes, built.armature, action)
        for control in (control for control in rig.controls if control.channel.joint is not None):
            turns = reel.turns(rest.part_index, rest.model.joints[control.channel.joint or 0])
            bake.key_transforms(
                channelbag,
                control.owner,
                reel.timeline,
                control.bases(with_scale(turns, 1 / rig.scale)),
            )


def _beside(changes: Transaction, armature: Object, action: Any) -> Channelbag:
    """A slot for the new armature in an action of the old one, or else a new action like it."""
    if action.library or not fcurves.HAS_SLOTS:
        source, action = action, changes.made(bpy.data.actions.new(action.name))
        action_slots.inherit(action, [source])
        action_data(action).armature = armature.name
    changes.set(action, "use_fake_user", True)
    channelbag = fcurves.new_channelbag(armature, action)
    if channelbag.slot:
        changes.on_failure(lambda: action.slots.remove(channelbag.slot))
    return channelbag
