"""Set up whatever a task needs, under .venv, and run it.

python3 tools/dev.py run ARGUMENTS...    the `rootpart` command, without Blender
python3 tools/dev.py test [PYTEST...]    the tests, in Blender 4.3, 4.5 and 5.2
python3 tools/dev.py lint                ruff, mypy and the import linter
python3 tools/dev.py python ARGUMENTS... Python with Blender 5.2, for the other tools
"""

import ctypes.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
BIN = "Scripts" if os.name == "nt" else "bin"

#: Blender publishes each release for one Python only.
BLENDERS = {"4.3": "3.11", "4.5": "3.11", "5.2": "3.13"}
#: What the bpy wheels link and draw with, and its Debian package.
LIBRARIES = {
    "GL": "libgl1", "EGL": "libegl1", "EGL_mesa": "libegl-mesa0 libgl1-mesa-dri",
    "ICE": "libice6", "SM": "libsm6",
    "X11": "libx11-6", "Xext": "libxext6", "Xfixes": "libxfixes3", "Xi": "libxi6",
    "xkbcommon": "libxkbcommon0", "Xrender": "libxrender1",
}  # fmt: skip


def call(*command: object, **options) -> None:
    if code := subprocess.run([str(word) for word in command], **options).returncode:
        sys.exit(code)


def environment(name: str, python: str, *groups: str) -> Path:
    """The programs of an environment that has the project and these dependency groups."""
    uv = shutil.which("uv", path=HOME / "uv" / BIN)
    if uv is None:
        call(sys.executable, "-m", "venv", HOME / "uv")
        call(HOME / "uv" / BIN / "python", "-m", "pip", "install", "--quiet", "uv>=0.7,<1")
        uv = HOME / "uv" / BIN / "uv"
    if not (HOME / name).exists():
        # pyenv's shims refuse every version but the selected one, so go round them.
        pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
        interpreter = next(pyenv.glob(f"versions/{python}.*/bin/python"), python)
        call(uv, "venv", "--quiet", "--python", interpreter, HOME / name)
    options = [word for group in groups for word in ("--group", group)]
    call(
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        HOME / name,
        "--editable",
        ".",
        *options,
        cwd=ROOT,
    )
    return HOME / name / BIN


def with_blender(version: str) -> Path:
    missing = [
        name
        for library, names in LIBRARIES.items()
        if not ctypes.util.find_library(library)
        for name in names.split()
    ]
    if missing and sys.platform == "linux" and shutil.which("apt-get"):
        print("Installing the libraries that Blender links:", *missing, flush=True)
        apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
        call(*apt, "update")
        call(
            *apt, "install", "--yes", "--no-install-recommends", *missing, stdout=subprocess.DEVNULL
        )
    name = f"blender-{version}"
    return environment(name, BLENDERS[version], name, "test") / "python"


def run(*arguments: str) -> None:
    call(
        environment("core", "{}.{}".format(*max(sys.version_info[:2], (3, 11)))) / "rootpart",
        *arguments,
    )


def test(*arguments: str) -> None:
    # All are set up first, because one test hands files from one to another.
    for version, python in {version: with_blender(version) for version in BLENDERS}.items():
        print(f"Blender {version}", flush=True)
        call(python, "-m", "pytest", "--numprocesses=auto", *arguments, cwd=ROOT)


def lint() -> None:
    programs = environment("lint", "3.13", "lint")
    # mypy takes a package's name from its folder, which a checkout need not have.
    package = ROOT / ".typecheck" / "rootpart"
    package.mkdir(parents=True, exist_ok=True)
    for name in ("__init__.py", "addon", "cli", "core"):
        if not (package / name).exists():
            (package / name).symlink_to(Path("..", "..", name))
    call(programs / "ruff", "check", cwd=ROOT)
    call(programs / "ruff", "format", "--check", cwd=ROOT)
    call(programs / "mypy", cwd=ROOT)
    call(programs / "lint-imports", "--no-cache", cwd=ROOT)


def python(*arguments: str) -> None:
    call(with_blender("5.2"), *arguments)


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (run, test, lint, python)}
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    tasks[sys.argv[1]](*sys.argv[2:])
