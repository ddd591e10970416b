"""Groups of values, and the TriGroups of rigid and shape-animated meshes.

Nintendo's tools can crash unless per-triangle and per-vertex groups are equally many, so they are added in pairs.
"""

import numpy as np
from msgspec import Struct

from oldbones.converters.niff.exporting.draft import Draft, appended
from oldbones.converters.niff.exporting.morphs import States
from oldbones.formats.niff import geometry
from oldbones.formats.niff.geometry import Reference
from oldbones.formats.niff.words import WHITE
from oldbones.scene import Mesh
from oldbones.scene.algebra import face_normals, length, unit
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import all_triangles

_UP = (0.0, 1.0, 0.0)
_KEYED_PLACES_AND_NORMALS = 0x00020002  # as in the real keyed file: face normals stay fixed


class Skinless(Struct, eq=False):
    """What a Shape's meshes hold together, apart from where their V vertices are."""

    name: str
    triangles: Integers
    """(T, 3)."""
    st: Floats
    """(V, 2), or (1, 2) if no mesh has a texture."""
    colours: Floats
    """(V, 4), or (1, 4) if all are the same."""

    @classmethod
    def of(cls, name: str, meshes: list[Mesh]) -> "Skinless":
        st = np.concatenate([np.zeros((len(m.influences), 2)) if m.uvs is None else m.uvs for m in meshes])
        colours = np.concatenate([mesh.colours for mesh in meshes if mesh.colours is not None])
        return cls(name, all_triangles(meshes), *(v[:1] if (v == v[0]).all() else v for v in (st, colours)))

    def index_corners(self, corners: np.ndarray, indices: Integers) -> None:
        """Fill in (T, 3) corner records. One index serves every attribute, as Nintendo asks of skins."""
        corners["vtx_index"] = corners["vtx_nv_index"] = indices
        corners["st_index"] = indices * (len(self.st) > 1)
        corners["vtx_color_index"] = indices * (len(self.colours) > 1)


def add_positions(draft: Draft, owner: str, positions: Floats) -> int:
    return appended(draft.niff.vtx_groups, geometry.VtxGroup(draft.label(owner, "vertices"), positions))


def add_normals(draft: Draft, of_vertices: Floats, of_triangles: Floats) -> int:
    """Add both groups under one index. Neither is left empty, and no normal is zero."""
    draft.niff.tri_nv_groups.append(geometry.TriNvGroup(_directions(of_triangles)))
    return appended(draft.niff.vtx_nv_groups, geometry.VtxNvGroup(_directions(of_vertices)))


def _directions(vectors: Floats) -> Floats:
    units = unit(vectors)
    return np.where(length(units)[:, None] > 0.5, units, _UP) if len(vectors) else np.array([_UP])


def add_colours(draft: Draft, of_vertices: Floats) -> int:
    draft.niff.tri_color_groups.append(geometry.TriColorGroup(np.array([WHITE])))
    return appended(draft.niff.vtx_color_groups, geometry.VtxColorGroup(of_vertices))


def add_st(draft: Draft, st: Floats) -> int:
    return appended(draft.niff.st_groups, geometry.StGroup(st))


def add_tri_group(draft: Draft, shape: Skinless, states: States) -> int:
    tris = np.zeros(len(shape.triangles), geometry.TRI)
    tris["tri_nv_index"] = np.arange(len(tris))
    shape.index_corners(tris["corners"], shape.triangles)
    faces = face_normals(states.positions[0][shape.triangles])
    places = [add_positions(draft, shape.name, positions) for positions in states.positions]
    normals = [add_normals(draft, state, faces[:1] if key else faces) for key, state in enumerate(states.normals)]
    colours = Reference([], [add_colours(draft, shape.colours)])
    frames = states.frames if len(states.frames) > 1 else []
    group = geometry.TriGroup(
        tri_group_name_index=draft.label(shape.name, "triangles"),
        tri_anim_type=_KEYED_PLACES_AND_NORMALS if frames else 0,
        tri_anim_frame_num=states.frames[-1],
        vtx_group=Reference(frames, places),
        tri_color_group=colours,
        vtx_color_group=colours,
        tri_nv_group=Reference([], normals[:1]),
        vtx_nv_group=Reference(frames, normals),
        st_group=Reference([], [add_st(draft, shape.st)]),
        tris=tris,
    )
    return appended(draft.niff.tri_groups, group)
