"""The indices within a NIFF's groups, and its weights. Conversion has stand-ins for wrong ones; the console has not."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oldbones.converters.checks.codes import BEYOND_HARDWARE, SDK_IGNORES, WEIGHTS_UNBALANCED
from oldbones.converters.checks.structure import Faults, Findings, first_of, gathered
from oldbones.converters.niff import hardware
from oldbones.converters.niff.exporting.codes import LIGHT_WEIGHTS
from oldbones.converters.niff.importing.check_links import parts_by_kind
from oldbones.converters.niff.importing.codes import ENTRY_MISSING
from oldbones.converters.niff.importing.file import NiffFile
from oldbones.diagnostics.codes import INDEX_OUT_OF_RANGE
from oldbones.formats.niff.geometry import Cluster, Envelope, FullWeightedPart, MorphPart, TriGroup, WeightedPart
from oldbones.formats.niff.words import NONE
from oldbones.scene.arrays import Floats, Integers

_FACE_INDICES = ("tri_nv_index", "tri_color_index")
_CORNER_INDICES = ("vtx_index", "vtx_nv_index", "vtx_color_index", "st_index", "weight_index")
_NEEDED = ("vtx_index", "vtx_nv_index", "tri_nv_index")  # the others may be NONE
_PREFIXES: dict[type, str] = {Cluster: "cluster_", FullWeightedPart: "", WeightedPart: "weight_", MorphPart: "morph_"}
_UNKNOWN = 1 << 32  # the size of a group whose link is itself a fault
_SUM_SLACK = 0.5  # per cent


class _Geometry(NamedTuple):
    path: str
    tris: Any
    parts: Sequence[Any]
    part_of_face: Integers
    """(T,) positions in `parts`, or past its end."""
    part_of_corner: Integers
    """(T, 3), likewise."""


def mesh_faults(file: NiffFile) -> Faults:
    for mesh in _geometries(file):
        yield from _index_faults(file, mesh)
        if not mesh.path.startswith("/tri_groups"):
            yield from _skin_faults(file, mesh)
    yield from gathered(file.where, _weight_findings(file))


def _geometries(file: NiffFile) -> Iterator[_Geometry]:
    for index, group in enumerate(file.niff.tri_groups):
        first = np.zeros((len(group.tris), 3), np.int64)
        yield _Geometry(f"/tri_groups/{index}", group.tris, [group], first[:, 0], first)
    for index, shape in enumerate(file.niff.cluster_shapes):
        faces, corners = shape.tris["cluster_index_for_tri"], shape.tris["corners"]["cluster_index"]
        yield _Geometry(f"/cluster_shapes/{index}", shape.tris, shape.clusters, faces, corners)
    for index, envelope in enumerate(file.niff.envelopes):
        tris, corners = envelope.tris, envelope.tris["corners"]
        yield _Geometry(
            f"/envelopes/{index}",
            tris,
            [part for alike in parts_by_kind(envelope).values() for part in alike],
            _part_positions(envelope, tris["kind_of_envelope_for_tri"], tris["envelope_part_index_for_tri"]),
            _part_positions(envelope, corners["kind_of_envelope_part"], corners["envelope_part_index"]),
        )


def _part_positions(envelope: Envelope, kinds: Integers, numbers: Integers) -> Integers:
    positions, before = np.full(kinds.shape, _UNKNOWN), 0
    for kind, alike in parts_by_kind(envelope).items():
        named = (kinds == kind) & (numbers < len(alike))
        positions[named], before = before + numbers[named], before + len(alike)
    return positions


def _size(file: NiffFile, part: Any, field: str) -> int:
    """Return how many entries a part has for an index. Of colours and face normals, one driver's will do."""
    kind = field.replace("index", "group")
    if field == "weight_index":
        links = getattr(part, "weight_group_index", [_UNKNOWN])
    elif isinstance(part, TriGroup):
        links = getattr(part, kind).group_indices
    else:
        links = np.ravel(getattr(part, f"{_PREFIXES[type(part)]}{kind}_index")).tolist()
    groups, values = getattr(file.niff, f"{kind}s"), "weight" if field == "weight_index" else "values"
    sizes = [
        len(getattr(groups[link], values)) if link < len(groups) else 0 if link == NONE else _UNKNOWN
        for link in map(file.link, links)
    ]
    return (min if field in ("vtx_index", "vtx_nv_index", "weight_index") else max)(sizes, default=0)


def _index_faults(file: NiffFile, mesh: _Geometry) -> Faults:
    places = [(field, mesh.tris, mesh.part_of_face, "") for field in _FACE_INDICES]
    places += [(field, mesh.tris["corners"], mesh.part_of_corner, "/corners/{}") for field in _CORNER_INDICES]
    for field, rows, part_of, path in (place for place in places if place[0] in place[1].dtype.names):
        sizes = np.array([*(_size(file, part, field) for part in mesh.parts), _UNKNOWN])
        wrong = (rows[field] >= sizes.take(part_of, mode="clip")) & ((rows[field] != NONE) | (field in _NEEDED))
        code = INDEX_OUT_OF_RANGE if field in _NEEDED else ENTRY_MISSING
        yield from first_of(
            file.where, code, "its group has no such entry", f"{mesh.path}/tris/{{}}{path}/{field}", wrong
        )


def _skin_faults(file: NiffFile, mesh: _Geometry) -> Faults:
    if any(hardware.MOST_VERTICES < _size(file, part, "vtx_index") < _UNKNOWN for part in mesh.parts):
        yield file.where.blame(BEYOND_HARDWARE, f"a part may have {hardware.MOST_VERTICES:,} vertices", mesh.path)
    corners, path = mesh.tris["corners"], f"{mesh.path}/tris/{{}}/corners/{{}}/vtx_nv_index"
    unequal = corners["vtx_nv_index"] != corners["vtx_index"]
    yield from first_of(file.where, SDK_IGNORES, "a skin's should equal vtx_index", path, unequal)


def _weight_findings(file: NiffFile) -> Findings:
    groups = file.niff.weight_groups
    for number, envelope in enumerate(file.niff.envelopes):
        for index, part in enumerate(envelope.weighted):
            links = [file.link(word) for word in part.weight_group_index]
            if not links or max(links) >= len(groups):
                continue
            if len({len(groups[link].weight) for link in links}) > 1:
                path = f"/envelopes/{number}/weighted/{index}/weight_group_index"
                yield ENTRY_MISSING, "the drivers of a part have different numbers of weights", path
            else:
                yield from _vertex_findings(np.array([groups[link].weight for link in links], float), links)


def _vertex_findings(weights: Floats, links: list[int]) -> Findings:
    """Take (drivers, vertices) percentages, and each driver's WeightGroup."""
    rules = [
        (WEIGHTS_UNBALANCED, "a vertex's weights do not sum to 100", np.abs(weights.sum(0)[None] - 100) > _SUM_SLACK),
        (WEIGHTS_UNBALANCED, "a weight is negative", weights < 0),
        (LIGHT_WEIGHTS, "niff2nvf drops a weight under 1%", (weights > 0) & (weights < hardware.LIGHTEST_PERCENT)),
    ]
    for code, message, wrong in rules:
        for driver, vertex in np.argwhere(wrong).tolist():
            yield code, message, f"/weight_groups/{links[driver]}/weight/{vertex}"
