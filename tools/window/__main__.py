"""Drive a real Blender window with simulated clicks, check the result, and save screenshots.

    python3 tools/dev.py python tools/window [--root FOLDER]

It uses the `blender` and `xvfb-run` on the PATH. With --root, as root on Debian, it uses those of a
Debian 13 system in that folder, and first installs one there with mmdebstrap if need be.
"""

import argparse
import json
import os
import runpy
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from rootpart.core import solve
from rootpart.core.convert.write_model import compose
from rootpart.core.dom import roblox_files

ROOT = Path(__file__).resolve().parents[2]
SCREEN = (1500, 950)
VIEWPORT = (300, 80, 1238, 855)
PACKAGES = (
    "blender,libgl1-mesa-dri,libglx-mesa0,libegl1,libegl-mesa0,xvfb,xauth,"
    "python3-numpy,python3-zstandard"
)


def install_debian(root: Path) -> None:
    subprocess.run(
        ["apt-get", "install", "-qq", "--yes", "mmdebstrap", "debian-archive-keyring"], check=True
    )
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = subprocess.check_output(query, text=True).split()[0]
    subprocess.run(
        ["mmdebstrap", "--variant=apt", f"--include={PACKAGES}", "trixie", root, mirror], check=True
    )


def save_png(dump: Path, target: Path) -> None:
    """Blender's own screenshots are black without a GPU, so these are Xvfb's frame buffer."""
    data = dump.read_bytes()
    head = struct.unpack(">25I", data[:100])
    image = Image.frombytes(
        "RGB", head[4:6], data[head[0] + head[19] * 12 :], "raw", "BGRX", head[12]
    )
    image = image.crop(VIEWPORT)
    image.quantize(255, dither=Image.Dither.NONE, kmeans=1).save(target, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path)
    parser.add_argument("--images", type=Path, default=ROOT / "docs" / "images")
    arguments = parser.parse_args()
    root = arguments.root
    if root and not (root / "usr/bin/blender").exists():
        install_debian(root)

    with tempfile.TemporaryDirectory(dir=root and root / "tmp") as name:
        folder = Path(name)
        inside = Path("/", folder.relative_to(root)) if root else folder
        prefix = ["chroot", root, "env", "-i", "PATH=/usr/bin:/bin"] if root else ["env"]
        prefix += [f"HOME={inside}", f"BLENDER_USER_RESOURCES={inside}", "env", f"--chdir={inside}"]

        def run(*command: object) -> subprocess.CompletedProcess:
            return subprocess.run([*prefix, *command], text=True, capture_output=True, timeout=300)

        archive = subprocess.check_output(
            [sys.executable, ROOT / "tools/build.py", folder], text=True
        )
        shutil.copy(Path(__file__).with_name("drive.py"), folder)
        shutil.copytree(ROOT / "samples", folder / "samples")
        star = runpy.run_path(ROOT / "tools/benchmark/shapes.py")["star"](10_000)
        roblox_files.write(compose(solve(star)).document, folder / "large.rbxm")
        run(
            "blender",
            "-c",
            "extension",
            "install-file",
            "-r",
            "user_default",
            "-e",
            Path(archive.strip()).name,
        ).check_returncode()

        check = ["check", "samples", "--format", "json"]
        ours = subprocess.check_output([sys.executable, "-m", "rootpart.cli", *check], cwd=folder)
        if json.loads(run("blender", "-c", "rootpart", *check).stdout) != json.loads(ours):
            sys.exit("`blender -c rootpart check` differs from the console script")
        print("`blender -c rootpart check` gives the same JSON as the console script")

        server = "-screen 0 {}x{}x24 -nolisten tcp -nocursor -fbdir {}".format(*SCREEN, inside)
        window = ["--enable-event-simulate", "-p", "0", "0", *map(str, SCREEN)]
        result = run("xvfb-run", "-a", "-s", server, "blender", *window, "--python", "drive.py")
        os.makedirs(arguments.images, exist_ok=True)
        for dump in sorted(folder.glob("*.xwd")):
            save_png(dump, arguments.images / f"{dump.stem}.png")
        output = result.stdout + result.stderr
        if "Traceback" in output or "All steps passed" not in output:
            sys.exit(output)
        print(*(line for line in output.splitlines() if line.startswith("Timed")))
        print(f"All steps passed. The screenshots are in {arguments.images}")


if __name__ == "__main__":
    main()
