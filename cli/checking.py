"""A whole run of `rootpart check`."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..core.checks import tools
from ..core.checks.settings import Settings
from ..core.errors import ReadError, RootPartError
from ..core.files import ensure_readable
from ..core.reports.findings import FileReport, Run
from . import inputs, jobs
from .runner import Runner

_Known = Counter[tuple[str, str, str]]


def check(
    paths: Sequence[str],
    runner: Runner,
    *,
    config: str | None = None,
    baseline: str | None = None,
    as_saved: bool = False,
    draw: bool = False,
) -> Run:
    chosen = Settings.read(Path(config)) if config else None
    known = _read_baseline(baseline) if baseline else _Known()
    files, skipped = inputs.expand(paths)
    if not files:
        raise RootPartError(f"found no Roblox or Blender file in {', '.join(paths)}")
    settings = dict.fromkeys(files, chosen) if chosen else _nearest_settings(files)
    calls = [(file, as_saved, settings[file], draw) for file in files]
    reports = [
        FileReport(file, getattr(result, "cause", str(result)))
        if isinstance(result, RootPartError)
        else result
        for file, result in zip(files, runner.each(jobs.check_file, calls), strict=True)
    ]

    run = Run(reports, skipped)
    # A tool that outranks any character outranks the weakest, so that one stands for them all.
    characters = [
        character._replace(path=f"{character.path} in {report.file}")
        for report in reports
        for character in report.characters
    ]
    weakest = sorted(characters, key=lambda character: character.rank)[:1]
    for report in reports:
        reported = {(finding.rule, finding.path) for finding in report.findings}
        across = tools.across_files(report.tools, weakest)
        report.findings += [clash for clash in across if (clash.rule, clash.path) not in reported]
        fresh = []
        for finding in settings[report.file].applied_to(report.findings):
            key = (_portable(report.file), finding.rule, finding.path)
            known[key] -= 1
            if known[key] < 0:
                fresh.append(finding)
            else:
                run.known += 1
        report.findings = fresh
    return run


def _nearest_settings(files: Sequence[str]) -> dict[str, Settings]:
    """Those of the current folder. Without any, each file has what it would have in Blender."""
    folders = {file: Path(os.path.abspath(file)).parent for file in files}
    nearest = {
        folder: Settings.find(Path.cwd(), folder) for folder in dict.fromkeys(folders.values())
    }
    return {file: nearest[folder] for file, folder in folders.items()}


def _portable(file: str) -> str:
    return os.path.abspath(file.replace("\\", "/"))


def _read_baseline(file: str) -> _Known:
    ensure_readable(file)
    try:
        return Counter(
            (_portable(entry["file"]), finding["rule"], finding["path"])
            for entry in json.loads(Path(file).read_bytes())["files"]
            for finding in entry["findings"]
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ReadError(file, "it is not the output of `rootpart check --format json`") from error
