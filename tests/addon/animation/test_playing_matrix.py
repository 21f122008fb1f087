"""Whatever alters how an action plays, the clip and every operator follow the viewport."""

from pathlib import Path

import bpy
import numpy as np
import playing
import pytest
import scenes
from playing import LAST, curves_of, swing
from scenes import key, named, select

ops = bpy.ops.rootpart
SAMPLES = Path(__file__).parents[3] / "samples"


def push_down(owner, start=1, **settings):
    animation = owner.id_data.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    if scenes.HAS_SLOTS:
        strip.action_slot = animation.action_slot
    animation.action = None
    for name, value in settings.items():
        setattr(strip, name, value)
    return strip


def layered(**settings):
    """A second action in a strip over the first."""

    def alter(owner):
        push_down(owner)
        swing(owner, size=-0.5)
        return push_down(owner, 2, **settings)

    return alter


def over_a_strip(**settings):
    """A second action that is active."""

    def alter(owner):
        push_down(owner)
        swing(owner, size=-0.5)
        for name, value in settings.items():
            setattr(owner.id_data.animation_data, name, value)

    return alter


def layer_flag(name, index):
    def alter(owner):
        layered()(owner)
        setattr(owner.id_data.animation_data.nla_tracks[index], name, True)

    return alter


def faded(owner):
    strip = layered(use_animated_influence=True)(owner)
    key(strip, "influence", {2: 0, 8: 0.7})


def tweaked(owner):
    strip = push_down(owner, 3)
    animation = owner.id_data.animation_data
    animation.nla_tracks.active, strip.select = animation.nla_tracks[0], True
    animation.use_tweak_mode = True


def modified(kind, **settings):
    def alter(owner):
        for curve in curves_of(owner):
            modifier = curve.modifiers.new(kind)
            for name, value in settings.items():
                setattr(modifier, name, value)
            if kind == "ENVELOPE":
                for frame in (1, 7):
                    modifier.control_points.add(frame)
                modifier.control_points.foreach_set("min", (-1, -0.2))
                modifier.control_points.foreach_set("max", (1, 1.5))

    return alter


def each_curve(change):
    return lambda owner: [change(curve) for curve in curves_of(owner)]


def extrapolated(owner):
    playing.interpolate(owner, "LINEAR")
    for curve in curves_of(owner):
        curve.extrapolation = "LINEAR"


def group_muted(owner):
    curve = curves_of(owner)[0]
    curve.group = playing.channelbag_of(owner).groups.new("Off")
    curve.group.mute = True


def between_frames(owner):
    for curve in curves_of(owner):
        curve.keyframe_points.insert(6.5, 0.7)


def in_mode(mode):
    """The Euler curves stay behind, and no longer count."""
    return lambda owner: swing(owner, mode=mode)


def other_slot(owner):
    playing.require_slots()
    animation = owner.id_data.animation_data
    animation.action_slot = animation.action.slots.new("OBJECT", "Other")
    swing(owner, size=-0.5)


def shared_action(owner):
    playing.require_slots()
    camera, action = scenes.add("Camera"), owner.id_data.animation_data.action
    camera.animation_data_create().action = action
    camera.animation_data.action_slot = action.slots.new("OBJECT", "Camera")
    key(camera, "location", {-20: (0, 0, 0), 60: (1, 1, 1)})


def manual_range(owner):
    action = owner.id_data.animation_data.action
    action.use_frame_range, action.frame_start, action.frame_end = True, 3, 7


def delta(path, values):
    """A bone has no deltas, so its pivot gets them, or else its armature."""

    def alter(owner):
        driven = (obj for obj in scenes.helpers() if scenes.fcurves.drivers(obj))
        pivot = next(driven, owner.id_data)
        is_quaternion = path == "delta_rotation_euler" and pivot.rotation_mode == "QUATERNION"
        name = "delta_rotation_quaternion" if is_quaternion else path
        keys = {frame: (1, *value) if is_quaternion else value for frame, value in values.items()}
        if len(keys) > 1:
            key(pivot, name, keys)
        else:
            setattr(pivot, name, keys[1])

    return alter


def rotation_driver(owner, axis):
    """Blender now and then shows a stale value where keys and a driver share one property."""
    for curve in playing.curves_of(owner):
        if "rotation" in curve.data_path:
            playing.channelbag_of(owner).fcurves.remove(curve)
    return owner.driver_add("rotation_euler", axis).driver


def driven_by_time(owner):
    rotation_driver(owner, 1).expression = "frame / 10"


def target():
    key(obj := scenes.add("Target"), "location", {1: (3, 1, 4), LAST: (-1, 3, 2)})
    return obj


def driven_by_object(owner):
    driver = rotation_driver(owner, 2)
    variable = driver.variables.new()
    variable.targets[0].id, variable.targets[0].data_path = target(), "location.x"
    driver.expression = f"{variable.name} / 4"


def tracking(owner, hidden=False):
    constraint = owner.constraints.new("DAMPED_TRACK")
    constraint.target = target()
    constraint.target.hide_viewport = hidden
    return constraint


def limited(owner):
    constraint = owner.constraints.new("LIMIT_ROTATION")
    constraint.use_limit_x, constraint.max_x, constraint.owner_space = True, 0.4, "LOCAL"


def rendering(**settings):
    def alter(owner):
        for name, value in settings.items():
            setattr(bpy.context.scene.render, name, value)

    return alter


def resting(owner):
    tracking(owner)
    for armature in bpy.data.armatures:
        armature.pose_position = "REST"


def scene_frames(**settings):
    def alter(owner):
        for name, value in settings.items():
            setattr(bpy.context.scene, name, value)

    return alter


ALTERATIONS = {
    "nothing": lambda owner: None,
    "strip": push_down,
    "strip_moved_scaled_repeated": lambda owner: push_down(owner, 3, scale=0.7, repeat=2),
    "strip_reversed": lambda owner: push_down(owner, use_reverse=True),
    "strip_without_hold": lambda owner: push_down(owner, 4, extrapolation="NOTHING"),
    "strip_muted": layered(mute=True),
    "strip_blends_in": layered(blend_in=4),
    "strip_influence": faded,
    "strip_adds": layered(blend_type="ADD"),
    "strip_combines": layered(blend_type="COMBINE"),
    "strip_multiplies": layered(blend_type="MULTIPLY"),
    "track_muted": layer_flag("mute", 1),
    "track_solo": layer_flag("is_solo", 0),
    "action_influence": over_a_strip(action_influence=0.4),
    "action_subtracts": over_a_strip(action_blend_type="SUBTRACT"),
    "nla_off": over_a_strip(use_nla=False),
    "tweak_mode": tweaked,
    "linear_extrapolation": extrapolated,
    "curve_muted": lambda owner: [setattr(c, "mute", True) for c in curves_of(owner)[::3]],
    "group_muted": group_muted,
    "constant": lambda owner: playing.interpolate(owner, "CONSTANT"),
    "elastic": lambda owner: playing.interpolate(owner, "ELASTIC"),
    "back": lambda owner: playing.interpolate(owner, "BACK"),
    "keys_between_frames": between_frames,
    "samples": each_curve(lambda curve: curve.convert_to_samples(1, LAST + 1)),
    "generator": modified("GENERATOR", use_additive=True, coefficients=(0.1, 0.05)),
    "factorised": modified("GENERATOR", mode="POLYNOMIAL_FACTORISED", coefficients=(0.1, -0.2)),
    "sine": modified("FNGENERATOR", use_additive=True, amplitude=0.3, value_offset=0.1),
    "envelope": modified("ENVELOPE"),
    "cycles": modified("CYCLES", mode_after="REPEAT_OFFSET"),
    "noise": modified("NOISE", strength=0.5, scale=3),
    "limits": modified("LIMITS", use_max_y=True, max_y=0.3),
    "stepped": modified("STEPPED"),
    "other_slot": other_slot,
    "shared_action": shared_action,
    "manual_range": manual_range,
    "euler_order": in_mode("ZXY"),
    "quaternion": in_mode("QUATERNION"),
    "axis_angle": in_mode("AXIS_ANGLE"),
    "delta_rotation": delta("delta_rotation_euler", {1: (0.5, 0.2, 0)}),
    "delta_location_keyed": delta("delta_location", {1: (0, 0, 0), LAST: (0.5, 0, 1)}),
    "driver_of_time": driven_by_time,
    "driver_of_object": driven_by_object,
    "constraint": tracking,
    "constraint_fades": lambda owner: key(tracking(owner), "influence", {1: 0, LAST: 1}),
    "constraint_hidden_target": lambda owner: tracking(owner, hidden=True),
    "constraint_limits": limited,
    "rest_position": resting,
    "fps": rendering(fps=30, fps_base=1.001),
    "time_slowed": rendering(frame_map_new=200),
    "time_hurried": rendering(frame_map_old=150),
    "short_scene": scene_frames(frame_end=4),
    "late_frame": scene_frames(frame_current=6),
    "preview_range": scene_frames(use_preview_range=True, frame_preview_end=3),
}
#: The scene's frames of a clip that does not run from 1 to `LAST`, with a scene that ends at 12.
SPANS = dict.fromkeys(
    (name for name in ALTERATIONS if name.startswith(("strip", "track", "action", "tweak"))),
    (1, 12),
) | {
    "strip_moved_scaled_repeated": (1, 14.2),
    "manual_range": (3, 7),
    "time_slowed": (2, 18),
    "time_hurried": (2 / 3, 6),
}


def stock():
    ops.add_rig(kind="R6")
    return named("Right Arm"), named("Head")


def imported():
    ops.import_file(filepath=str(SAMPLES / "r6.rbxm"))
    return named("Torso"), named("Left Leg")


def hand_made():
    playing.crane()
    return named("Jib"), named("Arm")


def converted():
    select(playing.skeleton_with_pieces())
    ops.convert_armature()
    return named("Arm"), named("Jib")


def on_pivots(make):
    return lambda: [part.parent for part in make()]


def on_bones(make):
    def owners():
        parts = make()
        select(parts[0])
        bones = playing.built().pose.bones
        return [next(b for b in bones if b.rootpart.pivot == part.parent) for part in parts]

    return owners


def skinned():
    bones = playing.skeleton_with_pieces().pose.bones
    return bones["Arm"], bones["Jib"]


def bent():
    """One mesh that two bones bend, for which Studio's importer makes the Bones."""
    skeleton = scenes.armature(
        {"Base": ((0, 0, 0), (0, 0.3, 1), None), "Tip": ((0, 0.3, 1), (1, 0, 2), "Base")}
    )
    scenes.skin(scenes.box("Worm", 2), skeleton, {"Base": range(4), "Tip": range(4, 8)})
    return skeleton.pose.bones["Tip"], skeleton.pose.bones["Base"]


class Worm:
    """The importer is taken to turn each bone's own axes half about Y."""

    def __init__(self, folder):
        self.rest = scenes.vertices()["Worm"]
        skeleton, half_turn = named("Armature"), np.diag([-1.0, 1, -1, 1])
        base = playing.SWAP @ skeleton.matrix_world
        self.seats = {own.name: base @ own.matrix_local @ half_turn for own in skeleton.data.bones}

    def vertices(self, clip, time):
        motion, found = np.eye(4), []
        for name, points in zip(("Base", "Tip"), np.split(self.rest, 2), strict=True):
            if track := clip.by_name.get(name):
                seat = self.seats[name]
                motion = motion @ seat @ clip.played(track, time) @ np.linalg.inv(seat)
            found.append(playing.carried(points, motion))
        return {"Worm": np.concatenate(found)}


RIGS = {
    "stock_pivots": on_pivots(stock),
    "stock_armature": on_bones(stock),
    "imported_pivots": on_pivots(imported),
    "imported_armature": on_bones(imported),
    "hand_made_pivots": on_pivots(hand_made),
    "hand_made_armature": on_bones(hand_made),
    "skinned_pivots": on_pivots(converted),
    "skinned_armature": skinned,
    "bent_armature": bent,
}


def animate(owners, alteration):
    first, second = owners
    bpy.context.scene.frame_end = 12
    swing(first)
    swing(second, size=0.5)
    ALTERATIONS[alteration](first)
    if alteration == "manual_range":
        manual_range(second)
    for action in bpy.data.actions:
        action.update_tag()
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    select(first.id_data)


def show_poses():
    for armature in bpy.data.armatures:
        armature.pose_position = "POSE"


@pytest.fixture(scope="module")
def models():
    return {}


#: What export refuses, and why that is right.
UNPLAYABLE = {
    # The armature carries the root, which no animation moves.
    ("skinned_armature", "delta_location_keyed"): "Base moves, but it is the root",
}


@pytest.mark.parametrize("alteration", ALTERATIONS)
@pytest.mark.parametrize("rig", RIGS)
def test_clip_plays_as_the_viewport(rig, alteration, scene, models, tmp_path):
    owners = RIGS[rig]()
    model = Worm if rig == "bent_armature" else playing.Model
    if alteration == "delta_rotation" and not scenes.helpers():
        # On a user's own armature, it turns the model at rest too.
        ALTERATIONS[alteration](owners[0])
        model = model(tmp_path)
    else:
        model = models[rig] = models.get(rig) or model(tmp_path)
    animate(owners, alteration)
    if reason := UNPLAYABLE.get((rig, alteration)):
        with pytest.raises(RuntimeError, match=reason):
            playing.exported(tmp_path)
        return
    before = scenes.vertices()
    clip = playing.exported(tmp_path)
    assert not scenes.moved(before, scenes.vertices())
    show_poses()
    start, end = SPANS.get(alteration, (1, LAST))
    rate = scene.render.fps / scene.render.fps_base
    assert clip.times[-1] * rate == pytest.approx(end - start, abs=1e-3)
    assert playing.gap(model, clip, start) < 1e-3


def change_root():
    select(named("Hook"))
    ops.make_root()


OPERATORS = {
    "build_armature": ("hand_made_pivots", ops.build_armature),
    "build_again": ("hand_made_armature", ops.build_armature),
    "remove_armature": ("hand_made_armature", ops.remove_armature),
    "convert_motion": ("hand_made_pivots", lambda: ops.convert_motion(part="Arm")),
    "convert_built": ("hand_made_armature", lambda: ops.convert_motion(part="Arm")),
    "convert_armature": ("skinned_armature", ops.convert_armature),
    "root_on_pivots": ("hand_made_pivots", change_root),
    "root_on_bones": ("hand_made_armature", change_root),
}
UNKEYED = [name for name in ALTERATIONS if name.startswith(("driver", "constraint", "rest"))]
BLENDED = [
    *(f"strip_{name}" for name in ("blends_in", "influence", "adds", "combines", "multiplies")),
    "action_influence",
    "action_subtracts",
]
#: What an operator refuses, and why that is right.
REFUSED = {
    # A bone cannot take over what acts on a pivot, in the pivot's axes.
    **{("build_armature", name): "use Convert Motion first" for name in UNKEYED},
    # A delta on a pivot that a bone drives is outside the bone, and cannot be turned round with it.
    ("root_on_bones", "delta_rotation"): "Arm would move differently",
    ("root_on_bones", "delta_location_keyed"): "Arm would move differently",
}


def relative_film():
    """Each vertex in the axes of the Base, on each frame."""
    scene, found = bpy.context.scene, {}
    now, positions = scene.frame_current, {own: own.pose_position for own in bpy.data.armatures}
    show_poses()
    for frame in range(1, 13):
        scene.frame_set(frame)
        shown = scenes.vertices()
        origin, *axes = shown["Base"][[0, 1, 2, 4]]
        into = np.linalg.inv(unit_vectors(np.subtract(axes, origin)))
        found |= {(name, frame): (points - origin) @ into for name, points in shown.items()}
    for armature, position in positions.items():
        armature.pose_position = position
    scene.frame_set(now)
    return found


def unit_vectors(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("alteration", ALTERATIONS)
@pytest.mark.parametrize("operator", OPERATORS)
def test_operator_keeps_the_motion(operator, alteration, scene):
    rig, run = OPERATORS[operator]
    animate(RIGS[rig](), alteration)
    before, keys = relative_film(), playing.every_curve()
    if reason := REFUSED.get((operator, alteration)):
        with pytest.raises(RuntimeError, match=reason):
            run()
        assert playing.every_curve() == keys
    else:
        run()
    assert not scenes.moved(before, relative_film(), 1e-3)
    if operator.startswith("root") and not reason:
        # What cannot be inverted is left alone, until Convert Motion has made keys of it.
        assert (named("Hook").parent is not None) == (alteration in UNKEYED + BLENDED)
        if named("Hook").parent:
            ops.convert_motion(part="Hook")
            assert not scenes.moved(before, relative_film(), 1e-3)
        assert scenes.hierarchy() == scenes.tree()
