"""Whatever state Blender is in, an operator works or says why not, and never half works."""

import itertools
from pathlib import Path

import bpy
import pytest
import scenes
from documents import Instance
from scenes import box, key, named, select

import rootpart
from rootpart.addon import auto_sync, live
from rootpart.addon.data import transaction
from rootpart.cli.commands import main

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart
FORMAT_1 = Path(__file__).parents[2] / "stored" / "format_1.blend"


def operators():
    return {name: getattr(ops, name) for name in dir(ops)}


def test_every_operator_has_a_tooltip_and_undo():
    for name, operator in operators().items():
        assert len(operator.get_rna_type().description) > 10
        assert "UNDO" in operator.bl_options or name in (
            "export_file",
            "export_animation",
            "pick_joint",
        )


def nothing_selected(samples):
    ops.add_rig(kind="R6")
    select()


def edit_mode(samples):
    ops.add_rig(kind="R6")
    select(named("Torso"), named("Head"))
    bpy.ops.object.mode_set(mode="EDIT")


def hidden(samples):
    ops.add_rig(kind="R6")
    select(named("Head"))
    named("Head").hide_set(True)
    named("Torso").hide_viewport = named("~Neck").hide_viewport = True


def linked(samples):
    with bpy.data.libraries.load(str(samples / "r6.blend"), link=True) as (_, wanted):
        wanted.collections = ["R6"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    select(named("Torso"), named("Head"))


def pose_mode(samples):
    ops.add_rig(kind="R6")
    ops.build_armature()
    bpy.ops.object.mode_set(mode="POSE")


def empty_scene(samples):
    pass


#: Why an operator whose button is enabled rightly refuses: in every state, and then in each.
ALWAYS_REFUSED = {
    "export_animation": "no motor or bone to animate|No motor or bone of this rig is keyed",
    "fix": "gone already",
    "import_animation": "no such file|no motor or bone to animate|cannot be built for linked",
    "import_file": "no such file",
    "load_animations": "No KeyframeSequence|no motor or bone to animate|cannot be built for linked",
    "pick": "is not in the scene",
    "rig_as": "An R15 rig also needs",
    "use_meshes": "no such file",
}
REFUSED = {
    empty_scene: {"convert_motion": "Select a part", "export_file": "no parts"},
    nothing_selected: {"convert_motion": "Select a part"},
    edit_mode: {"equip": "Choose a tool", "remove_armature": "no built armature"},
    hidden: {"equip": "Choose a tool", "remove_armature": "no built armature"},
    linked: {"convert_motion": "Linked parts", "mirror_joints": "linked from another file"},
    pose_mode: {
        "convert_armature": "No mesh is parented",
        "convert_motion": "Select a part",
        "equip": "Choose a tool",
    },
}


@pytest.mark.parametrize("prepare", REFUSED)
def test_every_operator_copes(prepare, samples, tmp_path):
    for name, operator in operators().items():
        scenes.empty()
        prepare(samples)
        before = scenes.state()
        has_path = "filepath" in operator.get_rna_type().properties
        options = {"filepath": str(tmp_path / f"{name}.rbxm")} if has_path else {}
        reason = (ALWAYS_REFUSED | REFUSED[prepare]).get(name) if operator.poll() else "poll"
        if reason is None:
            assert operator(**options) == {"FINISHED"}
            continue
        with pytest.raises(RuntimeError, match=reason) as caught:
            operator(**options)
        assert "context is incorrect" not in str(caught.value)
        assert scenes.state() == before


def _flip_keyed_rig():
    ops.add_rig(kind="R6")
    key(named("~Neck"), "location", {1: (0, 0, 0), 5: (1, 0, 0)})
    key(named("~Neck"), "rotation_euler", {1: (0, 0, 0), 5: (1, 0, 0)})
    select(named("Head"))
    return ops.make_root


def _flip_armature():
    _flip_keyed_rig()
    ops.build_armature()
    select(named("Head"))
    return ops.make_root


def _take_over():
    a, b, c = box("A"), box("B", (2, 3, 1)), box("C", (5, 2, 3))
    scenes.parent(b, a)
    scenes.child_of(c, b)
    return ops.sync


@pytest.mark.parametrize(
    "prepare",
    [
        _flip_keyed_rig,
        _flip_armature,
        _take_over,
        lambda: _take_over()() and ops.restore,
        lambda: _flip_keyed_rig() and ops.build_armature,
        lambda: _flip_armature() and ops.remove_armature,
        lambda: ops.add_rig,
    ],
)
def test_interrupted_operator_leaves_the_scene_as_it_was(prepare, monkeypatch):
    """Ctrl-C arrives at one change after another, until the operator gets to its end."""
    operator = prepare()
    before, film, left = scenes.state(), scenes.film((1, 3)), [0]

    def interrupting(method):
        def call(*arguments):
            left[0] -= 1
            if not left[0]:
                raise KeyboardInterrupt
            return method(*arguments)

        return call

    for name in ("set", "parent", "writable", "link"):
        monkeypatch.setattr(
            transaction.Transaction, name, interrupting(getattr(transaction.Transaction, name))
        )
    for count in itertools.count(1, 2):
        left[0] = count
        try:
            operator()
        except RuntimeError as error:
            assert "KeyboardInterrupt" in str(error)
            assert not scenes.moved(film, scenes.film((1, 3))), count
            assert scenes.state()[0] == before[0] and scenes.state() == before, count
        else:
            break
    assert count > 1


def test_twenty_times_on_and_off_leaks_nothing():
    def census():
        handlers = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        menus = (
            bpy.types.TOPBAR_MT_file_import,
            bpy.types.TOPBAR_MT_file_export,
            bpy.types.VIEW3D_MT_add,
        )
        return [len(own) for own in handlers if isinstance(own, list)], [
            len(menu.draw._draw_funcs) for menu in menus
        ]

    before = census()
    for _ in range(20):
        live.derived(bpy.context.scene, len)
        rootpart.unregister()
        assert not bpy.app.timers.is_registered(auto_sync.tick) and not hasattr(
            bpy.types.Object, "rootpart"
        )
        rootpart.register()
    assert census() == before


@pytest.mark.parametrize("has_armature", [False, True])
def test_file_plays_with_the_add_on_disabled(has_armature, tmp_path):
    _flip_armature() if has_armature else _flip_keyed_rig()
    before = scenes.film()
    rootpart.unregister()
    try:
        scenes.reopen(tmp_path)
        assert not scenes.moved(before, scenes.film())
    finally:
        rootpart.register()


def test_checking_runs_no_script_or_driver_in_a_blend(tmp_path):
    trace = tmp_path / "ran"
    script = bpy.data.texts.new("start.py")
    script.use_module = True
    script.write(f"open({str(trace)!r}, 'w')")
    box("A").driver_add("location", 0).driver.expression = f"open({str(trace)!r}, 'w').write('')"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "trap.blend"))
    scenes.empty()
    trace.unlink(missing_ok=True)
    assert main(["check", str(tmp_path / "trap.blend")]) == 0 and not trace.exists()


def test_data_of_a_newer_release_is_not_touched():
    ops.add_rig(kind="R6")
    select(named("Head"))
    named("Head").rootpart.version = 3
    with pytest.raises(RuntimeError, match="saved by a newer RootPart"):
        ops.make_root()


def test_stored_format_1_opens_whole(tmp_path):
    """tests/stored/make.py says what is in it. Never make this file again."""
    bpy.ops.wm.open_mainfile(filepath=str(FORMAT_1))
    before, tree = scenes.film(), scenes.tree()
    assert scenes.hierarchy() == tree and (tree["Torso"], tree["Chassis"], tree["Small"]) == (
        "Head",
        "Seat",
        "Large",
    )
    ops.sync()
    assert not scenes.moved(before, scenes.film())

    ops.export_file(filepath=str(tmp_path / "out.rbxmx"))
    written = Instance(tmp_path / "out.rbxmx")
    assert (
        written["Kept"].Source == b"print('kept')"
        and len(written.descendants("HingeConstraint")) == 4
    )
    assert (written["Chassis"].Material, written["Chassis"].CustomPhysicalProperties[1]) == (512, 2)
    assert (written["Head"].RootPriority, written["Shell"].Massless, written["Large"].Anchored) == (
        1,
        True,
        True,
    )
    assert (written["Torch"].class_name, written["Torch"].Grip[1], written["Humanoid"].RigType) == (
        "Tool",
        -1,
        0,
    )
    select(named("Head"))
    ops.export_animation(filepath=str(tmp_path / "clip.rbxm"))
    (clip,) = Instance(tmp_path / "clip.rbxm").children()
    assert (clip.Loop, clip.Priority, clip["Step"].Value) == (False, 0, b"left")

    ops.restore()
    assert named("Large").parent == named("Small") and named("Held").constraints[0].enabled
    ops.sync()
    assert not scenes.moved(before, scenes.film())
