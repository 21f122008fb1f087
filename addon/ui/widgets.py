"""What the panels have in common."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

from bpy.types import Panel

from .. import views
from ..views import PartView

if TYPE_CHECKING:
    from .settings import Settings

MOTOR_ICON = "DRIVER_ROTATIONAL_DIFFERENCE"
#: Pixels, at an interface scale of one.
_LETTER_WIDTH = 5.9
_MARGINS = 56


class Sidebar(Panel):
    """Subclasses write `fill`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "RootPart"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        self.fill(context, layout)

    def fill(self, context: Any, layout: Any) -> None:
        raise NotImplementedError


class AboutPart(Sidebar):
    """A panel that is empty unless a part is active. Subclasses write `describe`."""

    def fill(self, context: Any, layout: Any) -> None:
        if view := views.active(context):
            self.describe(context, layout, view)
        else:
            layout.label(text="No part is active")

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        raise NotImplementedError


def paragraph(context: Any, layout: Any, text: str, icon: str = "NONE") -> Any:
    """A label that wraps."""
    pixels = context.region.width / (context.preferences.system.ui_scale or 1) - _MARGINS
    width = max(16, int((pixels - 20 * (icon != "NONE")) / _LETTER_WIDTH))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, width)):
        column.label(
            text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False
        )
    return column


def labelled(layout: Any, label: str) -> Any:
    """The place for a value that is not a property, in line with those that are."""
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row(align=True)


def part_button(layout: Any, name: str, icon: str = "NONE", *, emboss: bool = True) -> None:
    """An object's name, which selects it when clicked."""
    if not emboss:
        layout = layout.row()
        layout.alignment = "LEFT"
    layout.operator(
        "rootpart.pick", text=name, icon=icon, emboss=emboss, translate=False
    ).name = name


def grip(layout: Any, tool: Any) -> None:
    layout.prop(tool.rootpart_fields, "grip_position")
    layout.prop(tool.rootpart_fields, "grip_orientation")


def more(layout: Any, count: int) -> None:
    if count > 0:
        layout.label(text=f"and {count:,} more")


def settings_of(manager: Any) -> Settings:
    settings: Settings = manager.rootpart
    return settings
