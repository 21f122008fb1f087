"""Rig As: a user's own body parts become a standard rig, and go on moving as they did."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...core.assemblies import pose
from ...core.cframe import Vector3
from ...core.errors import RootPartError
from ...core.model.instances import Joint
from ...core.model.rig_names import ROOT_PART
from ...core.rigging import block_rigs, joining, standard_rigs
from ...core.rigging.edits import (
    AddJoint,
    Edit,
    RemoveJoint,
    RenamePart,
)
from ...core.rigging.rig_index import RigIndex
from ..data import names
from ..data.stored import collection_data, is_editable, part_data
from ..data.transaction import Transaction, transaction
from ..meshes import cages_and_faces
from ..objects import motion_sources, timing
from ..read import bone_joints, evaluated_frames
from ..read.reading import Reading, read
from ..sync import motion_guard, store_growth, write_records
from ..sync.synchronise import sync
from . import apply_edits, convert_motion
from .add_model import add_part
from .proxies_and_tools import group, rooted


def rig_as(
    scene: Scene, kind: block_rigs.Standard, objects: Collection[Object]
) -> tuple[Object, list[str]]:
    """Give named meshes the standard joints. Returns the HumanoidRootPart, and any warnings."""
    with transaction() as changes:
        reading = read(scene, at_rest=True)
        body = _body(reading, kind, objects)
        pieces = [reading.objects[part] for part in body.parts.values()]
        if not all(map(is_editable, pieces)):
            raise RootPartError("Linked meshes cannot be rigged")
        heads, cages = _bone_heads(reading, body.parts.values()), _cages(scene, pieces)
        is_moving = _is_moving(reading, body.parts.values())
        # An avatar's armature goes on bending it. Other pieces are to move by their motors.
        leaves_bones = bool(cages) or not is_moving or any(map(_is_bent, pieces))
        if leaves_bones:
            for obj in pieces:
                changes.writable(part_data(obj)).is_off_bones = True
            is_moving = _is_moving(reading, body.parts.values())
        frames = timing.of_blocks(scene, timing.sources(pieces)).frames
        with (
            convert_motion.at_rest(
                changes, read(scene, at_rest=True) if leaves_bones else reading, pieces
            )
            if is_moving
            else motion_guard.preserved(scene, [*pieces, *cages], frames)
        ) as outcome:
            for obj in pieces:
                changes.writable(part_data(obj)).is_off_bones = True
            for part in () if is_moving else body.parts.values():
                if bone_joints.carrying_bone(reading.part_index, part):
                    convert_motion.detach(changes, reading.part_index, part)
            collection = group(changes, reading, pieces, kind, "Model")
            for cage in set(cages) - set(collection.all_objects):
                changes.unlink(cage)
                changes.link(cage, collection)
            if ROOT_PART not in body.parts:
                box = standard_rigs.root_part_for(reading.model, body, heads)
                pieces.append(add_part(changes, scene, box, collection))
            root = _join_up(changes, read(scene), kind, pieces, heads, collection)
            if not is_moving:  # Otherwise `at_rest` syncs.
                sync(scene, pieces)
        return root, outcome.notes if outcome else []


def _join_up(
    changes: Transaction,
    reading: Reading,
    kind: block_rigs.Standard,
    pieces: list[Object],
    heads: dict[str, Vector3],
    collection: bpy.types.Collection,
) -> Object:
    store_growth.settle(changes, reading)
    model, body = reading.model, _body(reading, kind, pieces)
    motors = standard_rigs.motors(model, body, heads)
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
    edits += [RenamePart(p, n) for n, p in body.parts.items() if model.parts[p].name != n]
    edits += [AddJoint(motor) for motor in motors if motor not in kept]
    rig_index = RigIndex(model)
    edits += [edit for motor in motors for edit in joining.follow(rig_index, motor)]
    named = {name: (part, model.parts[part]) for name, part in body.parts.items()}
    points = [
        *block_rigs.fittings(kind, named),
        *(block_rigs.rig_attachments(motors) if kind == "R15" else ()),
    ]
    for point in points:
        if (point.part, point.name) not in rig_index.attachments:
            write_records.add_attachment(
                changes.writable(part_data(reading.objects[point.part])), point
            )

    root = body.parts[ROOT_PART]
    data = changes.writable(collection_data(collection))
    data.rig, data.hip_height = kind, standard_rigs.hip_height(model, body)
    data.primary_part = reading.objects[root]
    apply_edits.write(changes, reading, edits + rooted(model, edits, root))
    return reading.objects[root]


def _is_alike(a: Joint, b: Joint) -> bool:
    gaps = (*pose.apart(a.c0, b.c0), *pose.apart(a.c1, b.c1))
    is_same = (a.class_name, a.name, a.enabled) == (b.class_name, b.name, b.enabled)
    return is_same and a.ends == b.ends and max(gaps) < 1e-4


def _is_moving(reading: Reading, parts: Collection[int]) -> bool:
    """Whether any of these parts is ever away from where a reading at rest has it."""
    part_index, scene = reading.part_index, reading.part_index.hierarchy.scene
    sources = timing.sources(part_index.objects[part] for part in parts)
    evaluated = evaluated_frames.evaluate_frames(
        part_index, list(parts), [], timing.of_blocks(scene, sources).frames.tolist()
    )
    rests = {part: part_index.units.matrix(part_index.parts[part].cframe) for part in parts}
    return any(timing.differ(evaluated.parts[part], rests[part], 1e-4).any() for part in parts)


def _is_bent(obj: Object) -> bool:
    skin = motion_sources.skinning(obj)
    return bool(skin) and motion_sources.sole_bone(obj, skin.object) is None


def _cages(scene: Scene, pieces: list[Object]) -> list[Object]:
    labels = {obj: names.roblox_name(obj.name) for obj in pieces}
    companions = cages_and_faces.companions(scene, bpy.context.evaluated_depsgraph_get(), labels)
    return [cage.obj for cage in companions if cage.suffix and is_editable(cage.obj)]


def _body(
    reading: Reading, kind: block_rigs.Standard, objects: Iterable[Object]
) -> standard_rigs.Body:
    part_of = reading.part_index.part_of
    return standard_rigs.recognise(
        reading.model, kind, sorted({part_of[o] for o in objects if o in part_of})
    )


def _bone_heads(reading: Reading, parts: Iterable[int]) -> dict[str, Vector3]:
    """The rest position of each bone of the armature that carries or deforms these parts."""
    part_index = reading.part_index
    for part in parts:
        obj = part_index.objects[part]
        skin, carrier = motion_sources.skinning(obj), bone_joints.carrying_bone(part_index, part)
        armature: Any = skin.object if skin else carrier[0] if carrier else obj.parent
        if armature and armature.pose:
            heads = np.array(
                [armature.matrix_world @ bone.head_local for bone in armature.data.bones]
            )
            positions = map(tuple, part_index.units.to_studs(heads.reshape(-1, 3)).tolist())
            return dict(zip(armature.data.bones.keys(), positions, strict=True))
    return {}
