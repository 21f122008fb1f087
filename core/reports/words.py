"""Names and numbers as they are printed."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from typing import Any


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
