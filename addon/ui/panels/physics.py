"""The active assembly as one rigid body."""

from typing import Any

from ....core.wording import counted, number, vector
from ... import live, views
from ...data.stored import part_data
from ...objects import selection
from ...views import MassView, PartView
from ..widgets import AboutPart, labelled, more, paragraph, part_button, settings_of


def _mass(context: Any) -> MassView | None:
    return live.derived(context.scene, views.mass_view, views.active_uid(context))


def _short(values: Any) -> str:
    return vector(round(value, 2) for value in values)


class ROOTPART_PT_mass(AboutPart):
    bl_label = "Mass"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        if (masses := _mass(context)) is None:
            return
        body, column = masses.body, layout.column(align=True)
        labelled(column, "Mass").label(text=number(body.mass))
        if body.estimated_share:
            labelled(column, "Estimated").label(text=f"{max(body.estimated_share, 0.01):.0%}")
        labelled(column, "Centre").label(text=_short(body.center_of_mass))
        for label, row in zip(
            ("Inertia", "", ""), body.inertia.rows if body.inertia else (), strict=False
        ):
            labelled(column, label).label(text=_short(row))
        labelled(column, "Grounded").label(text="No" if body.inertia else "Yes")
        if masses.mechanism_size:
            labelled(column, "Mechanism").label(
                text=counted(masses.mechanism_size, "assembly", "assemblies")
            )
        paragraph(context, layout, masses.ownership)

        table = layout.box().column(align=True)
        for name, mass, is_estimated in masses.parts:
            split = table.split(factor=0.65)
            part_button(split, name, emboss=False)
            cell = split.row()
            cell.alignment = "RIGHT"
            cell.label(text=f"{'about ' * is_estimated}{number(mass)}")
        more(table, masses.part_count - len(masses.parts))


class ROOTPART_PT_impulse(AboutPart):
    bl_label = "Impulse at Cursor"
    bl_parent_id = "ROOTPART_PT_mass"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(settings_of(context.window_manager), "show_impulse", text="")

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        settings = settings_of(context.window_manager)
        layout.active = settings.show_impulse
        layout.prop(settings, "impulse")
        layout.prop(settings, "flight_time")
        arguments = (
            views.active_uid(context),
            settings.impulse[:],
            context.scene.cursor.location[:],
        )
        if body := live.derived(context.scene, views.struck, *arguments):
            column = layout.column(align=True)
            labelled(column, "Velocity").label(text=_short(body.linear_velocity))
            labelled(column, "Spin").label(text=_short(body.angular_velocity))


class ROOTPART_PT_velocity(AboutPart):
    bl_label = "Starting Velocity"
    bl_parent_id = "ROOTPART_PT_mass"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012

    def describe(self, context: Any, layout: Any, view: PartView) -> None:
        if view.is_root:
            data = part_data(selection.part_object(context.view_layer.objects.active))
            layout.prop(data, "velocity")
            layout.prop(data, "angular_velocity")
        else:
            part_button(labelled(layout, "Set on"), view.root)


CLASSES = (ROOTPART_PT_mass, ROOTPART_PT_impulse, ROOTPART_PT_velocity)
