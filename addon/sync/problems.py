"""The checks, run on an open scene with the rootpart.toml nearest to its file."""

from __future__ import annotations

from pathlib import Path

import bpy

from ...core import checks
from ...core.assemblies.solver import solve
from ...core.checks import settings
from ..read.reading import Reading
from . import scene_facts


def find(reading: Reading) -> list[checks.Finding]:
    file = bpy.data.filepath
    config = settings.Settings.find(Path(file).parent) if file else settings.Settings()
    model, missing = settings.pinned(reading.model, config.roots_for(file))
    forest = reading.forest
    if model is not reading.model:
        forest = solve(model, as_saved=forest.as_saved)
    return config.applied_to(checks.check(checks.Subject(forest, scene_facts.of(reading), missing)))
