"""A mesh of format 1 has no fingerprint, and is still told from an edited one."""

from pathlib import Path

import bpy
import corpus
import exported
import pytest
import scenes
from documents import differences
from exported import has_upload, kind

pytestmark = pytest.mark.usefixtures("scene")


def as_format_1():
    """Take away what format 2 stores of each drawing."""
    for obj in scenes.meshes():
        obj.rootpart.version = 1
        for field in ("drawing", "drawn_class", "drawn_shape", "look", "offset_space", "landmarks"):
            obj.rootpart.property_unset(field)
        for field in ("drawing", "fingerprint", "triangle_count", "triangles"):
            obj.data.rootpart.property_unset(field)


def test_stored_file_keeps_its_primitives_and_can_redraw_them(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[2] / "stored" / "format_1.blend"))
    parts = exported.parts(tmp_path)
    assert [kind(parts[name]) for name in ("Head", "Bonnet", "RearLeftWheel")] == [
        "Block",
        "Wedge",
        "Cylinder",
    ]
    assert scenes.named("Shell").active_material.surface_render_method == "BLENDED"
    scenes.named("Head").rootpart.shape = "Wedge"
    assert (kind(exported.parts(tmp_path)["Head"]), has_upload(tmp_path)) == ("Wedge", False)


@corpus.each("gun_multiblaster.rbxm")
@pytest.mark.parametrize("is_edited", [False, True])
def test_imported_mesh_is_new_only_if_it_was_edited(path, is_edited, tmp_path):
    bpy.ops.rootpart.import_file(filepath=str(path))
    if is_edited:
        max(scenes.meshes(), key=lambda own: len(own.data.vertices)).data.vertices[0].co *= 0.9
    scenes.update()
    as_format_1()
    scenes.reopen(tmp_path)
    exported.parts(tmp_path)
    assert has_upload(tmp_path) == is_edited
    assert bool(differences(path, tmp_path / "out.rbxm")) == is_edited
