"""The overlay, drawn offscreen, and the cache that it and the panels draw from."""

import bpy
import gpu
import numpy as np
import pytest
import scenes
from mathutils import Matrix
from scenes import box, named

from rootpart.addon import auto_sync, live, views
from rootpart.addon.ui import lists
from rootpart.addon.ui.overlay import draw, scene_layers

ops = bpy.ops.rootpart
SIDE, SPAN = 256, 8


@pytest.fixture(scope="module")
def _gpu(addon):
    if hasattr(gpu, "init"):
        gpu.init()
    else:
        # Blender 4 makes its context on the first render.
        scene = scenes.empty()
        scene.camera = scenes.add("Camera", bpy.data.cameras.new("Camera"))
        scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = (
            "BLENDER_WORKBENCH",
            8,
            8,
        )
        bpy.ops.render.render()


@pytest.fixture
def settings(_gpu, scene):
    found = bpy.context.window_manager.rootpart
    for name in list(found.keys()):
        del found[name]
    return found


def picture(*, settle=True):
    """The overlay seen from the front, with 16 pixels to the stud."""
    scenes.update()
    for _ in range(3 if settle else 1):
        offscreen = gpu.types.GPUOffScreen(SIDE, SIDE)
        with offscreen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
            buffer = gpu.state.active_framebuffer_get()
            buffer.clear(color=(0, 0, 0, 1), depth=1)
            gpu.matrix.load_matrix(Matrix.Rotation(-np.pi / 2, 4, "X"))
            gpu.matrix.load_projection_matrix(Matrix.Diagonal((1 / SPAN, 1 / SPAN, -0.01, 1)))
            draw.draw()
            pixels = np.array(buffer.read_color(0, 0, SIDE, SIDE, 4, 0, "UBYTE").to_list())
        offscreen.free()
        if settle:
            live.current(bpy.context.scene)
            auto_sync.tick()
    return pixels[..., :3]


def near(pixels, x, z, reach=2):
    column, row = (round((value + SPAN) * SIDE / 2 / SPAN) for value in (x, z))
    return pixels[row - reach : row + reach + 1, column - reach : column + reach + 1].reshape(-1, 3)


def color_at(pixels, x, z):
    brightest = max(near(pixels, x, z), key=sum) / 255
    gaps = abs(scene_layers.PALETTE - brightest).max(axis=1)
    return int(gaps.argmin()) if gaps.min() < 0.1 else None


def split_row():
    """A anchored, with B; C anchored by itself; and D with E, free."""
    a, b, c = box("A", 3, (-4, 0, 0)), box("B", 2, (0, 0, 0)), box("C", 2, (4, 0, 0))
    scenes.join(a, b)
    scenes.join(b, c)
    scenes.join(box("D", 2, (-2, 0, 5)), box("E", 1, (2, 0, 5)), "MOTOR6D")
    a.rootpart.anchored = c.rootpart.anchored = True
    ops.sync()
    scenes.select()


def test_each_assembly_has_one_colour_that_edits_leave_alone(settings):
    split_row()
    tops = {"A": (-4, 1.5), "B": (0, 1), "C": (4, 1), "D": (-2, 6), "E": (2, 5.5)}
    pixels = picture()
    colors = {name: color_at(pixels, *place) for name, place in tops.items()}
    assert (
        colors["A"] == colors["B"] != colors["C"]
        and colors["D"] == colors["E"]
        and None not in colors.values()
    )
    named("E").rootpart.root_priority = 1
    scenes.join(named("A"), box("New", at=(0, 0, -5)))
    scenes.select()
    pixels = picture()
    assert {name: color_at(pixels, *place) for name, place in tops.items()} == colors


@pytest.mark.parametrize(
    ("switch", "place"),
    [
        ("outlines", (0.5, -1)),
        ("roots", (-2, 5.4)),
        ("anchors", (-4, -0.9)),
        ("arrows", (-2, 0)),
        ("inactive", (2.3, 0)),
        ("moving_side", (2.25, 4.75)),
        ("center_of_mass", (-1.55, 5.24)),
    ],
)
def test_each_mark_is_drawn_and_can_be_switched_off(switch, place, settings):
    split_row()
    scenes.select(named("E"))
    assert near(picture(), *place, reach=1).any()
    setattr(settings, switch, False)
    assert not near(picture(), *place, reach=1).any()
    settings.overlay = False
    assert not picture().any()


def test_inactive_joint_is_dashed(settings):
    split_row()
    lit = [near(picture(settle=not step), 1.2 + step / 10, 0, reach=0).any() for step in range(15)]
    assert 0.3 < np.mean(lit) < 0.7


def test_overlay_follows_a_move_at_once_and_leaves_out_what_is_hidden(settings):
    split_row()
    picture()
    named("D").location.z -= 10
    pixels = picture(settle=False)
    assert near(pixels, 2, -4.5).any() and not near(pixels, 2, 5.5).any()
    picture()
    named("C").hide_set(True)
    assert not near(picture(), 4, 1).any()


def test_redraw_with_nothing_changed_recomputes_nothing(settings, monkeypatch):
    split_row()
    scenes.select(named("E"))
    before = picture()
    monkeypatch.setattr(live, "read", None)
    monkeypatch.setattr(draw._Chunk, "make", None)
    assert np.array_equal(picture(settle=False), before) and not live._state.questions


def test_impulse_preview_draws_a_flight_and_keys_nothing(settings):
    scenes.select(box("Crate", 2))
    settings.show_impulse, settings.impulse = True, (-5.6 * 10, 5.6 * 49.05, 0)
    before = scenes.state()
    # After half a second it has gone five studs to Blender's right, and is back on the level.
    assert near(picture(), 6, 0).any() and scenes.state() == before


def test_views_and_lists(settings):
    ops.add_rig(kind="R6")
    scenes.join(named("Right Arm"), sword := box("Sword", (0.5, 15, 3)))
    analysis, uid = live.current(bpy.context.scene), named("Head").session_uid
    view, mass = views.part_view(analysis, uid, -1), views.mass_view(analysis, uid)
    assert (view.root, view.joint.name, view.joint.effect) == (
        "Sword",
        "Neck",
        "Moves Head, its Part1.",
    )
    assert [name for name, _, _ in mass.parts[:1]] == ["Sword"] and mass.body.mass == pytest.approx(
        12.6 + 15.75
    )
    lists.BRANCHES._fill(analysis, uid)
    lists.PROBLEMS._fill(analysis)
    assert [row.name for row in settings.branches][:3] == ["Sword", "Right Arm", "Torso"]
    settings.branch = 2
    assert bpy.context.view_layer.objects.active == named("Torso") and settings.branch == 2
    settings.problem = 0
    assert set(bpy.context.selected_objects) == {sword, named("HumanoidRootPart")}
