"""Our scripts in a real Luau VM, over the stand-in for Studio in studio.luau."""

import json
import struct
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import corpus
import gltf

from rootpart.core import CFrame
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


def text_attributes(instance):
    """The string attributes that come first in an instance of the second reader."""
    data, at, texts = instance.props.get("AttributesSerialize", b""), 4, []
    while at < len(data):
        end = at + 4 + struct.unpack_from("<I", data, at)[0]
        texts.append(data[at + 4 : end].decode())
        if len(texts) % 2 and data[end] != 2:
            break
        at = end + len(texts) % 2
    return dict(zip(texts[::2], texts[1::2], strict=False))


def _own(instance):
    """The properties that the stand-in uses, as Luau."""
    found = {"Name": literal(instance.name)}
    for name, value in instance.props.items():
        if name in ("CFrame", "C0", "C1"):
            found[name] = literal(CFrame(*value))
        elif name == "size":
            found["Size"] = f"Vector3.new(unpack({literal(value)}))"
        elif name == "CustomPhysicalProperties" and value:
            found[name] = f"PhysicalProperties.new(unpack({literal(value)}))"
        elif name in ("Anchored", "Massless", "RootPriority", "TopSurface", "MeshId"):
            found[name] = literal(value)
    return found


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

    def insert(self, path):
        """Insert a Roblox file, and add it to the selection."""
        found = corpus.second_reader().read(path)
        numbers = {id(own): number for number, own in enumerate(found, 1)}
        lines = ["local made = {}"]
        for number, own in enumerate(found, 1):
            above = f"made[{numbers[id(own.parent)]}]" if own.parent else "workspace"
            lines.append(f"made[{number}] = add({literal(own.cls)}, {above}, {_table(_own(own))})")
            lines.append(f"made[{number}].attributes = {literal(text_attributes(own))}")
            if not own.parent:
                lines.append(f"table.insert(selection, made[{number}])")
        for number, own in enumerate(found, 1):
            for name, value in own.props.items():
                if id(value) in numbers:
                    name = name.removesuffix("Internal")
                    lines.append(f"made[{number}].own.{name} = made[{numbers[id(value)]}]")
        self.run("\n".join(lines))

    def import_meshes(self, path, *, named_by="data", keeps_suffix=True, as_rig=False):
        """What the 3D Importer is documented or reported to make of a .glb, 10 studs aside."""
        file, aside = gltf.File(path), CFrame(10)
        self.run('imported = add("Model", workspace, {Name = "Scene"})')
        self.run("table.insert(selection, imported) rootPart = nil bones = {}")
        if as_rig or file.bones:
            self.run(f"""
                rootPart = add("Part", imported, {{Name = "RootPart", CFrame = {literal(aside)}}})
                add("AnimationController", imported, {{}})
                add("Folder", imported, {{Name = "InitialPoses"}})""")
        for index, bone in file.bones.items():
            above = file.bones.get(bone.parent)
            place = CFrame(*(bone.position - (above.position if above else 0)).tolist())
            self.run(f"""bones[{index}] = add("Bone", bones[{bone.parent}] or rootPart,
                {{Name = {literal(bone.name)}, CFrame = {literal(place)}}})""")
        for mesh in file.meshes:
            name = mesh.data_name if named_by == "data" else mesh.name
            name = literal(name if keeps_suffix else name.removesuffix("_Geo"))
            low, high = mesh.points.min(axis=0), mesh.points.max(axis=0)
            place = literal(aside @ CFrame(*((low + high) / 2).tolist()))
            self.run(f"""
                local mesh = add("MeshPart", imported, {{Name = {name}, CFrame = {place}}})
                mesh.own.MeshId = {literal(mesh.name)}
                mesh.Size = Vector3.new(unpack({literal((high - low).tolist())}))
                mesh.DoubleSided = {literal(mesh.material.get("doubleSided", False))}
                if {literal("normalTexture" in mesh.material)} then
                    add("SurfaceAppearance", mesh, {{}})
                elseif {literal(mesh.texture is not None)} then
                    mesh.TextureID = "picture"
                end
                local motor = {{Name = {name} .. "Motor6D", Part0 = rootPart, Part1 = mesh}}
                if rootPart then add("Motor6D", mesh, motor) end""")

    def value(self, path, expression):
        """``expression`` as text, where ``own`` is the instance at this dotted path."""
        steps = "".join(f":FindFirstChild({literal(name)})" for name in path.split("."))
        return self.text(f"(function(own) return tostring({expression}) end)(workspace{steps})")

    def instances(self):
        rows = (line.split("\t") for line in self.text("dump()").split("\0"))
        return [
            Line(*row[:4], [round(float(number), 4) + 0.0 for number in row[4].split()])
            for row in rows
        ]
