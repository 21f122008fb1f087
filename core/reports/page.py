"""One self-contained HTML page, with each rig drawn beside its tree."""

from __future__ import annotations

import html
from collections.abc import Iterator
from importlib import resources
from itertools import islice

from .. import wording
from ..assemblies import explain
from ..assemblies.forest import Assembly, Forest
from ..wording import plain
from . import drawing, tree
from .findings import FileReport, Run

#: A page past these is too slow to open. What is left out is counted on it.
_MOST_ASSEMBLIES = 100
_MOST_ROWS = 1_000


def tree_page(forest: Forest, title: str) -> str:
    return _page(title, tree.summary(forest), rigs(forest))


def check_page(run: Run) -> str:
    sections = [_file(report) for report in run.files]
    sections += [f"<p>Skipped {_text(file)}: {_text(reason)}</p>" for file, reason in run.skipped]
    return _page("RootPart check", run.summary(), "".join(sections))


def rigs(forest: Forest) -> str:
    """The assemblies of more than one part, the largest first."""
    assemblies = sorted(tree.jointed(forest), key=lambda assembly: -len(assembly.parts))
    cards = [_card(forest, assembly) for assembly in assemblies[:_MOST_ASSEMBLIES]]
    if len(assemblies) > _MOST_ASSEMBLIES:
        cards.append(
            f"<p>{len(assemblies) - _MOST_ASSEMBLIES:,} smaller assemblies are not shown.</p>"
        )
    return "".join(cards) or "<p>No two parts are joined.</p>"


def _text(text: str) -> str:
    return html.escape(plain(text))


def _page(title: str, subtitle: str, body: str) -> str:
    style, script = (
        resources.files(__package__).joinpath(f"page.{suffix}").read_text("utf-8")
        for suffix in ("css", "js")
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{_text(title)}</title><style>{style}</style></head>\n"
        f'<body><h1>{_text(title)}</h1><p class="quiet">{_text(subtitle)}</p>\n{body}\n'
        f"<script>{script}</script></body></html>\n"
    )


def _file(report: FileReport) -> str:
    rows = [f'<p class="finding error">{_text(report.error)}</p>'] if report.error else []
    rows += [
        f'<p class="finding {finding.severity}"><b>{finding.severity}: {finding.rule}</b> '
        f"<code>{_text(finding.path)}</code><br>{_text(finding.message)}<br>"
        f'<span class="quiet">Fix: {_text(finding.fix)}</span></p>'
        for finding in report.findings
    ]
    is_grave = report.error or any(finding.severity != "note" for finding in report.findings)
    count = "unreadable" if report.error else wording.counted(len(report.findings), "finding")
    return (
        f"<details{' open' if is_grave else ''}><summary>{_text(report.file)} "
        f'<span class="quiet">{count}</span></summary>{"".join(rows)}{report.drawing}</details>\n'
    )


def _card(forest: Forest, assembly: Assembly) -> str:
    model = forest.model
    why = [explain.why_root(forest, assembly), explain.how_close(forest, assembly) or ""]
    notes = [f"{note.basis.title()}: {note.text}" for note in explain.caveats(forest, assembly)]
    shown = assembly._replace(parts=assembly.parts[:_MOST_ROWS])
    return (
        f'<section class="rig"><h2>{_text(model.path(model.parts[assembly.root]))}</h2>'
        f'<p class="quiet">{_text(tree.heading(forest, assembly))}</p>'
        f'<p>{_text(" ".join(why))} <span class="quiet">{_text(" ".join(notes))}</span></p>'
        f'<div class="beside">{drawing.svg(forest, shown)}'
        f"<ul>{''.join(_rows(forest, assembly))}</ul></div></section>\n"
    )


def _rows(forest: Forest, assembly: Assembly) -> Iterator[str]:
    for part, depth in islice(forest.subtree(assembly.root), _MOST_ROWS):
        name = _text(explain.name_of(forest.model.parts[part]))
        joint = _text(tree.held_by(forest, part) or "root")
        yield (
            f'<li data-part="{part}" data-depth="{depth}" style="--depth:{min(depth, 30)}">'
            f'{name} <span class="quiet">{joint}</span></li>'
        )
    if len(assembly.parts) > _MOST_ROWS:
        yield f'<li class="quiet">and {len(assembly.parts) - _MOST_ROWS:,} more parts</li>'
