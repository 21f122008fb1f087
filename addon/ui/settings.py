"""The state of the interface. It lives on the window manager, so it is not saved or undone."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
)
from bpy.types import Object, PropertyGroup

from .. import live
from ..read import eligibility
from . import lists


def _redraw(_settings: Any, _context: Any) -> None:
    live.redraw()


def _switch(name: str, description: str, *, default: bool = True) -> Any:
    return BoolProperty(name=name, description=description, default=default, update=_redraw)


def _chosen_row(description: str, get: Callable[[], int], choose: Callable[[int], None]) -> Any:
    return IntProperty(
        name="Row", description=description, get=lambda _: get(), set=lambda _, row: choose(row)
    )


class Settings(PropertyGroup):
    overlay: _switch("Overlay", "Draw assemblies and joints in the viewport")
    outlines: _switch("Outlines", "A box around each part, in its assembly's colour")
    roots: _switch("Roots", "A diamond on the root of each assembly that is free to move")
    anchors: _switch("Anchors", "A pinned cube on each anchored part")
    arrows: _switch("Tree", "An arrow from each part to those that it carries")
    inactive: _switch("Inactive Joints", "A dashed line for each joint that does nothing")
    moving_side: _switch("Moving Side", "Shade what the joint in the Joints panel would move")
    center_of_mass: _switch("Centre of Mass", "A ball at the centre of mass of the active assembly")
    lone_parts: _switch(
        "Lone Parts", "Also draw and list the parts that have no joint", default=False
    )

    show_impulse: _switch(
        "Impulse", "Draw what an impulse at the 3D cursor would do", default=False
    )
    impulse: FloatVectorProperty(
        name="Impulse",
        description="Mass times studs a second, in Roblox's axes",
        subtype="XYZ",
        default=(0, 600, -200),
        update=_redraw,
    )
    flight_time: FloatProperty(
        name="Seconds",
        description="How much of the free flight to draw",
        default=0.5,
        min=0.01,
        max=10,
        update=_redraw,
    )

    situation: EnumProperty(
        name="Character",
        description="What happens to the character",
        items=[
            ("TOOL", "Holds", "The character equips a tool"),
            ("ACCESSORY", "Wears", "The character puts on an accessory"),
            ("SEAT", "Sits In", "The character sits in a seat, a stock one unless you choose"),
        ],
    )
    item: PointerProperty(
        name="Item",
        description="Any part of the tool, accessory or vehicle",
        type=Object,
        poll=lambda _, obj: obj.type in eligibility.TYPES,
    )

    assemblies: CollectionProperty(type=lists.Row)
    assembly: _chosen_row("Select this assembly", lists.ASSEMBLIES.chosen, lists.ASSEMBLIES.choose)
    branches: CollectionProperty(type=lists.Row)
    branch: _chosen_row("Select this part", lists.BRANCHES.chosen, lists.BRANCHES.choose)
    problems: CollectionProperty(type=lists.Row)
    problem: _chosen_row("Select the parts involved", lists.PROBLEMS.chosen, lists.PROBLEMS.choose)


def register() -> None:
    bpy.utils.register_class(Settings)
    manager: Any = bpy.types.WindowManager
    manager.rootpart = PointerProperty(type=Settings)


def unregister() -> None:
    manager: Any = bpy.types.WindowManager
    del manager.rootpart
    bpy.utils.unregister_class(Settings)
