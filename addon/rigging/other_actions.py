"""The other actions of a user's own armature, when a conversion takes the parts off its bones.

A pivot plays one action, so for more the parts get a built armature.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Object

from ...core.animation.channels import channels_of, with_scale
from ...core.assemblies import pose
from ...core.cframe import CFrame
from ...core.errors import RootPartError
from ...core.model.instances import Joint
from ..actions import action_slots, bake
from ..actions.helper_actions import ArmatureActions
from ..armature import built_armatures, fitting, rig_controls
from ..data import fcurve_copies, fcurves
from ..data.block_records import ActionData
from ..data.fcurves import Channelbag
from ..data.stored import action_data, armature_data
from ..data.transaction import Transaction
from ..objects import motion_sources, timing
from ..objects.timing import Timeline
from ..read import bone_joints, evaluated_frames
from ..read.part_index import PartIndex
from ..read.reading import Reading, read


class SampledMotion(NamedTuple):
    """Where some parts are at each moment of a timeline."""

    timeline: Timeline
    paths: dict[Object, list[CFrame]]

    @classmethod
    def of(cls, part_index: PartIndex, members: Sequence[int]) -> SampledMotion:
        """All that they play now, within the scene's frames and beyond."""
        objects, units = part_index.objects, part_index.units
        sources = timing.sources(objects[part] for part in members)
        timeline = timing.of_blocks(part_index.hierarchy.scene, sources, whole_scene=True)
        paths = evaluated_frames.evaluate_frames(part_index, members, [], timeline.moments).parts
        return cls(timeline, {objects[part]: units.cframes(path) for part, path in paths.items()})

    def path(self, part_index: PartIndex, part: int) -> list[CFrame]:
        """A part that was added after the sampling stands still."""
        still = [part_index.parts[part].cframe]
        return self.paths.get(part_index.objects[part]) or still * len(self.timeline.moments)

    def transforms(self, part_index: PartIndex, joint: Joint) -> list[CFrame]:
        """The Transform that makes a joint hold, at each moment."""
        paths = (self.path(part_index, end) for end in joint.ends)
        return [pose.transform_between(joint, *ends) for ends in zip(*paths, strict=True)]


class OtherActions(NamedTuple):
    """What one armature does to its parts in the actions that it does not play now."""

    armature: Object
    #: A part that its bones carried.
    rider: Object
    #: The action that is all that the armature plays now, if there is one.
    playing: Action | None
    motions: dict[Action, SampledMotion]


def sample(part_index: PartIndex, members: Sequence[int], notes: list[str]) -> list[OtherActions]:
    """Each action by itself, of each armature that has more than it plays."""
    objects = {part: part_index.objects[part] for part in members}
    carriers = {part: bone_joints.carrying_bone(part_index, part) for part in members}
    riders = {carrier[0]: objects[part] for part, carrier in carriers.items() if carrier}
    # A part that stays skinned goes on playing the armature's actions as they are.
    skins = (motion_sources.skinning(objects[part]) for part in members if not carriers[part])
    bending = {skin.object for skin in skins if skin}
    others = []
    for armature, rider in riders.items():
        if armature in bending or armature_data(armature).is_built:
            continue
        moving = (block for block in timing.sources(objects.values()) if isinstance(block, Object))
        helpers = [obj for obj in moving if obj.animation_data and obj != armature]
        actions, motions = ArmatureActions(armature, helpers, []), {}
        playing = (
            None if fcurves.has_strips(armature) else fcurves.channelbag_of(armature.animation_data)
        )
        for channelbag in (clip for clip in actions.clips if clip != playing):
            try:
                with actions.playing_alone(channelbag):
                    motions[channelbag.action] = SampledMotion.of(part_index, members)
            except RootPartError as error:
                notes.append(f"{channelbag.action.name} stays on {armature.name} alone: {error}.")
        if motions:
            others.append(
                OtherActions(armature, rider, playing.action if playing else None, motions)
            )
    return others


def key(changes: Transaction, rest: Reading, others: OtherActions) -> Reading:
    """Key the actions on a built armature. It takes and gives a current reading at rest."""
    scene, root = rest.part_index.hierarchy.scene, rest.forest.root[rest.part_of(others.rider)]
    if not channels_of(rest.forest, root):
        return rest
    if (built := built_armatures.find(rest).get(root)) is None:
        built = fitting.new(changes, rest, root)
        if others.playing:
            # Blender can crash if an armature gets an action before it has a pose.
            scene.view_layers[0].update()
            channelbag = _beside(changes, others.armature, built.armature, others.playing)
            bake.assign(changes, fcurve_copies.animation_of(changes, built.armature), channelbag)
        fitting.put_on(changes, rest, built)

    rest = read(scene, at_rest=True)
    rig = rig_controls.of_assembly(rest, rest.part_of(others.rider))
    for action, motion in others.motions.items():
        channelbag = _beside(changes, others.armature, built.armature, action)
        for control in rig.controls:
            if (index := control.channel.joint) is not None:
                cframes = motion.transforms(rest.part_index, rest.model.joints[index])
                bases = control.bases(with_scale(cframes, 1 / rig.scale))
                bake.key_transforms(channelbag, control.owner, motion.timeline, bases)
    return rest


def _beside(changes: Transaction, old: Object, armature: Object, action: Any) -> Channelbag:
    """A slot for the new armature in an action of the old one, or else a new action like it."""
    if action.library or not fcurves.HAS_SLOTS:
        source, action = action, changes.made(bpy.data.actions.new(action.name))
        action_slots.inherit(action, [source])
        action_data(action).armature = armature.name
        if not source.library:
            # Both armatures have the bones that it keys, so it would pass for the new one's too.
            changes.store(action_data(source), ActionData.armature, old.name)
            name = source.name  # An exported clip is named after its action.
            changes.set(source, "name", f"{name} ({old.name})")
            changes.set(action, "name", name)
    changes.set(action, "use_fake_user", True)
    channelbag = fcurves.new_channelbag(armature, action)
    if channelbag.slot:
        changes.on_failure(lambda: action.slots.remove(channelbag.slot))
    return channelbag
