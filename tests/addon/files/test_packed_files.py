"""All that was imported with the picked parts goes out, and nothing else."""

import shutil
from pathlib import Path

import bpy
import corpus
import pytest
import scenes
from documents import differences
from scenes import box, named, select
from small_files import Seen, exported, imported, item, part, script

from rootpart.addon.data import packed_files

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


@pytest.fixture
def place(tmp_path):
    rope = item(
        "RopeConstraint", "Rope", Attachment0=("Ref", "a"), Attachment1=("Ref", "b"), Length=7.0
    )
    lamp = part("Lamp", script("Glow"), item("Attachment", "B", ref="b"), at=(0, 5, 0))
    post = part("Post", item("Attachment", "A", ref="a"))
    street = item("Model", "Street", script("Traffic"), post, lamp, rope)
    return imported(
        tmp_path / "town.rbxlx",
        item("Workspace", "Workspace", street, part("Rock", script("Roll")), script("Weather")),
        item("ServerScriptService", "ServerScriptService", script("Secret")),
    )


def dissolve(name):
    """The Outliner's Delete, which hands the contents to the parent."""
    collection = bpy.data.collections[name]
    holders = (bpy.context.scene.collection, *bpy.data.collections)
    outer = next(own for own in holders if name in own.children)
    for child in collection.children:
        outer.children.link(child)
    for obj in collection.objects:
        outer.objects.link(obj)
    bpy.data.collections.remove(collection)


def delete(*objects):
    select(*objects)
    bpy.ops.object.delete()


def append(folder, kind, name):
    bpy.ops.wm.save_as_mainfile(filepath=str(library := folder / "library.blend"), copy=True)
    scenes.empty()
    bpy.ops.wm.append(directory=f"{library}/{kind}/", filename=name)


def saved_bytes(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(path := folder / "saved.blend"), compress=False)
    return path.read_bytes()


def held_files():
    holders = (*bpy.data.scenes, *bpy.data.collections)
    return [own.name for holder in holders for own in holder.rootpart.files]


@pytest.mark.parametrize(
    "names", ["town.rbxlx", "Workspace", "Street", "town.rbxlx Workspace Street"]
)
def test_dissolving_collections_and_deleting_texts_loses_nothing(names, place, tmp_path):
    for name in names.split():
        dissolve(name)
    bpy.data.batch_remove(list(bpy.data.texts))
    bpy.data.orphans_purge(do_recursive=True)
    scenes.reopen(tmp_path)
    assert not differences(place, exported(tmp_path / "out.rbxlx").path)


def test_parts_moved_to_a_plain_collection_keep_their_model(place, tmp_path):
    select(*named("Post", "Lamp"))
    bpy.context.scene.collection.children.link(work := bpy.data.collections.new("Work"))
    for obj in bpy.context.selected_objects:
        bpy.data.collections["Street"].objects.unlink(obj)
        work.objects.link(obj)
    assert not differences(place, exported(tmp_path / "out.rbxlx").path)


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxl"])
def test_scripts_of_a_deleted_rig_stay_behind(suffix, tmp_path):
    rig = item("Model", "Rig", script("Animate"), item("Folder", "Bits", script("Bit"), part("A")))
    imported(tmp_path / "rig.rbxmx", rig, script("Loose"))
    delete(*bpy.context.scene.objects)
    box("Cube")
    out = exported(tmp_path / f"out{suffix}")
    assert [own.name for own in out if own.cls != "Workspace"] == ["out", "Cube"]


def test_deleted_model_takes_only_its_own_scripts_from_a_place(place, tmp_path):
    delete(*named("Post", "Lamp"))
    scripts = exported(tmp_path / "out.rbxl").of("Script")
    assert {own.name for own in scripts} == {"Roll", "Weather", "Secret"}


def test_place_without_its_parts_is_still_a_place_but_no_part_of_a_model(place, tmp_path):
    delete(*bpy.context.scene.objects)
    box("Cube")
    assert {own.name for own in exported(tmp_path / "a.rbxl").of("Script")} == {"Weather", "Secret"}
    assert exported(tmp_path / "a.rbxm").paths() == ["a", "a.Cube"]


def test_part_rescued_from_a_deleted_place_goes_alone(place, tmp_path):
    bpy.context.scene.collection.objects.link(named("Rock"))
    bpy.data.batch_remove([*bpy.data.collections, *named("Post", "Lamp")])
    assert exported(tmp_path / "out.rbxl").paths("Script") == ["Workspace.Rock.Roll"]


def test_saved_blend_lets_go_of_a_deleted_file(place, tmp_path):
    bpy.data.batch_remove([*bpy.data.collections, *bpy.data.objects])
    assert b"source of" not in saved_bytes(tmp_path) and not held_files()


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
@pytest.mark.parametrize(
    ("kind", "name", "scripts"),
    [
        ("Object", "Rock", ["Rock.Roll"]),
        ("Object", "Lamp", ["Lamp.Glow"]),
        ("Collection", "Street", ["Street.Lamp.Glow", "Street.Traffic"]),
    ],
)
def test_appending_brings_that_instances_own_data_alone(
    kind, name, scripts, suffix, place, tmp_path
):
    append(tmp_path, kind, name)
    saved = saved_bytes(tmp_path)
    assert b"Secret" not in saved and b"Weather" not in saved
    assert not held_files() and not bpy.data.texts
    out = exported(tmp_path / f"out{suffix}")
    assert out.paths("Script") == scripts
    assert all(own.text("Source") == f"-- the source of {own.name}" for own in out.of("Script"))
    if name == "Street":
        rope = out.named("Rope").props
        assert (rope["Length"], rope["Attachment0"].name, rope["Attachment1"].name) == (7, "A", "B")


def test_appending_the_collection_of_a_file_brings_all_of_it(place, tmp_path):
    append(tmp_path, "Collection", "town.rbxlx")
    assert not differences(place, exported(tmp_path / "out.rbxlx").path)


@corpus.each(
    "char_r15_adonis.rbxmx", "gun_multiblaster.rbxm", "mech_catapult.rbxm", "anim_r6_boss.rbxm"
)
def test_appended_model_has_every_value_that_it_had(path, tmp_path):
    imported(path)
    append(tmp_path, "Collection", bpy.data.collections[path.name].children[0].name)
    assert not differences(path, exported(tmp_path / f"out{path.suffix}").path)


def test_selected_only_takes_no_script_from_outside(place, tmp_path):
    select(named("Rock"))
    assert exported(tmp_path / "a.rbxl", selected_only=True).paths("Script") == [
        "Workspace.Rock.Roll"
    ]
    select(named("Post"))
    scripts = exported(tmp_path / "b.rbxm", selected_only=True).paths("Script")
    assert scripts == ["Street.Lamp.Glow", "Street.Traffic"]


@pytest.mark.parametrize("picked", ["Head", "~Neck", "Armature"])
def test_selected_only_takes_the_selections_own_rig(picked, tmp_path):
    ops.add_rig(kind="R6")
    if picked == "Armature":
        select(named("Head"))
        ops.build_armature()
        picked = next(obj.name for obj in bpy.data.objects if obj.type == "ARMATURE")
    scenes.rigid_body_constraint(box("A", at=(9, 0, 0)), box("B", at=(12, 0, 0)))
    for name, ends in (("Stranger", ("A", "B")), ("Bracket", ("Left Arm", "Right Arm"))):
        select(carrier := box(name, at=(0, 9, 0)))
        bpy.ops.rigidbody.constraint_add(type="POINT")
        carrier.rigid_body_constraint.object1, carrier.rigid_body_constraint.object2 = named(*ends)
    box("Odd_Att").rootpart.roblox_name = "Odd"
    select(named(picked))
    out = exported(tmp_path / "out.rbxm", selected_only=True)
    assert len(out.of("Part")) == 7 and len(out.of("BallSocketConstraint")) == 1


def test_format_1_moves_out_of_its_text_and_exports_the_same(tmp_path):
    stored = shutil.copy(Path(__file__).parents[2] / "stored" / "format_1.blend", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=stored)
    before = exported(tmp_path / "before.rbxm")
    packed_files.migrate()
    assert not bpy.data.texts and before.paths("Script") == ["Car.Kept"]
    (tmp_path / "after").mkdir()
    assert not differences(before.path, exported(tmp_path / "after" / "before.rbxm").path)


def test_part_whose_data_is_gone_is_refused_by_name(place, tmp_path):
    named("Rock").rootpart.file = 0  # As in a file of format 1 whose Text was deleted.
    with pytest.raises(RuntimeError, match="lost the imported data of Rock"):
        exported(tmp_path / "out.rbxl")


@pytest.mark.parametrize("name", ["model.rbxmx", "place.rbxlx"])
@pytest.mark.parametrize("top", ["Workspace", "Lighting", "Folder"])
def test_any_file_goes_back_under_its_own_extension(name, top, tmp_path):
    path = imported(tmp_path / name, item(top, top, part("A")), script("Loose"))
    assert not differences(path, exported(tmp_path / f"out{path.suffix}").path)
    binary = exported(tmp_path / f"out{path.suffix[:-1]}")
    assert binary.paths() == Seen(path).paths()


def test_models_nested_a_thousand_deep_come_and_go(tmp_path):
    nest = part("Core", script("Deep"))
    for depth in range(1000):
        nest = item("Model", f"M{depth}", nest)
    imported(tmp_path / "deep.rbxmx", nest)
    named("Core").location.x += 1
    select(named("Core"))
    assert len(exported(tmp_path / "one.rbxm", selected_only=True)) == 3
    assert len(list(exported(tmp_path / "out.rbxl").named("Deep").ancestors())) == 1002
