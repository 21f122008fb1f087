"""What users install works away from the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

ROOT = Path(__file__).parents[1]

IN_BLENDER = """
import importlib, os, sys, bpy
sys.modules["rootpart"] = None
# Blender has no lz4 of its own, so let the extension's come first.
wheels = ".local/lib/python%d.%d/site-packages" % sys.version_info[:2]
sys.path.insert(0, bpy.utils.user_resource("EXTENSIONS", path=wheels))
install = bpy.ops.extensions.package_install_files
install(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
importlib.invalidate_caches()
sys.modules.pop("lz4", None)
import lz4
bpy.ops.rootpart.import_file(filepath=sys.argv[2])
bpy.ops.rootpart.export_file(filepath="out.rbxm")
print("parent:", bpy.data.objects["Chassis"].parent.name, sys.modules["lz4"].__file__)
# The bpy module of 4.3 crashes on exit once any property has had a callback.
sys.stdout.flush()
os._exit(0)
"""


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def source(tmp_path):
    """The files that Git would take, so that nothing works only because of this checkout."""
    left_out = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build", "dist", "tests")
    return shutil.copytree(ROOT, tmp_path / "some-checkout", ignore=left_out)


def test_versions_agree():
    manifest, project = (
        tomllib.loads((ROOT / name).read_text())
        for name in ("blender_manifest.toml", "pyproject.toml")
    )
    assert manifest["version"] == project["project"]["version"]


def test_zip_installs_and_runs_in_a_clean_profile(source, samples, tmp_path):
    archive = call(sys.executable, source / "tools" / "build.py", tmp_path).strip()
    assert sum(name.endswith(".whl") for name in zipfile.ZipFile(archive).namelist()) == 8
    call(
        sys.executable,
        next(Path(bpy.utils.resource_path("LOCAL")).rglob("blender_ext.py")),
        "validate",
        archive,
    )
    (profile := tmp_path / "profile").mkdir()
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(profile)}
    out = call(
        sys.executable,
        "-c",
        IN_BLENDER,
        archive,
        samples / "car.rbxm",
        cwd=tmp_path,
        env=environment,
    )
    assert f"parent: Seat {profile}" in out


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_command_runs_outside_the_checkout(route, source, samples, tmp_path):
    pip = [sys.executable, "-m", "pip"]
    if route == "git":
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "All"],
        ):
            call("git", *step, cwd=source)
        package = f"git+{source.as_uri()}"
    else:
        call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        package = next(tmp_path.glob("*.whl"))
    call(*pip, "install", "--no-deps", "--target", target := tmp_path / "site", package)
    shipped = {path.relative_to(target / "rootpart") for path in (target / "rootpart").rglob("*.*")}
    assert shipped >= {
        path.relative_to(source)
        for name in ("addon", "cli", "core")
        for path in (source / name).rglob("*.*")
    }
    environment = os.environ | {"PYTHONPATH": str(target)}
    assert "Seat is the root" in call(
        target / "bin" / "rootpart", "tree", samples / "car.rbxm", cwd=tmp_path, env=environment
    )
