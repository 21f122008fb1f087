"""Our scripts in a real Luau VM, over the stand-in for Studio in studio.luau."""

import json
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import corpus

from rootpart.core.studio.luau import literal

# This module of pluau's holds only type aliases, in a syntax that Python 3.11 lacks.
sys.modules["pluau.args"] = ModuleType("args")
import pluau  # noqa: E402


class Line(NamedTuple):
    class_name: str
    name: str
    parent: str
    #: A joint's two parts, or a MeshPart's mesh.
    detail: str
    #: A part's CFrame. For a joint, what it would take to make it hold.
    cframe: list


def _table(entries):
    return "{" + ",".join(f"[{literal(key)}]={value}" for key, value in entries.items()) + "}"


@cache
def _declarations():
    """What scripts may read and write, according to the reflection database."""
    classes, tables = corpus.reflection(), {}
    for name in classes:
        members, step = {"Parent": '"write"'}, name
        while step:
            for key, entry in classes[step]["Properties"].items():
                if entry["Scriptability"] != "None":
                    members.setdefault(
                        key, '"write"' if "Write" in entry["Scriptability"] else '"read"'
                    )
            members[f"is {step}"], step = "true", classes[step]["Superclass"]
        tables[name] = _table(members)
    enums = json.loads((corpus.SHARED / "corpus" / "reflection.json").read_bytes())["Enums"]
    items = {name: _table(enum["items"]) for name, enum in enums.items()}
    return f"DECLARED = {_table(tables)} ENUMS = {_table(items)}"


class Studio:
    def __init__(self):
        self._vm = pluau.Lua()
        self.run(_declarations())
        self.run(Path(__file__).with_suffix(".luau").read_text())

    def run(self, source):
        return self._vm.load_chunk(source).call()

    def text(self, expression):
        return self.run(f"return {expression}")[0].as_bytes().decode()

    def output(self):
        return self.text('table.concat(output, "\\0")').split("\0")

    def instances(self):
        rows = (line.split("\t") for line in self.text("dump()").split("\0"))
        return [
            Line(*row[:4], [round(float(number), 4) + 0.0 for number in row[4].split()])
            for row in rows
        ]
