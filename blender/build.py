"""Build the Blender extension: `python blender/build.py [FOLDER]` writes `oldbones-blender-VERSION.zip` there.

Blender brings numpy. scipy and rich serve only commands that the extension does not offer, so they stay out.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from oldbones import __version__

ROOT = Path(__file__).parents[1]
DEPENDENCIES = ["msgspec", "pillow"]
PYTHONS = ["3.11", "3.13"]  # of Blender 4.2 to 5.0, and of 5.1
PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_11_0_arm64"],
    "macos-x64": ["macosx_11_0_x86_64"],
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
}
MANIFEST = """\
schema_version = "1.0.0"
id = "oldbones"
version = "{version}"
name = "oldbones"
tagline = "The Longest Journey (CIR) and Nintendo 64 (NIFF) models"
maintainer = "The oldbones contributors"
type = "add-on"
tags = ["Import-Export"]
blender_version_min = "4.2.0"
license = ["SPDX:MIT"]
platforms = {platforms}
wheels = {wheels}

[permissions]
files = "Import and export models, and write mods"
"""


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def download(folder: Path, python: str, tags: list[str]) -> None:
    platforms = [f"--platform={tag}" for tag in tags]
    pip(
        "download",
        "--no-deps",
        "--only-binary=:all:",
        f"--python-version={python}",
        *platforms,
        "-d",
        folder,
        *DEPENDENCIES,
    )


def build(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    result = folder / f"oldbones-blender-{__version__}.zip"
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(download, Path(scratch), *target) for target in product(PYTHONS, PLATFORMS.values())]
        pip("wheel", "--no-deps", "-w", scratch, ROOT)
        for job in jobs:
            job.result()
        wheels = {f"wheels/{wheel.name}": wheel for wheel in sorted(Path(scratch).glob("*.whl"))}
        sources = {path.name: path for path in (*sorted(ROOT.glob("blender/extension/*.py")), ROOT / "LICENSE")}
        lists = {"platforms": json.dumps(list(PLATFORMS)), "wheels": json.dumps([f"./{w}" for w in wheels], indent=2)}
        with zipfile.ZipFile(result, "w") as archive:
            archive.writestr("blender_manifest.toml", MANIFEST.format(version=__version__, **lists))
            for name, path in (sources | wheels).items():
                archive.write(path, name)
    return result


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
