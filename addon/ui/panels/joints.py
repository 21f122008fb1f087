"""The active part's joints, the rigging tools, and what a tool or a seat would do."""

from typing import Any

from ....core.model.classes import MOTORS
from ... import live, views
from ...data.stored import collection_data, handle_data
from ...views import JointView, PartView
from ..widgets import (
    MOTOR_ICON,
    AboutPart,
    Sidebar,
    grip,
    labelled,
    more,
    paragraph,
    part_button,
    settings_of,
)


def _icon(joint: JointView) -> str:
    if not joint.is_active:
        return "UNLINKED"
    return MOTOR_ICON if joint.class_name in MOTORS else "LINKED"


class ROOTPART_PT_joints(AboutPart):
    bl_label = "Joints"

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        active = context.view_layer.objects.active
        if handle_data(active).handle_of:
            row = layout.row(align=True)
            row.operator("rootpart.apply_pivot", icon="CHECKMARK")
            row.operator("rootpart.apply_pivot", text="Cancel", icon="X").cancel = True
            return
        joint = view.joint
        if joint is None:
            layout.label(text="It has no joint")
            return

        def button(place: Any, name: str, **look: Any) -> Any:
            properties = place.operator(f"rootpart.{name}", **look)
            properties.joint = joint.position
            return properties

        column = layout.column(align=True)
        for listed in view.joints:
            look = {
                "icon": _icon(listed),
                "depress": listed.position == joint.position,
                "translate": False,
            }
            column.operator("rootpart.pick_joint", text=listed.name, **look).joint = listed.position
        more(column, view.joint_count - len(view.joints))

        paragraph(context, layout, joint.effect, "NONE" if joint.is_active else "ERROR")
        if joint.gap:
            paragraph(context, layout, f"It will snap by {joint.gap}.", "ERROR")
            button(layout, "snap_joint")
        column = layout.column(align=True)
        row = labelled(column, "Class")
        row.operator_menu_enum(
            "rootpart.change_class", "kind", text=joint.class_name
        ).joint = joint.position
        check = "CHECKBOX_HLT" if joint.enabled else "CHECKBOX_DEHLT"
        button(row, "enable_joint", text="", icon=check).enabled = not joint.enabled
        button(row, "remove_joint", text="", icon="X")
        for side, name in enumerate(joint.ends):
            row = labelled(column, f"Part{side}")
            if name is None:
                row.label(text="Not in this scene")
            else:
                part_button(row, name)
        button(labelled(column, ""), "swap_ends", icon="UV_SYNC_SELECT")
        row = labelled(layout, "Pivot")
        row.operator_menu_enum("rootpart.set_pivot", "to", text="Set").joint = joint.position
        button(row, "edit_pivot", text="Edit")


class ROOTPART_PT_frames(AboutPart):
    bl_label = "C0 and C1"
    bl_parent_id = "ROOTPART_PT_joints"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        layout.enabled = view.joint is not None
        for name in ("c0_position", "c0_orientation", "c1_position", "c1_orientation"):
            layout.prop(context.view_layer.objects.active.rootpart_fields, name)


class ROOTPART_PT_tools(Sidebar):
    bl_label = "Tools"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def fill(self, context: Any, layout: Any) -> None:
        column = layout.column(align=True)
        column.operator_menu_enum("rootpart.join", "kind", icon="LINKED")
        for name in ("weld_touching", "mirror_joints", "point_motors"):
            column.operator(f"rootpart.{name}")
        column = layout.column(align=True)
        column.operator_menu_enum("rootpart.select", "what", icon="RESTRICT_SELECT_OFF")
        for name in ("make_root", "add_proxy", "reset_pose"):
            column.operator(f"rootpart.{name}")
        column = layout.column(align=True)
        column.operator_menu_enum("rootpart.rig_as", "kind", icon="OUTLINER_OB_ARMATURE")
        for name in ("convert_armature", "convert_motion", "use_meshes"):
            column.operator(f"rootpart.{name}")


class ROOTPART_PT_what_if(AboutPart):
    bl_label = "What If"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        settings = settings_of(context.window_manager)
        layout.prop(settings, "situation")
        layout.prop(settings, "item")
        item = settings.item
        arguments = (views.active_uid(context), settings.situation, item.session_uid if item else 0)
        preview = live.derived(context.scene, views.preview, *arguments)
        if isinstance(preview, str):
            paragraph(context, layout, preview).active = False
        elif preview:
            paragraph(
                context, layout.box(), preview.text, "CHECKMARK" if preview.is_kept else "ERROR"
            )
        if item and settings.situation == "TOOL":
            labelled(layout, "").operator_menu_enum("rootpart.equip", "kind").tool = item.name
            for collection in item.users_collection:
                if collection_data(collection).class_name == "Tool":
                    grip(layout, collection)


CLASSES = (ROOTPART_PT_joints, ROOTPART_PT_frames, ROOTPART_PT_tools, ROOTPART_PT_what_if)
