"""The searchable lists. Blender draws them from collections, which are filled ahead of drawing."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import PropertyGroup, UIList

from ...core.assemblies.explain import name_of
from ...core.checks import Finding
from ...core.errors import RootPartError
from ...core.model.classes import MOTORS
from ...core.wording import counted
from .. import live, views
from ..live import Analysis
from ..objects import selection
from ..sync import problems
from .widgets import MOTOR_ICON, settings_of

SEVERITY_ICONS = {"error": "CANCEL", "warning": "ERROR", "note": "INFO"}
_DEEPEST_INDENT = 8


class Row(PropertyGroup):
    """Only its name, which is what Blender's search looks at. The rest is in an `Entry`."""


class Entry(NamedTuple):
    name: str
    detail: str
    icon: str
    #: The `session_uid` of each object that a click selects.
    uids: list[int]
    depth: int = 0
    finding: Finding | None = None


class Listing:
    """One list: its entries, kept in step with a collection of the interface's settings."""

    def __init__(
        self, field: str, make: Callable[..., Iterable[Entry]], *, follows_active: bool
    ) -> None:
        self.field = field
        self.entries: list[Entry] = []
        self._make = make
        self._follows_active = follows_active
        self._row_of: dict[int, int] = {}
        self._clicked = 0

    def draw(
        self, context: Any, layout: Any, chosen: str, *arguments: Hashable, rows: int = 5
    ) -> None:
        live.derived(context.scene, self._fill, *arguments)
        settings = settings_of(context.window_manager)
        layout.template_list(
            "ROOTPART_UL_rows", self.field, settings, self.field, settings, chosen, rows=rows
        )

    def chosen(self) -> int:
        if self._follows_active:
            return self._row_of.get(views.active_uid(bpy.context), -1)
        return min(self._clicked, len(self.entries) - 1)

    def choose(self, row: int) -> None:
        context: Any = bpy.context
        if 0 <= row < len(self.entries):
            self._clicked, objects = row, {obj.session_uid: obj for obj in context.scene.objects}
            selection.select(
                context, [objects[uid] for uid in self.entries[row].uids if uid in objects]
            )

    def _fill(self, analysis: Analysis, *arguments: Hashable) -> None:
        # The collection holds one answer at a time, so any other that was cached is void.
        live.expire(self._fill)
        self.entries = list(self._make(analysis, *arguments))
        self._row_of = {uid: row for row, entry in enumerate(self.entries) for uid in entry.uids}
        rows = getattr(settings_of(bpy.context.window_manager), self.field)
        if [row.name for row in rows] != [entry.name for entry in self.entries]:
            rows.clear()
            for entry in self.entries:
                rows.add().name = entry.name


def _uids(analysis: Analysis, parts: Iterable[int]) -> list[int]:
    return [analysis.reading.objects[part].session_uid for part in parts]


def _assemblies(analysis: Analysis, with_lone: bool) -> Iterator[Entry]:
    forest = analysis.forest
    for root, members in forest.members.items():
        if with_lone or root in forest.joints_at:
            part = forest.model.parts[root]
            icon = "PINNED" if part.anchored else "KEYFRAME"
            yield Entry(
                name_of(part), counted(len(members), "part"), icon, _uids(analysis, members)
            )


def _branches(analysis: Analysis, uid: int) -> Iterator[Entry]:
    forest, start = analysis.forest, analysis.part_of.get(uid)
    for index, depth in () if start is None else forest.subtree(forest.root[start]):
        part, joint = forest.model.parts[index], forest.joint[index]
        if joint is None:
            icon, detail = "PINNED" if part.anchored else "KEYFRAME", ""
        elif forest.model.joints[joint].class_name in MOTORS:
            icon, detail = MOTOR_ICON, "reversed" if forest.is_reversed(joint) else ""
        else:
            icon, detail = "LINKED", ""
        yield Entry(name_of(part), detail, icon, _uids(analysis, [index]), depth)


def _problems(analysis: Analysis) -> Iterator[Entry]:
    try:
        findings = problems.find(analysis.reading)
    except RootPartError as error:
        findings = [Finding("settings", "error", "rootpart.toml", str(error), "Correct the file.")]
    for finding in findings:
        yield Entry(
            finding.rule,
            finding.path,
            SEVERITY_ICONS[finding.severity],
            _uids(analysis, finding.parts),
            0,
            finding,
        )


ASSEMBLIES = Listing("assemblies", _assemblies, follows_active=True)
BRANCHES = Listing("branches", _branches, follows_active=True)
PROBLEMS = Listing("problems", _problems, follows_active=False)
_BY_FIELD = {listing.field: listing for listing in (ASSEMBLIES, BRANCHES, PROBLEMS)}


class ROOTPART_UL_rows(UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        owner: Any,
        field: Any,
        index: int,
    ) -> None:
        entries = _BY_FIELD[self.list_id].entries
        if index < len(entries):
            entry, row = entries[index], layout.row(align=True)
            if entry.depth:
                indent = row.row()
                indent.ui_units_x = 0.5 * min(entry.depth, _DEEPEST_INDENT)
                indent.label(text="")
            row.label(text=entry.name, icon=entry.icon, translate=False)
            if entry.detail:
                right = row.row()
                right.alignment, right.active = "RIGHT", False
                right.label(text=entry.detail, translate=False)


CLASSES = (Row, ROOTPART_UL_rows)
