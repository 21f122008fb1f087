"""The active part: its root and why, the ranking, and its properties."""

from typing import Any

from ....core.model.classes import PARTS
from ....core.wording import counted
from ... import views
from ...data.stored import is_editable, part_data, scene_data
from ...objects import selection
from ...read import eligibility
from ...views import PartView
from ..widgets import AboutPart, Sidebar, labelled, more, paragraph, part_button


def _part(context: Any) -> Any:
    return selection.part_object(context.view_layer.objects.active)


class ROOTPART_PT_root(Sidebar):
    bl_label = "Root"

    def fill(self, context: Any, layout: Any) -> None:
        row = layout.row(align=True)
        row.operator("rootpart.sync", icon="FILE_REFRESH")
        row.operator("rootpart.restore", icon="LOOP_BACK")
        obj, view = _part(context), views.active(context)
        if obj is None or obj.type not in eligibility.TYPES:
            layout.label(text="Select a mesh, or start from a rig:")
            layout.row(align=True).operator_enum("rootpart.add_rig", "kind")
            return

        data, column = part_data(obj), layout.column()
        column.enabled = is_editable(obj)
        if not data.is_part:
            column.prop(data, "is_part")
            return
        for name in ("anchored", "massless", "root_priority"):
            column.prop(data, name)
        if view is None:
            return
        box = layout.box()
        row = box.row(align=True)
        part_button(row, view.root, "PINNED" if view.ranking[0][1][0] else "KEYFRAME")
        if not view.is_root:
            row.operator("rootpart.make_root", text="", icon="TRIA_UP_BAR")
        paragraph(context, box, " ".join(view.why))
        for caveat in view.caveats:
            paragraph(context, box, caveat, "QUESTION").active = False
        if view.is_stored:
            shown = (
                "has no joints" if scene_data(context.scene).as_saved else "is shown as if inserted"
            )
            paragraph(context, box, f"It is in storage, and {shown}.", "INFO").active = False


class ROOTPART_PT_ranking(AboutPart):
    bl_label = "Ranking"
    bl_parent_id = "ROOTPART_PT_root"

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        table = layout.column(align=True)

        def cells() -> list[Any]:
            name = (split := table.split(factor=0.46)).row()
            flags = (rest := split.split(factor=0.3)).row(align=True)
            numbers = rest.split(factor=0.4)
            columns = [name, flags, numbers.row(), numbers.row()]
            columns[2].alignment = columns[3].alignment = "RIGHT"
            return columns

        name, flags, priority, score = cells()
        name.label(text=counted(view.part_count, "part"))
        flags.label(icon="PINNED")
        flags.label(icon="GHOST_ENABLED")
        priority.label(text="Prio")
        score.label(text="Score")
        for label, (is_anchored, has_mass, root_priority, size_score, _) in view.ranking[:6]:
            name, flags, priority, score = cells()
            part_button(name, label, emboss=False)
            flags.label(icon="CHECKMARK" if is_anchored else "DOT")
            flags.label(icon="DOT" if has_mass else "CHECKMARK")
            priority.label(text=str(root_priority))
            score.label(text=f"{size_score:,}")
        more(table, view.part_count - 6)


class ROOTPART_PT_part(AboutPart):
    bl_label = "Part"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        obj = _part(context)
        data, layout.enabled = part_data(obj), is_editable(obj)
        layout.prop(data, "roblox_name", placeholder=view.name)
        layout.prop(data, "class_name")
        if PARTS.get(data.class_name, "Mesh") is None:
            layout.prop(data, "shape")
        layout.prop(context.view_layer.objects.active.rootpart_fields, "size")
        layout.prop(data, "material")
        row = layout.row(align=True, heading="Density")
        row.prop(data, "has_density", text="")
        density = row.row()
        density.active = data.has_density
        density.prop(data, "density", text="")
        column = layout.column()
        for name in ("can_collide", "cast_shadow", "pinned", "is_part"):
            column.prop(data, name)
        labelled(layout, "").operator_menu_enum("rootpart.copy_to_selected", "field")


CLASSES = (ROOTPART_PT_root, ROOTPART_PT_ranking, ROOTPART_PT_part)
