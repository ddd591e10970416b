"""Vertex colours over a texture, for a game that cannot multiply the two: each triangle gets one of a few tints."""

import numpy as np
from msgspec.structs import replace

from oldbones.converters.tlj.exporting.uvs import uvs_of, with_corner_uvs
from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.scene import Mesh, Scene
from oldbones.scene.appearance import to_linear, to_srgb
from oldbones.scene.arrays import Bytes, Floats, Vector
from oldbones.scene.pictures import palettised

_MOST_TINTS = 16
_MOST_TEXELS = 1 << 21  # in all the tinted copies of one picture
_CLOSE_LEVELS = 8
_ONE_LEVEL = 1 / 255


def even_colour(mesh: Mesh) -> Vector | None:
    """Return the colour that all of a mesh's vertices have, if there is one."""
    if mesh.colours is None:
        return 1.0, 1.0, 1.0
    even = np.ptp(to_srgb(mesh.colours[:, :3]), axis=0).max() < _ONE_LEVEL
    return tuple(mesh.colours[0, :3].tolist()) if even else None


def in_even_tints(scene: Scene, report: Report) -> list[Mesh]:
    """Return the meshes, with those that have a texture and uneven colours cut into parts of one colour each."""
    result, uneven = [], dict[int, list[Mesh]]()
    for mesh in scene.meshes:
        if scene.materials[mesh.material].texture is None or even_colour(mesh):
            result.append(mesh)
        else:
            uneven.setdefault(mesh.material, []).append(mesh)
    for index, meshes in uneven.items():
        corners = np.concatenate([to_srgb(m.colours[m.triangles, :3]) for m in meshes if m.colours is not None]) * 255
        choices, tints = _tints(corners.mean(1), _most_tints(scene, meshes))
        if (levels := np.abs(corners - tints[choices, None]).max()) > 1:
            what = f"material {scene.materials[index].name[:80]!r} has a texture, so its vertex colours were cut to"
            report.add(FEATURE_DROPPED(f"{what} {len(tints)}, which are off by up to {levels:.0f} levels of 255"))
        ends = np.cumsum([len(mesh.triangles) for mesh in meshes])[:-1]
        for mesh, own in zip(meshes, np.split(choices, ends), strict=True):
            result += [_part(mesh, mesh.triangles[own == n], tint) for n, tint in enumerate(tints) if n in own]
    return result


def _most_tints(scene: Scene, meshes: list[Mesh]) -> int:
    texture = scene.materials[meshes[0].material].texture
    height, width = scene.images[texture.image].pixels.shape[:2] if texture else (1, 1)
    tiles = np.ceil(np.ptp(np.concatenate(list(map(uvs_of, meshes))), axis=0)).clip(1).prod()
    return int(np.clip(_MOST_TEXELS / (height * width * tiles), 1, _MOST_TINTS))


def _tints(colours: Floats, most: int) -> tuple[Bytes, Bytes]:
    """Return the choice of each of (T, 3) sRGB colours among as few tints as come close to them, and those tints."""
    pixels = np.rint(colours.clip(0, 255)).astype(np.uint8)[None]
    for count in sorted({1, min(4, most), most}):
        choices, tints = palettised(pixels, count)
        if np.abs(colours - tints[choices[0]]).max() <= _CLOSE_LEVELS:
            break
    return choices[0], tints


def _part(mesh: Mesh, triangles: np.ndarray, tint: Bytes) -> Mesh:
    part = with_corner_uvs(replace(mesh, triangles=triangles), uvs_of(mesh)[triangles])
    return replace(part, colours=np.tile([*to_linear(tint / 255), 1], (len(part.influences), 1)))
