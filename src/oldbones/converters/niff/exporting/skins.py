"""Envelopes and ClusterShapes. In both, the vertices that share their drivers form a part with groups of its own."""

import numpy as np

from oldbones.converters.niff.exporting.draft import Draft, appended
from oldbones.converters.niff.exporting.groups import Skinless, add_colours, add_normals, add_positions, add_st
from oldbones.formats.niff import geometry
from oldbones.formats.niff.geometry import Cluster, FullWeightedPart, WeightedPart
from oldbones.formats.niff.words import NONE, OBJ_LIST
from oldbones.scene import Influences
from oldbones.scene.algebra import face_normals
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import skin


class Skin:
    """A Shape's vertices, sorted into parts, those of one driver first. A triangle is its first corner's part's."""

    def __init__(self, draft: Draft, shape: Skinless, vertices: Influences, to_world: Floats, objs: Integers) -> None:
        """Take (nodes, 4, 4) matrices of a pose to find face normals in, and (nodes,) the Obj of each node."""
        self.draft, self.shape, self.to_world, self.objs = draft, shape, to_world, objs
        joints = np.where(vertices.weights > 0, vertices.joints, len(objs))
        slots = np.arange(len(joints))[:, None], np.argsort(joints, axis=1, kind="stable")
        self.weights, self.positions, self.normals = (
            values[slots] for values in (vertices.weights, vertices.positions, vertices.normals)
        )
        keys = np.column_stack([(joints < len(objs)).sum(1), joints[slots]])
        order = np.lexsort(keys.T[::-1])
        starts = np.append(True, np.diff(keys[order], axis=0).any(1))
        self.drivers: list[list[int]] = [key[1 : 1 + key[0]] for key in keys[order[starts]].tolist()]
        self.part_of = np.empty(len(order), np.intp)
        self.part_of[order] = np.cumsum(starts) - 1
        self.members, self.place_of = _sorted_into(self.part_of, len(self.drivers))
        self.owner_of = self.part_of[shape.triangles[:, 0]]
        self.owned, self.face_place_of = _sorted_into(self.owner_of, len(self.drivers))
        self.faces = face_normals(skin(vertices, to_world)[shape.triangles])

    def add_cluster_shape(self) -> int:
        clusters = [Cluster(*self._rigid_part(part, "cluster")) for part in range(len(self.drivers))]
        tris = self._tris(geometry.CLUSTER_TRI)
        tris["kind_of_cluster_for_tri"] = tris["corners"]["kind_of_cluster"] = Cluster.TAG
        tris["cluster_index_for_tri"] = self.owner_of
        tris["corners"]["cluster_index"] = self.part_of[self.shape.triangles]
        record = geometry.ClusterShape(self.draft.label(self.shape.name, "clusters"), clusters=clusters, tris=tris)
        return appended(self.draft.niff.cluster_shapes, record)

    def add_envelope(self) -> int:
        rigid = sum(len(drivers) == 1 for drivers in self.drivers)
        full = [FullWeightedPart(*self._rigid_part(part, "rigid")) for part in range(rigid)]
        weighted = [self._weighted_part(part) for part in range(rigid, len(self.drivers))]
        tris, parts = self._tris(geometry.ENVELOPE_TRI), self.part_of[self.shape.triangles]
        corners = tris["corners"]
        corners["kind_of_envelope_part"] = np.where(parts < rigid, FullWeightedPart.TAG, WeightedPart.TAG)
        corners["envelope_part_index"] = np.where(parts < rigid, parts, parts - rigid)
        corners["weight_index"] = np.where(parts < rigid, NONE, corners["vtx_index"])
        tris["kind_of_envelope_for_tri"] = corners["kind_of_envelope_part"][:, 0]
        tris["envelope_part_index_for_tri"] = corners["envelope_part_index"][:, 0]
        tris["weight_index_tri"] = corners["weight_index"][:, 0]
        name = self.draft.label(self.shape.name, "envelope")
        return appended(self.draft.niff.envelopes, geometry.Envelope(name, full=full, weighted=weighted, tris=tris))

    def _tris(self, dtype: np.dtype) -> np.ndarray:
        tris = np.zeros(len(self.owner_of), dtype)
        tris["tri_nv_index"] = self.face_place_of
        self.shape.index_corners(tris["corners"], self.place_of[self.shape.triangles])
        return tris

    def _rigid_part(self, part: int, kind: str) -> tuple[int, int, int, int, int, int, int, int, int, int, int]:
        """Return the fields that a Cluster and a FullWeightedPart share, in their order."""
        name, driver = self.draft.label(self.shape.name, kind), int(self.objs[self.drivers[part][0]])
        places, normals, colours = self._add_copy(part, 0)
        return name, OBJ_LIST, driver, NONE, NONE, places, normals, normals, colours, colours, self._add_st(part)

    def _weighted_part(self, part: int) -> WeightedPart:
        draft, drivers = self.draft, self.drivers[part]
        copies = [self._add_copy(part, slot) for slot in range(len(drivers))]
        places, normals, colours = (list(links) for links in zip(*copies, strict=True))
        weights = self.weights[self.members[part], : len(drivers)].astype(np.float64)
        groups = [
            geometry.WeightGroup(draft.label(self.shape.name, "weights"), percentages)
            for percentages in 100 * weights.T / weights.sum(1)
        ]
        return WeightedPart(
            weighted_part_name_index=draft.label(self.shape.name, "blended"),
            weight_st_group_index=self._add_st(part),
            kind_of_affected_node=[OBJ_LIST] * len(drivers),
            affected_node_index=self.objs[drivers].tolist(),
            weight_group_index=[appended(draft.niff.weight_groups, group) for group in groups],
            weight_vtx_group_index=places,
            weight_vtx_nv_group_index=normals,
            weight_tri_nv_group_index=normals,
            weight_vtx_color_group_index=colours,
            weight_tri_color_group_index=colours,
        )

    def _add_copy(self, part: int, slot: int) -> tuple[int, int, int]:
        """Add a part's positions, normals and colours for one driver. A world normal n is Mᵀ n in its space."""
        rows, to_world = self.members[part], self.to_world[self.drivers[part][slot], :3, :3]
        return (
            add_positions(self.draft, self.shape.name, self.positions[rows, slot]),
            add_normals(self.draft, self.normals[rows, slot], self.faces[self.owned[part]] @ to_world),
            add_colours(self.draft, self._of_part(self.shape.colours, part)),
        )

    def _add_st(self, part: int) -> int:
        return add_st(self.draft, self._of_part(self.shape.st, part))

    def _of_part(self, values: Floats, part: int) -> Floats:
        return values[self.members[part]] if len(values) > 1 else values


def _sorted_into(labels: Integers, count: int) -> tuple[list[Integers], Integers]:
    """Return the members of each of `count` sets, and each member's place in its set."""
    order, sizes = np.argsort(labels, kind="stable"), np.bincount(labels, minlength=count)
    ends, places = np.cumsum(sizes), np.empty(len(labels), np.intp)
    places[order] = np.arange(len(labels)) - np.repeat(ends - sizes, sizes)
    return np.split(order, ends[:-1]), places
