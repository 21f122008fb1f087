"""What, besides its parent, places an object: constraints, keys, drivers, bones, simulation."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from bpy.types import Constraint, Object

from ..data import fcurves, mesh_cache

Motion = Literal["keys", "drivers", "constraints", "simulation", "armature"]

_CHILD_OF_AXES = [
    f"use_{part}_{axis}" for part in ("location", "rotation", "scale") for axis in "xyz"
]


class Hold(NamedTuple):
    """A constraint that fixes its owner to a target, exactly as a parent would."""

    constraint: Any
    target: Object
    bone: str


def live_constraints(obj: Object) -> list[Constraint]:
    """The constraints that act on ``obj``, now or at some other frame."""
    animated = fcurves.animated_paths(obj) if obj.animation_data else set()
    return [
        constraint
        for constraint in obj.constraints
        if getattr(constraint, "target", obj) is not None
        and (
            (constraint.enabled and constraint.influence > 0) or _is_animated(constraint, animated)
        )
    ]


def why_not_rigid(obj: Object, constraint: Any) -> str | None:
    """Why a live constraint does not hold ``obj`` to its target. None if it does."""
    if constraint.type not in ("CHILD_OF", "COPY_TRANSFORMS"):
        return "it is neither Child Of nor Copy Transforms"
    if obj.animation_data and _is_animated(constraint, fcurves.animated_paths(obj)):
        return "it is animated"
    if constraint.influence < 1:
        return f"its influence is {constraint.influence:.3g}"
    if constraint.subtarget and constraint.target.type != "ARMATURE":
        return "it follows a vertex group"
    if constraint.type == "CHILD_OF":
        return None if all(getattr(constraint, a) for a in _CHILD_OF_AXES) else "some axes are off"
    spaces = {constraint.owner_space, constraint.target_space}
    if spaces != {"WORLD"} or constraint.mix_mode != "REPLACE" or constraint.head_tail:
        return "it does not copy the target's world transform as it is"
    return None


def holds(obj: Object) -> list[Hold]:
    """The constraints of ``obj`` that are rigid joints."""
    constraints: list[Any] = live_constraints(obj)
    return [
        Hold(constraint, constraint.target, constraint.subtarget)
        for constraint in constraints
        if why_not_rigid(obj, constraint) is None
    ]


def own_motion(obj: Object) -> Motion | None:
    """What can move ``obj`` against whatever carries it."""
    if is_simulated(obj):
        return "simulation"
    if obj.parent and obj.parent_type not in ("OBJECT", "ARMATURE"):
        return "armature" if obj.parent_type == "BONE" else "constraints"
    if obj.parent and obj.parent.type == "CURVE" and obj.parent.data.use_path:  # type: ignore[union-attr]
        return "constraints"
    if obj.constraints:
        rigid = holds(obj)
        if len(rigid) < len(live_constraints(obj)):
            return "constraints"
        if any(hold.bone for hold in rigid):
            return "armature"
    if obj.animation_data:
        if any(curve.data_path in fcurves.TRANSFORM_PATHS for curve in fcurves.drivers(obj)):
            return "drivers"
        if any(curve.data_path in fcurves.TRANSFORM_PATHS for curve in fcurves.all_curves(obj)):
            return "keys"
    return None


def is_simulated(obj: Object) -> bool:
    body = obj.rigid_body
    if body is None or body.type != "ACTIVE":
        return False
    if body.enabled and not body.kinematic:
        return True
    return any(path.startswith("rigid_body.") for path in fcurves.animated_paths(obj))


def is_passive(obj: Object) -> bool:
    return obj.rigid_body is not None and obj.rigid_body.type == "PASSIVE"


def watched(obj: Object) -> list[Object]:
    """The objects that the constraints and drivers of ``obj`` look at."""
    targets = [getattr(constraint, "target", None) for constraint in live_constraints(obj)]
    for curve in fcurves.drivers(obj):
        variables = curve.driver.variables if curve.driver else ()
        targets += [target.id for variable in variables for target in variable.targets]
    return [other for other in targets if isinstance(other, Object) and other != obj]


def skinning(obj: Object) -> Any:
    """The modifier by which an armature deforms ``obj``, if there is one."""
    modifiers: Any = obj.modifiers if obj.type == "MESH" else ()
    return next(
        (m for m in modifiers if m.type == "ARMATURE" and m.object and m.show_viewport), None
    )


def sole_bone(obj: Object, armature: Object) -> str | None:
    """The one bone that all of a skinned mesh is weighted to, if it is that rigid."""
    bones, mesh = armature.data.bones, obj.data  # type: ignore[union-attr]
    names = {
        group.index: group.name
        for group in obj.vertex_groups
        if group.name in bones and bones[group.name].use_deform
    }

    def scan() -> str | None:
        groups: set[int] = set()
        for vertex in mesh.vertices:  # type: ignore[union-attr]
            weighted = {
                entry.group for entry in vertex.groups if entry.weight and entry.group in names
            }
            groups |= weighted
            if len(weighted) != 1 or len(groups) > 1:
                return None
        return names[groups.pop()] if groups else None

    return mesh_cache.of_mesh(mesh, ("bone", *names.items()), scan)


def _is_animated(constraint: Constraint, animated: set[str]) -> bool:
    prefix = constraint.path_from_id() + "." if animated else ""
    return any(path.startswith(prefix) for path in animated)
