"""Reading the Shapes that are drawn: their geometry, whichever of the three kinds it is, and their drivers."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from oldbones.binary import Table
from oldbones.converters.niff.importing.check_links import parts_by_kind
from oldbones.converters.niff.importing.file import GEOMETRY_LISTS, External, Found, NiffFile, Ref, externals
from oldbones.converters.niff.importing.geometry import Geometry, Indices, Sets
from oldbones.converters.niff.importing.graph import Graph, GraphNode
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.niff import geometry as records
from oldbones.formats.niff.graph import CULL_BACK, CULL_FRONT, OBJ_NULL
from oldbones.formats.niff.words import NONE
from oldbones.scene.arrays import Integers

_GROUPS = ("vtx_group", "vtx_nv_group", "tri_nv_group", "vtx_color_group", "tri_color_group")
"""In the order of `Sets`. Every kind of set names its fields after these."""
_BYTES_PER_COPY = 8  # of a corner for each driver, at the least
_Driver = Ref | External | None


class Surface(Struct, eq=False):
    """One Shape, as one Obj draws it."""

    node: int
    owner: GraphNode
    shape: Found
    record: Found
    """The TriGroup, Envelope or ClusterShape."""
    geometry: Geometry

    @property
    def skinned(self) -> bool:
        return self.record.ref.kind != "tri_groups"

    def drivers(self) -> list[int]:
        """Return the nodes of the sets that have corners."""
        sets = self.geometry.sets
        used = np.bincount(self.geometry.corners.set.ravel(), minlength=len(sets.drivers)) > 0
        return sets.drivers[used].ravel().tolist()


class _Set(NamedTuple):
    drivers: list[_Driver]
    groups: list[list[int]]
    """For each of `_GROUPS`, a link for each driver."""
    st: int
    weights: list[int] | None = None


_EMPTY = _Set([], [[] for _ in _GROUPS], NONE)


def geometry_of(file: NiffFile, obj: Ref) -> tuple[Found, Found] | None:
    """Return an Obj's Shape and geometry, unless it has nothing to draw."""
    shape = file.ref("shapes", file[obj].obj_shape_link) if obj.kind == "objs" else None
    if not shape or file[obj].obj_type == OBJ_NULL or ~file[shape].shape_type & (CULL_BACK | CULL_FRONT) == 0:
        return None
    record = file.ref(GEOMETRY_LISTS[file[shape].block.kind_of_node_for_geometry], file[shape].shape_tri_link)
    return (Found(file, shape), Found(file, record)) if record and len(file[record].tris) else None


def read_surfaces(graph: Graph) -> list[Surface]:
    drawn = [
        (index, node, *found)
        for index, node in enumerate(graph.nodes)
        if node.drawn and (found := geometry_of(node.file, node.ref))
    ]
    file = graph.model.source.name
    limits.TRIANGLES.check(sum(len(record.record.tris) for *_, record in drawn), file=file)
    limits.DRAWN_PARTS.check(sum(1 + len(shape.record.shape_part_link) for *_, shape, _ in drawn), file=file)
    return [
        Surface(index, node, shape, record, _geometry(graph, index, record)) for index, node, shape, record in drawn
    ]


def _geometry(graph: Graph, node: int, found: Found) -> Geometry:
    record, tris = found.record, found.record.tris
    corners, face_weights = tris["corners"], tris["tri_nv_index"]  # a stand-in, which only weighted sets would read
    corner_weights = corners["vtx_index"]
    face_sets: Integers
    corner_sets: Integers
    if found.ref.kind == "tri_groups":
        first = [getattr(record, name).group_indices[:1] or [NONE] for name in (*_GROUPS, "st_group")]
        sets = [_Set([None], first[:-1], first[-1][0])]
        face_sets, corner_sets = np.zeros(len(tris), np.uint32), np.zeros(corners.shape, np.uint32)
    elif found.ref.kind == "cluster_shapes":
        sets = list(_clusters(found))
        face_sets, corner_sets = np.minimum(tris["cluster_index_for_tri"], len(sets)), corners["cluster_index"]
    else:
        sets = [*_full_parts(found), *_weighted_parts(found), *_morph_parts(found, graph)]
        face_sets = _part_numbers(record, tris["kind_of_envelope_for_tri"], tris["envelope_part_index_for_tri"])
        corner_sets = _part_numbers(record, corners["kind_of_envelope_part"], corners["envelope_part_index"])
        face_weights, corner_weights = tris["weight_index_tri"], corners["weight_index"]
    copies = (3 * len(tris) + len(sets)) * max(len(part.drivers) for part in (*sets, _EMPTY))
    limits.DECODED_BYTES.check(copies * _BYTES_PER_COPY, file=found.file.source.name, path=found.ref.path)
    return Geometry(
        found.file.pools,
        _tables([*sets, _EMPTY], graph, node),
        Indices(face_sets, tris["tri_nv_index"], tris["tri_color_index"], face_weights),
        Indices(corner_sets, corners["vtx_nv_index"], corners["vtx_color_index"], corner_weights),
        corners["vtx_index"],
        corners["st_index"],
    )


def _part_numbers(envelope: records.Envelope, kinds: Table, indices: Table) -> Integers:
    """Number the parts of all kinds in one run. What names none of them gets the number after the last."""
    parts, start = parts_by_kind(envelope), 0
    numbers = np.full(kinds.shape, sum(map(len, parts.values())), np.uint32)
    for kind, own in parts.items():
        np.add(indices, start, out=numbers, where=(kinds == kind) & (indices < len(own)))
        start += len(own)
    return numbers


def _driver(file: NiffFile, kind: int, index: int, external_file: int, external_name: int, path: str) -> _Driver:
    return file.node_ref(kind, index) or External(external_file, external_name, path)


def _lone_driver(found: Found, part: Any, kind: int, index: int, path: str) -> _Driver:
    external = part.external_transform_obj_file_name_index, part.external_transform_obj_name_index
    return _driver(
        found.file, kind, index, *external, f"{found.ref.path}/{path}/external_transform_obj_file_name_index"
    )


def _clusters(found: Found) -> Iterator[_Set]:
    for number, part in enumerate(found.record.clusters):
        driver = _lone_driver(found, part, part.kind_of_transform_node, part.transform_node_index, f"clusters/{number}")
        yield _Set(
            [driver], [[getattr(part, f"cluster_{name}_index")] for name in _GROUPS], part.cluster_st_group_index
        )


def _full_parts(found: Found) -> Iterator[_Set]:
    for number, part in enumerate(found.record.full):
        node = part.kind_of_transform_node_full, part.transform_node_index_full
        driver = _lone_driver(found, part, *node, f"full/{number}")
        yield _Set([driver], [[getattr(part, f"{name}_index")] for name in _GROUPS], part.st_group_index)


def _weighted_parts(found: Found) -> Iterator[_Set]:
    for number, part in enumerate(found.record.weighted):
        path = f"{found.ref.path}/weighted/{number}/external_affected_obj_file_name_index"
        drivers: list[_Driver] = [
            *map(found.file.node_ref, part.kind_of_affected_node, part.affected_node_index),
            *externals(part.external_affected_obj_file_name_index, part.external_affected_obj_name_index, path),
        ]
        groups = [getattr(part, f"weight_{name}_index") for name in _GROUPS]
        yield _Set(drivers, groups, part.weight_st_group_index, part.weight_group_index)


def _morph_parts(found: Found, graph: Graph) -> Iterator[_Set]:
    for number, part in enumerate(found.record.morph):
        path = f"{found.ref.path}/morph/{number}"
        message = "a MorphPart keeps the middle shape of its table, rigid on its first node"
        graph.library.say(FEATURE_DROPPED, message, found.file, path)
        external = part.external_obj0_file_name_index, part.external_obj0_name_index
        driver = _driver(found.file, part.kind_of_node0, part.node_index0, *external, f"{path}/kind_of_node0")
        tables = (getattr(part, f"morph_{name}_index") for name in _GROUPS)
        yield _Set([driver], [table[len(table) // 2 :][:1] for table in tables], part.morph_st_group_index)


def _tables(sets: list[_Set], graph: Graph, node: int) -> Sets:
    owner, width = graph.nodes[node], max(1, *(len(part.drivers) for part in sets))

    def resolved(driver: _Driver) -> int:
        if isinstance(driver, Ref):
            return graph.node(owner.instance, driver)
        found = driver and graph.external_node(owner.file, driver, "the Obj that links the Shape drives instead")
        return node if found is None else found

    def padded(links: list[int]) -> list[int]:
        return [*map(owner.file.link, links), *[NONE] * (width - len(links))]

    drivers = [list(map(resolved, part.drivers)) or [node] for part in sets]
    groups = np.array([[padded(links) for links in (*part.groups, part.weights or [])] for part in sets], np.int64)
    nodes = np.array([own + own[:1] * (width - len(own)) for own in drivers], np.int32)
    st = np.array([[owner.file.link(part.st)] for part in sets], np.int64)
    weighted, sizes = np.array([[part.weights is not None] for part in sets]), np.array([[len(own)] for own in drivers])
    return Sets._make([nodes, *groups.swapaxes(0, 1), st, weighted, sizes])
