"""A file that one version of Blender saves exports the same from the other."""

import subprocess
import sys
from pathlib import Path

import bpy
import corpus
import other_blender
import pytest

pytestmark = corpus.needed


def other_python():
    """tools/dev.py keeps its Blenders side by side."""
    own = Path(sys.prefix)
    if bpy.app.version < (4, 5):
        pytest.skip("Blender 4.5 is the oldest that opens the files of Blender 5")
    other = own.with_name("blender-5.2" if bpy.app.version < (5, 0) else "blender-4.5")
    if not other.is_dir():
        pytest.skip("there is no other Blender; `tools/dev.py test` sets it up")
    return other / Path(sys.executable).relative_to(own)


def test_files_export_the_same_from_either_blender(addon, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    python = other_python()
    ours.mkdir()
    theirs.mkdir()
    other_blender.save_all(ours)
    subprocess.run([python, other_blender.__file__, ours, theirs], check=True, timeout=600)
    other_blender.open_all(theirs)

    for folder in (ours, theirs):
        saver, opener = folder / "saver", folder / "opener"
        names = {path.relative_to(saver) for path in saver.glob("*/*")}
        assert names == {path.relative_to(opener) for path in opener.glob("*/*")}
        assert {name.parent.name for name in names} == set(other_blender.SCENES)
        for name in sorted(name for name in names if name.suffix == ".rbxm"):
            first, second = (other_blender.contents(own / name) for own in (saver, opener))
            assert first.keys() == second.keys(), f"{folder.name}/{name}"
            changed = {
                key: (value, second[key])
                for key, value in first.items()
                if second[key] != value
                and second[key] != pytest.approx(value, abs=1e-4, nan_ok=True)
            }
            assert not changed, f"{folder.name}/{name}"
