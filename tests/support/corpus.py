"""The public test files, which stand beside the checkout. See docs/development.md."""

import importlib.util
import json
from functools import cache
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
FILES = SHARED / "corpus" / "files"
FORMAT_TESTS = SHARED / "corpus" / "format-tests"

needed = pytest.mark.skipif(not FILES.is_dir(), reason=f"the test corpus is not at {SHARED}")


def each(*patterns, folder=FILES):
    """Run a test once for each corpus file that matches."""
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    params = [pytest.param(path, id=str(path.relative_to(folder))) for path in paths]
    return pytest.mark.parametrize("path", params or [pytest.param(None, marks=needed)])


every_roblox_file = each("files/*.rbx*", "format-tests/**/*.rbx*", folder=SHARED / "corpus")


@cache
def second_reader():
    """A separate reader that shares no code with ours."""
    if not (path := SHARED / "tools" / "rbxread.py").is_file():
        pytest.skip(f"there is no second reader at {path}")
    spec = importlib.util.spec_from_file_location("rbxread", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@cache
def reflection():
    """rbx-dom's table of classes, properties and defaults."""
    if not FILES.is_dir():
        pytest.skip(f"the test corpus is not at {SHARED}")
    return json.loads((SHARED / "corpus" / "reflection.json").read_bytes())["Classes"]


def declared(class_name, name):
    """A saved property's entry in that table, or None."""
    while class_name:
        entry = reflection()[class_name]
        if found := entry["Properties"].get(name):
            return found
        class_name = entry["Superclass"]
    return None
