"""The analysis that panels and the overlay draw, kept current as the scene changes.

Drawing never computes. It asks for what is cached, and a timer fills in whatever was missing and
asks for a redraw. Operators that change the scene do not use the cache: they read it afresh.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Object, Scene

from ..core.assemblies.forest import Forest
from ..core.assemblies.incremental import with_part
from ..core.errors import RootPartError
from .data import mesh_cache, packed_files, transaction
from .data.block_records import CollectionData
from .data.fields import set_quietly
from .data.stored import check_versions, part_data, scene_data
from .meshes import staging
from .read import parts, vicinity
from .read.reading import Reading, read
from .sync import store_records
from .sync.synchronise import is_behind, resync
from .upkeep import follow_edits

T = TypeVar("T")

_SHAPES = frozenset({"MESH", "CURVE", "META"})
_WATCHED = ("OBJECT", "COLLECTION", "ACTION", "ARMATURE", "MATERIAL", *_SHAPES)
_SETTLE_SECONDS = 0.1
#: The overlay follows up to this many moved objects one by one.
_FEW = 64


@dataclass(eq=False)
class Analysis:
    scene_uid: int
    #: Only for `derived` functions. Its objects may be gone by the time anything is drawn.
    reading: Reading
    #: The part of each object, by `session_uid`.
    part_of: dict[int, int]
    #: Seconds that reading took, which is how long a refresh holds up the interface.
    cost: float
    is_stale: bool = False
    answers: dict[tuple[Any, ...], Any] = field(default_factory=dict)

    @property
    def forest(self) -> Forest:
        return self.reading.forest


@dataclass
class _State:
    analysis: Analysis | None = None
    #: The world matrix of each object that has moved, by `session_uid`. None if any may have.
    moves: dict[int, Any] | None = None
    #: Any object may have changed unseen, as on loading or undoing.
    is_behind: bool = True
    due: float = 0.0
    wanted: set[tuple[Any, ...]] = field(default_factory=set)
    #: The last answer of each `derived` function, shown until the next is ready.
    shown: dict[Hashable, tuple[tuple[Any, ...], Any]] = field(default_factory=dict)


_state = _State()
_view_dependent: set[Callable[..., object]] = set()


def current(scene: Scene) -> Analysis:
    """The analysis of ``scene``, made again if it is out of date. Not for drawing code."""
    analysis = _state.analysis
    if analysis is None or analysis.is_stale or analysis.scene_uid != scene.session_uid:
        started = time.perf_counter()
        analysis = _keep(scene, read(scene), started)
    return analysis


def derived(scene: Scene, function: Callable[..., T], *arguments: Hashable) -> T | None:
    """``function(analysis, *arguments)`` from the cache: a moment old if need be, or else None.

    The answer must hold no Blender data.
    """
    key = (function, *arguments)
    analysis = _state.analysis
    if analysis is not None and analysis.scene_uid != scene.session_uid:
        forget()
    elif analysis is not None and key in analysis.answers:
        _state.shown[function] = (key, analysis.answers[key])
        if not analysis.is_stale:
            return analysis.answers[key]  # type: ignore[no-any-return]
    _state.wanted.add(key)
    if not bpy.app.timers.is_registered(refresh):
        bpy.app.timers.register(refresh)
    last_key, answer = _state.shown.get(function, (None, None))
    return answer if last_key == key else None


def expire(function: Callable[..., object]) -> None:
    """Have the answers of one `derived` function worked out again."""
    answers = _state.analysis.answers if _state.analysis else {}
    for key in [key for key in answers if key[0] == function]:
        del answers[key]


def depends_on_view(function: Callable[..., object]) -> None:
    """Note a `derived` function whose answer changes with what is hidden or selected."""
    _view_dependent.add(function)


def take_moves() -> dict[int, Any] | None:
    """`_State.moves` since this was last called."""
    moves, _state.moves = _state.moves, {}
    return moves


def refresh() -> float | None:
    """Work out what drawing has asked for. As a timer, it waits for the scene to settle."""
    context: Any = bpy.context
    is_fresh = _state.analysis is not None and not _state.analysis.is_stale
    if not is_fresh and _state.analysis is not None:
        if time.monotonic() < _state.due or _is_busy(context):
            return _SETTLE_SECONDS
    wanted, _state.wanted = _state.wanted, set()
    analysis = current(context.scene)
    if not is_fresh and _needs_resync(analysis.reading):
        _resync(context.scene)
        context.view_layer.update()  # Now, or what Sync leaves alone would be tried for ever.
        analysis = current(context.scene)
    elif analysis.reading.part_index.growths:
        settle(context.scene)
        analysis = current(context.scene)
    for key in wanted:
        function, *arguments = key
        analysis.answers[key] = None  # So that one which fails is not tried on every redraw.
        analysis.answers[key] = function(analysis, *arguments)
    redraw()
    return None


def catch_up(scene: Scene) -> None:
    """Follow every edit so far. Raises `RootPartError` if a newer release has stored anything."""
    if bpy.context.view_layer:
        bpy.context.view_layer.update()
    check_versions([scene, *scene.objects, *bpy.data.collections])
    if _state.is_behind:
        _keep_up(scene)


def settle(scene: Scene) -> None:
    """Store what scaling has done to offsets, so that the fields which show them are right."""
    with suppress(RootPartError), transaction.transaction() as changes:
        check_versions(scene.objects)
        store_records.settle(changes, read(scene, lean=True))
    invalidate()


def hip_height_changed(data: Any) -> None:
    """The new value is for the model as it is now, however much that has grown."""
    if not transaction.is_open() and bpy.context.scene:
        value = data.hip_height
        settle(bpy.context.scene)
        set_quietly(data, CollectionData.hip_height, value)


def part_changed(obj: Object) -> None:
    """A property that the root rule reads was set. Re-sync, in the same undo step, if need be."""
    if transaction.is_open():
        return
    scene, analysis = bpy.context.scene, _state.analysis
    assert scene is not None
    index = None
    if analysis and not analysis.is_stale and analysis.scene_uid == scene.session_uid:
        index = analysis.part_of.get(obj.session_uid)
    if analysis is not None and index is not None:
        before = analysis.forest
        analysis.reading.forest = after = with_part(
            before, index, parts.reread(obj, before.model.parts[index])
        )
        analysis.reading.model = after.model
        analysis.answers.clear()
        if before.joint is after.joint or before.joint == after.joint:
            return
        if part_data(obj).is_jointed and (near := vicinity.of(analysis.reading, index)):
            with suppress(RootPartError):  # As in `_resync`.
                resync(scene, near)
            return
    if part_data(obj).is_jointed:
        _resync(scene)


def scene_changed() -> None:
    """A property was set that can change any part of the forest."""
    scene = bpy.context.scene
    if scene is not None and not transaction.is_open():
        invalidate()
        if scene_data(scene).last_order or any(part_data(obj).is_jointed for obj in scene.objects):
            _resync(scene)


def invalidate(delay: float = 0.0, moves: dict[int, Any] | None = None) -> None:
    is_known = moves is not None and _state.moves is not None and len(_state.moves) < _FEW
    _state.moves = (_state.moves or {}) | (moves or {}) if is_known else None
    _state.due = time.monotonic() + delay
    if _state.analysis is not None:
        _state.analysis.is_stale = True


def forget() -> None:
    _state.analysis = _state.moves = None
    _state.shown.clear()
    _state.wanted.clear()


def redraw() -> None:
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            if area.type in ("VIEW_3D", "PROPERTIES"):
                area.tag_redraw()


def _keep(scene: Scene, reading: Reading, started: float) -> Analysis:
    part_of = {obj.session_uid: part for obj, part in reading.part_index.part_of.items()}
    _ = reading.forest.joints_at  # Solved now, so that the cost is known.
    _state.analysis = Analysis(scene.session_uid, reading, part_of, time.perf_counter() - started)
    return _state.analysis


def _keep_up(scene: Scene, objects: list[Object] | None = None) -> None:
    objects, _state.is_behind = None if _state.is_behind else objects, False
    follow_edits.catch_up(scene, objects)


def _resync(scene: Scene) -> None:
    try:
        catch_up(scene)
        started = time.perf_counter()
        outcome = resync(scene)
    except RootPartError:
        invalidate()  # A property cannot report. The Sync button will.
    else:
        # Its forest is right, which spares a script that sets many properties a read for each.
        # The hierarchy in it is not, but Blender's next update marks it stale.
        _keep(scene, outcome.reading, started)


def _needs_resync(reading: Reading) -> bool:
    # Sync may have to lay bones out, which would take the user out of Edit Mode.
    return not bpy.context.mode.startswith("EDIT") and is_behind(reading)


def _is_busy(context: Any) -> bool:
    """Whether the user is dragging something, or playing the animation."""
    return any(
        window.screen.is_animation_playing
        or any(operator.bl_idname.startswith("TRANSFORM_OT") for operator in window.modal_operators)
        for window in context.window_manager.windows
    )


def _after_motion(moves: dict[int, Any] | None = None) -> None:
    # A move seldom changes the forest, so the larger the scene, the longer its refresh may wait.
    invalidate(max(_SETTLE_SECONDS, 10 * _state.analysis.cost) if _state.analysis else 0, moves)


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
        for function in _view_dependent:
            expire(function)
    if not changed or transaction.is_open():
        return

    updates = [own for own in updates if isinstance(own.id, Object)]
    is_move = all(
        own.is_updated_transform and not own.is_updated_geometry for own in updates[:_FEW]
    )
    objects: list[Any] = [own.id.original for own in updates]
    moves = (
        {obj.session_uid: obj.matrix_world.copy() for obj in objects}
        if len(objects) < _FEW
        else None
    )
    # Apply also rewrites hidden children, of which the graph says nothing.
    is_reshaped = changed & _SHAPES and bpy.context.mode == "OBJECT"
    _keep_up(scene, None if is_reshaped else objects)
    if "COLLECTION" in changed or not (updates and is_move):
        invalidate(_SETTLE_SECONDS)
    else:
        _after_motion(moves)


@persistent  # type: ignore[untyped-decorator]
def _on_frame(scene: Scene, _: Depsgraph) -> None:
    _after_motion()


@persistent  # type: ignore[untyped-decorator]
def _on_new_data(*_: object) -> None:
    forget()
    mesh_cache.forget()
    _state.is_behind = True


@persistent  # type: ignore[untyped-decorator]
def _on_load(*_: object) -> None:
    if scene := bpy.context.scene:
        _keep_up(scene)


@persistent  # type: ignore[untyped-decorator]
def _on_save(*_: object) -> None:
    packed_files.drop_unused()


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.depsgraph_update_post, _on_update),
        (handlers.frame_change_post, _on_frame),
        (handlers.load_pre, _on_new_data),
        (handlers.save_pre, _on_save),
        (handlers.load_post, _on_load),
        (handlers.undo_post, _on_new_data),
        (handlers.redo_post, _on_new_data),
    ]


def register() -> None:
    for event, handler in _handlers():
        event.append(handler)


def unregister() -> None:
    for event, handler in _handlers():
        event.remove(handler)
    if bpy.app.timers.is_registered(refresh):
        bpy.app.timers.unregister(refresh)
    _on_new_data()
