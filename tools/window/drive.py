"""Runs inside Blender. Each `yield` lets the window handle its events and draw."""

import shutil
import sys
import time
import traceback

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler, Vector

bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.view.smooth_view = 0
ops = bpy.ops.rootpart

#: Buttons of the first panel: a share of the sidebar's width, and pixels below its top.
R15_BUTTON = (0.25, 96)
ANCHORED_BOX = (0.41, 71)


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(own for own in window().screen.areas if own.type == "VIEW_3D")


def region(kind):
    return next(own for own in area().regions if own.type == kind)


def in_viewport():
    return bpy.context.temp_override(window=window(), area=area(), region=region("WINDOW"))


def click(x, y):
    for event in (("MOUSEMOVE", "NOTHING"), ("LEFTMOUSE", "PRESS"), ("LEFTMOUSE", "RELEASE")):
        window().event_simulate(*event, x=int(x), y=int(y))
        yield


def press(button):
    sidebar = region("UI")
    yield from click(sidebar.x + button[0] * sidebar.width, sidebar.y + sidebar.height - button[1])


def pick(name):
    view, obj = region("WINDOW"), bpy.data.objects[name]
    # Limbs overlap, so aim at an end of the front face that is this part's alone.
    front = obj.matrix_world.translation + Vector((0, -0.5, 0.3 if "Upper" in name else -0.1))
    x, y = location_3d_to_region_2d(view, area().spaces[0].region_3d, front)
    yield from click(view.x + x, view.y + y)
    assert bpy.context.view_layer.objects.active == obj, (
        f"clicked {bpy.context.object.name}, not {name}"
    )
    yield


def widen_sidebar(pixels):
    sidebar = region("UI")
    x, y = sidebar.x + 7, sidebar.y + sidebar.height - 40
    for event, value, at in (
        ("MOUSEMOVE", "NOTHING", x), ("LEFTMOUSE", "PRESS", x),
        ("MOUSEMOVE", "NOTHING", x - pixels), ("LEFTMOUSE", "RELEASE", x - pixels),
    ):  # fmt: skip
        window().event_simulate(event, value, x=at, y=y)
        yield


def look(at, distance, turn=(1.4, 0, 0.45)):
    view = area().spaces[0].region_3d
    view.view_location, view.view_distance, view.view_rotation = (
        at,
        distance,
        Euler(turn).to_quaternion(),
    )


def shoot(name):
    window().event_simulate("MOUSEMOVE", "NOTHING", x=200, y=200)
    for _ in range(3):
        area().tag_redraw()
        yield
    shutil.copy("Xvfb_screen0", f"{name}.xwd")


def show_only(*names):
    """Have just these panels in the sidebar, open."""
    for cls in PANELS:
        if cls.is_registered:
            bpy.utils.unregister_class(cls)
    for cls in [cls for name in names for cls in PANELS if cls.__name__ == f"ROOTPART_PT_{name}"]:
        cls.bl_options, cls.bl_idname = set(), f"{cls.__name__}_{len(names)}{names[0]}"
        if parent := getattr(cls, "bl_parent_id", None):
            above = next(own for own in PANELS if parent.startswith(own.__name__))
            cls.bl_parent_id = above.bl_idname
        bpy.utils.register_class(cls)
    yield
    region("UI").active_panel_category = "RootPart"


def activate(name):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name == name)
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


def clear():
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])


def root_of(name):
    obj = top = bpy.data.objects[name]
    while obj := obj.parent:
        top = obj
    return top.name


def anchoring():
    """Add R15, anchor a hand, anchor a foot, undo."""
    yield from press(R15_BUTTON)
    assert root_of("LeftFoot") == "HumanoidRootPart"
    yield from pick("RightUpperArm")
    yield from shoot("root")
    yield from pick("RightHand")
    yield from press(ANCHORED_BOX)
    assert root_of("LeftFoot") == "RightHand"
    yield from pick("LeftFoot")
    yield from press(ANCHORED_BOX)
    assert (root_of("LeftFoot"), root_of("RightHand")) == ("LeftFoot", "RightHand")
    yield from shoot("two-anchors")
    for value in ("PRESS", "RELEASE"):
        window().event_simulate("Z", value, ctrl=True, x=200, y=200)
        yield
    assert not bpy.data.objects["LeftFoot"].rootpart.anchored
    assert root_of("LeftFoot") == "RightHand"
    bpy.data.objects["RightHand"].rootpart.anchored = False


def tour():
    """The other panels, for the manual."""
    settings = bpy.context.window_manager.rootpart
    with in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=1, location=(-1.5, -6.5, 2.2), scale=(0.5, 15, 3))
        sword = bpy.context.object
        sword.name = "Sword"
        activate("RightHand")
        settings.item = sword
    look((-1, -3, 2.5), 22, (1.3, 0, 0.9))
    yield from show_only("what_if", "part", "tools")
    yield from shoot("what-if")
    with in_viewport():
        sword.select_set(True)
        ops.join(kind="WELD")
        activate("Sword")
    yield from show_only("problems", "assemblies", "overlay")
    yield from shoot("problems")
    with in_viewport():
        ops.fix(rule="wrong-root")
        assert root_of("Sword") == "HumanoidRootPart"
        bpy.data.objects.remove(sword)
        activate("Head")
        ops.build_armature()
        bpy.ops.object.mode_set(mode="POSE")
        for name, angle in (
            ("RightUpperArm", 1.2),
            ("RightLowerArm", 0.9),
            ("LeftUpperLeg", 0.7),
            ("LeftLowerLeg", -1),
        ):
            bone = bpy.context.object.pose.bones[name]
            bone.rotation_quaternion = Euler((-angle, 0, 0)).to_quaternion()
            bone.keyframe_insert("rotation_quaternion")
    look((-1.5, 0, 2.7), 12, (1.4, 0, -0.7))
    settings.outlines = settings.arrows = settings.moving_side = False
    yield from show_only("animation", "joints", "frames", "scene")
    yield from shoot("animation")
    with in_viewport():
        bpy.ops.object.mode_set(mode="OBJECT")
        clear()
        ops.import_file(filepath="samples/car.rbxm")
        activate("Seat")
    settings.outlines = settings.arrows = settings.show_impulse = True
    settings.impulse, settings.flight_time = (0, 1300, -1900), 0.3
    bpy.context.scene.cursor.location = (0.2, -0.3, 1.5)
    look((0, -3, 2.5), 38, (1.25, 0, 1.3))
    yield from show_only("mass", "impulse", "velocity")
    yield from shoot("mass")


def time_panels():
    """What a redraw of every panel costs, with the polls of its buttons, in a large scene."""
    clear()
    ops.import_file(filepath="large.rbxm")
    bpy.context.view_layer.objects.active = bpy.data.objects["Part1"]
    for obj in bpy.context.scene.objects:
        obj.select_set(True)
    sidebar, times = next(cls for cls in PANELS[0].__mro__ if cls.__name__ == "Sidebar"), {}
    draw = sidebar.draw

    def timed_draw(panel, context):
        start = time.perf_counter()
        draw(panel, context)
        times[panel.bl_label] = time.perf_counter() - start

    sidebar.draw = timed_draw
    yield from show_only(*(cls.__name__.removeprefix("ROOTPART_PT_") for cls in PANELS))
    for _ in range(6):
        region("UI").tag_redraw()
        yield
    start = time.perf_counter()
    for name in dir(ops):
        getattr(ops, name).poll()
    polls = time.perf_counter() - start
    print(
        f"Timed {len(times)} panels, with {len(bpy.context.selected_objects):,} parts selected: "
        f"{sum(times.values()) * 1000:.1f} ms to draw, {polls * 1000:.1f} ms to poll"
    )


def steps():
    clear()
    bpy.ops.ed.undo_push()
    area().spaces[0].show_region_ui = True
    yield
    yield
    region("UI").active_panel_category = "RootPart"
    with in_viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select")
    look((1.2, 0, 2.7), 11)
    yield from widen_sidebar(60)
    yield from anchoring()
    yield from tour()
    yield from time_panels()
    print("All steps passed")


def tick():
    try:
        next(STEPS)
    except Exception as error:  # noqa: BLE001 (the window must close whatever went wrong)
        if not isinstance(error, StopIteration):
            traceback.print_exc()
            shutil.copy("Xvfb_screen0", "failure.xwd")
        sys.stdout.flush()
        bpy.ops.wm.quit_blender()
        return None
    return 0.35


PANELS = [getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("ROOTPART_PT_")]
PANELS.sort(key=lambda cls: hasattr(cls, "bl_parent_id"))
STEPS = steps()
bpy.app.timers.register(tick, first_interval=1)
