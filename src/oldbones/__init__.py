"""Move animated characters between The Longest Journey's CIR, the Nintendo 64's NIFF and glTF.

    scene = oldbones.load("april.cir")          # finds its clips and textures
    scene.pose("april_walk", 0.4)               # posed vertices
    report = oldbones.save(scene, "april.glb")

Names are imported on first use, so that `oldbones --help` does not wait for numpy.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from oldbones.api.archives import pack as pack
    from oldbones.api.archives import unpack as unpack
    from oldbones.api.batch.run import convert_all as convert_all
    from oldbones.api.check import check as check
    from oldbones.api.compare import compare as compare
    from oldbones.api.conversion import convert as convert
    from oldbones.api.documents import build as build
    from oldbones.api.documents import dump as dump
    from oldbones.api.documents import read as read
    from oldbones.api.documents import write as write
    from oldbones.api.game import open_game as open_game
    from oldbones.api.info.describe import info as info
    from oldbones.api.mod import mod as mod
    from oldbones.api.models import load as load
    from oldbones.api.models import save as save
    from oldbones.diagnostics import Diagnostic as Diagnostic
    from oldbones.diagnostics import Error as Error
    from oldbones.diagnostics import InputError as InputError
    from oldbones.diagnostics import LossError as LossError
    from oldbones.diagnostics import OutputError as OutputError
    from oldbones.diagnostics import Report as Report
    from oldbones.diagnostics import UsageError as UsageError
    from oldbones.rendering import render as render
    from oldbones.scene import Scene as Scene
    from oldbones.viewer import view as view

__version__ = "1.0.0"

_EXPORTS = {
    "api.models": ("load", "save"),
    "api.conversion": ("convert",),
    "api.documents": ("read", "write", "dump", "build"),
    "api.info.describe": ("info",),
    "api.check": ("check",),
    "api.compare": ("compare",),
    "api.batch.run": ("convert_all",),
    "api.archives": ("unpack", "pack"),
    "api.game": ("open_game",),
    "api.mod": ("mod",),
    "rendering": ("render",),
    "viewer": ("view",),
    "scene": ("Scene",),
    "diagnostics": ("Report", "Diagnostic", "Error", "InputError", "OutputError", "UsageError", "LossError"),
}
__all__ = [name for names in _EXPORTS.values() for name in names]


def __getattr__(name: str) -> object:
    from importlib import import_module

    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"oldbones.{module}"), name)
    raise AttributeError(f"module 'oldbones' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
