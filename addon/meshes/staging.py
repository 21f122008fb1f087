"""Evaluating objects at rest in a scene of their own, which leaves the user's objects alone."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene

from ..data import fcurves, mesh_cache, names

_SIMULATIONS = frozenset({"CLOTH", "SOFT_BODY"})
#: What these give can change in too many ways to list.
_OPEN_ENDED = frozenset({"NODES", "PARTICLE_SYSTEM"})

_states: dict[int, object] = {}


def notice(updates: Sequence[Any]) -> None:
    """Change the `question` of each object whose geometry these updates have evaluated again."""
    for update in updates if _states else ():
        if update.is_updated_geometry:
            _states.pop(update.id.original.session_uid, None)


def is_moving(modifier: Any) -> bool:
    """Whether a modifier follows a pose or a simulation, and so is no part of the shape at rest."""
    if modifier.type == "HOOK" and (handle := modifier.object):
        return bool(modifier.subtarget or handle.animation_data)
    return modifier.type == "ARMATURE" or modifier.type in _SIMULATIONS


def question(scene: Scene, obj: Any) -> Hashable | None:
    """What decides the rest shape of ``obj`` now. None if its mesh alone does."""
    if obj.type == "META":
        # Blender evaluates metaballs again after any staging, so their state tells nothing.
        return (scene.frame_start, obj.name, *(_ball(ball, obj) for ball in _family(scene, obj)))
    if obj.type != "MESH":
        return (scene.frame_start, _state(obj))
    keys, is_instancer = obj.data.shape_keys, obj.instance_type != "NONE"
    if not (keys or is_instancer or obj.modifiers):
        return None
    settings: list[Hashable] = [
        _settings(modifier)
        for modifier in obj.modifiers
        if modifier.show_viewport and not is_moving(modifier)
    ]
    if keys:
        settings.append(_mix(obj, keys, scene.frame_start))
    if is_instancer:
        settings += [
            _state(obj),
            *(_hashable(child, obj) for child in instanced_children(scene, obj)),
        ]
    if is_instancer or obj.particle_systems:
        settings.append(obj.show_instancer_for_viewport)
    return (
        (scene.frame_start, mesh_cache.of_mesh(obj.data, "state", object), *settings)
        if settings
        else None
    )


def instanced_children(scene: Scene, obj: Any) -> list[Any]:
    """What an object repeats on its vertices or faces: all below it that is not disabled."""
    if obj.instance_type not in ("VERTS", "FACES"):
        return []
    present, children = layer_of(scene).objects, obj.children_recursive
    if obj.name not in present:  # A collection instance shows it, with the rest of that collection.
        return [child for child in children if not child.hide_viewport and child.users_collection]
    return [child for child in children if not child.hide_viewport and child.name in present]


def layer_of(scene: Scene) -> Any:
    return bpy.context.view_layer if scene == bpy.context.scene else scene.view_layers[0]


@contextmanager
def staged(scene: Scene, objects: Sequence[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """A dependency graph on the scene's first frame, and the copy of each object in it."""
    stage: Any = bpy.data.scenes.new("RootPart measuring")
    copies: dict[Any, Any] = {}
    data: list[Any] = []
    try:
        stage.frame_current = scene.frame_start
        children = [child for obj in objects for child in instanced_children(scene, obj)]
        # In the order of their names, so that the same metaball is the first of its family.
        balls = [ball for obj in objects for ball in _family(scene, obj)]
        for obj in dict.fromkeys([*balls, *objects, *children]):
            copy = copies[obj] = obj.copy()
            if obj.data is not None:
                # A change to the copy would otherwise mark the user's own data as changed.
                copy.data = obj.data.copy()
                data.append(copy.data)
            copy.hide_viewport = False
            for modifier in copy.modifiers:
                modifier.show_viewport &= not is_moving(modifier)
            stage.collection.objects.link(copy)
        for child in children:
            copies[child].parent = copies.get(child.parent, child.parent)
            copies[child].matrix_parent_inverse = child.matrix_parent_inverse
        stage.view_layers[0].update()
        yield stage.view_layers[0].depsgraph, [copies[obj] for obj in objects]
    finally:
        bpy.data.batch_remove([*copies.values(), *data, stage])


def _family(scene: Scene, obj: Any) -> list[Any]:
    """The metaballs that merge with ``obj``. The first shows them all."""
    if obj.type != "META":
        return []
    stem = names.stem(obj.name)
    balls = [
        ball for ball in scene.objects if ball.type == "META" and names.stem(ball.name) == stem
    ]
    family = [ball for ball in balls if ball == obj or not ball.hide_viewport]
    return sorted(family or [obj], key=lambda ball: (len(ball.name), ball.name))


def _state(block: Any) -> Hashable:
    """A token that lasts until Blender next evaluates the block's geometry."""
    return _states.setdefault(block.session_uid, object())


def _ball(obj: Any, first: Any) -> Hashable:
    settings = (_values(struct, first) for struct in (obj.data, *obj.data.elements))
    return (_hashable(obj, first), first.matrix_world.to_scale()[:], *settings)


def _mix(obj: Any, keys: Any, frame: int) -> Hashable:
    """How the shape keys are mixed on the first frame."""
    track = fcurves.channelbag_of(keys.animation_data)
    keyed = {curve.data_path: curve.evaluate(frame) for curve in (track.playing() if track else ())}
    blocks = [
        (keyed.get(key.path_from_id("value"), key.value), key.mute, key.vertex_group)
        for key in keys.key_blocks
    ]
    pinned = obj.show_only_shape_key and obj.active_shape_key_index + 1
    return (*blocks, keys.use_relative, keyed.get("eval_time", keys.eval_time), pinned)


def _settings(modifier: Any) -> Hashable:
    owner = modifier.id_data
    is_open_ended = modifier.type in _OPEN_ENDED or getattr(modifier, "texture", None)
    return (_state(owner) if is_open_ended else None, _values(modifier, owner))


def _values(struct: Any, owner: Object) -> Hashable:
    fields = (field.identifier for field in struct.bl_rna.properties if not field.is_readonly)
    return tuple(_hashable(getattr(struct, field), owner) for field in fields)


def _hashable(value: Any, owner: Object) -> Hashable:
    if isinstance(value, Object):
        offset = np.array(owner.matrix_world.inverted_safe() @ value.matrix_world).round(4) + 0.0
        if value.type == "META":
            return (offset.tobytes(),)
        return (offset.tobytes(), value.dimensions[:], value.data and _state(value.data))
    if isinstance(value, Collection):
        return tuple(_hashable(member, owner) for member in value.all_objects)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, set):
        return frozenset(value)
    return repr(value[:] if hasattr(value, "__len__") else value)
