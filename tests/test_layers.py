import ast
import subprocess
import sys
from pathlib import Path

import pytest

import oldbones

LAYERS = [
    "diagnostics",
    "files",
    "binary",
    "formats",
    "scene",
    "rigging",
    "converters",
    "api",
    "rendering",
    "viewer",
    "cli",
]
PACKAGE = Path(oldbones.__file__).parent


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}
    for path in (PACKAGE / layer).rglob("*.py"):
        used = {name.split(".")[1] for name in imported_modules(path) if name.startswith("oldbones.")}
        assert used <= allowed, path


def modules_after(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["convert", "--help"], ["render", "--help"]])
def test_help_loads_no_dependency(arguments):
    assert not modules_after(f"from oldbones.cli import main; main({arguments})") & {"numpy", "msgspec"}


def test_every_public_name_exists():
    assert all(callable(getattr(oldbones, name)) for name in oldbones.__all__)
    with pytest.raises(AttributeError):
        oldbones.nothing  # noqa: B018
