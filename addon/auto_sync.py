"""Keeping synced assemblies in sync without the Sync button.

That happens when a user sets a field, in the same undo step, and from a timer once the scene has
been still for a moment.
"""

from __future__ import annotations

import time
from contextlib import suppress

import bpy
from bpy.types import Object, Scene

from ..core.errors import RootPartError
from . import handlers, live
from .data import transaction
from .data.block_records import CollectionData
from .data.fields import set_quietly
from .data.stored import check_versions, part_data, scene_data
from .read.reading import Reading, read
from .read.scope import Scope
from .sync import store_growth
from .sync.synchronise import is_behind, resync


def part_changed(obj: Object) -> None:
    """A field that the root rule reads was set. Sync again if that has changed the forest."""
    if transaction.is_open():
        return
    scene = bpy.context.scene
    assert scene is not None
    is_jointed, near = part_data(obj).is_jointed, None
    analysis = live.if_fresh(scene)
    if analysis is not None and (part := analysis.part_of.get(obj.session_uid)) is not None:
        before = analysis.forest.joint
        analysis.reread_part(part, obj)
        if before is analysis.forest.joint or before == analysis.forest.joint:
            return
        near = Scope.joined_to(analysis.reading, part) if is_jointed else None
    if not is_jointed:
        return
    if near is None:
        _resync_scene(scene)
    else:
        with suppress(RootPartError):  # As in `_resync_scene`.
            resync(scene, near)


def scene_changed() -> None:
    """A field was set that can change any part of the forest."""
    scene = bpy.context.scene
    if scene is not None and not transaction.is_open():
        live.invalidate()
        if scene_data(scene).last_order or any(part_data(obj).is_jointed for obj in scene.objects):
            _resync_scene(scene)


def hip_height_changed(data: CollectionData) -> None:
    """The new value is for the model as it is now, however much that has grown."""
    if not transaction.is_open() and bpy.context.scene:
        value = data.hip_height
        _settle_growth(bpy.context.scene)
        set_quietly(data, CollectionData.hip_height, value)


def tick() -> float | None:
    """The timer: sync what edits have left behind, then answer what drawing has asked `live` for.

    It returns the seconds after which to try again, if the scene has not come to rest.
    """
    scene, layer = bpy.context.scene, bpy.context.view_layer
    assert scene is not None and layer is not None
    if live.is_settling():
        return live.SETTLE_SECONDS
    was_stale = live.if_fresh(scene) is None
    questions = live.take_questions()
    reading = live.current(scene).reading
    if was_stale and _needs_resync(reading):
        _resync_scene(scene)
        layer.update()  # Now, or what Sync leaves alone would be tried for ever.
    elif reading.part_index.growths:
        _settle_growth(scene)
    live.answer(scene, questions)
    return None


def _start_timer() -> None:
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


def _needs_resync(reading: Reading) -> bool:
    # Sync may have to lay bones out, which would take the user out of Edit Mode.
    return not bpy.context.mode.startswith("EDIT") and is_behind(reading)


def _resync_scene(scene: Scene) -> None:
    try:
        handlers.catch_up(scene)
        started = time.perf_counter()
        outcome = resync(scene)
    except RootPartError:
        live.invalidate()  # A field cannot report. The Sync button will.
    else:
        # Its forest is right, which spares a script that sets many fields a reading for each.
        # The hierarchy in it is not, but Blender's next update marks it stale.
        live.keep(scene, outcome.reading, started)


def _settle_growth(scene: Scene) -> None:
    """Store what scaling has done to offsets, so that the fields which show them are right."""
    with suppress(RootPartError), transaction.transaction() as changes:
        check_versions(scene.objects)
        store_growth.settle(changes, read(scene, lean=True))
    live.invalidate()


def register() -> None:
    live.question_listeners.append(_start_timer)


def unregister() -> None:
    live.question_listeners.remove(_start_timer)
    if bpy.app.timers.is_registered(tick):
        bpy.app.timers.unregister(tick)
