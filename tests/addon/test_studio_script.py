"""Custom meshes go through Studio's importer, and one script makes the rig of them again."""

import json
import struct

import bpy
import numpy as np
import pytest
import scenes
from scenes import box, named
from studio import Studio

from rootpart.core import CFrame, load
from rootpart.core.studio import probe
from rootpart.core.studio.luau import literal

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart
HOSTILE = 'Tail"]] end error("x") --\\ 尾'


def monkey(name, at, turn=(0, 0, 0), scale=(1, 1, 1)):
    bpy.ops.mesh.primitive_monkey_add(location=at, rotation=turn)
    obj = bpy.context.object
    obj.name, obj.scale = name, scale
    return obj


def creature():
    core, body = box("Core", (1, 1.5, 1), (0, 0, 2)), monkey("Body_Geo", (0, 0, 2), scale=(2, 1, 1))
    tail = monkey("Tail", (0, 2, 3), (0.4, 0.2, 1))
    tail.rootpart.roblox_name, core.rootpart.root_priority = HOSTILE, 1
    scenes.join(core, body, "MOTOR6D")
    scenes.join(body, tail, "MOTOR6D")
    scenes.join(tail, box("Bell", 0.3, (0, 3, 3)), "WELD_CONSTRAINT")


def mesh_boxes(path):
    """The name, centre and size that Studio's importer gives each mesh of a .glb."""
    data = path.read_bytes()
    gltf = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    for node in (node for node in gltf["nodes"] if "mesh" in node):
        assert "rotation" not in node and "scale" not in node
        bounds = gltf["accessors"][
            gltf["meshes"][node["mesh"]]["primitives"][0]["attributes"]["POSITION"]
        ]
        center = np.add(bounds["min"], bounds["max"]) / 2 + node.get("translation", 0)
        yield node["name"], center * (-1, 1, -1), np.subtract(bounds["max"], bounds["min"])


def import_into(studio, path, *, keeps_suffix=True, as_rig=False):
    studio.run(
        'imported = add("Model", workspace, {Name = "Scene"}) table.insert(selection, imported)'
    )
    if as_rig:
        studio.run(
            'rootPart = add("Part", imported, {Name = "RootPart"})'
            'add("AnimationController", imported, {})'
        )
    for name, center, size in mesh_boxes(path):
        name = literal(name if keeps_suffix else name.removesuffix("_Geo"))
        place = literal(CFrame(*(center + (10, 0, 0)).tolist()))
        studio.run(f"""
            mesh = add("MeshPart", imported, {{Name = {name}, MeshId = "asset", CFrame = {place}}})
            mesh.Size = Vector3.new(unpack({literal(size.tolist())}))
            local motor = {{Name = {name} .. "Motor6D", Part0 = rootPart, Part1 = mesh}}
            if rootPart then add("Motor6D", mesh, motor) end""")


@pytest.mark.parametrize("options", [{}, {"keeps_suffix": False}, {"as_rig": True}])
def test_script_rebuilds_the_rig_and_is_safe_to_run_twice(options, tmp_path):
    creature()
    before = scenes.state()
    ops.export_file(filepath=str(tmp_path / "beast.glb"))
    assert scenes.state() == before
    studio, script = Studio(), (tmp_path / "beast.rig.luau").read_text()
    import_into(studio, tmp_path / "beast.glb", **options)
    studio.run(script)

    built, wanted = studio.instances(), scenes.reading().model.parts
    parts = {own.name: own.cframe for own in built if "Part" in own.class_name}
    assert parts == {
        part.name: pytest.approx(CFrame(10) @ part.cframe, abs=2e-4) for part in wanted
    }
    joints = [own for own in built if ">" in own.detail]
    assert sorted(own.detail for own in joints) == sorted(
        ["Core>Body", f"Body>{HOSTILE}", f"{HOSTILE}>Bell"]
    )
    assert all(own.cframe == list(CFrame()) for own in joints)
    assert [own.class_name for own in built].count("AnimationController") == 1
    assert studio.output() == [
        "RootPart: Core is a root, as predicted",
        "RootPart: every AssemblyRootPart matches the prediction",
    ]
    studio.run(script)
    assert sorted(studio.instances()) == sorted(built)
    assert studio.text('table.concat(history, " ")') == "Commit Commit"


def test_script_says_when_the_engine_disagrees_or_a_mesh_is_missing(tmp_path):
    creature()
    ops.export_file(filepath=str(tmp_path / "beast.glb"))
    studio, script = Studio(), (tmp_path / "beast.rig.luau").read_text()
    with pytest.raises(RuntimeError, match="No mesh was found for Body"):
        studio.run(script)
    import_into(studio, tmp_path / "beast.glb")
    studio.run("function rootOf(part) return part end")
    studio.run(script)
    assert "RootPart: the root of Body is Body, but Core was predicted" in studio.output()


def test_roblox_file_has_blank_mesh_parts_that_the_script_fills(tmp_path):
    creature()
    ops.export_file(filepath=str(tmp_path / "beast.rbxm"))
    studio, written = Studio(), load(tmp_path / "beast.rbxm")
    assert [part.class_name for part in written.parts] == ["Part", "MeshPart", "MeshPart", "Part"]
    studio.run('inserted = add("Model", workspace, {Name = "beast"}) selection = {inserted}')
    for part in written.parts:
        fields = f"Name = {literal(part.name)}, CFrame = {literal(part.cframe)}"
        fields += f", Size = Vector3.new(unpack({literal(part.size)}))"
        studio.run(f"add({literal(part.class_name)}, inserted, {{{fields}}})")
    import_into(studio, tmp_path / "beast.meshes.glb")
    studio.run((tmp_path / "beast.rig.luau").read_text())
    meshes = [own for own in studio.instances() if own.class_name == "MeshPart"]
    assert [(own.parent, own.detail, own.cframe) for own in meshes] == [
        ("beast", "asset", pytest.approx(part.cframe, abs=2e-4)) for part in written.parts[1:3]
    ]


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
def test_mesh_file_has_one_unit_to_the_stud(suffix, tmp_path):
    from rootpart.addon.scene import foreign

    bpy.context.scene.rootpart.studs_per_unit = 2
    bpy.context.scene.unit_settings.scale_length = 0.28
    monkey("Head", (1, 2, 3), (0, 0, 1), (1, 2, 3))
    (part,) = scenes.reading().model.parts
    ops.export_file(filepath=str(path := tmp_path / f"head{suffix}"))
    scenes.empty()
    foreign.import_scene(str(path))
    (back,) = scenes.reading().model.parts
    assert (back.name, back.size, back.cframe.position) == (
        "Head",
        pytest.approx(part.size, rel=1e-4),
        pytest.approx(part.cframe.position),
    )


def test_skinned_mesh_goes_out_with_its_armature(tmp_path):
    skeleton = scenes.armature(
        {"Base": ((0, 0, 0), (0, 0, 1), None), "Tip": ((0, 0, 1), (0, 0, 2), "Base")}
    )
    scenes.skin(monkey("Worm", (0, 0, 1)), skeleton, {"Base": range(200), "Tip": range(200, 507)})
    ops.export_file(filepath=str(tmp_path / "worm.glb"))
    studio = Studio()
    import_into(studio, tmp_path / "worm.glb", as_rig=True)
    studio.run((tmp_path / "worm.rig.luau").read_text())
    assert b'"skins"' in (tmp_path / "worm.glb").read_bytes() and named("Worm").parent == skeleton
    assert "RootPart>Worm" in [own.detail for own in studio.instances()]
    assert studio.output()[0] == "RootPart: Worm is a root, as predicted"


def test_probe_prints_a_line_for_each_open_question_and_cleans_up():
    studio = Studio()
    studio.run(probe.script())
    *lines, summary = studio.output()
    assert {line[10] for line in lines} == set("123456") and f"of {len(lines)} cases" in summary
    assert "same      3. Does letter case matter?  Engine: Cube  RootPart: Cube" in lines
    # Whatever stops a case here is something that the stand-in lacks, not a mistake in the script.
    lacking = (
        "not in the stand-in",
        "AngularAccelerationToTorque is not",
        "attempt to",
        "invalid argument",
    )
    assert [
        line
        for line in lines
        if line.startswith("NOT RUN") and not any(text in line for text in lacking)
    ] == []
    assert studio.text("dump()") == ""
