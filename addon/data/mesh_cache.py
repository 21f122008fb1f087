"""Answers about meshes that are slow to find, kept until the mesh changes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_answers: dict[int, dict[Hashable, Any]] = {}


def about(mesh: Any) -> dict[Hashable, Any]:
    """What is known of ``mesh``, by question."""
    return _answers.setdefault(mesh.session_uid, {})


def of_mesh(mesh: Any, question: Hashable, answer: Callable[[], T]) -> T:
    known = about(mesh)
    if question not in known:
        known[question] = answer()
    value: T = known[question]
    return value


def forget(mesh: Any = None) -> None:
    """Drop what is known of one mesh, or of all."""
    if mesh is None:
        _answers.clear()
    else:
        _answers.pop(mesh.session_uid, None)
