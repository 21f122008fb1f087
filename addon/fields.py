"""Size, C0, C1 and Grip as Blender properties, under `rootpart_fields`.

They store nothing. Each reads its value from the analysis, and setting one edits the scene.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bpy
from bpy.props import FloatVectorProperty, PointerProperty
from bpy.types import PropertyGroup

from ..core.cframe import IDENTITY, CFrame
from ..core.errors import RootPartError
from ..core.model.sizes import MAX_SIDE, MIN_SIDE
from ..core.rigging import equipping, joining
from ..core.rigging.edits import Edit, SetGrip
from . import live, views
from .data.stored import cframe_in, collection_data, part_data
from .objects import selection
from .read.reading import Reading, read
from .rigging import apply_edits


def _view(group: Any) -> views.PartView | None:
    scene, obj = bpy.context.scene, group.id_data
    assert scene is not None
    arguments = (selection.part_object(obj).session_uid, selection.chosen_joint(obj))
    if bpy.app.background:
        return views.part_view(live.current(scene), *arguments)
    return live.derived(scene, views.part_view, *arguments)


def _edit(make: Callable[[Reading], list[Edit]]) -> None:
    context: Any = bpy.context
    context.view_layer.update()
    reading = read(context.scene)
    try:
        apply_edits.apply(reading, make(reading))
    except RootPartError as error:
        # A property has no other way to report, and without a window it has only the console.
        if bpy.app.background:
            raise
        text = str(error)
        with suppress(RuntimeError):
            context.window_manager.popup_menu(
                lambda menu, _: menu.layout.label(text=text), icon="ERROR"
            )
    finally:
        live.invalidate()


def _get_size(group: Any) -> Any:
    view = _view(group)
    return view.size if view else part_data(group.id_data).known_size[:]


def _set_size(group: Any, size: Any) -> None:
    def edits(reading: Reading) -> list[Edit]:
        part = reading.part_index.part_of.get(selection.part_object(group.id_data))
        return [] if part is None else joining.resized(reading.forest, part, tuple(size))

    _edit(edits)


def _frame_property(
    label: str,
    get: Callable[[Any], CFrame],
    put: Callable[[Any, Callable[[CFrame], CFrame]], None],
    *,
    is_rotation: bool,
) -> Any:
    aspect = "Orientation" if is_rotation else "Position"

    def set_value(group: Any, value: Any) -> None:
        put(
            group,
            lambda old: (
                CFrame.from_orientation(*value).at(old.position)
                if is_rotation
                else old.at(tuple(value))
            ),
        )

    return FloatVectorProperty(
        name="Orientation" if is_rotation else label,
        description=f"The {aspect} of {label}, in Roblox's axes",
        subtype="EULER" if is_rotation else "XYZ",
        precision=3,
        options=set(),
        get=lambda group: get(group).orientation if is_rotation else get(group).position,
        set=set_value,
    )


def _joint_property(field: str, *, is_rotation: bool) -> Any:
    def get(group: Any) -> CFrame:
        view = _view(group)
        frame: CFrame = getattr(view.joint, field) if view and view.joint else IDENTITY
        return frame

    def put(group: Any, change: Callable[[CFrame], CFrame]) -> None:
        def edits(reading: Reading) -> list[Edit]:
            part = reading.part_index.part_of.get(selection.part_object(group.id_data))
            if part is None:
                return []
            index = selection.joint_of(reading.forest, part, selection.chosen_joint(group.id_data))
            if index is None:
                return []
            joint: Any = reading.model.joints[index]
            return joining.reframed(
                reading.forest, index, joint._replace(**{field: change(getattr(joint, field))})
            )

        _edit(edits)

    return _frame_property(field.upper(), get, put, is_rotation=is_rotation)


def _get_grip(group: Any) -> CFrame:
    return cframe_in(collection_data(group.id_data).grip)


def _put_grip(group: Any, change: Callable[[CFrame], CFrame]) -> None:
    def edits(reading: Reading) -> list[Edit]:
        if group.id_data not in reading.collections:
            return []
        tool = reading.collections.index(group.id_data)
        grip = change(reading.model.containers[tool].grip)
        return [SetGrip(tool, grip), *equipping.regripped(reading.forest, tool, grip)]

    _edit(edits)


class PartFields(PropertyGroup):
    size: FloatVectorProperty(
        name="Size",
        description="In studs and Roblox's axes. Changing it resizes this part alone",
        subtype="XYZ",
        min=MIN_SIDE,
        max=MAX_SIDE,
        precision=3,
        options=set(),
        get=_get_size,
        set=_set_size,
    )
    c0_position: _joint_property("c0", is_rotation=False)
    c0_orientation: _joint_property("c0", is_rotation=True)
    c1_position: _joint_property("c1", is_rotation=False)
    c1_orientation: _joint_property("c1", is_rotation=True)


class ToolFields(PropertyGroup):
    grip_position: _frame_property("Grip", _get_grip, _put_grip, is_rotation=False)
    grip_orientation: _frame_property("Grip", _get_grip, _put_grip, is_rotation=True)


_OWNERS: dict[Any, Any] = {bpy.types.Object: PartFields, bpy.types.Collection: ToolFields}


def register() -> None:
    for owner, group in _OWNERS.items():
        bpy.utils.register_class(group)
        owner.rootpart_fields = PointerProperty(type=group)


def unregister() -> None:
    for owner, group in _OWNERS.items():
        del owner.rootpart_fields
        bpy.utils.unregister_class(group)
