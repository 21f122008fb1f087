"""Putting a rig's hierarchy right after Apply or Set Origin.

Blender holds the children of such an object still by flattening them: each gets its world matrix as
its basis, and the inverse of its parent's as its parent inverse. That is harmless to a part at
rest, but a pivot's basis is its pose, and keys and drivers write a basis of their own.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..data import fcurves, last_transforms, matrix_math
from ..data.last_transforms import LastTransform
from ..data.matrix_math import EYE, Array
from ..data.stored import bone_data, is_editable, object_data, part_data
from ..data.transaction import Transaction
from ..meshes import landmarks, offset_space
from ..objects import transforms


def repair(changes: Transaction, objects: Collection[Any]) -> set[Any]:
    """``objects`` are those whose transform or vertices have changed. Returns those it explains."""
    return _Repair(changes, objects).run()


class _Repair:
    def __init__(self, changes: Transaction, objects: Collection[Any]) -> None:
        self._changes = changes
        reshaped = {obj for obj in objects if part_data(obj).landmarks != landmarks.of(obj)}
        # Flattening can leave a child with the very numbers that it had.
        every: list[Any] = bpy.data.objects.values() if reshaped else []
        self._objects = {*objects, *(o for o in every if o.parent in reshaped and is_editable(o))}
        self._seen = {obj: seen for obj in self._objects if (seen := last_transforms.last(obj))}
        children = [obj for obj, seen in self._seen.items() if obj.parent and seen.has_parent]
        #: Those whose parent inverse is no longer the one that they were seen with.
        self._rewritten = {
            obj
            for obj in children
            if not np.array_equal(obj.matrix_parent_inverse, self._seen[obj].parent_inverse)
        }
        #: Those whose basis is their world matrix, or was until a driver moved their parent.
        self._in_world_space = {obj for obj in children if self._undoes_parent(obj)}
        scene: Any = bpy.context.scene
        self._frame = scene.frame_current_final
        self._is_parents_only = scene.tool_settings.use_transform_skip_children
        # Blender then moves the object in one update, and its vertices back in the next.
        self._is_origins_only = (
            scene.tool_settings.use_transform_data_origin and not self._is_parents_only
        )
        #: Those whose origin or axes were changed, with their vertices held still.
        self._applied = {obj.parent for obj in self._rewritten if self._looks_flat(obj)}
        #: How the vertices of each object have moved in its own space.
        self._motions: dict[Any, Array] = {}
        self._restored: set[Any] = set()
        self._worlds: dict[Any, Array] = {}

    def run(self) -> set[Any]:
        for obj in _parents_first(self._objects | self._applied):
            seen = self._seen.get(obj) or last_transforms.last(obj)
            if not last_transforms.is_helper(obj):
                self._follow(obj, seen)
            elif seen and self._is_ours(obj) and (obj in self._applied or self._is_flat(obj)):
                self._restore(obj, seen)
        return {*self._rewritten, *self._motions, *self._restored, *self._applied}

    def _is_ours(self, obj: Any) -> bool:
        return obj.parent is not None and object_data(obj).link == obj.parent

    def _undoes_parent(self, obj: Any) -> bool:
        inverse, parent = np.array(obj.matrix_parent_inverse), obj.parent
        matrices = [parent.matrix_world, *[parent.matrix_basis] * (parent in self._rewritten)]
        return any(np.allclose(np.array(matrix) @ inverse, EYE, atol=1e-4) for matrix in matrices)

    def _looks_flat(self, obj: Any) -> bool:
        """As against Affect Only Parents, Clear Parent Inverse and Apply Parent Inverse."""
        is_explained = self._is_parents_only or obj.matrix_parent_inverse.is_identity
        return self._is_ours(obj) and (obj in self._in_world_space or not is_explained)

    def _is_flat(self, obj: Any) -> bool:
        if obj not in self._seen or not self._seen[obj].has_parent:
            return False
        if obj.parent in self._restored or obj.parent in self._applied:
            return self._is_ours(obj) or last_transforms.is_helper(obj.parent)
        return (
            obj in self._rewritten and last_transforms.is_helper(obj) and not self._is_parents_only
        )

    def _restore(self, helper: Any, seen: LastTransform) -> None:
        """Put a pivot or spacer back on its parent's geometry, in the pose that it had."""
        self._restored.add(helper)
        size = helper.empty_display_size / self._applied_scale(helper, seen)
        self._changes.set(helper, "empty_display_size", size)
        transforms.set_parent_inverse(self._changes, helper, self._moved_inverse(helper, seen))
        self._set_basis(helper, seen, seen.basis)

    def _applied_scale(self, helper: Any, seen: LastTransform) -> float:
        """Apply Scale multiplies the size that an Empty is drawn at."""
        with np.errstate(all="ignore"):
            ratio = abs(matrix_math.scales(self._guess(helper, seen))).max()
        return float(ratio) if 0 < ratio < np.inf and abs(ratio - 1) > 1e-4 else 1.0

    def _follow(self, obj: Any, seen: LastTransform | None) -> None:
        """Find how the vertices of any other object moved, and keep them where they were."""
        data, is_flat = part_data(obj), self._is_flat(obj)
        if seen and not is_flat and last_transforms.is_built(obj):
            self._mend_set_origin(obj, seen)
        guess = self._guess(obj, seen) if seen else EYE
        before, now = data.landmarks, landmarks.of(obj)
        motion = landmarks.change(before, now, guess)
        is_applied = is_flat or obj in self._applied
        if last_transforms.is_built(obj):
            motion = self._armature_motion(obj, guess)
        elif motion is None and is_applied:
            motion = guess
        if motion is not None and not matrix_math.same(motion, EYE):
            self._motions[obj] = motion
            if is_applied or motion is guess or self._is_origins_only:
                self._applied.add(obj)
        if seen and is_flat:
            self._hold_still(obj, seen)
        if obj in self._motions and obj in self._applied:
            offset_space.carry(self._changes, obj, self._motions[obj])
        elif before != now:
            offset_space.follow_edit(self._changes, obj, motion)
        if seen and last_transforms.is_built(obj) and obj in self._motions:
            self._unapply_scale(obj)

    def _hold_still(self, obj: Any, seen: LastTransform) -> None:
        rest_inverse = self._moved_inverse(obj, seen)
        basis = seen.basis @ matrix_math.inverse(self._motions.get(obj, EYE))
        if self._is_ours(obj) and fcurves.animated_paths(obj) & fcurves.TRANSFORM_PATHS:
            transforms.set_parent_inverse(self._changes, obj, rest_inverse)
            self._set_basis(obj, seen, basis)
            return
        inverse = rest_inverse @ basis @ matrix_math.inverse(np.array(obj.matrix_basis))
        is_right = obj in self._rewritten and obj.parent not in self._restored
        if not (is_right or matrix_math.same(inverse, np.array(obj.matrix_parent_inverse))):
            transforms.set_parent_inverse(self._changes, obj, inverse)

    def _mend_set_origin(self, armature: Any, seen: LastTransform) -> None:
        """Under a scaled parent, Set Origin moves an armature and its bones unequally."""
        shifts = [
            np.array(bone.bone.head_local) - np.reshape(data.rest[:], (4, 4))[:3, 3]
            for bone in armature.pose.bones
            if (data := bone_data(bone)).length
        ]
        if not shifts or matrix_math.same(seen.basis, np.array(armature.matrix_basis)):
            return
        is_shifted = abs(shifts[0]).max() > 2e-4 and np.allclose(shifts, shifts[0], atol=2e-4)
        if is_shifted and matrix_math.same_axes(seen.basis, np.array(armature.matrix_basis)):
            basis = seen.basis @ matrix_math.rigid(np.eye(3), -shifts[0])
            transforms.set_basis(self._changes, armature, basis)

    def _armature_motion(self, armature: Any, guess: Array) -> Array | None:
        """``guess``, if the bones have changed by that. Unchanged ones can fit it by chance."""
        bones = [
            (bone.bone, data) for bone in armature.pose.bones if (data := bone_data(bone)).length
        ]
        rests = np.reshape([data.rest[:] for _, data in bones], (-1, 4, 4))
        now = np.reshape([bone.matrix_local for bone, _ in bones], (-1, 4, 4))
        has_changed = not np.allclose(rests, now, atol=2e-4) or any(
            abs(bone.length - data.length) > 1e-4 for bone, data in bones
        )
        fits = np.allclose((guess @ rests)[..., 3], now[..., 3], atol=1e-3)
        return guess if has_changed and fits else None

    def _unapply_scale(self, armature: Any) -> None:
        """Keys are in their bones' units, and the pivots that they drive have kept theirs."""
        motion = self._motions[armature]
        if np.allclose(matrix_math.scales(motion), 1, atol=1e-5):
            return
        del self._motions[armature]
        self._restored.add(armature)
        armature.data.transform(Matrix(matrix_math.inverse(motion).tolist()))
        transforms.set_basis(self._changes, armature, np.array(armature.matrix_basis) @ motion)
        for child in armature.children:
            inverse = matrix_math.inverse(motion) @ np.array(child.matrix_parent_inverse)
            transforms.set_parent_inverse(self._changes, child, inverse)

    def _set_basis(self, obj: Any, seen: LastTransform, basis: Array) -> None:
        if not matrix_math.same(basis, np.array(obj.matrix_basis)):
            transforms.set_basis(self._changes, obj, basis)
        if obj.animation_data and seen.frame != self._frame:
            transforms.set_basis(self._changes, obj, fcurves.basis_at(obj, self._frame))
            obj.update_tag(refresh={"TIME"})

    def _moved_inverse(self, obj: Any, seen: LastTransform) -> Array:
        """The parent inverse that puts the old basis of ``obj`` where it was."""
        rest_inverse: Array = self._motions.get(obj.parent, EYE) @ seen.parent_inverse
        return rest_inverse

    def _guess(self, obj: Any, seen: LastTransform) -> Array:
        """How the vertices of ``obj`` must have moved, if they stayed where they were seen."""
        old, new = seen.basis, np.array(obj.matrix_basis)
        if obj in self._rewritten or (obj in self._in_world_space and self._is_flat(obj)):
            old = self._moved_inverse(obj, seen) @ old
            kept = np.array(obj.matrix_parent_inverse) @ new
            if obj.parent not in self._restored and matrix_math.same(old, kept):
                return EYE
            old = self._world(obj.parent) @ old
        guess: Array = matrix_math.inverse(new) @ old
        return guess

    def _world(self, obj: Any) -> Array:
        """Blender's own is out of date below whatever has been put back."""
        chain = []
        while obj not in self._worlds and self._is_ours(obj):
            chain.append(obj)
            obj = obj.parent
        world: Array = self._worlds.setdefault(obj, np.array(obj.matrix_world))
        for child in reversed(chain):
            world = world @ np.array(child.matrix_parent_inverse) @ np.array(child.matrix_basis)
            self._worlds[child] = world
        return world


def _parents_first(objects: Collection[Any]) -> list[Any]:
    depths: dict[Any, int] = {None: 0}
    for obj in objects:
        chain = []
        while obj not in depths:
            chain.append(obj)
            obj = obj.parent
        depths.update(zip(reversed(chain), range(depths[obj] + 1, 1 << 30), strict=False))
    return sorted(objects, key=depths.__getitem__)
