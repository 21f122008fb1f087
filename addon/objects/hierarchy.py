"""Where every object is, and what carries it.

World matrices are multiplied out here, in doubles, instead of being read from Blender. Blender does
not evaluate hidden objects, and its float32 results drift down a deep hierarchy.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ..data import fcurves, matrix_math
from ..data.matrix_math import EYE, Array
from ..data.stored import any_role_data
from . import motion_sources, timing
from .motion_sources import Hold, Motion

NONE = -1


class Hierarchy:
    """Some objects, the members, followed by whatever else carries them. Indexed by node.

    With ``at_rest``, pivots and bones are unposed and keys are as on the scene's first frame.
    ``outer`` is put on all of them, as by a collection instance.
    """

    def __init__(
        self,
        scene: Scene,
        members: Iterable[Object],
        *,
        at_rest: bool = False,
        outer: Array | None = None,
    ) -> None:
        self._outer = EYE if outer is None else outer
        self.is_instanced = outer is not None
        self.scene = scene
        self.at_rest = at_rest
        self.objects = list(members)
        self.member_count = len(self.objects)
        self.nodes: dict[Any, int] = {obj: node for node, obj in enumerate(self.objects)}
        #: By node, the constraints that act as a parent would, and what else moves it.
        self.holds: dict[int, list[Hold]] = {}
        self.motions: dict[int, Motion] = {}

        parents = []
        for node, obj in enumerate(self.objects):  # The list grows as carriers are met.
            parent = obj.parent
            parents.append(NONE if parent is None else self._node(parent))
            if obj.constraints and (holds := motion_sources.holds(obj)):
                self.holds[node] = holds
                for hold in holds:
                    self._node(hold.target)
            if motion := motion_sources.own_motion(obj):
                self.motions[node] = motion
        self.parents = np.array(parents, int)
        self.data = [any_role_data(obj) for obj in self.objects]
        self.roles: list[str] = [data.role for data in self.data]

        every = {obj: row for row, obj in enumerate(bpy.data.objects.values())}
        self._rows = [every[obj] for obj in self.objects]
        self.basis = self._matrices("matrix_basis")
        self.parent_inverse = self._matrices("matrix_parent_inverse")
        if at_rest:
            self.basis = self._rest_basis(self.motions)
        #: `carriers`: the parent, or the target of a lone rigid constraint.
        #: `frame`: where the basis starts from, so that `world` is `frame @ basis` unless
        #: something that only Blender can evaluate, such as a simulation, moves it further.
        self.carriers, self.frame, self.world = self._place(self.basis, at_rest)

    def column(self, name: str, width: int) -> Array:
        """A float array property of every node."""
        values = np.empty((len(bpy.data.objects), width), np.float32)
        bpy.data.objects.foreach_get(name, values.ravel())
        return values[self._rows].astype(float)

    @cached_property
    def steady_world(self) -> Array:
        """World matrices whose scale is the same on every frame."""
        varying = [
            node
            for node, motion in self.motions.items()
            if motion == "armature"
            or fcurves.animated_paths(self.objects[node]) & {"scale", "delta_scale"}
        ]
        if self.at_rest or not varying:
            return self.world
        return self._place(self._rest_basis(varying), at_rest=True)[2]

    @cached_property
    def rest_world(self) -> Array:
        """World matrices as a hierarchy at rest has them."""
        if self.at_rest or not (self.motions or "PIVOT" in self.roles):
            return self.world
        return self._place(self._rest_basis(self.motions), at_rest=True)[2]

    def parent_frame(self, node: int) -> Array:
        """What a node's parent inverse is applied to: its parent, or a bone or vertex of that."""
        frame: Array = self.world[self.parents[node]]
        if self.objects[node].parent_type not in ("OBJECT", "ARMATURE"):
            frame = self.world[node] @ matrix_math.inverse(
                self.parent_inverse[node] @ self.basis[node]
            )
        return frame

    def is_member(self, obj: Object) -> bool:
        return self.nodes.get(obj, self.member_count) < self.member_count

    def is_alive(self, node: int) -> bool:
        """False for a deleted object that only a pointer keeps in the file."""
        return node < self.member_count or bool(self.objects[node].users_collection)

    def bone_matrix(self, armature: Object, name: str, *, at_rest: bool) -> Array:
        """A bone's head and axes, in its armature's space."""
        bone = armature.pose.bones.get(name) if armature.pose else None
        if bone is None:
            return EYE
        return np.array(bone.bone.matrix_local if at_rest else bone.matrix)

    def _node(self, obj: Object) -> int:
        if obj not in self.nodes:
            self.nodes[obj] = len(self.objects)
            self.objects.append(obj)
        return self.nodes[obj]

    def _matrices(self, name: str) -> Array:
        return self.column(name, 16).reshape(-1, 4, 4).swapaxes(1, 2)

    def _rest_basis(self, keyed: Iterable[int]) -> Array:
        basis = self.basis.copy()
        for node in keyed:
            basis[node] = fcurves.basis_at(self.objects[node], timing.scene_span(self.scene)[0])
        pivots = [node for node, role in enumerate(self.roles) if role == "PIVOT"]
        basis[pivots] = matrix_math.scaling(matrix_math.scales(basis[pivots]))
        return basis

    def _place(self, basis: Array, at_rest: bool) -> tuple[Array, Array, Array]:
        carriers = self.parents.copy()
        steps = np.where((carriers == NONE)[:, None, None], EYE, self.parent_inverse)
        evaluated = np.zeros(len(carriers), bool)
        for node in {*self.holds, *self.motions}:
            known = self._special_step(node, basis[node], at_rest)
            if known is None:
                evaluated[node] = True
            else:
                carriers[node], steps[node] = known

        with np.errstate(all="ignore"):
            world = steps @ basis
            above = np.where(evaluated, NONE, carriers)
            seen = self._matrices("matrix_world")
            world[evaluated] = seen[evaluated]
            # Each round doubles how far up the product reaches.
            for _ in range(len(above).bit_length()):
                below = np.flatnonzero(above != NONE)
                world[below] = world[above[below]] @ world[below]
                above[below] = above[above[below]]
            cyclic = above != NONE
            world[cyclic] = seen[cyclic]
            carriers[cyclic] = self.parents[cyclic]
            frame = np.where((carriers == NONE)[:, None, None], EYE, world[carriers]) @ steps
            for node in self.holds:
                if evaluated[node] or cyclic[node]:
                    frame[node] = world[node] @ matrix_math.inverse(basis[node])
            if self._outer is not EYE:
                frame, world = self._outer @ frame, self._outer @ world
        return carriers, frame, world

    def _special_step(self, node: int, basis: Array, at_rest: bool) -> tuple[int, Array] | None:
        """The carrier of a node and the step from it to the basis. None if only Blender knows."""
        obj, holds = self.objects[node], self.holds.get(node, [])
        parent = int(self.parents[node])
        if self.motions.get(node) in ("constraints", "simulation"):
            if self.roles[node] == "PIVOT" or self.motions[node] == "simulation":
                step = EYE if parent == NONE else self.parent_inverse[node]
                return (parent, step) if at_rest else None
            return None
        if holds:
            constraint, target, bone = holds[-1]
            step = self.bone_matrix(target, bone, at_rest=at_rest) if bone else EYE
            if constraint.type == "COPY_TRANSFORMS":
                return self.nodes[target], step @ matrix_math.inverse(basis)
            if len(holds) > 1 or parent != NONE:
                return None
            return self.nodes[target], step @ np.array(constraint.inverse_matrix)
        if parent == NONE:
            return NONE, EYE
        step = self.parent_inverse[node]
        if obj.parent_type == "BONE":
            armature: Any = obj.parent
            parent_bone = armature.data.bones.get(obj.parent_bone) if armature.pose else None
            if parent_bone is None or parent_bone.use_relative_parent:
                return None
            tail = np.array(Matrix.Translation((0, parent_bone.length, 0)))
            step = self.bone_matrix(armature, parent_bone.name, at_rest=at_rest) @ tail @ step
        return parent, step


def nearest_above(parents: Array, wanted: Any) -> Array:
    """For each node, its closest ancestor that is ``wanted``, or `NONE`."""
    above = parents.copy()
    done = np.append(np.asarray(wanted, bool), True)
    for _ in range(len(above).bit_length()):
        climbing = np.flatnonzero(~done[above])
        above[climbing] = above[above[climbing]]
    return np.where(done[above], above, NONE)
