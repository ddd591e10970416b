"""A BIFF prop as a scene: one node, with a rigid mesh for each material."""

from collections.abc import Iterator

import numpy as np

from oldbones.binary import Locator, Table
from oldbones.converters.options import Options
from oldbones.converters.tlj.axes import MIRROR_CORNERS
from oldbones.converters.tlj.faults import raise_first
from oldbones.converters.tlj.importer import add_materials
from oldbones.converters.tlj.importing.companions import find_textures
from oldbones.converters.tlj.importing.faces import rebuild_normals
from oldbones.converters.tlj.importing.textures import TextureSets
from oldbones.diagnostics import Diagnostic, InputError, Report
from oldbones.diagnostics.codes import FEATURE_DROPPED, INDEX_OUT_OF_RANGE, NOT_FINITE, NOTHING_TO_CONVERT
from oldbones.files import Source, open_source
from oldbones.formats.tlj import biff, cir
from oldbones.formats.tlj.words import ENCODING
from oldbones.scene import Influences, Mesh, Node, Scene
from oldbones.scene.algebra import affine, apply, cofactors, dot, face_normals, rotation_matrix, transform, unit
from oldbones.scene.arrays import Floats

_HALF_TURN = np.diag([-1.0, 1.0, -1.0, 1.0])  # props are right-handed already, but face -Z
_INDEX_FIELDS = ("position_indices", "normal_indices", "texture_indices")


class Prop:
    """The meshes and materials of a BIFF, by their paths in it."""

    def __init__(self, source: Source) -> None:
        chunks = list(biff.read_biff(source).walk())
        self.where = Locator(source, biff.Biff)
        self.meshes = {f"{path}/payload": c.payload for path, c, _ in chunks if isinstance(c.payload, biff.Mesh)}
        materials = {f"{path}/payload": c.payload for path, c, _ in chunks if isinstance(c.payload, biff.Material)}
        nested = {path: material for path, material in materials.items() if "/children/" in path}
        self.materials = nested or materials  # the engine does not count chunks at the top

    @property
    def texture_names(self) -> list[bytes]:
        return [material.texture for material in self.materials.values()]

    def faults(self) -> Iterator[Diagnostic]:
        for path, material in self.materials.items():
            yield from self._not_finite(np.array([material.diffuse]), f"{path}/diffuse")
        for path, mesh in self.meshes.items():
            yield from self._not_finite(_positions(mesh), f"{path}/vertices/{{}}/position")
            yield from self._not_finite(mesh.texture_vertices[:, :2], f"{path}/texture_vertices/{{}}")
            for name in biff.MESH_KEY.names or ():
                yield from self._not_finite(mesh.keys[name][:1, None], f"{path}/keys/0/{name}")
            counts = len(mesh.vertices), len(mesh.normals), len(mesh.texture_vertices), len(self.materials)
            for name, count in zip((*_INDEX_FIELDS, "material"), counts, strict=True):
                if (wild := np.argwhere(mesh.faces[name] >= max(count, name != "position_indices"))).size:
                    message = f"index {mesh.faces[name][tuple(wild[0])]} is used, but there are {count}"
                    yield self.where.blame(INDEX_OUT_OF_RANGE, message, f"{path}/faces/{wild[0, 0]}/{name}", len(wild))

    def _not_finite(self, rows: Floats, path: str) -> Iterator[Diagnostic]:
        if (wild := np.argwhere(~np.isfinite(rows))).size:
            yield self.where.blame(NOT_FINITE, "this number is NaN or infinite", path.format(wild[0, 0]), len(wild))


def import_scene(source: Source, options: Options, report: Report) -> Scene:
    """Import a loose prop, with the textures that the options name or else those found beside it."""
    prop = Prop(source)
    if options.textures is None:
        textures = find_textures(source, prop.texture_names, report)
    else:
        textures = TextureSets(open_source(given, report) for given in options.textures)
    return prop_scene(source.stem, prop, textures, options, report)


def prop_scene(name: str, prop: Prop, textures: TextureSets, options: Options, report: Report) -> Scene:
    raise_first(prop.faults())
    materials = list(prop.materials.values()) or [biff.Material()]
    scene = Scene(name, [Node(name)])
    for path, mesh in prop.meshes.items():
        scene.meshes += _meshes(name, mesh, materials)
        if len(mesh.keys) > 1:
            message = f"of {len(mesh.keys)} transform keys only the first is used, as in the engine"
            report.add(prop.where.blame(FEATURE_DROPPED, message, f"{path}/keys"))
    if not scene.meshes:
        raise InputError(NOTHING_TO_CONVERT("this prop has no triangles", file=prop.where.source.name))
    for part in scene.meshes:
        rebuild_normals(part, np.eye(4)[None], report)
    plain = [cir.Material(material.name, 0, material.texture, *material.diffuse) for material in materials]
    add_materials(scene, plain, textures, options.encoding or ENCODING, report)
    for material, stored in zip(scene.materials, materials, strict=True):
        material.double_sided = bool(stored.double_sided)
    if count := sum(bool(m.alpha_map or m.environment_map or m.colour_key_flag or m.opacity < 1) for m in materials):
        report.add(FEATURE_DROPPED("a material's transparency or reflection is ignored, as in the engine", count=count))
    return scene


def _meshes(name: str, mesh: biff.Mesh, materials: list[biff.Material]) -> Iterator[Mesh]:
    """Make a vertex of each distinct position, normal and UV. The transform is baked in, since it can shear."""
    if not len(mesh.faces):
        return
    to_world = _HALF_TURN @ _key_matrix(mesh.keys)
    positions = transform(to_world, _positions(mesh))
    normals = unit(apply(cofactors(to_world[:3, :3]), _or_zero(mesh.normals)))
    order = np.argsort(mesh.faces["material"], kind="stable")
    for faces in np.split(mesh.faces[order], np.flatnonzero(np.diff(mesh.faces["material"][order])) + 1):
        corners = np.stack([faces[field].ravel() for field in _INDEX_FIELDS], 1)
        vertices, triangles = np.unique(corners, axis=0, return_inverse=True)
        material = int(faces["material"][0])
        uvs = 1 - _or_zero(mesh.texture_vertices)[vertices[:, 2], :2]
        if materials[material].double_sided:  # the engine's rule, found by trial
            uvs[:, 0] = 1 - uvs[:, 0]
        points, directions = positions[vertices[:, 0]], normals[vertices[:, 1]]
        triangles = _facing_normals(triangles.reshape(-1, 3), points, directions)
        yield Mesh(name, 0, Influences.rigid(0, points, directions), triangles, material, uvs=uvs)


def _key_matrix(keys: Table) -> Floats:
    """Return the first key as (4, 4): translation · rotation · sign · Uᵀ · scale · U, where U turns the stretch."""
    if not len(keys):
        return np.eye(4)
    key = keys[0]
    rotation, stretch = (rotation_matrix(key[name].astype(np.float64)) for name in ("rotation", "stretch_rotation"))
    return affine(key["determinant_sign"] * rotation @ stretch.T @ np.diag(key["scale"]) @ stretch, key["translation"])


def _facing_normals(triangles: np.ndarray, positions: Floats, normals: Floats) -> np.ndarray:
    """No source gives the stored winding, and a mirroring transform turns it, so the normals decide."""
    against = dot(face_normals(positions[triangles]), normals[triangles].sum(1)) < 0
    return np.where(against[:, None], triangles[:, MIRROR_CORNERS], triangles)


def _positions(mesh: biff.Mesh) -> Floats:
    return np.array([vertex.position for vertex in mesh.vertices], np.float64).reshape(-1, 3)


def _or_zero(vectors: Floats) -> Floats:
    """An untextured prop may have no UVs at all, and its faces then name the first."""
    return vectors.astype(np.float64) if len(vectors) else np.zeros((1, 3))
