"""The armature, and the settings that an action is exported with."""

from typing import Any

from ... import views
from ...data.stored import action_data
from ..widgets import Sidebar


class ROOTPART_PT_animation(Sidebar):
    bl_label = "Animation"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        view, row = views.active(context), layout.row(align=True)
        is_built = bool(view and view.has_armature)
        row.operator(
            "rootpart.build_armature",
            text="Rebuild Armature" if is_built else "Build Armature",
            icon="ARMATURE_DATA",
        )
        if is_built:
            row.operator("rootpart.remove_armature", text="", icon="X")
        column = layout.column(align=True)
        column.operator("rootpart.import_animation", text="Import", icon="IMPORT")
        column.operator("rootpart.load_animations")
        column.operator("rootpart.apply_action")

        obj = context.view_layer.objects.active
        animation = obj and obj.animation_data
        if animation and animation.action:
            layout.prop(animation, "action")
            layout.prop(action_data(animation.action), "priority")
            layout.prop(action_data(animation.action), "loop")
        layout.operator("rootpart.export_animation", text="Export", icon="EXPORT")


CLASSES = (ROOTPART_PT_animation,)
