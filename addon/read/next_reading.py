"""Deriving a reading from the last one, after a change that leaves the parts and joints the same.

Only the objects' transforms and parents are looked at again. No mesh is measured, no joint is
worked out afresh, and the forest is not solved. Where that cannot be right, the scene is read.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.assemblies import pose
from ...core.cframe import IDENTITY
from ...core.model.classes import MOTORS
from ..objects.hierarchy import Hierarchy
from . import parts
from .joint_source import JointSource
from .part_index import PartIndex
from .reading import Reading, read


def after_reparenting(last: Reading) -> Reading:
    """The reading after objects that are not parts, such as an armature, got other parents."""
    before, old = last.part_index, last.part_index.hierarchy
    hierarchy = Hierarchy(last.scene, old.objects[: old.member_count], at_rest=old.at_rest)
    after = replace(before, hierarchy=hierarchy)
    is_same = (
        hierarchy.objects == old.objects
        and all(after.part_above[node] == before.part_above[node] for node in before.nodes)
        and np.allclose(
            parts.placed(hierarchy, before.nodes, before.boxes.frames),
            parts.placed(old, before.nodes, before.boxes.frames),
            rtol=0,
            atol=1e-6,
        )
    )
    if not is_same:
        return read(last.scene, at_rest=old.at_rest)
    reading = replace(last, part_index=after)
    reading.forest = last.forest
    return reading


def after_sync(last: Reading, slots: Mapping[int, int]) -> Reading:
    """The reading once ``last`` has been synced, which gave joints records in these ``slots``."""
    # Sync drops stale records, which gives the others new slots.
    if last.stale:
        return read(last.scene)
    reading, sources = _in_new_hierarchy(last, at_rest=False), []
    for index, source in enumerate(last.joint_sources):
        if source.origin != "RECORD" and index in slots:
            made_from, slot = source.origin, slots[index]
            source = source._replace(origin="RECORD", slot=slot, via=None, made_from=made_from)
        pivot = reading.part_index.hierarchy.nodes.get(_pivot(last, index))
        sources.append(source._replace(pivot=pivot, is_outdated=False, is_reframed=False))
    reading.joint_sources, reading.forest = sources, last.forest
    return reading


def at_rest_after_sync(last: Reading) -> Reading:
    """The reading at rest, once ``last`` has been synced. Its joints keep their origins."""
    if last.is_lean or last.stale:
        return read(last.scene, at_rest=True)
    reading = _in_new_hierarchy(last, at_rest=True)
    index = reading.part_index
    cframes = index.units.cframes(parts.placed(index.hierarchy, index.nodes, index.boxes.frames))
    index.parts = [part._replace(cframe=to) for part, to in zip(index.parts, cframes, strict=True)]
    sources = [_at_rest(last, index, joint) for joint in range(len(last.joint_sources))]
    model = replace(
        last.model,
        parts=[*index.parts, *last.model.parts[len(index.parts) :]],
        joints=[*(source.joint for source in sources), *last.model.joints[len(sources) :]],
    )
    reading.model, reading.joint_sources, reading.forest = model, sources, last.forest.over(model)
    return reading


def _in_new_hierarchy(last: Reading, *, at_rest: bool) -> Reading:
    """A copy with the nodes that its parts and attachments have now, but not yet its pivots."""
    before, scene = last.part_index, last.scene
    hierarchy = Hierarchy(scene, scene.objects, at_rest=at_rest)
    nodes = [hierarchy.nodes[obj] for obj in before.objects]
    holders = [
        holder
        if holder.node is None
        else holder._replace(node=hierarchy.nodes[before.hierarchy.objects[holder.node]])
        for holder in last.attachment_holders
    ]
    part_index = replace(before, hierarchy=hierarchy, nodes=nodes, growths={})
    return replace(last, part_index=part_index, attachment_holders=holders, follow_ups=[])


def _pivot(last: Reading, index: int) -> Object | None:
    """The pivot that Sync has given an active motor."""
    is_motor = last.model.joints[index].class_name in MOTORS
    record = last.record(index) if is_motor and last.forest.moving_side(index) is not None else None
    return record.pivot if record and record.is_mirrored else None


def _at_rest(last: Reading, part_index: PartIndex, index: int) -> JointSource:
    """A joint with the pivot that Sync gave it, unposed, and fitted to where its parts rest."""
    source, child = last.joint_sources[index], last.forest.moving_side(index)
    joint, pivot = source.joint, None
    if child is not None:
        if part_index.is_parented_by_sync[child]:
            pivot = part_index.hierarchy.nodes.get(_pivot(last, index))
        if pivot is not None:
            joint = joint._replace(transform=IDENTITY, current_angle=0.0)
        part0, part1 = (part_index.parts[part].cframe for part in joint.ends)
        if not pose.is_small(pose.apart(part0 @ pose.offset(joint), part1)):
            joint = pose.fitted(joint, part0, part1, side=int(child == joint.part1))
    return source._replace(joint=joint, pivot=pivot, is_outdated=False, is_reframed=False)
