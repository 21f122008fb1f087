"""Blender's handlers: after each update they run `upkeep`, and tell the caches what has changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from . import live
from .data import mesh_cache, packed_files, transaction, uids
from .data.stored import check_versions
from .meshes import staging
from .upkeep import follow_edits

_SHAPES = frozenset({"MESH", "CURVE", "META"})
_WATCHED = ("OBJECT", "COLLECTION", "ACTION", "ARMATURE", "MATERIAL", *_SHAPES)


@dataclass
class _State:
    #: Any object may have changed unseen, as on loading or undoing.
    has_missed_edits: bool = True


_state = _State()


def catch_up(scene: Scene) -> None:
    """Follow every edit so far. Raises `RootPartError` if a newer release has stored anything."""
    if bpy.context.view_layer:
        bpy.context.view_layer.update()
    check_versions([scene, *scene.objects, *bpy.data.collections])
    if _state.has_missed_edits:
        _follow_edits(scene)


def _follow_edits(scene: Scene, objects: list[Object] | None = None) -> None:
    if _state.has_missed_edits:
        objects, _state.has_missed_edits = None, False
    follow_edits.catch_up(scene, objects)


@persistent  # type: ignore[untyped-decorator]
def _on_update(scene: Scene, graph: Depsgraph) -> None:
    if scene != bpy.context.scene:
        return
    changed = {kind for kind in _WATCHED if graph.id_type_updated(kind)}  # type: ignore[arg-type]
    updates: list[Any] = graph.updates.values() if changed else []
    staging.notice(updates)
    for update in updates if changed & _SHAPES else ():
        if not isinstance(update.id, Object):
            mesh_cache.forget(update.id.original)
    if not changed:
        live.view_changed()
    if not changed or transaction.is_open():
        return

    updates = [update for update in updates if isinstance(update.id, Object)]
    is_move = all(
        update.is_updated_transform and not update.is_updated_geometry
        for update in updates[: live.FEW_MOVES]
    )
    objects: list[Object] = [update.id.original for update in updates]
    moves = None
    if len(objects) < live.FEW_MOVES:
        moves = {obj.session_uid: obj.matrix_world.copy() for obj in objects}
    # Apply also rewrites hidden children, of which the graph says nothing.
    is_reshaped = changed & _SHAPES and bpy.context.mode == "OBJECT"
    _follow_edits(scene, None if is_reshaped else objects)
    if "COLLECTION" in changed or not (updates and is_move):
        live.invalidate(live.SETTLE_SECONDS)
    else:
        live.objects_moved(moves)


@persistent  # type: ignore[untyped-decorator]
def _on_frame(scene: Scene, _: Depsgraph) -> None:
    live.objects_moved()


@persistent  # type: ignore[untyped-decorator]
def _on_new_data(*_: object) -> None:
    live.forget()
    mesh_cache.forget()
    _state.has_missed_edits = True


@persistent  # type: ignore[untyped-decorator]
def _on_load(*_: object) -> None:
    if scene := bpy.context.scene:
        _follow_edits(scene)


@persistent  # type: ignore[untyped-decorator]
def _on_save(*_: object) -> None:
    packed_files.drop_unused()
    with transaction.transaction() as changes:
        uids.give_all(changes)


def _handlers() -> list[tuple[Any, Any]]:
    events = bpy.app.handlers
    return [
        (events.depsgraph_update_post, _on_update),
        (events.frame_change_post, _on_frame),
        (events.load_pre, _on_new_data),
        (events.save_pre, _on_save),
        (events.load_post, _on_load),
        (events.undo_post, _on_new_data),
        (events.redo_post, _on_new_data),
    ]


def register() -> None:
    for event, handler in _handlers():
        event.append(handler)


def unregister() -> None:
    for event, handler in _handlers():
        event.remove(handler)
    _on_new_data()
