"""From a Shape to meshes: one for each material that its triangles have."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from oldbones.converters.niff.importing.codes import ENTRY_MISSING, PLANE_NORMALS
from oldbones.converters.niff.importing.file import External, Found
from oldbones.converters.niff.importing.geometry import Patch, linear_colours, without_repeats
from oldbones.converters.niff.importing.layout import Layout
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.materials import Look, Materials
from oldbones.converters.niff.importing.morphs import Morphs
from oldbones.converters.niff.importing.surfaces import Surface
from oldbones.converters.niff.importing.welding import weld
from oldbones.formats.niff.graph import CULL_BACK, CULL_FRONT, SHAPE_MATERIAL
from oldbones.scene import Mesh
from oldbones.scene.arrays import Floats, Integers


def build_meshes(
    surface: Surface, layout: Layout, to_world: Floats, materials: Materials, morphs: Morphs
) -> list[Mesh]:
    """`to_world` is the (nodes, 4, 4) pose of time 0."""
    sets, node, library = surface.geometry.sets, int(layout.carrier[surface.node]), materials.library
    if surface.skinned:
        drivers = layout.carrier[sets.drivers].astype(np.int32)
    else:  # its normals are all in its own space
        drivers, to_world = np.zeros_like(sets.drivers), np.eye(4)[None]
    geometry = replace(surface.geometry, sets=sets._replace(drivers=drivers))
    culling = surface.shape.record.shape_type & (CULL_BACK | CULL_FRONT)
    states, meshes = morphs.states_of(surface), []
    for mat, chosen in _by_material(surface, library):
        look = materials.look(mat, surface.owner.file[surface.owner.ref], double_sided=not culling)
        patch = Patch(geometry, chosen, to_world)
        mesh, first_corners = _mesh(patch, look, morphing=bool(states))
        mesh.name, mesh.node, mesh.skinned = surface.shape.name, node, surface.skinned
        if not surface.skinned:
            mesh.influences.joints[:] = node
        if culling == CULL_FRONT:
            mesh.triangles = mesh.triangles[:, ::-1]
        mesh.morphs = morphs.offsets(states, mesh, patch, first_corners, smooth=look.smooth)
        _report_gaps(surface, patch, first_corners, library)
        meshes.append(mesh)
    return meshes


def _by_material(surface: Surface, library: Library) -> Iterator[tuple[Found | None, Integers | slice]]:
    """A triangle takes the first Mat among the last Part to list it, its Shape, and the Objs above."""
    file, shape = surface.shape.file, surface.shape.record
    link = shape.block.external_mat_file_name_index, shape.block.external_mat_name_index
    external = External(*link, f"{surface.shape.ref.path}/block/external_mat_file_name_index")
    own = file.ref("mats", shape.shape_mat_link)
    inherited = Found(file, own) if own else library.follow(file, external, "mats") or surface.owner.material
    numbers = {inherited: 0}
    number_of = np.zeros(len(surface.record.record.tris), np.intp)
    for part in (file[ref] for word in shape.shape_part_link if (ref := file.ref("parts", word))):
        mat = None if part.mat_index == SHAPE_MATERIAL else file.ref("mats", part.mat_index)
        number_of[part.tri_index] = numbers.setdefault(Found(file, mat) if mat else inherited, len(numbers))
    if len(numbers) == 1:
        yield inherited, slice(None)
        return
    ends = np.cumsum(np.bincount(number_of, minlength=len(numbers)))
    groups = np.split(np.argsort(number_of, kind="stable"), ends[:-1])
    yield from ((mat, chosen) for mat, chosen in zip(numbers, groups, strict=True) if len(chosen))


def _mesh(patch: Patch, look: Look, *, morphing: bool) -> tuple[Mesh, Integers]:
    """Return a patch's mesh, and the first corner of each of its vertices."""
    normals = patch.smooth_normals() if look.smooth else patch.flat_normals()
    uvs = patch.uvs() if look.textured else None
    colours = patch.colours(look.vertex_channels, look.triangle_channels)
    identity = [patch.corners.set, patch.position_indices, normals, uvs, colours]
    if patch.sets.weighted.any():
        identity.append(patch.corners.weight)
    if morphing:  # normals that are equal now may part later
        identity.append(patch.normal_indices(smooth=look.smooth))
    first, vertex_of = weld((values for values in identity if values is not None), len(normals))
    mesh = Mesh("", 0, patch.influences(first, normals.take(first, 0)), vertex_of.reshape(-1, 3), look.material)
    if mesh.influences.joints.shape[1] > 1:
        mesh.influences = without_repeats(mesh.influences)
    mesh.uvs = None if uvs is None else uvs.take(first, 0)
    mesh.colours = None if colours is None else linear_colours(colours.take(first, 0))
    return mesh, first


def _report_gaps(surface: Surface, patch: Patch, first_corners: Integers, library: Library) -> None:
    file, path = surface.record.file, f"{surface.record.ref.path}/tris"
    if patch.normals_guessed:
        message = "a triangle has no usable normal, and takes that of its own plane"
        library.say(PLANE_NORMALS, message, file, path, patch.normals_guessed)
    if len(lost := patch.without_position(first_corners)):
        triangle = np.arange(len(surface.record.record.tris))[patch.chosen][lost[0] // 3]
        message = "a corner's position is not in its group, so it is put at 0"
        field = f"{path}/{triangle}/corners/{lost[0] % 3}/vtx_index"
        library.report.add(file.where.blame(ENTRY_MISSING, message, field, len(lost)))
