"""Counts, lists, names and numbers as they are printed."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from typing import Any


def listed(names: Iterable[str], most: int = 4) -> str:
    """Names as a phrase: "A, B and C", or "A, B, C and 9 more"."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def hint(typed: str, names: Iterable[str]) -> str:
    """A sentence to append that suggests the nearest of ``names``, if any is near."""
    import difflib

    nearest = difflib.get_close_matches(typed, set(names), n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 part", "1,992 Snaps"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def plain(text: str) -> str:
    """``text`` on one line, with nothing in it that a terminal or a CI log would act on."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def lines(texts: Iterable[str]) -> str:
    return "".join(f"{plain(text)}\n" for text in texts)


def number(value: float) -> str:
    if math.isinf(value):
        return "infinite"
    return f"{value:.3g}" if 1e-6 < abs(value) < 0.1 else f"{round(value, 3) + 0.0:,.10g}"


def vector(values: Iterable[float]) -> str:
    return f"({', '.join(number(value).replace(',', '') for value in values)})"


def finite(value: float) -> float | None:
    """A number for JSON, which has no infinity. Digits past float32's are noise."""
    return float(f"{value:.9g}") + 0.0 if math.isfinite(value) else None


def as_json(report: dict[str, Any]) -> str:
    """One line to a list entry: short enough to read, and quick to write for a whole place."""

    def value(entry: Any) -> str:
        if isinstance(entry, list) and entry:
            return "[\n  " + ",\n  ".join(map(json.dumps, entry)) + "\n ]"
        return json.dumps(entry)

    fields = {"schema": 1} | report
    return "{" + ",\n ".join(f'"{key}": {value(entry)}' for key, entry in fields.items()) + "}\n"
