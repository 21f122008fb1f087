"""Use My Meshes, when the file's names say nothing."""

import bpy
import pytest
import scenes

from rootpart.core.rigging.block_rigs import stock_rig

pytestmark = pytest.mark.usefixtures("scene")


@pytest.mark.parametrize("name", ["Dummy{}", "{}"])
def test_invisible_part_does_not_take_the_mesh_of_a_visible_one(name, samples, tmp_path):
    for number, part in enumerate(stock_rig("R6").parts[1:]):
        (x, y, z), (u, v, w) = part.cframe.position, part.size
        bpy.ops.mesh.primitive_uv_sphere_add(radius=0.5, location=(9 - x, z, y), scale=(u, w, v))
        bpy.context.object.name = name.format(number)
    bpy.ops.wm.obj_export(filepath=(path := str(tmp_path / "mine.obj")))
    scenes.empty()
    bpy.ops.rootpart.import_file(filepath=str(samples / "r6.rbxm"))
    bpy.ops.rootpart.use_meshes(filepath=path)
    boxes = [obj.name for obj in scenes.meshes() if len(obj.data.vertices) == 8]
    assert boxes == ["HumanoidRootPart"]
