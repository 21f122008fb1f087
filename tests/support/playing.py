"""Animated rigs, and how far the engine would play a clip from what Blender shows."""

import math

import bpy
import engine
import numpy as np
import pytest
import scenes
from scenes import box, key, named, select

ops = bpy.ops.rootpart
#: Blender's axes to Roblox's, and back.
SWAP = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1]], float)
LAST = 9


class Model:
    """A rig's export and its vertices, both taken before it is posed."""

    def __init__(self, folder):
        ops.export_file(filepath=str(folder / "model.rbxm"))
        self.engine, self.rest = engine.Engine(folder / "model.rbxm"), scenes.vertices()

    def vertices(self, clip, time):
        still, found = self.engine.parts(), {}
        for part, frame in self.engine.parts(clip, time).items():
            name = part.name if part.name in self.rest else f"{part.name}_Geo"
            found[name] = carried(self.rest[name], frame @ np.linalg.inv(still[part]))
        return found


def carried(points, motion):
    motion = SWAP @ motion @ SWAP
    return points @ motion[:3, :3].T + motion[:3, 3]


def gap(model, clip, start=1):
    """The most that a vertex is off, on any frame of the scene that the clip covers."""
    scene, worst = bpy.context.scene, 0
    rate = scene.render.fps / scene.render.fps_base
    for frame in range(math.ceil(start), int(start + clip.times[-1] * rate + 1e-3) + 1):
        scene.frame_set(frame)
        shown = scenes.vertices()
        for name, points in model.vertices(clip, (frame - start) / rate).items():
            worst = max(worst, abs(points - shown[name]).max())
    return worst


def exported(folder, name=None, **options):
    ops.export_animation(filepath=str(folder / "clip.rbxm"), **options)
    return engine.Clip(folder / "clip.rbxm", name)


def crane():
    """Turned and stretched boxes on two motors, the second reversed, and a weld."""
    base = box("Base", (4, 4, 1), turn=(0, 0, 0.4))
    arm = box("Arm", (1, 0.5, 3), (0.5, 0, 2), (0.3, 0, 0))
    jib = box("Jib", (2, 0.5, 0.5), (1.5, -0.4, 3.5), (0, 0.2, 0.7), in_mesh=True)
    scenes.join(base, arm, "MOTOR6D")
    scenes.join(jib, arm, "MOTOR6D")
    scenes.join(jib, box("Hook", 0.3, (2.2, 0.2, 3.2)))
    ops.sync()
    select(arm)
    return arm


def built():
    """Build Armature. Returns the armature."""
    ops.build_armature()
    return bpy.context.view_layer.objects.active


def skeleton_with_pieces(ride=None):
    """Three boxes on a user's own armature: by default, each weighted to one bone."""
    skeleton = scenes.armature(
        {
            "Base": ((0, 0, 0), (0, 0, 1), None),
            "Arm": ((0, 0, 1), (0.5, 0, 3), "Base"),
            "Jib": ((0.5, 0, 3), (2, 1, 3), "Arm"),
        }
    )
    for name, size, at in (("Base", 3, (0, 0, 0)), ("Arm", 1, (0, 0, 2)), ("Jib", 0.5, (1, 0, 3))):
        piece = box(name, size, at, in_mesh=True)
        if ride:
            ride(piece, skeleton, name)
        else:
            scenes.skin(piece, skeleton, {name: range(8)})
    select(named("Arm"))
    return skeleton


def swing(owner, last=LAST, mode="XYZ", size=1.0):
    """Bezier keys that turn about all three axes, and slide."""
    owner.rotation_mode = mode
    path = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode)
    turns = {
        "QUATERNION": [(1, 0, 0, 0), (1, 0.4, 0.1, -0.2), (0.8, -0.1, 0.3, 0.2)],
        "AXIS_ANGLE": [(0, 0, 1, 0), (0.9, 0.4, 1, -0.2), (-0.6, 1, 0.3, 0.2)],
    }.get(mode, np.array([(0, 0, 0), (0.9, 0.2, -0.4), (-0.3, 0.6, 0.5)]) * size)
    key(owner, path or "rotation_euler", dict(zip((1, last // 2, last), turns, strict=True)))
    key(owner, "location", {1: (0, 0, 0), last: (0.2 * size, -0.3, 0.4)})


def channelbag_of(owner):
    """What holds the curves that an object or its pose bone plays."""
    animation = owner.id_data.animation_data
    slot = animation.action_slot.identifier if scenes.HAS_SLOTS else ""
    return scenes.channelbags(animation.action)[slot]


def curves_of(owner):
    """The curves of a pivot or a pose bone in the action that plays, rotation first."""
    bag = channelbag_of(owner)
    prefix = "" if owner == owner.id_data else owner.path_from_id()
    found = [curve for curve in bag.fcurves if curve.data_path.startswith(prefix)]
    return sorted(found, key=lambda curve: "rotation" not in curve.data_path)


def interpolate(owner, mode):
    for curve in curves_of(owner):
        for point in curve.keyframe_points:
            point.interpolation = mode


def shelve(obj, name):
    """Name the action that plays, and put it aside."""
    action = obj.animation_data.action
    action.name, action.use_fake_user, obj.animation_data.action = name, True, None
    return action


def play(obj, action):
    obj.animation_data.action = action
    if scenes.HAS_SLOTS:
        obj.animation_data.action_slot = action.slots[0]


def require_slots():
    if not scenes.HAS_SLOTS:
        pytest.skip("this Blender's actions have no slots")


def every_curve():
    """All that the file's actions hold."""
    return {
        (action.name, slot, curve.data_path, curve.array_index): (
            curve.mute,
            curve.group and curve.group.name,
            [(k.co[:], k.handle_left[:], k.interpolation) for k in curve.keyframe_points],
            [own.co[:] for own in curve.sampled_points],
            [curve.evaluate(frame) for frame in (-3, 2.5, 7, 30)],
        )
        for action in bpy.data.actions
        for slot, bag in scenes.channelbags(action).items()
        for curve in bag.fcurves
    }
