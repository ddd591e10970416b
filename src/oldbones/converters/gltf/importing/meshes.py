"""A scene mesh for each primitive at each place where it is drawn."""

from functools import cache

from oldbones.converters.gltf.importing.common import extras_of
from oldbones.converters.gltf.importing.materials import Materials
from oldbones.converters.gltf.importing.nodes import Placement
from oldbones.converters.gltf.importing.primitives import Geometry, import_primitive
from oldbones.converters.gltf.importing.skins import Skin
from oldbones.diagnostics import limits
from oldbones.formats.gltf.accessors import Reader
from oldbones.scene import Influences, Mesh, Morph, MorphChannel
from oldbones.scene.arrays import Extras

_BYTES_PER_MESH = 16_384  # what the records of even an empty mesh cost to make and to handle
_BYTES_PER_CHANNEL = 4096
_BYTES_PER_COPY = 24  # a position and a normal


class Meshes:
    def __init__(self, reader: Reader, materials: Materials, placements: list[Placement]) -> None:
        self.reader, self.materials = reader, materials
        self.meshes: list[Mesh] = []
        self.channels: list[MorphChannel] = []
        self.channels_of_node: dict[int, range] = {}
        self._skins: dict[int, Skin] = {}
        self._vertices = self._triangles = 0
        primitives = sum(len(reader.document.meshes[placement.mesh].primitives) for placement in placements)
        reader.spend(primitives * _BYTES_PER_MESH, "/nodes")
        parts_of = cache(self._parts)
        for placement in placements:
            if placement.owner not in self.channels_of_node:
                self._add_channels(placement)
            for number, geometry, extras in parts_of(placement.mesh):
                self._add_mesh(placement, number, geometry, extras)

    def _parts(self, index: int) -> list[tuple[int, Geometry, Extras]]:
        """Read a glTF mesh's primitives: each one's number, geometry and extras."""
        reader, materials, parts = self.reader, self.materials, []
        source = reader.document.meshes[index]
        shared = extras_of(reader, source, f"/meshes/{index}")
        shared.pop("targetNames", None)
        for number, primitive in enumerate(source.primitives):
            path, material = f"/meshes/{index}/primitives/{number}", materials.index_of[primitive.material]
            textured = materials.materials[material].texture is not None
            if geometry := import_primitive(reader, primitive, materials.mappings[material], textured, path):
                parts.append((number, geometry, shared | extras_of(reader, primitive, path)))
        return parts

    def _add_channels(self, placement: Placement) -> None:
        node, mesh = self.reader.document.nodes[placement.owner], self.reader.document.meshes[placement.mesh]
        count = max((len(primitive.targets) for primitive in mesh.primitives), default=0)
        self.reader.spend(count * _BYTES_PER_CHANNEL, f"/nodes/{placement.owner}")
        given = mesh.extras.get("targetNames") if isinstance(mesh.extras, dict) else None
        names, weights = given if isinstance(given, list) else [], node.weights or mesh.weights
        self.channels_of_node[placement.owner] = range(len(self.channels), len(self.channels) + count)
        for number in range(count):
            name = names[number] if number < len(names) and isinstance(names[number], str) else f"morph_{number}"
            weight = weights[number] if number < len(weights) else 0.0
            path = f"/nodes/{placement.owner}" if node.weights else f"/meshes/{placement.mesh}"
            limits.COORDINATE.check(abs(weight), file=self.reader.source.name, path=f"{path}/weights")
            self.channels.append(MorphChannel(name, weight))

    def _add_mesh(self, placement: Placement, number: int, geometry: Geometry, extras: Extras) -> None:
        document, path = self.reader.document, f"/meshes/{placement.mesh}/primitives/{number}"
        node, source = document.nodes[placement.owner], document.meshes[placement.mesh]
        self._count(geometry, f"/nodes/{placement.owner}/mesh")
        channels = self.channels_of_node[placement.owner]
        if node.skin is None or geometry.slots is None:
            self._spend(geometry, 1, path)
            binding, (influences, morphs) = None, _rigid(geometry, placement.node, channels)
        else:
            if node.skin not in self._skins:
                self._skins[node.skin] = Skin(self.reader, node.skin, f"/nodes/{placement.owner}/skin")
            skin = self._skins[node.skin]
            binding, (influences, morphs) = skin.binding, self._skinned(geometry, skin, channels, path)
        name, material = source.name or node.name or "", self.materials.index_of[source.primitives[number].material]
        mesh = Mesh(name, placement.node, influences, geometry.triangles, material, skinned=binding is not None)
        mesh.uvs, mesh.colours, mesh.extras = geometry.uvs, geometry.colours, extras
        mesh.morphs, mesh.binding = morphs, binding
        self.meshes.append(mesh)

    def _count(self, geometry: Geometry, path: str) -> None:
        self._vertices += len(geometry.positions)
        self._triangles += len(geometry.triangles)
        limits.VERTICES.check(self._vertices, file=self.reader.source.name, path=path)
        limits.TRIANGLES.check(self._triangles, file=self.reader.source.name, path=path)

    def _spend(self, geometry: Geometry, influences: int, path: str) -> None:
        """Count a placed primitive in full. Rigid ones share their arrays here, but no exporter can."""
        self.reader.spend(len(geometry.positions) * influences * (1 + len(geometry.targets)) * _BYTES_PER_COPY, path)

    def _skinned(self, geometry: Geometry, skin: Skin, channels: range, path: str) -> tuple[Influences, list[Morph]]:
        assert geometry.slots is not None and geometry.weights is not None
        bones, weights = skin.weigh(geometry.slots, geometry.weights, path)
        self._spend(geometry, geometry.slots.shape[1], path)
        positions, normals = skin.points(bones, geometry.positions), skin.normals(bones, geometry.normals)
        morphs = [
            Morph(
                channel, skin.offsets(bones, t.positions), None if t.normals is None else skin.normals(bones, t.normals)
            )
            for channel, t in zip(channels, geometry.targets, strict=False)
        ]
        return Influences(skin.binding.joints[bones], weights, positions, normals), morphs


def _rigid(geometry: Geometry, node: int, channels: range) -> tuple[Influences, list[Morph]]:
    morphs = [
        Morph(channel, target.positions[:, None], None if target.normals is None else target.normals[:, None])
        for channel, target in zip(channels, geometry.targets, strict=False)
    ]
    return Influences.rigid(node, geometry.positions, geometry.normals), morphs
