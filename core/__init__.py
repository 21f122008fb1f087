"""Roblox's rules in pure Python: a `Model` goes in, a `Forest` comes out."""

from __future__ import annotations

import os

from .cframe import CFrame
from .errors import ReadError
from .forest import Forest
from .model import Container, Joint, Model, Part
from .solver import solve

__all__ = ["CFrame", "Container", "Forest", "Joint", "Model", "Part", "ReadError", "load", "solve"]


def load(path: str | os.PathLike[str]) -> Model:
    """Read a .rbxm, .rbxmx, .rbxl or .rbxlx file. Raises `ReadError` if it cannot."""
    # Imported here so that the solver needs nothing but the standard library.
    from .formats import read_model

    return read_model(path)
