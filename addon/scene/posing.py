"""Putting motors back at rest."""

from __future__ import annotations

from collections.abc import Collection

from ...core.cframe import IDENTITY
from ...core.model.classes import MOTORS
from ...core.rigging.edits import reshaped
from . import driving, editing, placing, space
from .reading import Reading, read
from .transaction import transaction


def reset(reading: Reading, roots: Collection[int]) -> None:
    """Keys are left alone, so they take over again at the next change of frame."""
    forest, survey = reading.forest, reading.layout.survey
    joints = (forest.joint[part] for root in roots for part in forest.members[root])
    motors = [
        at for at in joints if at is not None and forest.model.joints[at].class_name in MOTORS
    ]
    with transaction() as changes:
        unsynced = []
        for index in motors:
            pivot = reading.bindings[index].pivot
            if pivot is None:
                unsynced.append(index)
                continue
            obj = survey.objects[pivot]
            placing.set_basis(changes, obj, space.scaling(space.scales(survey.basis[pivot])))
            if bone := driving.bone_of(obj):
                changes.set(bone, "matrix_basis", space.EYE.tolist())
        if unsynced:
            reading = read(survey.scene)
            rest = {
                index: reading.model.joints[index]._replace(transform=IDENTITY, current_angle=0.0)
                for index in unsynced
            }
            editing.apply(reading, reshaped(reading.forest, rest))
