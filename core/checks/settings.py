"""rootpart.toml: which rules run, how grave they are, and which parts must be roots."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

from ..errors import ReadError
from ..model.instances import Model
from ..wording import hint
from . import RULES, ordered
from .registry import Finding, Severity

FILE_NAME = "rootpart.toml"


@dataclass(frozen=True)
class Settings:
    select: frozenset[str] = frozenset()
    ignore: frozenset[str] = frozenset()
    severity: dict[str, Severity] = field(default_factory=dict)
    #: Part paths, by a pattern of files that is relative to `folder`.
    roots: dict[str, list[str]] = field(default_factory=dict)
    folder: str = "."

    @classmethod
    def find(cls, *starts: Path) -> Settings:
        """The first settings in or above one of the folders ``starts``, or else the defaults."""
        files = (folder / FILE_NAME for start in starts for folder in (start, *start.parents))
        return next((cls.read(file) for file in files if file.is_file()), cls())

    @classmethod
    def read(cls, file: Path) -> Settings:
        import tomllib

        try:
            table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            for key in table:
                _known(key, ("select", "ignore", "severity", "roots"), "setting")
            severity: Any = {
                _known(rule, RULES, "rule"): _known(level, get_args(Severity), "severity")
                for rule, level in _table(table, "severity").items()
            }
            select, ignore = (
                frozenset(_known(rule, RULES, "rule") for rule in _texts(table.get(key, []), key))
                for key in ("select", "ignore")
            )
            roots = {
                key: _texts(paths, f"roots.{key}") for key, paths in _table(table, "roots").items()
            }
        except UnicodeDecodeError as error:
            raise ReadError(file, "it is not UTF-8, as TOML must be; save it as UTF-8") from error
        except (OSError, ValueError) as error:
            raise ReadError(file, getattr(error, "strerror", None) or str(error)) from error
        return cls(select, ignore, severity, roots, str(file.resolve().parent))

    def roots_for(self, file: str) -> list[str]:
        """The part paths that must be roots in ``file``."""
        names = {os.path.abspath(file), os.path.realpath(file)}
        folder = _literal(self.folder)
        return [
            path
            for pattern, paths in self.roots.items()
            if fnmatch.filter(names, os.path.join(folder, pattern.replace("\\", "/")))
            for path in paths
        ]

    def applied_to(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings of the chosen rules, each with its chosen severity, the gravest first."""
        return ordered([
            finding._replace(severity=self.severity.get(finding.rule, finding.severity))
            for finding in findings
            if finding.rule not in self.ignore and (not self.select or finding.rule in self.select)
        ])  # fmt: skip


def pinned(model: Model, patterns: Collection[str]) -> tuple[Model, list[str]]:
    """``model`` with the parts at these paths pinned, and the paths that no part has."""
    if not patterns:
        return model, []
    paths = [model.path(part) for part in model.parts]
    chosen: set[str] = set()
    missing = []
    for pattern in patterns:
        matches = [path for path in paths if path == pattern or fnmatch.fnmatchcase(path, pattern)]
        chosen.update(matches)
        if not matches:
            missing.append(pattern)
    parts = [
        part._replace(pinned=True) if path in chosen else part
        for part, path in zip(model.parts, paths, strict=True)
    ]
    return replace(model, parts=parts), missing


def _literal(text: str) -> str:
    return text.replace("[", "[[]")


def _known(name: object, names: Collection[str], what: str) -> str:
    if not isinstance(name, str) or name not in names:
        suggestion = hint(str(name), names) or f" Use one of: {', '.join(names)}."
        raise ValueError(f"there is no {what} {name!r}.{suggestion}")
    return name


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    entries = table.get(key, {})
    if not isinstance(entries, dict):
        raise ValueError(f"{key} must be a table, headed [{key}]")
    return entries


def _texts(value: object, key: str) -> list[str]:
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise ValueError(f"{key} must be a list of strings; a key with a dot needs quotes")
    return texts
