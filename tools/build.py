"""Build the extension zip: `python3 tools/build.py [FOLDER]`. It needs only Python and pip."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONTENT = (
    "blender_manifest.toml",
    "LICENSE",
    "README.md",
    "*.py",
    "addon/**/*.*",
    "cli/*.*",
    "core/**/*.*",
)


def fetch(wheel: Path) -> None:
    """Download exactly the wheel that the manifest names."""
    name, version, python, _, platforms = wheel.stem.split("-")
    command = [
        sys.executable,
        "-m",
        "pip",
        "download",
        "--quiet",
        "--only-binary=:all:",
        "--no-deps",
    ]
    command += [
        "--python-version",
        python.removeprefix("cp"),
        "--platform",
        platforms.split(".")[0],
    ]
    subprocess.run([*command, "--dest", wheel.parent, f"{name}=={version}"], check=True)


def build(folder: Path) -> Path:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    wheels = [ROOT / wheel for wheel in manifest["wheels"]]
    for wheel in wheels:
        if not wheel.exists():
            fetch(wheel)
    sources = sorted(
        path for pattern in CONTENT for path in ROOT.glob(pattern) if path.suffix != ".pyc"
    )
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{manifest['id']}-{manifest['version']}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in (*sources, *wheels):
            archive.write(path, path.relative_to(ROOT))
    return target


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
