"""Real files, animation and batches. The rows on real files need the test corpus."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import suite_blender as blender
import suite_core as core
from timing import SHARED, command, process, row, second_reader, timed

from rootpart.addon.data import fcurves
from rootpart.addon.read.reading import read
from rootpart.addon.rigging import apply_edits
from rootpart.core.rigging.edits import AddJoint
from rootpart.core.rigging.joining import new_joint

PLACE = SHARED / "corpus" / "files" / "place_big_eg_halloween.rbxl"
SAMPLES = Path(__file__).resolve().parents[2] / "samples"
PROVED = {
    "an R15": PLACE.with_name("char_r15_anchored_root.rbxm"),
    "an R15 as XML": PLACE.with_name("char_r15_adonis.rbxmx"),
    "a model of 30 MeshParts": PLACE.with_name("mech_catapult.rbxm"),
    "a place of 2,000 parts": PLACE.with_name("place_vegetables_tycoon.rbxl"),
}
FRAMES = 300
ops = bpy.ops.rootpart


def place_rows(folder: Path):
    read_it = second_reader().read
    parsing = timed(lambda: read_it(PLACE))
    yield row("Check the 30,475-part place", timed(lambda: core.check(PLACE)), "rbxread", parsing)
    yield row("The same as a process", command("check", PLACE), "rbxread", parsing)
    yield row(
        "Rewrite it after one edit",
        timed(lambda: core.rewrite(PLACE, folder / "out.rbxl")),
        "rbxread",
        parsing,
    )
    yield blender.import_row("Import it", PLACE)
    exporting = timed(lambda: ops.export_file(filepath=str(folder / "out.rbxl")), most=2)
    yield row("Export it from Blender", exporting, "rbxread", parsing)
    yield blender.proof_row("The same, with its proof", folder / "out.rbxl")


def proof_rows(folder: Path):
    for name, path in PROVED.items():
        blender.empty()
        ops.import_file(filepath=str(path))
        yield blender.proof_row(f"Export {name}, with its proof", folder / f"out{path.suffix}")


def batch_rows(folder: Path):
    yield row(
        "Check one R15, as a process",
        command("check", SAMPLES / "r15.rbxm"),
        "import numpy",
        process("import numpy"),
    )
    files = [shutil.copy(SAMPLES / "r15.blend", folder / f"{number}.blend") for number in range(50)]
    opening = "import bpy; bpy.ops.wm.open_mainfile(filepath=sys.argv[1])"
    one = process(opening, files[0])
    yield row(
        "Check 50 .blend files",
        command("check", *files),
        "50 Blenders",
        one._replace(seconds=50 * one.seconds),
    )


def animation_rows(folder: Path):
    blender.empty()
    ops.add_rig(kind="R15")
    ops.build_armature()
    scene, armature = bpy.context.scene, bpy.context.view_layer.objects.active
    track, frames = (
        fcurves.new_channelbag(armature, bpy.data.actions.new("Dance")),
        np.arange(1, FRAMES + 1),
    )
    for number, bone in enumerate(armature.pose.bones):
        waves = np.sin(frames[:, None] / (5, 7, 11) + number) / 3
        fcurves.write(track, bone.path_from_id("location"), frames, waves / 5)
        fcurves.write(
            track, bone.path_from_id("rotation_quaternion"), frames, np.insert(waves, 0, 1, axis=1)
        )
    fcurves.assign(armature.animation_data_create(), track)

    def export():
        return timed(lambda: ops.export_animation(filepath=str(folder / "dance.rbxm")), most=20)

    alone = export()
    yield row(
        f"Export {FRAMES} keyed frames of an R15",
        alone,
        "frame_set loop",
        timed(lambda: [scene.frame_set(frame) for frame in range(FRAMES)]),
    )
    blender.bare_objects([True] * 1000)
    blender.update()
    reading = read(scene)
    apply_edits.apply(
        reading,
        [AddJoint(new_joint(reading.model, "Weld", 1 + at % 15, at)) for at in range(16, 1016)],
    )
    blender.update()
    yield row("The same with 1,000 welded parts", export(), "without them", alone)


def rows(shape: str, size: int, folder: Path):
    yield from batch_rows(folder)
    with blender.add_on():
        yield from animation_rows(folder)
        if PLACE.exists():
            yield from proof_rows(folder)
            yield from place_rows(folder)
