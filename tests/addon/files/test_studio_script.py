"""Custom meshes go through Studio's importer, and one script makes the rig of them again."""

import bpy
import corpus
import gltf
import numpy as np
import pytest
import scenes
from custom_meshes import apart, in_roblox, material, monkey, picture, studded, two_tone, worm
from scenes import box, named
from studio import Studio, text_attributes

from rootpart.core import CFrame
from rootpart.core.studio import probe

pytestmark = pytest.mark.usefixtures("scene")
ops = bpy.ops.rootpart
HOSTILE = 'Tail"]] end error("x") --\\ 尾'
NAMINGS = [{"named_by": "node"}, {"named_by": "data"}, {"keeps_suffix": False}]
MATCHES = "RootPart: every AssemblyRootPart matches the prediction"

either_route = pytest.mark.parametrize("suffix", [".rbxm", ".glb"])
either_naming = pytest.mark.parametrize("naming", NAMINGS, ids=str)


def creature():
    core, body = box("Core", (1, 1.5, 1), (0, 0, 2)), monkey("Body_Geo", (0, 0, 2), scale=(2, 1, 1))
    tail = monkey("Tail", (0, 2, 3), (0.4, 0.2, 1))
    tail.rootpart.roblox_name, core.rootpart.root_priority = HOSTILE, 1
    scenes.join(core, body, "MOTOR6D")
    scenes.join(body, tail, "MOTOR6D")
    scenes.join(tail, box("Bell", 0.3, (0, 3, 3)), "WELD_CONSTRAINT")


class Trip:
    """An export, brought into Studio as the manual says."""

    def __init__(self, folder, suffix, studio=None, **options):
        before, self.studio = scenes.state(), studio or Studio()
        ops.export_file(filepath=str(folder / f"rig{suffix}"))
        assert scenes.state() == before
        is_alone = suffix == ".glb"
        path = folder / ("rig.glb" if is_alone else "rig.meshes.glb")
        if not is_alone:
            self.studio.insert(folder / f"rig{suffix}")
        self.studio.import_meshes(path, **options)
        self.meshes = {mesh.name: mesh.points for mesh in gltf.File(path).meshes}
        #: How far the rig is to end up from where it is in Blender.
        self.aside = np.array((10 if is_alone else 0, 0, 0))
        self.script = (folder / "rig.rig.luau").read_text()

    def run(self):
        self.studio.run(self.script)
        return self.studio.instances()

    def shown(self):
        """The vertices of every MeshPart in Studio, where Blender should have them."""
        found = []
        for own in self.studio.instances():
            if own.class_name == "MeshPart":
                points = self.meshes[own.detail]
                points = points - (points.min(axis=0) + points.max(axis=0)) / 2
                found.append(points @ np.reshape(own.cframe[3:], (3, 3)).T + own.cframe[:3])
        return np.concatenate(found) - self.aside

    def bones(self):
        """Each Bone's position in the world, as `shown` gives it."""
        world, found = {}, []
        for own in self.studio.instances():
            is_bone = own.class_name == "Bone"
            world[own.name] = CFrame(*own.cframe)
            if is_bone:
                world[own.name] = world[own.parent] @ world[own.name]
                found.append(np.subtract(world[own.name].position, self.aside))
        return found


def drawn(*names):
    points = scenes.vertices()
    return in_roblox(np.concatenate([points[name] for name in names]))


def heads(*skeletons):
    return in_roblox([own.matrix_world @ b.head_local for own in skeletons for b in own.data.bones])


def tops(built):
    return [own.name for own in built if own.parent == "Workspace"]


def links(built):
    return sorted(own.detail for own in built if ">" in own.detail)


@either_route
@pytest.mark.parametrize("options", [*NAMINGS, {"as_rig": True}], ids=str)
def test_script_gives_the_previewed_rig_and_is_safe_to_run_twice(suffix, options, tmp_path):
    creature()
    trip = Trip(tmp_path, suffix, **options)
    built = trip.run()
    assert tops(built) == ["rig"] and apart(trip.shown(), drawn("Body_Geo", "Tail")) < 1e-3
    assert links(built) == sorted(["Core>Body", f"Body>{HOSTILE}", f"{HOSTILE}>Bell"])
    motors = [own.cframe for own in built if own.class_name == "Motor6D"]
    assert motors == [pytest.approx(CFrame(), abs=2e-4)] * 2
    assert [own.class_name for own in built].count("AnimationController") == 1
    assert trip.studio.output() == ["RootPart: Core is a root, as predicted", MATCHES]
    assert sorted(trip.run()) == sorted(built)
    assert trip.studio.text('table.concat(history, " ")') == "Commit Commit"


@either_route
@pytest.mark.parametrize(
    ("naming", "turn"),
    list(zip(NAMINGS, [(0, 0, 0), (np.pi / 2, 0, 0), (0.3, 0.2, 1)], strict=True)),
)
def test_skinned_mesh_ends_in_one_model_with_its_bones(suffix, naming, turn, tmp_path):
    obj, skeleton = worm(turn=turn)
    skeleton.location, skeleton.rotation_euler, skeleton.scale = (3, 1, 0), (0, 0, 0.5), (2, 2, 2)
    scenes.join(obj, box("Bell", 0.3, (0, 3, 3)))
    trip = Trip(tmp_path, suffix, **naming)
    built = trip.run()
    assert tops(built) == ["rig"] and links(built) == ["RootPart>Worm", "Worm>Bell"]
    assert apart(trip.shown(), drawn("Worm")) < 1e-3 and apart(trip.bones(), heads(skeleton)) < 1e-3
    joints = [own.cframe for own in built if ">" in own.detail]
    assert joints == [pytest.approx(CFrame(), abs=1e-3)] * 2
    assert {("Animator", "AnimationController"), ("InitialPoses", "rig"), ("Base", "RootPart")} <= {
        (own.name, own.parent) for own in built
    }
    assert trip.studio.output() == ["RootPart: Worm is a root, as predicted", MATCHES]
    assert sorted(trip.run()) == sorted(built)


@either_route
def test_each_skeleton_gets_its_own_bones_and_all_its_meshes(suffix, tmp_path):
    (_, first), (_, second) = worm("One"), worm("Two")
    worm("Hair", (0, 0, 1), first)
    second.location = (9, 0, 0)
    trip = Trip(tmp_path, suffix)
    built = trip.run()
    assert links(built) == ["RootPart>Hair", "RootPart>One", "RootPart>Two"]
    assert [own.name for own in built].count("RootPart") == 2
    assert apart(trip.bones(), heads(first, second)) < 1e-3 and trip.studio.output()[-1] == MATCHES


@either_route
def test_characters_bones_go_in_its_root_part_once_however_often_it_is_imported(suffix, tmp_path):
    ops.add_rig(kind="R6")
    obj, skeleton = worm("Cape")
    scenes.join(named("Torso"), obj)
    trip = Trip(tmp_path, suffix)
    built = trip.run()
    assert [own.parent for own in built if own.name == "Base"] == ["HumanoidRootPart"]
    assert not {"AnimationController", "RootPart"} & {own.name for own in built}
    assert apart(trip.bones(), heads(skeleton)) < 1e-3 and trip.studio.output()[-1] == MATCHES
    trip.studio.import_meshes(next(tmp_path.glob("*.glb")))
    assert sorted(trip.run()) == sorted(built)


@either_route
def test_text_and_instances_reach_studio_as_blender_shows_them(suffix, tmp_path):
    bpy.ops.object.text_add(location=(0, 5, 0), rotation=(1, 0, 0))
    studded(box("Holder", 3, in_mesh=True))
    scenes.select(*bpy.context.scene.objects)
    bpy.ops.collection.create(name="Set")
    bpy.ops.object.collection_instance_add(collection="Set", location=(9, 0, 0), rotation=(0, 0, 1))
    wanted = [
        entry.matrix_world @ vertex.co
        for entry in bpy.context.evaluated_depsgraph_get().object_instances
        if entry.object.type == "MESH"
        for vertex in entry.object.data.vertices
    ]
    (trip := Trip(tmp_path, suffix)).run()
    assert apart(trip.shown(), in_roblox(wanted)) < 1e-3


@either_route
@either_naming
def test_textures_and_double_sided_reach_the_part(suffix, naming, tmp_path):
    monkey("Shiny").data.materials.append(material("PBR", image=picture(), bumps=picture("Bumps")))
    monkey("Painted", (4, 0, 0)).data.materials.append(material("Plain", image=picture()))
    bpy.data.materials["Plain"].use_backface_culling = True
    trip = Trip(tmp_path, suffix, **naming)
    built = trip.run()
    assert [own.parent for own in built if own.class_name == "SurfaceAppearance"] == ["Shiny"]
    assert trip.studio.value("rig.Shiny", "own.DoubleSided") == "true"
    assert (
        trip.studio.value("rig.Painted", "`{own.TextureID} {own.DoubleSided}`") == "picture false"
    )


@either_route
@either_naming
def test_parts_of_one_name_are_not_confused(suffix, naming, tmp_path):
    box("Cube", 3, (9, 0, 0))
    scenes.join(box("Cube.001", 3, (0, 0, 3)), monkey("Cube.002"))
    monkey("Cube.003", (0, 9, 0), (1, 0, 0))
    trip = Trip(tmp_path, suffix, **naming)
    blocks = [own.cframe[:3] - trip.aside for own in trip.run() if own.class_name == "Part"]
    assert apart(blocks, [(-9, 0, 0), (0, 3, 0)]) < 1e-3
    assert apart(trip.shown(), drawn("Cube.002", "Cube.003")) < 1e-3
    assert trip.studio.output()[-1] == MATCHES


@either_route
def test_pieces_of_a_mesh_come_together(suffix, tmp_path):
    two_tone(monkey("Head", (1, 2, 3), (0.3, 0.2, 1), (-1, 2, 1)))
    trip = Trip(tmp_path, suffix)
    assert links(trip.run()) == ["Head>Head_1", "Head>Head_2"]
    assert apart(trip.shown(), drawn("Head")) < 1e-3
    assert trip.studio.output() == ["RootPart: Head is a root, as predicted", MATCHES]


def test_loose_vertex_does_not_stretch_the_faces(tmp_path):
    mesh = monkey("Head").data
    wanted = drawn("Head")
    mesh.vertices.add(1)
    mesh.vertices[-1].co = (3, 4, 5)
    (trip := Trip(tmp_path, ".rbxm")).run()
    assert apart(trip.shown(), wanted) < 1e-3


@either_route
def test_script_says_when_the_engine_disagrees_or_a_mesh_is_missing(suffix, tmp_path):
    creature()
    trip = Trip(tmp_path, suffix)
    before = trip.studio.instances()
    trip.studio.run("table.remove(selection)")
    with pytest.raises(RuntimeError, match="No mesh was found for Body"):
        trip.run()
    assert trip.studio.instances() == before
    trip.studio.run("table.insert(selection, imported) function rootOf(part) return part end")
    trip.run()
    assert "RootPart: the root of Body is Body, but Core was predicted" in trip.studio.output()
    assert MATCHES not in trip.studio.output()


def test_script_says_when_the_bones_were_not_imported(tmp_path):
    worm()
    trip = Trip(tmp_path, ".rbxm")
    trip.studio.run("rootPart.Parent = nil")
    trip.run()
    assert trip.studio.output()[-1] == "RootPart: Worm has no Bones. Import the file as a rig"


def test_script_refuses_the_model_of_another_export(tmp_path):
    monkey("Head")
    earlier = Trip(tmp_path, ".rbxm")
    named("Head").scale = (2, 2, 2)
    with pytest.raises(RuntimeError, match="No part was found for Head"):
        earlier.studio.run(Trip(tmp_path, ".rbxm").script)


def test_script_keeps_an_r6s_motors_where_the_file_has_them(tmp_path):
    ops.add_rig(kind="R6")
    homes = {own.name: own.parent for own in Trip(tmp_path, ".glb").run() if ">" in own.detail}
    theirs = corpus.second_reader().read(corpus.FILES / "char_r6_adonis.rbxmx")
    assert homes == {own.name: own.parent.name for own in theirs if own.cls == "Motor6D"}


def remodelled(path, name):
    ops.import_file(filepath=str(path))
    named(name).data = (source := monkey("Source", scale=(0.5, 0.5, 0.5))).data
    bpy.data.objects.remove(source)


def test_script_keeps_the_surfaces_and_friction_of_parts_from_studio(tmp_path):
    remodelled(path := corpus.FILES / "char_r6_adonis.rbxmx", "Head")
    torso = named("Torso").rootpart
    torso.has_density, torso.density = True, 2
    (studio := Studio()).insert(path)
    studio.run("""
        local torso = selection[1]:FindFirstChild("Torso")
        torso.TopSurface = "Studs"
        torso.CustomPhysicalProperties = PhysicalProperties.new(1, 2, 0.25)""")
    before = studio.instances()
    built = Trip(tmp_path, ".glb", studio).run()
    fields = [f"CurrentPhysicalProperties.{own}" for own in ("Density", "Friction", "Elasticity")]
    found = [studio.value("RigR6.Torso", f"own.{field}") for field in ["TopSurface", *fields]]
    assert found == ["Studs", "2", "2", "0.25"]
    assert tops(built) == ["RigR6"] and links(built) == links(before)
    assert studio.value("RigR6.Head", "own.MeshId") == "Head_Geo"
    assert studio.value("RigR6.Head.HatAttachment", "own.ClassName") == "Attachment"


@pytest.mark.parametrize("suffix", [".rbxmx", ".glb"])
@either_naming
def test_only_the_remodelled_limb_of_an_r15_is_uploaded(suffix, naming, tmp_path):
    remodelled(path := corpus.FILES / "char_r15_anchored_root.rbxm", "LeftHand")
    (original := Studio()).insert(path)
    kept = {own.name: own.detail for own in original.instances() if own.class_name == "MeshPart"}
    trip = Trip(tmp_path, suffix, original if suffix == ".glb" else None, **naming)
    built = trip.run()
    assert list(trip.meshes) == ["LeftHand_Geo"] and len(tops(built)) == 1
    meshes = {own.name: own.detail for own in built if own.class_name == "MeshPart"}
    assert meshes == kept | {"LeftHand": "LeftHand_Geo"}


@pytest.mark.parametrize("suffix", [".rbxm", ".rbxmx"])
def test_key_replaces_an_earlier_one_and_leaves_other_attributes(suffix, tmp_path):
    from rootpart.core.dom import attributes, roblox_files

    monkey("Head")
    ops.export_file(filepath=str(path := tmp_path / f"first{suffix}"))
    document = roblox_files.read_document(path)
    roblox_files.write(attributes.with_text(document, "Owner", {1: "me"}), path)
    scenes.empty()
    remodelled(path, "Head")
    named("Head").location.x = 5
    ops.export_file(filepath=str(again := tmp_path / f"again{suffix}"))
    old, new = (corpus.second_reader().read(own)[1] for own in (path, again))
    assert new.props["AttributesSerialize"][0] == 2 and text_attributes(new)["Owner"] == "me"
    assert text_attributes(new)["RootPartKey"] != text_attributes(old)["RootPartKey"]


def test_probes_clip_has_a_length():
    studio = Studio()
    studio.run("""
        local getService = game.GetService
        local provider = {}
        function provider.RegisterKeyframeSequence(_, sequence)
            length = 0
            for _, keyframe in sequence:GetChildren() do
                length = math.max(length, keyframe.Time or 0)
            end
        end
        function game.GetService(_, name)
            return if name == "KeyframeSequenceProvider" then provider else getService(_, name)
        end""")
    studio.run(probe.script())
    assert float(studio.text("tostring(length)")) > 0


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
