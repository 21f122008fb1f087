"""Each part, joint, link and attachment has an id of its own, which lasts."""

import base64
import shutil
from pathlib import Path

import bpy
import pytest
import scenes
from scenes import box, named, select
from small_files import imported, item, part, write

from rootpart.addon.read import part_details
from rootpart.core import load, solve
from rootpart.core.reports import difference

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


def unique(number):
    return {"UniqueId": ("UniqueId", f"{number:032x}")}


def rig(base="Base", arm="Arm"):
    """A motor and a hinge between two parts. All six instances have a UniqueId."""
    ends = {"Part0": ("Ref", base), "Part1": ("Ref", arm)}
    points = {"Attachment0": ("Ref", "P0"), "Attachment1": ("Ref", "P1")}
    return (
        part(base, item("Attachment", "P0", ref="P0", **unique(1)), **unique(2)),
        part(arm, item("Attachment", "P1", ref="P1", **unique(3)), Anchored=False, **unique(4)),
        item("Motor6D", "Motor", **ends, **unique(5)),
        item("HingeConstraint", "Hinge", **points, **unique(6)),
    )


def in_scene():
    return part_details.detailed(scenes.reading())


def uids(model):
    """All of them, once it is clear that none is missing and no two are alike."""
    every = [x.uid for x in (*model.parts, *model.joints, *model.links, *model.attachments)]
    assert all(every) and len(set(every)) == len(every)
    return set(every)


def test_the_ids_of_a_file_last_through_renaming_sync_saving_and_export(tmp_path):
    first = uids(load(imported(tmp_path / "in.rbxmx", *rig())))
    assert len(first) == 6
    bpy.data.objects["Arm"].name = "Zed"
    ops.sync()
    scenes.reopen(tmp_path)
    ops.export_file(filepath=str(tmp_path / "out.rbxm"))
    assert uids(in_scene()) == uids(load(tmp_path / "out.rbxm")) == first


def test_an_attribute_stands_in_for_a_unique_id(tmp_path):
    saved = base64.b64encode(b"\1\0\0\0\x0a\0\0\0RootPartId\2\3\0\0\0abc").decode()
    imported(tmp_path / "in.rbxmx", part("A", AttributesSerialize=("BinaryString", saved)))
    assert uids(in_scene()) == {"abc"}


def test_export_writes_no_id_that_a_file_did_not_have(tmp_path):
    imported(tmp_path / "in.rbxmx", part("Old"))
    scenes.join(named("Old"), box("New"))
    ops.export_file(filepath=str(tmp_path / "out.rbxm"))
    assert len(uids(in_scene())) == 3
    assert [part.uid for part in load(tmp_path / "out.rbxm").parts] == [None, None]


@pytest.mark.parametrize("then", [lambda _: ops.sync(), scenes.reopen], ids=["sync", "save"])
def test_a_duplicate_gets_its_own_ids_and_the_original_keeps_its(tmp_path, then):
    imported(tmp_path / "in.rbxmx", *rig())
    first, arm = uids(in_scene()), bpy.data.objects["Arm"].rootpart.uid
    select(*bpy.context.scene.objects)
    bpy.ops.object.duplicate()
    bpy.data.objects["Arm"].name = "Zed"
    then(tmp_path)
    assert len(uids(in_scene()) - first) == 6
    assert bpy.data.objects["Zed"].rootpart.uid == arm


def test_a_second_import_of_a_file_gets_its_own_ids(tmp_path):
    first = uids(load(imported(imported(tmp_path / "in.rbxmx", *rig()))))
    assert len(uids(in_scene()) - first) == 6


def test_appended_parts_keep_their_ids(tmp_path):
    scenes.join(box("A"), box("B", at=(2, 0, 0)))
    first = uids(in_scene())
    scenes.reopen(tmp_path)
    scenes.empty()
    with bpy.data.libraries.load(str(tmp_path / "reopened.blend")) as (source, target):
        target.objects = source.objects
    for obj in target.objects:
        bpy.context.scene.collection.objects.link(obj)
    ops.sync()
    assert uids(in_scene()) == first


def test_format_1_gets_ids(tmp_path):
    stored = shutil.copy(Path(__file__).parents[2] / "stored" / "format_1.blend", tmp_path)
    bpy.ops.wm.open_mainfile(filepath=stored)
    parts = [obj.rootpart for obj in bpy.context.scene.objects if obj.rootpart.order]
    every = [record.uid for data in parts for record in (data, *data.joints, *data.attachments)]
    assert all(every) and len(set(every)) == len(every) > len(parts)


def test_diff_reports_a_renamed_part_and_nothing_else(tmp_path):
    old = load(write(tmp_path / "old.rbxmx", *rig()))
    new = load(write(tmp_path / "new.rbxmx", *reversed(rig("Stand", "Base"))))
    lines = difference.changes(solve(old), solve(new))
    assert lines == ["part renamed: Base -> Stand", "part renamed: Arm -> Base"]


def test_diff_matches_by_path_where_ids_do_not_match(tmp_path):
    old = load(write(tmp_path / "old.rbxmx", part("A", **unique(1)), part("B", **unique(2))))
    new = load(write(tmp_path / "new.rbxmx", part("A"), part("B", **unique(3))))
    assert difference.changes(solve(old), solve(new)) == []
