"""The package build's one extra step: bundle the pinned three.js for the viewer, so that its pages work offline."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STATIC = "src/oldbones/viewer/static"
BUNDLE = f"{STATIC}/three.js"
TIMEOUT_SECONDS = 300


class BundleThree(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Write the bundle into the source tree, where an editable install finds it too."""
        root = Path(self.root)
        try:
            (root / BUNDLE).write_bytes(bundle(root))
        except (OSError, subprocess.SubprocessError) as error:
            reason = getattr(error, "stderr", None) or error
            outcome = "the last bundle is kept" if (root / BUNDLE).exists() else "viewer pages will load it from a CDN"
            self.app.display_warning(f"three.js was not bundled, so {outcome}: {reason}")
        build_data["artifacts"].append(f"/{BUNDLE}")  # git ignores it, and so would the wheel


def bundle(root: Path) -> bytes:
    """Return what the viewer uses of three.js as one module, under its licence. npm works in a scratch folder."""
    if (npm := shutil.which("npm")) is None:  # on Windows this finds npm.cmd, which a bare name would not
        raise FileNotFoundError("npm is not installed")
    pinned = json.loads((root / "package.json").read_bytes())["devDependencies"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        manifest = {
            "dependencies": {package: pinned[package] for package in ("esbuild", "three")},
            "scripts": {"bundle": "esbuild parts.js --bundle --minify --format=esm --outfile=bundle.js"},
        }
        (folder / "package.json").write_text(json.dumps(manifest), encoding="utf-8")
        shutil.copyfile(root / STATIC / "three-parts.js", folder / "parts.js")
        install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--fetch-retries=1"]
        for arguments in (install, ["run", "bundle"]):
            subprocess.run(
                [npm, *arguments],
                cwd=folder,
                check=True,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=TIMEOUT_SECONDS,
            )
        licence = (folder / "node_modules" / "three" / "LICENSE").read_bytes()
        notice = f"/*! three.js {pinned['three']}\n\n".encode() + licence + b"*/\n"
        return notice + (folder / "bundle.js").read_bytes()
