"""The indices within a NIFF's groups, and its weights. Conversion has stand-ins for wrong ones; the console has not."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from oldbones.converters.checks.codes import BEYOND_HARDWARE, SDK_IGNORES, WEIGHTS_UNBALANCED
from oldbones.converters.checks.structure import Faults, Findings, first_of, gathered
from oldbones.converters.niff import hardware
from oldbones.converters.niff.export_codes import LIGHT_WEIGHTS
from oldbones.converters.niff.import_codes import ENTRY_MISSING
from oldbones.converters.niff.importing.check_links import parts_by_kind
from oldbones.converters.niff.importing.file import NiffFile
from oldbones.diagnostics.codes import INDEX_OUT_OF_RANGE
from oldbones.formats.niff.geometry import Cluster, Envelope, FullWeightedPart, MorphPart, TriGroup, WeightedPart
from oldbones.formats.niff.words import NONE
from oldbones.scene.arrays import Floats, Integers

_LISTS = {
    "vtx_index": "vtx_groups",
    "vtx_nv_index": "vtx_nv_groups",
    "vtx_color_index": "vtx_color_groups",
    "st_index": "st_groups",
}
_PREFIXES = {Cluster: "cluster_", FullWeightedPart: "", WeightedPart: "weight_", MorphPart: "morph_"}
_UNKNOWN = 1 << 32  # the size of a group whose link is itself a fault
_NO_ENTRY = "its group has no such entry"
_SUM_SLACK = 0.5  # per cent


class _Geometry(NamedTuple):
    path: str
    corners: Any
    parts: Sequence[Any]
    part_of: Integers
    """(T, 3) positions in `parts`, or past its end."""


def mesh_faults(file: NiffFile) -> Faults:
    for mesh in _geometries(file):
        yield from _index_faults(file, mesh)
    for index, group in enumerate(file.niff.tri_groups):
        for field, code in (("tri_nv_index", INDEX_OUT_OF_RANGE), ("tri_color_index", ENTRY_MISSING)):
            wrong = group.tris[field] >= _size(file, group, field.replace("index", "groups"))
            yield from first_of(file.where, code, _NO_ENTRY, f"/tri_groups/{index}/tris/{{}}/{field}", wrong)
    yield from gathered(file.where, _weight_findings(file))


def _geometries(file: NiffFile) -> Iterator[_Geometry]:
    for index, group in enumerate(file.niff.tri_groups):
        yield _Geometry(f"/tri_groups/{index}", group.tris["corners"], [group], np.zeros((len(group.tris), 3), int))
    for index, shape in enumerate(file.niff.cluster_shapes):
        corners = shape.tris["corners"]
        yield _Geometry(f"/cluster_shapes/{index}", corners, shape.clusters, corners["cluster_index"].astype(np.int64))
    for index, envelope in enumerate(file.niff.envelopes):
        yield _Geometry(f"/envelopes/{index}", envelope.tris["corners"], *_envelope_parts(envelope))


def _envelope_parts(envelope: Envelope) -> tuple[list[Any], Integers]:
    corners, parts = envelope.tris["corners"], list[Any]()
    numbers, part_of = corners["envelope_part_index"].astype(np.int64), np.full(corners.shape, _UNKNOWN)
    for kind, alike in parts_by_kind(envelope).items():
        named = (corners["kind_of_envelope_part"] == kind) & (numbers < len(alike))
        part_of[named] = len(parts) + numbers[named]
        parts += alike
    return parts, part_of


def _size(file: NiffFile, part: Any, kind: str) -> int:
    """Return how many entries of a kind a part has. Every copy needs an entry, but one driver's colours will do."""
    if isinstance(part, TriGroup):
        links = getattr(part, kind[:-1]).group_indices
    else:
        links = np.ravel(getattr(part, f"{_PREFIXES[type(part)]}{kind[:-1]}_index")).tolist()
    groups = getattr(file.niff, kind)
    sizes = [len(groups[link].values) if link < len(groups) else _UNKNOWN for link in map(file.link, links)]
    return (max if kind == "vtx_color_groups" else min)(sizes, default=0)


def _index_faults(file: NiffFile, mesh: _Geometry) -> Faults:
    where, path = file.where, f"{mesh.path}/tris/{{}}/corners/{{}}"
    for field, kind in _LISTS.items():
        sizes = np.array([*(_size(file, part, kind) for part in mesh.parts), _UNKNOWN])
        indices = mesh.corners[field]
        wrong = indices >= sizes.take(mesh.part_of, mode="clip")
        if field in ("vtx_index", "vtx_nv_index"):
            yield from first_of(where, INDEX_OUT_OF_RANGE, _NO_ENTRY, f"{path}/{field}", wrong)
        else:
            wrong &= indices != NONE
            yield from first_of(where, ENTRY_MISSING, _NO_ENTRY, f"{path}/{field}", wrong)
        if field == "vtx_index" and _is_skin(mesh) and ((sizes > hardware.MOST_VERTICES) & (sizes < _UNKNOWN)).any():
            yield where.blame(BEYOND_HARDWARE, f"a part may have {hardware.MOST_VERTICES:,} vertices", mesh.path)
    if _is_skin(mesh):
        unequal = mesh.corners["vtx_nv_index"] != mesh.corners["vtx_index"]
        yield from first_of(where, SDK_IGNORES, "a skin's should equal vtx_index", f"{path}/vtx_nv_index", unequal)


def _is_skin(mesh: _Geometry) -> bool:
    return not mesh.path.startswith("/tri_groups")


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
