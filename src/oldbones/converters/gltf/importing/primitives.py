"""One glTF primitive as triangles and the vertices that they use, in the mesh's own space."""

import numpy as np
from msgspec import Struct

from oldbones.converters.gltf.importing.codes import NORMALS_COMPUTED, UVS_MISSING
from oldbones.converters.gltf.importing.common import drop
from oldbones.converters.gltf.importing.materials import Mapping
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import BAD_VALUE, INDEX_OUT_OF_RANGE
from oldbones.formats.gltf import schema
from oldbones.formats.gltf.accessors import Reader
from oldbones.scene.algebra import face_normals, length, unit
from oldbones.scene.arrays import Floats, Integers

_BYTES_PER_VERTEX = 48  # a position, a normal, texture coordinates and a colour
_BYTES_PER_TARGET = 4096  # what the records of an empty morph cost to make and to handle


class Target(Struct, eq=False):
    """(V, 3) offsets."""

    positions: Floats
    normals: Floats | None


class Geometry(Struct, eq=False):
    triangles: Integers
    positions: Floats
    normals: Floats
    uvs: Floats | None
    colours: Floats | None
    targets: list[Target]
    slots: Integers | None
    """(V, K) positions in the list of a skin's joints, not yet checked."""
    weights: Floats | None


def import_primitive(
    reader: Reader, primitive: schema.Primitive, mapping: Mapping, textured: bool, path: str
) -> Geometry | None:
    """Return None, with a report, for a primitive that has no triangle."""
    if primitive.mode < schema.TRIANGLES:
        drop(reader, "points and lines", path)
        return None
    triangles, count = _triangles(reader, primitive, path) if "POSITION" in primitive.attributes else (None, 0)
    if triangles is None or not len(triangles):
        drop(reader, "primitives without a triangle", path)
        return None
    flat = "NORMAL" not in primitive.attributes  # glTF asks for flat shading then, so no corner is shared
    rows, triangles = _unshared(triangles) if flat else _compacted(triangles, count)
    vertices = _Vertices(reader, primitive, rows, count, path)
    positions = vertices.numbers("POSITION", "VEC3")
    normals = vertices.normals(positions, triangles)
    targets = [vertices.target(number) for number in range(len(primitive.targets))]
    for target in targets if flat else ():
        target.normals = _flat_normals(positions + target.positions) - normals
    uvs, colours, (slots, weights) = vertices.uvs(mapping, textured), vertices.colours(), vertices.skin_sets()
    vertices.report_unread()
    return Geometry(triangles, positions, normals, uvs, colours, targets, slots, weights)


def _triangles(reader: Reader, primitive: schema.Primitive, path: str) -> tuple[Integers, int]:
    """Return (T, 3) indices, and the number of rows that they choose from."""
    decompressed = reader.decompress(primitive, path)
    count = len(reader.stored(primitive.attributes["POSITION"], f"{path}/attributes/POSITION", "VEC3"))
    limits.VERTICES.check(count, file=reader.source.name, path=f"{path}/attributes/POSITION")
    mode = primitive.mode
    if decompressed is not None:
        corners, mode = decompressed.reshape(-1), schema.TRIANGLES
    elif primitive.indices is not None:
        corners = reader.unsigned(primitive.indices, f"{path}/indices", "SCALAR")[:, 0]
    else:
        corners = np.arange(count)
    total = len(corners) // 3 if mode == schema.TRIANGLES else max(len(corners) - 2, 0)
    limits.TRIANGLES.check(total, file=reader.source.name, path=path)
    reader.spend(24 * total, path)
    if total and corners.max() >= count:
        message = f"vertex {corners.max()} is used, but there are {count}"
        raise reader.error(INDEX_OUT_OF_RANGE, message, f"{path}/indices")
    if mode == schema.TRIANGLES:
        if spare := len(corners) % 3:
            drop(reader, "corners that make no whole triangle", path, spare)
        return corners[: 3 * total].reshape(-1, 3), count
    triangles = np.stack([corners[:total], corners[1 : total + 1], corners[2:]], 1)
    if mode == schema.TRIANGLE_FAN:
        triangles[:, 0] = corners[:1]
    else:
        triangles[1::2] = triangles[1::2, [0, 2, 1]]  # a strip's every other triangle runs clockwise
    return triangles, count


def _unshared(triangles: Integers) -> tuple[Integers, Integers]:
    return triangles.reshape(-1), np.arange(triangles.size, dtype=np.int32).reshape(-1, 3)


def _compacted(triangles: Integers, count: int) -> tuple[Integers, Integers]:
    """Return the rows in use, in order, and the triangles renumbered to match.

    The table is never filled or searched, so many primitives that share one long accessor cost only what each uses.
    """
    corners, table = triangles.reshape(-1).astype(np.intp), np.empty(count, np.int32)
    table[corners] = numbers = np.arange(len(corners), dtype=np.int32)
    rows = np.sort(corners[table[corners] == numbers])
    table[rows] = numbers[: len(rows)]
    return rows, table[corners].reshape(-1, 3)


def _flat_normals(unshared_positions: Floats) -> Floats:
    return np.repeat(_front_normals(unshared_positions.reshape(-1, 3, 3)), 3, axis=0)


def _front_normals(corners: Floats) -> Floats:
    """Return a unit normal for each of (T, 3, 3) triangles. That of a triangle with no area points up."""
    normals = unit(face_normals(corners.astype(np.float64)))
    normals[length(normals) < 0.5] = 0, 1, 0
    return normals.astype(np.float32)


class _Vertices:
    """Reads chosen rows of a primitive's attributes."""

    def __init__(self, reader: Reader, primitive: schema.Primitive, rows: Integers, count: int, path: str) -> None:
        self.reader, self.primitive, self.path = reader, primitive, path
        self.rows, self.count = rows, count
        self.unread = set(primitive.attributes) - {"TANGENT"}  # tangents only serve normal maps, which are reported
        reader.spend(len(rows) * _BYTES_PER_VERTEX, path)

    def _column(self, accessor: int, path: str, *types: str) -> Floats:
        if (found := len(self.reader.stored(accessor, path, *types))) != self.count:
            raise self.reader.error(BAD_VALUE, f"there are {found:,} values for {self.count:,} vertices", path)
        return self.reader.floats(accessor, path, *types, rows=self.rows)

    def _attribute(self, name: str, *types: str) -> Floats:
        self.unread.discard(name)
        return self._column(self.primitive.attributes[name], f"{self.path}/attributes/{name}", *types)

    def numbers(self, name: str, *types: str) -> Floats:
        return self.reader.finite(self._attribute(name, *types), f"{self.path}/attributes/{name}")

    def normals(self, positions: Floats, triangles: Integers) -> Floats:
        if "NORMAL" not in self.primitive.attributes:
            self.reader.report.add(NORMALS_COMPUTED("a mesh without normals is shaded flat", path=self.path))
            return _flat_normals(positions)
        normals = self._attribute("NORMAL", "VEC3")
        sizes = length(normals)
        if (unusable := ~((sizes > 1e-6) & (sizes < 1e6))).any():
            message = "a normal is zero or not a number, so its face's is taken"
            self.reader.report.add(NORMALS_COMPUTED(message, path=self.path, count=unusable.sum()))
            faces, corners = np.nonzero(unusable[triangles])
            normals[triangles[faces, corners]] = _front_normals(positions[triangles[faces]])
        return normals

    def uvs(self, mapping: Mapping, textured: bool) -> Floats | None:
        name = f"TEXCOORD_{mapping.uv_set}"
        if name in self.primitive.attributes:
            return self.reader.finite(mapping.apply(self._attribute(name, "VEC2")), f"{self.path}/attributes/{name}")
        if not textured:
            return None
        self.reader.report.add(UVS_MISSING(f"a texture is read by {name}, which the mesh lacks", path=self.path))
        return np.zeros((len(self.rows), 2), np.float32)

    def colours(self) -> Floats | None:
        if "COLOR_0" not in self.primitive.attributes:
            return None
        given, colours = self.numbers("COLOR_0", "VEC3", "VEC4"), np.ones((len(self.rows), 4), np.float32)
        colours[:, : given.shape[1]] = np.clip(given, 0, 1)
        return colours

    def skin_sets(self) -> tuple[Integers | None, Floats | None]:
        """Lay every set of four joints and weights side by side."""
        attributes, sets = self.primitive.attributes, 0
        while f"JOINTS_{sets}" in attributes and f"WEIGHTS_{sets}" in attributes:
            sets += 1
        if not sets:
            return None, None
        limits.INFLUENCES.check(4 * sets, file=self.reader.source.name, path=f"{self.path}/attributes")
        self.reader.spend(len(self.rows) * sets * 32, self.path)
        slots = np.hstack([self.numbers(f"JOINTS_{number}", "VEC4") for number in range(sets)])
        weights = np.hstack([self.numbers(f"WEIGHTS_{number}", "VEC4") for number in range(sets)])
        return slots.astype(np.int64), weights

    def target(self, number: int) -> Target:
        accessors, path = self.primitive.targets[number], f"{self.path}/targets/{number}"
        self.reader.spend(len(self.rows) * 24 + _BYTES_PER_TARGET, path)
        if accessors.keys() - {"POSITION", "NORMAL", "TANGENT"}:
            drop(self.reader, "morphs of colours and texture coordinates", path)
        positions, normals = (
            self.reader.finite(self._column(accessors[name], f"{path}/{name}", "VEC3"), f"{path}/{name}")
            if name in accessors
            else None
            for name in ("POSITION", "NORMAL")
        )
        return Target(np.zeros((len(self.rows), 3), np.float32) if positions is None else positions, normals)

    def report_unread(self) -> None:
        if self.unread:
            path = f"{self.path}/attributes/{min(self.unread)}"
            drop(self.reader, "further sets of texture coordinates, colours or other data", path, len(self.unread))
