"""Small Roblox files written by hand, and exports as the separate reader sees them."""

import itertools

import bpy
import corpus

IDENTITY = (1, 0, 0, 0, 1, 0, 0, 0, 1)
_AXES = "X Y Z R00 R01 R02 R10 R11 R12 R20 R21 R22".split()
_referents = itertools.count()


def _numbers(values):
    return "".join(f"<{axis}>{value}</{axis}>" for axis, value in zip(_AXES, values, strict=False))


def _property(name, value):
    """A pair gives the XML tag and its text. Other types go by their Python type and length."""
    if isinstance(value, tuple) and isinstance(value[0], str):
        tag, text = value
    elif isinstance(value, tuple):
        tag, text = "Vector3" if len(value) == 3 else "CoordinateFrame", _numbers(value)
    else:
        tag = {bool: "bool", int: "token", float: "float", str: "string"}[type(value)]
        text = str(value).lower() if tag == "bool" else value
    return f'<{tag} name="{name}">{text}</{tag}>'


def item(class_name, name, *children, **properties):
    """``ref`` is its referent. That of a part is its name."""
    referent = properties.pop("ref", None) or f"RBX{next(_referents)}"
    listed = "".join(itertools.starmap(_property, {"Name": name, **properties}.items()))
    return (
        f'<Item class="{class_name}" referent="{referent}"><Properties>{listed}</Properties>'
        f"{''.join(children)}</Item>"
    )


def part(name, *children, at=(0, 0, 0), size=(1, 2, 3), class_name="Part", **properties):
    properties = {"Anchored": True, "CFrame": (*at, *IDENTITY), "size": size} | properties
    return item(class_name, name, *children, ref=name, **properties)


def script(name):
    return item("Script", name, Source=("ProtectedString", f"-- the source of {name}"))


def pivot(*position):
    return ("OptionalCoordinateFrame", f"<CFrame>{_numbers((*position, *IDENTITY))}</CFrame>")


def write(path, *items):
    path.write_text(f'<roblox version="4">{"".join(items)}</roblox>')
    return path


def imported(path, *items):
    bpy.ops.rootpart.import_file(filepath=str(write(path, *items) if items else path))
    return path


class Seen(list):
    """The instances of a file."""

    def __init__(self, path):
        super().__init__(corpus.second_reader().read(path))
        self.path = path

    def of(self, class_name):
        return [own for own in self if own.cls == class_name]

    def named(self, name):
        (found,) = (own for own in self if own.name == name)
        return found

    def paths(self, class_name=None):
        return sorted(own.path() for own in self if class_name in (None, own.cls))


def exported(path, **options):
    bpy.ops.rootpart.export_file(filepath=str(path), **options)
    return Seen(path)
