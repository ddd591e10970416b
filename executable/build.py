"""Build `dist/oldbones`, or `oldbones.exe`: one file for people without Python. It needs the `executable` extra."""

from pathlib import Path

import PyInstaller.__main__

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    PyInstaller.__main__.run(
        [
            str(ROOT / "executable" / "launcher.py"),
            "--name=oldbones",
            "--onefile",
            "--noconfirm",
            "--log-level=WARN",
            "--collect-all=oldbones",  # commands and converters are imported by name, and the viewer has files
            *(f"--exclude-module={name}" for name in ("tkinter", "pytest", "hypothesis", "mypy", "setuptools")),
            f"--distpath={ROOT / 'dist'}",
            f"--workpath={ROOT / 'build'}",
            f"--specpath={ROOT / 'build'}",
        ]
    )
