"""Rules that find what will go wrong in the engine. Each is one function in one registry."""

from __future__ import annotations

from ..gc_pause import gc_paused
from . import joints, rigs, roots, scene, tools  # noqa: F401 (importing them registers their rules)
from .registry import RULES, Finding, SceneFacts, Severity, Subject

__all__ = ["RULES", "Finding", "SceneFacts", "Severity", "Subject", "check"]

_GRAVEST_FIRST = ("error", "warning", "note")


@gc_paused()
def check(subject: Subject) -> list[Finding]:
    """Every finding, the gravest first."""
    return ordered([finding for rule in RULES.values() for finding in rule.run(subject)])


def ordered(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: _GRAVEST_FIRST.index(finding.severity))
