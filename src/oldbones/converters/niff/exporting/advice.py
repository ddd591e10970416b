"""What the report says about taking a NIFF on to the console."""

import math
import shlex

import numpy as np

from oldbones.converters.niff import hardware
from oldbones.converters.niff.exporting.codes import LIGHT_WEIGHTS, N64_COMMAND
from oldbones.diagnostics import Report
from oldbones.formats.niff.container import Niff
from oldbones.scene import Scene
from oldbones.scene.posing import diagonal

_HEADROOM = 4  # for poses that reach further, and for the game's own placing of the model
_FINE_ENOUGH = 1e-3  # the share of the diagonal that one integer step may be


def reach(niff: Niff) -> float:
    """Return the largest length that a converter will scale: a coordinate, or a translation."""
    lengths = [group.values for group in niff.vtx_groups] + [group.anims["translate"] for group in niff.anim_groups]
    return max(float(np.abs(values).max()) for values in lengths)


def suitable_scale(largest: float, size: float) -> float:
    """Return the converters' own scale if it serves, or else the largest round one that leaves some headroom."""
    most = hardware.LARGEST_COORDINATE / _HEADROOM / largest
    if 1 / (_FINE_ENOUGH * size) <= hardware.CONVERTER_SCALE <= most:
        return hardware.CONVERTER_SCALE
    power = 10.0 ** math.floor(math.log10(most))
    return power * max((digit for digit in (2, 5) if digit * power <= most), default=1)


def advise(name: str, niff: Niff, largest: float, scene: Scene, given_scale: float, report: Report) -> None:
    """Report the totals, and a command for the first file. `largest` is the `reach` of all the files."""
    points = scene.pose()
    size = diagonal(points)
    scale = suitable_scale(max(largest, float(np.abs(points).max(initial=0))), size)
    triangles = sum(len(mesh.triangles) for mesh in scene.meshes)
    texture_bytes = sum(hardware.texture_bytes(tex.tex_type, tex.img_width, tex.img_height) for tex in niff.texs)
    report.figures |= {
        "triangles": triangles,
        "textures": len(niff.texs),
        "texture_bytes": texture_bytes,
        "converter_scale": scale,
    }
    command = f"`{'niff2nvf' if niff.is_2_0 else 'niff2gfx'} {shlex.quote(name)}`"
    if scale == hardware.CONVERTER_SCALE:
        how = f"run {command}, whose default scale of {scale:g} suits the model"
    else:
        again = given_scale * scale / hardware.CONVERTER_SCALE
        how = (
            f"run {command} with its scale set to {scale:g} (its usage text names the option),"
            f" or convert again with --scale {again:g} and keep its default of {hardware.CONVERTER_SCALE}"
        )
    totals = f"triangles: {triangles:,}; textures: {len(niff.texs)}, of {texture_bytes:,} bytes in all"
    report.add(N64_COMMAND(f"{how}; vertices then snap to {1 / scale / size:.0e} of the diagonal; {totals}"))
    weights = np.concatenate([np.empty(0), *(group.weight for group in niff.weight_groups)])
    if light := np.count_nonzero(weights < hardware.LIGHTEST_PERCENT):
        report.add(LIGHT_WEIGHTS(f"weights under 1% are kept, but niff2nvf will drop them: {light:,}"))
