"""Roblox's rules in pure Python: a `Model` goes in, a `Forest` comes out."""

from __future__ import annotations

import os

from .assemblies import pose
from .assemblies.forest import Forest
from .assemblies.solver import solve
from .cframe import CFrame
from .errors import ReadError
from .model.instances import Container, Joint, Model, Part

__all__ = [
    "CFrame",
    "Container",
    "Forest",
    "Joint",
    "Model",
    "Part",
    "ReadError",
    "load",
    "pose",
    "solve",
]


def load(path: str | os.PathLike[str]) -> Model:
    """Read a .rbxm, .rbxmx, .rbxl or .rbxlx file. Raises `ReadError` if it cannot."""
    # Imported here so that the solver needs nothing but the standard library.
    from .convert.read_model import load as load_file

    return load_file(path)
