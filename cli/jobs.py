"""What is done to one file. Arguments and results are plain data, so they can cross processes."""

from __future__ import annotations

from ..core import checks, load, solve
from ..core.checks import pipeline, tools
from ..core.checks.settings import Settings
from ..core.errors import ReadError
from ..core.files import BLENDER_SUFFIXES, suffix_of
from ..core.model.instances import Model
from ..core.reports.findings import FileReport


def needs_blender(file: str) -> bool:
    return suffix_of(file) in BLENDER_SUFFIXES


def read_model(file: str) -> Model:
    if not needs_blender(file):
        return load(file)
    from ..addon import headless

    return headless.read_model(file)


def check_file(file: str, as_saved: bool, settings: Settings, draw: bool) -> FileReport:
    if needs_blender(file):
        from ..addon import headless

        model, facts = headless.read_for_checks(file, detailed=draw)
    else:
        model, facts = load(file), checks.SceneFacts()
    subject, findings = pipeline.run(solve(model, as_saved=as_saved), facts, settings, file)
    report = FileReport(file, None, [finding._replace(parts=(), edits=()) for finding in findings])
    report.tools = list(tools.tools_in(subject).values())
    report.characters = tools.characters_in(subject)
    if draw:
        from ..core.reports import page

        report.drawing = page.rigs(subject.forest)
    return report


def convert(file: str, target: str, animations: bool) -> list[str]:
    """Write ``target``. Returns what the user should know, a line each."""
    if needs_blender(file):
        from ..addon import headless

        return headless.convert(file, target, animations=animations)
    if animations:
        raise ReadError(file, "--animations exports the actions of a .blend, .fbx or .glb")
    from ..core.dom import roblox_files

    roblox_files.write(roblox_files.read_document(file), target)
    return []
