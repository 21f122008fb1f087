"""Checking one file under its rootpart.toml, as both the add-on and the command do."""

from __future__ import annotations

from ..assemblies.forest import Forest
from . import check
from .registry import Finding, SceneFacts, Subject
from .settings import Settings, pinned


def run(
    forest: Forest, facts: SceneFacts, settings: Settings, file: str
) -> tuple[Subject, list[Finding]]:
    """What the rules were given, with the roots that ``settings`` pin, and what they found."""
    model, missing_roots = pinned(forest.model, settings.roots_for(file))
    subject = Subject(forest if model is forest.model else forest.over(model), facts, missing_roots)
    return subject, settings.applied_to(check(subject))
