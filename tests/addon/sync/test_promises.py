"""Sync's promises, over random scenes and random sequences of edits."""

from pathlib import Path

import bpy
import excuses
import numpy as np
import pytest
import scenes
from hypothesis import given, note
from hypothesis import strategies as st
from random_scenes import NATIVE, RECORDS, attempt, build, layouts, picks, places, turns

from rootpart.addon import live
from rootpart.addon.actions import bone_drivers
from rootpart.core.assemblies import pose

pytestmark = pytest.mark.usefixtures("addon")
ops = bpy.ops.rootpart


def check_sync():
    """Sync, and hold it to its promises."""
    before, sizes, tree = scenes.vertices(), scenes.sizes(), scenes.tree()
    meshes = {m: [v.co[:] for v in m.vertices] for m in bpy.data.meshes if not m.rootpart.is_stock}
    others = {
        o: o.parent
        for o in bpy.context.scene.objects
        if o.type == "EMPTY" and o.rootpart.role == "NONE"
    }
    refusable, kept = excuses.refusable(), excuses.kept_parents()
    ops.sync()

    assert not scenes.moved(before, scenes.vertices())
    assert scenes.sizes() == sizes
    assert scenes.tree() == tree
    astray = {name for name, above in scenes.hierarchy().items() if above != tree[name]}
    assert astray <= refusable | {obj.name for obj, parent in kept.items() if obj.parent == parent}
    assert all(obj.parent == parent for obj, parent in others.items())
    assert all([v.co[:] for v in mesh.vertices] == points for mesh, points in meshes.items())
    if not refusable:
        assert all(helper.children for helper in scenes.helpers())
        assert not scenes.reading().stale
    state = scenes.state()
    ops.sync()
    assert scenes.state() == state


def unmet():
    found = scenes.reading()
    active = [
        joint for joint, why in zip(found.model.joints, found.forest.reason, strict=True) if not why
    ]
    return {joint.label for joint in active if not pose.is_small(pose.gap(found.model, joint))}


@given(layouts(NATIVE + RECORDS))
def test_sync_keeps_its_promises(layout):
    build(layout)
    check_sync()
    assert not unmet()


@given(layouts(NATIVE), picks)
def test_restore_undoes_sync_even_after_a_change_of_root(layout, pick):
    parts = build(layout)
    parts[pick % len(parts)].rootpart.root_priority = 0

    def native():
        switches = [
            c
            for obj in bpy.data.objects
            for c in (*obj.constraints, obj.rigid_body_constraint)
            if c
        ]
        return {obj.name: obj.parent for obj in bpy.data.objects}, [c.enabled for c in switches]

    before, links, joints = scenes.vertices(), native(), scenes.joints()
    ops.sync()
    parts[pick % len(parts)].rootpart.root_priority = 3
    parts[pick % len(parts)].rootpart.root_priority = 0
    ops.restore()
    assert native() == links
    assert scenes.joints() == joints
    assert not scenes.moved(before, scenes.vertices())


@given(layouts(NATIVE), st.lists(st.tuples(picks, places, turns), min_size=1, max_size=2), picks)
def test_the_users_own_motion_is_the_same_at_every_frame(layout, keys, favourite):
    shapes, ties = layout
    # A rigid body constraint alone moves nothing, so its parts rightly start to follow.
    parts = build((shapes, [tie for tie in ties if tie[0] != "fixed"]))
    parts[favourite % len(parts)].rootpart.root_priority = 1
    objects = list(bpy.context.scene.objects)
    for pick, at, turn in keys:
        obj = objects[pick % len(objects)]
        scenes.key(obj, "location", {1: obj.location[:], 5: at})
        scenes.key(obj, "rotation_euler", {1: obj.rotation_euler[:], 4: turn})
    bpy.context.scene.frame_set(2)
    before = scenes.film(range(1, 6))
    check_sync()
    assert not scenes.moved(before, scenes.film(range(1, 6)))
    ops.restore()
    assert not scenes.moved(before, scenes.film(range(1, 6)))


def on_active(operator, **properties):
    def edit(a, b, vector):
        scenes.select(a)
        attempt(operator, **properties)

    return edit


def toggle(name):
    return lambda a, b, vector: setattr(a.rootpart, name, not getattr(a.rootpart, name))


def joined(kind):
    return lambda a, b, vector: a != b and attempt(scenes.join, a, b, kind)


def with_all_selected(operator, **properties):
    def edit(a, b, vector):
        scenes.select(*scenes.meshes())
        attempt(operator, **properties)

    return edit


def reopen(a, b, vector):
    scenes.reopen(Path(bpy.app.tempdir))


def undo(a, b, vector):
    bpy.ops.ed.undo_push()
    a.rootpart.anchored = not a.rootpart.anchored
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()


def ctrl_p(a, b, vector):
    above = b
    while above not in (a, None):
        above = above.parent
    if above is None and not a.constraints and not b.constraints:
        scenes.parent(a, b)


def edit_pivot(a, b, vector):
    on_active(ops.edit_pivot)(a, b, vector)
    if bpy.context.view_layer.objects.active != a:
        bpy.context.view_layer.objects.active.rotation_euler = vector
        attempt(ops.apply_pivot)


#: Edits that must move no vertex.
STILL = {
    "anchor": toggle("anchored"),
    "massless": toggle("massless"),
    "priority": lambda a, b, vector: setattr(a.rootpart, "root_priority", int(vector[0])),
    "weld": joined("WELD"),
    "motor": joined("MOTOR6D"),
    "make root": on_active(ops.make_root),
    "to motor": on_active(ops.change_class, kind="MOTOR6D"),
    "to weld": on_active(ops.change_class, kind="WELD"),
    "swap": on_active(ops.swap_ends),
    "point": on_active(ops.point_motors),
    "remove": on_active(ops.remove_joint),
    "disable": on_active(ops.enable_joint, enabled=False),
    "enable": on_active(ops.enable_joint, enabled=True),
    "pivot to cursor": on_active(ops.set_pivot, to="CURSOR"),
    "pivot to contact": on_active(ops.set_pivot, to="CONTACT"),
    "edit pivot": edit_pivot,
    "proxy": on_active(ops.add_proxy),
    "select": on_active(ops.select, what="SUBTREE"),
    "weld touching": with_all_selected(ops.weld_touching, reach=2),
    "copy": with_all_selected(ops.copy_to_selected, field="massless"),
    "mirror": with_all_selected(ops.mirror_joints),
    "build armature": on_active(ops.build_armature),
    "remove armature": on_active(ops.remove_armature),
    "restore": lambda a, b, vector: ops.restore(),
    "sync": lambda a, b, vector: check_sync(),
    "reopen": reopen,
    "undo": undo,
    "ctrl-p": ctrl_p,
}


def turn_pivot(a, b, vector):
    if a.parent and a.parent.rootpart.role == "PIVOT":
        control = bone_drivers.bone_of(a.parent) or a.parent
        control.rotation_euler = vector
        control.location = np.array(vector) / 8


def stretch(a, b, vector):
    before = scenes.vertices()
    scenes.select(a)
    a.scale.x *= 1.5
    scenes.update()
    if a.rootpart.is_synced and all(child.rootpart.link == a for child in a.children):
        if not any(c.enabled for obj in bpy.data.objects for c in obj.constraints):
            assert scenes.moved(before, scenes.vertices()) == {a.name}


def duplicate(a, b, vector):
    scenes.select(a, b)
    bpy.ops.object.duplicate()


def delete(a, b, vector):
    if len(scenes.meshes()) > 2:
        scenes.select(a)
        bpy.ops.object.delete()


def alt_p(a, b, vector):
    scenes.select(a)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")


MOVING = {
    "move": lambda a, b, vector: setattr(a, "location", np.add(a.location, vector)),
    "pose": turn_pivot,
    "stretch": stretch,
    "reset pose": on_active(ops.reset_pose),
    "resize": lambda a, b, vector: setattr(a.rootpart_fields, "size", np.abs(vector) + 0.5),
    "c0": lambda a, b, vector: setattr(a.rootpart_fields, "c0_position", vector),
    "snap": on_active(ops.snap_joint),
    "duplicate": duplicate,
    "delete": delete,
    "alt-p": alt_p,
    "rename": lambda a, b, vector: setattr(a, "name", f"A{a.name}"),
}
steps = st.tuples(st.sampled_from([*STILL, *MOVING, "pose", "move"]), picks, picks, places)


@given(layouts(RECORDS + NATIVE[:1]), st.lists(steps, min_size=2, max_size=10))
def test_promises_hold_through_any_sequence_of_edits(layout, sequence):
    build(layout)
    ops.sync()
    play(sequence)


@given(st.lists(steps, min_size=2, max_size=8))
def test_promises_hold_for_an_animated_character_among_others(sequence):
    scenes.empty()
    ops.add_rig(kind="R6")
    scenes.key(scenes.named("~Neck"), "rotation_euler", {1: (0.2, 0, 0), 5: (1, 0.5, 0)})
    scenes.key(scenes.named("~RootJoint"), "location", {1: (0, 0, 0.1), 5: (1, 0, 0)})
    ops.build_armature()
    for number in range(30):
        scenes.box(f"Z{number}", at=(50 + 9 * number, 0, 0))
    play(sequence)
    ops.export_file(filepath=str(path := Path(bpy.app.tempdir, "out.rbxm")))
    scenes.assert_as_previewed(path)


def play(sequence):
    for name, a, b, vector in sequence:
        parts = sorted(scenes.meshes(), key=lambda obj: obj.name)[:8]
        a, b = parts[a % len(parts)], parts[b % len(parts)]
        note(f"{name} {a.name} {b.name}: {scenes.joints()}")
        # A pose that is not keyed, over one that is, only lasts until Blender next evaluates keys.
        bpy.context.scene.frame_set(1)
        before, were_unmet = scenes.vertices(), unmet()
        live.current(bpy.context.scene)
        (STILL | MOVING)[name](a, b, vector)
        if name in STILL:
            assert not scenes.moved(before, scenes.vertices())
        if name in ("move", "pose", "rename") and not were_unmet:
            assert not unmet(), "what you see is what exports"
    check_sync()
