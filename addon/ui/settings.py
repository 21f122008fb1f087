"""The state of the interface. It lives on the window manager, so it is not saved or undone."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy import props
from bpy.types import Object, PropertyGroup

from ...core.rigging.equipping import Situation
from .. import live
from ..data.fields import Field, Record, Records, flag, integer, number, numbers
from ..read import eligibility
from . import lists


def _redraw(_settings: Any, _context: Any) -> None:
    live.redraw()


def _switch(name: str, description: str, *, default: bool = True) -> Field[bool, bool]:
    return flag(name=name, description=description, default=default, update=_redraw)


def _chosen_row(
    description: str, get: Callable[[], int], choose: Callable[[int], None]
) -> Field[int, int]:
    return integer(
        name="Row", description=description, get=lambda _: get(), set=lambda _, row: choose(row)
    )


def _rows() -> Field[Records[lists.Row], None]:
    return Field(props.CollectionProperty, type=lists.Row)


class Settings(Record):
    overlay = _switch("Overlay", "Draw assemblies and joints in the viewport")
    outlines = _switch("Outlines", "A box around each part, in its assembly's colour")
    roots = _switch("Roots", "A diamond on the root of each assembly that is free to move")
    anchors = _switch("Anchors", "A pinned cube on each anchored part")
    arrows = _switch("Tree", "An arrow from each part to those that it carries")
    inactive = _switch("Inactive Joints", "A dashed line for each joint that does nothing")
    moving_side = _switch("Moving Side", "Shade what the joint in the Joints panel would move")
    center_of_mass = _switch(
        "Centre of Mass", "A ball at the centre of mass of the active assembly"
    )
    lone_parts = _switch(
        "Lone Parts", "Also draw and list the parts that have no joint", default=False
    )

    show_impulse = _switch(
        "Impulse", "Draw what an impulse at the 3D cursor would do", default=False
    )
    impulse = numbers(
        name="Impulse",
        description="Mass times studs a second, in Roblox's axes",
        subtype="XYZ",
        default=(0, 600, -200),
        update=_redraw,
    )
    flight_time = number(
        name="Seconds",
        description="How much of the free flight to draw",
        default=0.5,
        min=0.01,
        max=10,
        update=_redraw,
    )

    situation: Field[Situation, Situation] = Field(
        props.EnumProperty,
        name="Character",
        description="What happens to the character",
        items=[
            ("TOOL", "Holds", "The character equips a tool"),
            ("ACCESSORY", "Wears", "The character puts on an accessory"),
            ("SEAT", "Sits In", "The character sits in a seat, a stock one unless you choose"),
        ],
    )
    item: Field[Object | None, Object | None] = Field(
        props.PointerProperty,
        name="Item",
        description="Any part of the tool, accessory or vehicle",
        type=Object,
        poll=lambda _, obj: obj.type in eligibility.TYPES,
    )

    assemblies = _rows()
    assembly = _chosen_row("Select this assembly", lists.ASSEMBLIES.chosen, lists.ASSEMBLIES.choose)
    branches = _rows()
    branch = _chosen_row("Select this part", lists.BRANCHES.chosen, lists.BRANCHES.choose)
    problems = _rows()
    problem = _chosen_row("Select the parts involved", lists.PROBLEMS.chosen, lists.PROBLEMS.choose)


_properties = {
    name: field.make(**field.options)
    for name, field in vars(Settings).items()
    if isinstance(field, Field)
}
_Group = type("RootPartSettings", (PropertyGroup,), {"__annotations__": _properties})


def register() -> None:
    bpy.utils.register_class(_Group)
    manager: Any = bpy.types.WindowManager
    manager.rootpart = props.PointerProperty(type=_Group)


def unregister() -> None:
    manager: Any = bpy.types.WindowManager
    del manager.rootpart
    bpy.utils.unregister_class(_Group)
