"""Makes the .blend that stands for today's stored-data format, unless there is one already."""

import sys
import tempfile
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))
import scenes
from scenes import box, named

import rootpart
from rootpart.addon.data.stored import FORMAT_VERSION
from rootpart.core.dom import roblox_files, types
from rootpart.core.dom.draft import Draft


def fill(folder):
    ops = bpy.ops.rootpart
    # An imported file, with a script in it, and edits.
    draft = Draft()
    draft.graft(roblox_files.read_document(Path(__file__).parents[2] / "samples" / "car.rbxm"))
    draft.set(draft.add("Script", "Kept", 0), types.SOURCE, "Source", b"print('kept')")
    roblox_files.write(draft.finish()[0], folder / "car.rbxm")
    ops.import_file(filepath=str(folder / "car.rbxm"))
    chassis = named("Chassis").rootpart
    chassis.material, chassis.has_density, chassis.density = "Wood", True, 2

    # A character with a tool and an imported clip, whose root has then changed.
    ops.add_rig(kind="R6")
    scenes.select(box("Torch"), named("Head"))
    ops.equip(kind="WELD")
    bpy.data.collections["Torch"].rootpart_fields.grip_position = (0, -1, 0)
    scenes.key(named("~Neck"), "rotation_euler", {1: (0, 0, 0), 9: (1, 0, 0)})
    scenes.key(named("~Neck"), "location", {1: (0, 0, 0), 9: (0, 1, 0)})
    action = named("~Neck").animation_data.action
    action.rootpart.loop, action.rootpart.priority = False, "Idle"
    action.pose_markers.new("Step=left").frame = 5
    ops.export_animation(filepath=str(folder / "nod.rbxm"))
    ops.import_animation(filepath=str(folder / "nod.rbxm"))
    named("Head").rootpart.root_priority = 1

    # The user's own parent and constraint, which Sync has taken over.
    small, large = box("Small", 1, (9, 0, 0)), box("Large", (2, 3, 4), (12, 0, 0))
    large.rootpart.anchored = True
    scenes.parent(large, small)
    scenes.child_of(box("Held", 0.5, (9, 0, 2)), small)
    ops.sync()


if __name__ == "__main__":
    target = Path(__file__).resolve().with_name(f"format_{FORMAT_VERSION}.blend")
    if target.exists():
        sys.exit(f"{target.name} stands for a released format, so it must stay as it is")
    rootpart.register()
    try:
        scenes.empty()
        with tempfile.TemporaryDirectory() as name:
            fill(Path(name))
        for area in (area for screen in bpy.data.screens for area in screen.areas):
            if area.type == "FILE_BROWSER" and area.spaces[0].params:
                area.spaces[0].params.directory = b"//"
        bpy.ops.wm.save_as_mainfile(filepath=str(target), compress=True, copy=True)
    finally:
        rootpart.unregister()
