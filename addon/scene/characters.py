"""Scene work that needs new objects or collections: standard rigs, proxies and equipped tools."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ...core import pose
from ...core.cframe import Vector3
from ...core.edits import AddJoint, Edit, RemoveJoint, SetPart, apply
from ...core.errors import RootPartError
from ...core.model import Joint, Part
from ...core.rigging import gear, joining, standard, stock
from ...core.rigging.characters import HANDLE, ROOT_PART, Cast
from ...core.rigging.rooting import make_root
from ...core.solver import solve
from . import (
    attachments,
    bones,
    conversion,
    editing,
    filming,
    influences,
    motion,
    names,
    takeover,
    timing,
)
from .building import add_part
from .reading import Reading, read
from .stored import data_of, is_editable
from .transaction import Transaction, transaction


def rig_as(scene: Scene, kind: stock.Standard, objects: Collection[Object]) -> Object:
    """Give named meshes the standard joints. Returns the HumanoidRootPart."""
    with transaction() as changes:
        reading = read(scene, at_rest=True)
        body = _body(reading, kind, objects)
        pieces = [reading.objects[part] for part in body.parts.values()]
        if not all(map(is_editable, pieces)):
            raise RootPartError("Linked meshes cannot be rigged")
        heads, cages = _bone_heads(reading, body.parts.values()), _cages(scene, pieces)
        is_moving = _is_moving(reading, body.parts.values())
        # An avatar's skeleton goes on bending it. Other pieces are to move by their motors.
        if cages or not is_moving or any(map(_is_bent, pieces)):
            for obj in pieces:
                changes.data(obj).is_off_bones = True
            is_moving = _is_moving(reading, body.parts.values())
        frames = timing.of_blocks(scene, timing.sources(pieces)).frames
        with (
            conversion.at_rest(changes, scene, pieces)
            if is_moving
            else motion.preserved(scene, [*pieces, *cages], frames)
        ):
            for obj in pieces:
                changes.data(obj).is_off_bones = True
            for part in () if is_moving else body.parts.values():
                if bones.seat(reading.layout, part):
                    conversion.detach(changes, reading.layout, part)
            collection = _group(changes, reading, pieces, kind, "Model")
            for cage in set(cages) - set(collection.all_objects):
                changes.unlink(cage)
                changes.link(cage, collection)
            if ROOT_PART not in body.parts:
                box = standard.root_part_for(reading.model, body, heads)
                pieces.append(add_part(changes, scene, box, collection))
            return _join_up(changes, read(scene), kind, pieces, heads, collection)


def _join_up(
    changes: Transaction,
    reading: Reading,
    kind: stock.Standard,
    pieces: list[Object],
    heads: dict[str, Vector3],
    collection: Any,
) -> Object:
    takeover.settle(changes, reading)
    model, body = reading.model, _body(reading, kind, pieces)
    motors = standard.motors(model, body, heads)
    members = set(body.parts.values())
    old = {
        index: joint
        for index, joint in enumerate(model.joints)
        if joint.part0 in members and joint.part1 in members
    }
    # A motor that is right already stays, and so does its bone.
    kept = {
        motor: index
        for motor in motors
        for index, joint in old.items()
        if reading.record(index) and _is_alike(motor, joint)
    }
    edits: list[Edit] = [RemoveJoint(index) for index in old if index not in kept.values()]
    edits += [SetPart(p, "name", n) for n, p in body.parts.items() if model.parts[p].name != n]
    edits += [AddJoint(motor) for motor in motors if motor not in kept]
    cast = Cast(model)
    edits += [edit for motor in motors for edit in joining.follow(cast, motor)]
    named = {name: (part, model.parts[part]) for name, part in body.parts.items()}
    points = [
        *stock.fittings(kind, named),
        *(stock.rig_attachments(motors) if kind == "R15" else ()),
    ]
    for point in points:
        if (point.part, point.name) not in cast.attachments:
            attachments.add(changes.data(reading.objects[point.part]), point)

    root = body.parts[ROOT_PART]
    data = changes.data(collection)
    data.rig, data.hip_height = kind, standard.hip_height(model, body)
    data.primary_part = reading.objects[root]
    editing.apply(reading, edits + _rooted(reading, edits, root), also_sync=pieces)
    return reading.objects[root]


def _is_alike(a: Joint, b: Joint) -> bool:
    fields = ("class_name", "name", "part0", "part1", "enabled")
    gaps = (*pose.apart(a.c0, b.c0), *pose.apart(a.c1, b.c1))
    return all(getattr(a, name) == getattr(b, name) for name in fields) and max(gaps) < 1e-4


def _is_moving(reading: Reading, parts: Collection[int]) -> bool:
    """Whether any of these parts is ever away from where a reading at rest has it."""
    layout, scene = reading.layout, reading.layout.survey.scene
    sources = timing.sources(layout.objects[part] for part in parts)
    film = filming.film(layout, list(parts), [], timing.of_blocks(scene, sources).frames.tolist())
    rests = {part: layout.units.matrix(layout.parts[part].cframe) for part in parts}
    return any(timing.differ(film.parts[part], rests[part], 1e-4).any() for part in parts)


def _is_bent(obj: Object) -> bool:
    skin = influences.skinning(obj)
    return bool(skin) and influences.sole_bone(obj, skin.object) is None


def _cages(scene: Scene, pieces: list[Object]) -> list[Object]:
    """The cage meshes that are named after these body parts. Of two, the one that is nearer."""
    found: dict[str, list[Object]] = {}
    for obj in scene.objects:
        if is_editable(obj) and obj.name.count("Cage"):
            found.setdefault(names.stem(obj.name), []).append(obj)

    def middle(obj: Any) -> Any:
        return obj.matrix_world @ ((Vector(obj.bound_box[0]) + Vector(obj.bound_box[6])) / 2)

    return [
        min(alike, key=lambda cage: (middle(cage) - middle(piece)).length)
        for piece in pieces
        for side in ("Inner", "Outer")
        if (alike := found.get(f"{names.roblox_name(piece.name)}_{side}Cage"))
    ]


def add_proxy(scene: Scene, obj: Object) -> Object:
    """Weld a mesh, made massless, to a plain box that stands in for it."""
    with transaction() as changes:
        reading = read(scene)
        mesh = reading.model.parts[part_in(reading, obj)]
        was_root = reading.forest.parent[part_in(reading, obj)] is None
        box = Part(f"{mesh.name}Proxy", mesh.size, mesh.cframe, transparency=1.0)
        box = box._replace(material=data_of(obj).material, root_priority=mesh.root_priority)
        proxy = add_part(changes, scene, box, obj.users_collection[0])

        reading = read(scene)
        old, new = part_in(reading, obj), part_in(reading, proxy)
        edits: list[Edit] = [
            AddJoint(joining.new_joint(reading.model, "WeldConstraint", new, old)),
            SetPart(old, "massless", True),
            SetPart(old, "can_collide", False),
        ]
        if mesh.anchored:
            edits += [SetPart(old, "anchored", False), SetPart(new, "anchored", True)]
        # The proxy of a limb must not take the root from the body.
        editing.apply(reading, edits + (_rooted(reading, edits, new) if was_root else []), [obj])
        return proxy


def equip(scene: Scene, character: Object, item: Object, class_name: str) -> None:
    """Put a tool in a character's hand. Loose parts are first made a Tool, with a Handle."""
    with transaction() as changes:
        reading = read(scene)
        part, forest = part_in(reading, item), reading.forest
        gear.equipped(forest, part_in(reading, character), part, class_name)  # Fails early.
        if reading.model.parts[part].container not in Cast(reading.model).gear_of:
            members = [reading.objects[at] for at in forest.members[forest.root[part]]]
            if gear.named_in(forest, part, HANDLE) is None:
                changes.data(item).roblox_name = HANDLE
            _group(changes, reading, members, item.name, "Tool", reuse=False)
            reading = read(scene)
        edits = gear.equipped(
            reading.forest, part_in(reading, character), part_in(reading, item), class_name
        )
        editing.apply(reading, edits)


def part_in(reading: Reading, obj: Object | None) -> int:
    part = reading.layout.part_of.get(obj)  # type: ignore[arg-type]
    if part is None:
        raise RootPartError(f"{obj.name} is not a part" if obj else "No part is chosen")
    return part


def _body(reading: Reading, kind: stock.Standard, objects: Iterable[Object]) -> standard.Body:
    part_of = reading.layout.part_of
    return standard.recognise(
        reading.model, kind, sorted({part_of[o] for o in objects if o in part_of})
    )


def _rooted(reading: Reading, edits: list[Edit], part: int) -> list[Edit]:
    """What more it takes, after ``edits``, for ``part`` to be the root, short of unanchoring."""
    forest = solve(apply(reading.model, edits))
    return [] if forest.assembly_of(part).anchored else list(make_root(forest, part).edits)


def _bone_heads(reading: Reading, parts: Iterable[int]) -> dict[str, Vector3]:
    """The rest position of each bone of the skeleton that carries or deforms these parts."""
    layout = reading.layout
    for part in parts:
        obj = layout.objects[part]
        skin, seat = influences.skinning(obj), bones.seat(layout, part)
        armature: Any = skin.object if skin else seat[0] if seat else obj.parent
        if armature and armature.pose:
            heads = np.array(
                [armature.matrix_world @ bone.head_local for bone in armature.data.bones]
            )
            positions = map(tuple, layout.units.to_studs(heads.reshape(-1, 3)).tolist())
            return dict(zip(armature.data.bones.keys(), positions, strict=True))
    return {}


def _group(
    changes: Transaction,
    reading: Reading,
    objects: list[Object],
    name: str,
    class_name: str,
    *,
    reuse: bool = True,
) -> Any:
    """A collection of this class that holds ``objects``: the one they share, or a new one."""
    layout = reading.layout
    holders = {layout.parts[layout.part_of[obj]].container for obj in objects}
    holder = holders.pop() if len(holders) == 1 else None
    if reuse and holder is not None and reading.model.containers[holder].class_name == class_name:
        return reading.collections[holder]
    collection = changes.made(bpy.data.collections.new(name))
    data_of(collection).class_name = class_name
    outer = layout.survey.scene.collection if holder is None else reading.collections[holder]
    outer.children.link(collection)
    for obj in objects:
        changes.unlink(obj)
        changes.link(obj, collection)
    return collection
