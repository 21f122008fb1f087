"""The scene as a whole: its assemblies, its problems, the overlay, and collections' Roblox side."""

from typing import Any

from bpy.types import Panel

from ....core.model.classes import ACCESSORIES, MODELS, TOOLS
from ... import views
from ...data.stored import collection_data, scene_data
from .. import lists
from ..widgets import Sidebar, grip, paragraph, settings_of


class ROOTPART_PT_assemblies(Sidebar):
    bl_label = "Assemblies"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        lists.ASSEMBLIES.draw(
            context, layout, "assembly", settings_of(context.window_manager).lone_parts, rows=3
        )
        lists.BRANCHES.draw(context, layout, "branch", views.active_uid(context), rows=8)


class ROOTPART_PT_problems(Sidebar):
    bl_label = "Problems"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        lists.PROBLEMS.draw(context, layout, "problem", rows=3)
        entries = lists.PROBLEMS.entries
        finding = entries[lists.PROBLEMS.chosen()].finding if entries else None
        if finding is None:
            layout.label(text="None found", icon="CHECKMARK")
            return
        paragraph(context, layout, finding.message)
        paragraph(context, layout, f"Fix: {finding.fix}")
        if finding.edits or finding.command:
            properties = layout.operator("rootpart.fix", icon="CHECKMARK")
            properties.rule, properties.path = finding.rule, finding.path


class ROOTPART_PT_overlay(Sidebar):
    bl_label = "Overlay"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(settings_of(context.window_manager), "overlay", text="")

    def fill(self, context: Any, layout: Any) -> None:
        settings, column = settings_of(context.window_manager), layout.column(heading="Show")
        column.active = settings.overlay
        for name in (
            "outlines",
            "roots",
            "anchors",
            "arrows",
            "inactive",
            "moving_side",
            "center_of_mass",
            "lone_parts",
        ):
            column.prop(settings, name)


class ROOTPART_PT_scene(Sidebar):
    bl_label = "Scene"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        layout.prop(scene_data(context.scene), "studs_per_unit")
        layout.prop(scene_data(context.scene), "as_saved")
        row = layout.row(align=True)
        row.operator("rootpart.import_file", text="Import", icon="IMPORT")
        row.operator("rootpart.export_file", text="Export", icon="EXPORT")


class ROOTPART_PT_collection(Panel):
    bl_label = "Roblox"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "collection"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        data = collection_data(context.collection)
        layout.prop(data, "class_name")
        if data.class_name:
            layout.prop(data, "roblox_name")
        if data.class_name in TOOLS | ACCESSORIES:
            grip(layout, context.collection)
        elif data.class_name in MODELS:
            layout.prop(data, "primary_part")
            layout.prop(data, "rig")
            if data.rig in ("R6", "R15"):
                layout.prop(data, "hip_height")


CLASSES = (
    ROOTPART_PT_assemblies,
    ROOTPART_PT_problems,
    ROOTPART_PT_overlay,
    ROOTPART_PT_scene,
    ROOTPART_PT_collection,
)
