"""A reading changes nothing, and a scoped or derived one agrees with one of the whole scene."""

import bpy
import numpy as np
import pytest
import random_scenes
import scenes
from hypothesis import given, settings
from random_scenes import NATIVE, RECORDS, layouts, picks

from rootpart.addon import live
from rootpart.addon.data.fields import set_quietly
from rootpart.addon.data.object_records import PartData
from rootpart.addon.read import next_reading, part_details
from rootpart.addon.read.reading import read
from rootpart.addon.read.scope import Scope
from rootpart.addon.sync.synchronise import sync

pytestmark = pytest.mark.usefixtures("addon")


def file_state():
    """With every stored field that is set, since setting a default is a change too."""
    state = scenes.state()
    blocks = [*bpy.data.objects, *bpy.data.meshes, *bpy.data.collections, *bpy.data.scenes]
    # Blender itself makes an empty entry for a list or a pointer when that is first looked at.
    return state, {
        (repr(block), name): repr(value.to_list() if hasattr(value, "to_list") else value)
        for block in blocks
        for name, value in block.rootpart.items()
        if value not in (None, [])
    }


@settings(max_examples=20)
@given(layouts(NATIVE + RECORDS), picks, picks)
def test_a_reading_leaves_the_file_as_it_was(layout, moved, scaled):
    parts, scene = random_scenes.build(layout), bpy.context.scene
    bpy.ops.rootpart.add_rig(kind="R6")
    # Edits that the next Sync would store, and a mesh that has to be evaluated to be measured.
    parts[moved % len(parts)].location.x += 1
    parts[scaled % len(parts)].scale *= 2
    scenes.named("Head").location.z += 1
    scenes.named("Torso").scale *= 2
    scenes.box("Row").modifiers.new("Array", "ARRAY")
    before = file_state()

    assert read(scene).part_index.growths
    part_details.detailed(read(scene, at_rest=True))
    read(scene, Scope.of_motors(scene, parts[0]), lean=True)
    live.answer(scene, [(lambda analysis: len(analysis.forest.root),)])
    assert file_state() == before


def trees(reading, labels):
    """The root and parent of each of those parts, and the joints between them."""
    forest, label = reading.forest, dict(enumerate(part.label for part in reading.model.parts))
    places = {
        name: (label[forest.root[part]], label.get(forest.parent[part]))
        for part, name in label.items()
        if name in labels
    }
    joints = [
        (
            joint.class_name,
            label[joint.part0],
            label[joint.part1],
            reason,
            joint.c0,
            joint.c1,
        )
        for joint, reason in zip(reading.model.joints, forest.reason, strict=True)
        if {label.get(joint.part0), label.get(joint.part1)} <= labels
    ]
    return places, joints


def assemblies(reading):
    parts = reading.model.parts
    return {
        frozenset(parts[part].label for part in members)
        for members in reading.forest.members.values()
    }


def labels_in(reading):
    return {part.label for part in reading.model.parts}


def crowded(layout):
    """A random rig, among enough other parts that a scope is worth having."""
    parts = random_scenes.build(layout)
    for number in range(28):
        scenes.box(f"Other{number}", at=(20, 2 * number, 0))
    scenes.join(*scenes.named("Other0", "Other1"))
    return parts, bpy.context.scene


@settings(max_examples=25)
@given(layouts(RECORDS), picks)
def test_what_is_joined_to_a_part_reads_as_in_the_whole_scene(layout, pick):
    parts, scene = crowded(layout)
    whole, obj = scenes.reading(), parts[pick % len(parts)]
    scoped = read(scene, Scope.joined_to(whole, whole.part_of(obj)))

    labels = labels_in(scoped)
    assert obj.name in labels and "Other0" not in labels
    assert assemblies(scoped) <= assemblies(whole)
    assert trees(scoped, labels) == trees(whole, labels)


@settings(max_examples=25)
@given(layouts(NATIVE + RECORDS), picks)
def test_a_selected_assembly_reads_as_in_the_whole_scene(layout, pick):
    parts, scene = crowded(layout)
    whole, obj = scenes.reading(), parts[pick % len(parts)]
    scoped = read(scene, Scope.of_selection(whole, [obj]))

    labels = labels_in(scoped)
    assert obj.name in labels and len(assemblies(scoped)) == 1
    assert assemblies(scoped) <= assemblies(whole)
    assert trees(scoped, labels) == trees(whole, labels)


@settings(max_examples=25)
@given(layouts(NATIVE + RECORDS), picks)
def test_motors_and_their_roots_read_as_in_the_whole_scene(layout, pick):
    parts, scene = crowded(layout)
    bpy.ops.rootpart.sync()
    whole, obj = scenes.reading(), parts[pick % len(parts)]
    scoped = read(scene, Scope.of_motors(scene, obj))

    labels = labels_in(scoped)
    places, joints = trees(whole, labels_in(whole))
    motors = [joint for joint in joints if joint[0] == "Motor6D" and joint[3] is None]
    assert obj.name in labels and "Other2" not in labels
    assert trees(scoped, labels)[0] == {label: places[label] for label in labels}
    active = [joint for joint in trees(scoped, labels)[1] if joint[3] is None]
    assert [joint for joint in active if joint[0] == "Motor6D"] == motors


@settings(max_examples=15)
@given(layouts(NATIVE + RECORDS))
def test_a_collection_reads_as_in_the_whole_scene(layout):
    parts, scene = crowded(layout)
    scene.collection.children.link(collection := bpy.data.collections.new("Rig"))
    for obj in parts:
        collection.objects.link(obj)
    whole, scoped = scenes.reading(), read(scene, Scope.of_collection(scene, collection))

    labels = labels_in(scoped)
    assert labels == {obj.name for obj in parts}
    assert assemblies(scoped) <= assemblies(whole)
    assert trees(scoped, labels) == trees(whole, labels)


@settings(max_examples=25)
@given(layouts(NATIVE + RECORDS), picks)
def test_a_reading_derived_after_sync_is_the_reading_at_rest(layout, pick):
    parts, scene = random_scenes.build(layout), bpy.context.scene
    bpy.ops.rootpart.sync()
    for helper in scenes.helpers():
        if helper.rootpart.role == "PIVOT":
            helper.rotation_mode, helper.rotation_euler = "XYZ", (0.5, 0, 0.2)
    scenes.update()
    # With no callback, so that it is this Sync that changes the root.
    set_quietly(parts[pick % len(parts)].rootpart, PartData.root_priority, 100)
    derived = next_reading.at_rest_after_sync(sync(scene, parts).reading)
    fresh = scenes.reading(at_rest=True)

    def pivots(reading):
        objects = reading.part_index.hierarchy.objects
        nodes = [source.pivot for source in reading.joint_sources]
        return [None if node is None else objects[node] for node in nodes]

    def frames(reading):
        joints = [joint for joint in reading.forest.joint if joint is not None]
        ends = [reading.model.joints[joint] for joint in joints]
        return [part.cframe for part in reading.model.parts] + [
            frame for joint in ends for frame in (joint.c0, joint.c1, joint.transform)
        ]

    assert derived.forest.parent == fresh.forest.parent
    assert pivots(derived) == pivots(fresh)
    assert np.allclose(frames(derived), frames(fresh), atol=1e-3)
