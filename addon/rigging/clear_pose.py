"""Putting motors back at rest."""

from __future__ import annotations

from collections.abc import Collection

from ...core.cframe import IDENTITY
from ...core.model.classes import MOTORS
from ...core.rigging.edits import reshaped
from ..actions import bone_drivers
from ..data import matrix_math
from ..data.transaction import transaction
from ..objects import transforms
from ..read.reading import Reading, read
from . import apply_edits


def reset(reading: Reading, roots: Collection[int]) -> None:
    """Keys are left alone, so they take over again at the next change of frame."""
    forest, hierarchy = reading.forest, reading.part_index.hierarchy
    joints = (forest.joint[part] for root in roots for part in forest.members[root])
    motors = [
        index
        for index in joints
        if index is not None and forest.model.joints[index].class_name in MOTORS
    ]
    with transaction() as changes:
        unsynced = []
        for index in motors:
            pivot = reading.joint_sources[index].pivot
            if pivot is None:
                unsynced.append(index)
                continue
            obj = hierarchy.objects[pivot]
            transforms.set_basis(
                changes, obj, matrix_math.scaling(matrix_math.scales(hierarchy.basis[pivot]))
            )
            if bone := bone_drivers.bone_of(obj):
                changes.set(bone, "matrix_basis", matrix_math.EYE.tolist())
        if unsynced:
            reading = read(hierarchy.scene)
            rest = {
                index: reading.model.joints[index]._replace(transform=IDENTITY, current_angle=0.0)
                for index in unsynced
            }
            apply_edits.apply(reading, reshaped(reading.forest, rest))
