"""A row of the table of properties is followed everywhere. CastShadow has no code but its row."""

import bpy
import pytest
from custom_meshes import monkey
from scenes import box, join, named, reopen, select
from small_files import imported, part
from studio import Studio

from rootpart.core.dom import roblox_files, types

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart


def shadows(path):
    """Export, and give each part's CastShadow. It is None where the file does not say."""
    ops.export_file(filepath=str(path))
    return {
        name: casts if "CastShadow" in table.columns else None
        for table in roblox_files.read_document(path).tables_of({"Part"})
        for name, casts in zip(table.names, table.read(types.BOOL, "CastShadow"), strict=True)
    }


@pytest.fixture
def lamp_and_wall(tmp_path):
    imported(tmp_path / "in.rbxmx", part("Lamp", CastShadow=False), part("Wall", CastShadow=True))
    return named("Lamp", "Wall")


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
def test_a_property_imports_can_be_edited_and_exports(lamp_and_wall, tmp_path, suffix):
    lamp, wall = (obj.rootpart for obj in lamp_and_wall)
    assert (lamp.cast_shadow, wall.cast_shadow) == (False, True)
    assert shadows(tmp_path / f"same{suffix}") == {"Lamp": False, "Wall": True}
    lamp.cast_shadow, wall.cast_shadow = True, False
    assert shadows(tmp_path / f"edited{suffix}") == {"Lamp": True, "Wall": False}


def test_export_adds_a_property_only_once_it_is_edited(tmp_path):
    imported(tmp_path / "in.rbxmx", part("Lamp"), part("Wall"))
    assert shadows(tmp_path / "same.rbxm") == {"Lamp": None, "Wall": None}
    bpy.data.objects["Lamp"].rootpart.cast_shadow = False
    assert shadows(tmp_path / "edited.rbxm") == {"Lamp": False, "Wall": True}


def test_a_part_imported_before_its_property_had_a_row_keeps_its_value(lamp_and_wall, tmp_path):
    lamp_and_wall[0].rootpart.property_unset("cast_shadow")
    assert shadows(tmp_path / "out.rbxm") == {"Lamp": False, "Wall": True}


def test_a_part_of_format_1_shows_the_value_that_its_file_has(lamp_and_wall, tmp_path):
    for obj in lamp_and_wall:
        obj.rootpart.property_unset("cast_shadow")
        obj.rootpart.version = 1
    reopen(tmp_path)
    assert [obj.rootpart.cast_shadow for obj in named("Lamp", "Wall")] == [False, True]


def test_copy_to_selected_offers_a_property(lamp_and_wall, tmp_path):
    select(*lamp_and_wall)
    bpy.context.view_layer.objects.active = lamp_and_wall[0]
    ops.copy_to_selected(field="cast_shadow")
    assert shadows(tmp_path / "out.rbxm") == {"Lamp": False, "Wall": False}


def test_the_studio_script_sets_a_property(tmp_path):
    join(box("Post"), lamp := monkey("Lamp", (0, 0, 2)))
    lamp.rootpart.cast_shadow = False
    ops.export_file(filepath=str(tmp_path / "rig.glb"))
    studio = Studio()
    studio.import_meshes(tmp_path / "rig.glb")
    studio.run((tmp_path / "rig.rig.luau").read_text())
    assert studio.value("rig.Lamp", "own.CastShadow") == "false"
