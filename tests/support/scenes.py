"""Building scenes as a user would, and looking at them without the add-on's help."""

import itertools
from collections import defaultdict

import bpy
import numpy as np

from rootpart.addon.data import fcurves
from rootpart.addon.read.reading import read
from rootpart.core import load, solve
from rootpart.core.assemblies import pose
from rootpart.core.convert.write_model import compose
from rootpart.core.dom import roblox_files
from rootpart.core.dom.draft import Draft

CORNERS = list(itertools.product((-0.5, 0.5), repeat=3))
FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
#: Actions have slots from Blender 4.4 on.
HAS_SLOTS = bpy.app.version >= (4, 4)


def empty():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def update():
    bpy.context.view_layer.update()


def add(name, data=None, at=(0, 0, 0), turn=(0, 0, 0), scale=(1, 1, 1)):
    obj = bpy.data.objects.new(name, data)
    obj.location, obj.rotation_euler, obj.scale = at, turn, scale
    bpy.context.scene.collection.objects.link(obj)
    return obj


def box(name, size=(1, 1, 1), at=(0, 0, 0), turn=(0, 0, 0), *, in_mesh=False, origin=(0, 0, 0)):
    """A box whose size is in its scale, or in its mesh. Sizes are in Blender's axes."""
    size = np.broadcast_to(size, 3)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(((np.array(CORNERS) - origin) * (size if in_mesh else 1)).tolist(), [], FACES)
    return add(name, mesh, at, turn, (1, 1, 1) if in_mesh else size)


def parent(child, holder):
    """Ctrl-P, keeping the transform."""
    update()
    world = child.matrix_world.copy()
    child.parent = holder
    child.matrix_parent_inverse = (
        holder.matrix_world.inverted() @ world @ child.matrix_basis.inverted()
    )
    update()


def child_of(child, target):
    constraint = child.constraints.new("CHILD_OF")
    constraint.target = target
    update()
    return constraint


def rigid_body_constraint(a, b, kind="FIXED"):
    scene = bpy.context.scene
    if scene.rigidbody_world is None:
        bpy.ops.rigidbody.world_add()
    obj = add("Constraint")
    select(obj)
    bpy.ops.rigidbody.constraint_add(type=kind)
    obj.rigid_body_constraint.object1, obj.rigid_body_constraint.object2 = a, b
    return obj


def rigid_body(obj, kind):
    select(obj)
    bpy.ops.rigidbody.object_add(type=kind)


def armature(bones, name="Armature"):
    """``bones`` maps a name to its head, its tail and its parent's name."""
    obj = add(name, bpy.data.armatures.new(name))
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    for label, (head, tail, above) in bones.items():
        bone = obj.data.edit_bones.new(label)
        bone.head, bone.tail, bone.parent = head, tail, obj.data.edit_bones.get(above or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in obj.pose.bones:
        bone.rotation_mode = "XYZ"
    return obj


def on_bone(obj, skeleton, bone):
    update()
    world = obj.matrix_world.copy()
    obj.parent, obj.parent_type, obj.parent_bone = skeleton, "BONE", bone
    update()
    obj.matrix_parent_inverse = (
        obj.matrix_basis @ obj.matrix_world.inverted() @ world @ obj.matrix_basis.inverted()
    )
    update()


def skin(obj, skeleton, weights):
    """``weights`` maps a bone to the vertices that follow it."""
    obj.modifiers.new("Armature", "ARMATURE").object = skeleton
    for bone, vertices in weights.items():
        obj.vertex_groups.new(name=bone).add(list(vertices), 1, "REPLACE")
    parent(obj, skeleton)


def key(owner, path, values):
    for frame, value in values.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def select(*objects):
    """Select these alone. The last is active."""
    update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1] if objects else None


def join(part0, part1, kind="WELD"):
    select(part1, part0)
    bpy.ops.rootpart.join(kind=kind)


def named(*names):
    found = [bpy.context.scene.objects[name] for name in names]
    return found if len(found) > 1 else found[0]


def meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]


def helpers():
    return [obj for obj in bpy.context.scene.objects if obj.rootpart.role != "NONE"]


def vertices():
    """Where Blender itself puts every vertex, by object name."""
    graph = bpy.context.evaluated_depsgraph_get()
    found = {}
    for obj in meshes():
        seen = obj.evaluated_get(graph)
        matrix = np.array(seen.matrix_world)
        points = np.array([vertex.co for vertex in seen.data.vertices]).reshape(-1, 3)
        found[obj.name] = points @ matrix[:3, :3].T + matrix[:3, 3]
    return found


def film(frames=range(1, 12)):
    """`vertices` on each frame."""
    scene, found = bpy.context.scene, {}
    now = scene.frame_current
    for frame in frames:
        scene.frame_set(frame)
        found |= {(name, frame): points for name, points in vertices().items()}
    scene.frame_set(now)
    return found


def moved(before, after, tolerance=1e-4):
    """The objects of ``before`` that have a vertex further away than ``tolerance``."""
    return {name for name in before if abs(before[name] - after[name]).max(initial=0) > tolerance}


def part_above(obj):
    obj = obj.parent
    while obj is not None and obj.type != "MESH":
        obj = obj.parent
    return obj


def reading(at_rest=False):
    update()
    return read(bpy.context.scene, at_rest=at_rest)


def tree():
    """Each part's tree parent, by name."""
    found = reading()
    labels = [part.label for part in found.model.parts]
    return {
        a: None if b is None else labels[b]
        for a, b in zip(labels, found.forest.parent, strict=True)
    }


def hierarchy():
    """Each mesh's nearest mesh ancestor, by name."""
    return {obj.name: (above := part_above(obj)) and above.name for obj in meshes()}


def joints():
    """Class, Part0, Part1 and reason of each joint."""
    found = reading()
    label = [part.label for part in found.model.parts]
    return [
        (
            joint.class_name,
            None if joint.part0 is None else label[joint.part0],
            label[joint.part1],
            reason,
        )
        for joint, reason in zip(found.model.joints, found.forest.reason, strict=True)
    ]


def sizes():
    return {part.label: part.size for part in reading().model.parts}


def state():
    """All that a failed or repeated operator must leave as it was."""
    update()

    def plain(value):
        if isinstance(value, bpy.types.ID):
            return value.name
        if isinstance(value, bpy.types.PropertyGroup):
            names = [name for name in value.bl_rna.properties.keys() if name != "rna_type"]  # noqa: SIM118
            return {name: plain(getattr(value, name)) for name in names}
        return (
            [*map(plain, value)]
            if hasattr(value, "__len__") and not isinstance(value, str | bytes)
            else value
        )

    fields = (
        "parent",
        "data",
        "matrix_parent_inverse",
        "matrix_basis",
        "rootpart",
        "users_collection",
    )
    objects = {
        obj.name: [plain(getattr(obj, field)) for field in fields]
        + [c.enabled for c in obj.constraints]
        + [_animation_state(obj), obj.pose and [plain(_bone_state(b)) for b in obj.pose.bones]]
        for obj in bpy.data.objects
    }
    curves = {
        (action.name, slot): sorted(map(_curve_state, bag.fcurves))
        for action in bpy.data.actions
        for slot, bag in channelbags(action).items()
    }
    blocks = (bpy.data.meshes, bpy.data.materials, bpy.data.collections, bpy.data.actions)
    return objects, curves, [sorted(kind.keys()) for kind in (*blocks, bpy.data.armatures)]


def channelbags(action):
    """What holds an action's curves, by slot. Without slots, the action itself does."""
    if not HAS_SLOTS:
        return {"": action}
    strips = (strip for layer in action.layers for strip in layer.strips)
    return {bag.slot.identifier: bag for strip in strips for bag in strip.channelbags}


def _curve_state(curve):
    return (
        curve.data_path,
        curve.array_index,
        curve.mute,
        curve.extrapolation,
        curve.group.name if curve.group else "",
        [
            (point.co[:], point.handle_left[:], point.handle_right[:], point.interpolation)
            for point in curve.keyframe_points
        ],
        [point.co[:] for point in curve.sampled_points],
        [(modifier.type, modifier.mute) for modifier in curve.modifiers],
    )


def _driver_state(curve):
    targets = [
        (variable.name, target.id and target.id.name, target.bone_target, target.data_path)
        for variable in curve.driver.variables
        for target in variable.targets
    ]
    return _curve_state(curve), curve.driver.type, curve.driver.expression, targets


def _animation_state(obj):
    """Its action, strips and drivers. Empty animation data plays as none does."""
    animation = obj.animation_data
    if animation is None:
        return None, [], []
    action = animation.action
    slot = HAS_SLOTS and animation.action_slot and animation.action_slot.identifier
    strips = [
        (track.mute, strip.action and strip.action.name, strip.frame_start, strip.frame_end)
        for track in animation.nla_tracks
        for strip in track.strips
    ]
    return action and (action.name, slot), strips, sorted(map(_driver_state, animation.drivers))


def _bone_state(bone):
    return (
        bone.name,
        bone.parent and bone.parent.name,
        bone.bone.matrix_local,
        bone.bone.length,
        bone.rotation_mode,
        bone.matrix_basis,
        bone.rootpart,
        [(constraint.type, constraint.enabled) for constraint in bone.constraints],
    )


def reopen(folder):
    path = str(folder / "reopened.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.context.scene


def import_model(model, folder):
    roblox_files.write(compose(solve(model)).document, path := folder / "model.rbxm")
    bpy.ops.rootpart.import_file(filepath=str(path))
    update()


def clip_alone(path, clip):
    """A document with just that KeyframeSequence of a file."""
    draft = Draft()
    draft.graft(roblox_files.read_document(path), clip.source)
    return draft.finish()[0]


def relative(obj, other, frames=range(1, 12)):
    """One object's matrix in another's space, on each frame."""
    scene, found = bpy.context.scene, []
    now = scene.frame_current
    for frame in frames:
        scene.frame_set(frame)
        found.append(np.array(other.matrix_world.inverted() @ obj.matrix_world))
    scene.frame_set(now)
    return np.array(found)


def keys(obj):
    """Every key of an object, with its handles."""
    return {
        (curve.data_path, curve.array_index): [
            (own.co[:], own.handle_left[:], own.handle_right[:], own.interpolation)
            for own in curve.keyframe_points
        ]
        for curve in fcurves.all_curves(obj)
    }


def assert_as_previewed(path):
    """The file has the scene's tree, and the engine puts its parts as the scene has them."""

    def described(forest):
        """The name of each part and of its parent, and the CFrames of both."""
        names, cframes = [part.name for part in forest.model.parts], pose.posed(forest)
        return [
            ((names[part], None), [*cframes[part], *cframes[part]])
            if above is None
            else ((names[part], names[above]), [*cframes[part], *cframes[above]])
            for part, above in enumerate(forest.parent)
        ]

    # A CFrame is a position and then a rotation matrix.
    tolerance, written = np.tile([0.011] * 3 + [1e-3] * 9, 2), defaultdict(list)
    for names, cframes in described(solve(load(path))):
        written[names].append(cframes)
    for names, cframes in described(reading(at_rest=True).forest):
        assert written[names], f"the file lacks the part and parent {names}"
        errors = (abs(np.subtract(written[names], cframes)) / tolerance).max(axis=1)
        assert errors.min() <= 1, f"the file has the part and parent {names} otherwise"
        del written[names][errors.argmin()]
    assert not any(written.values())
