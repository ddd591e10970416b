"""Links that lead nowhere, and trees that are none."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import numpy as np

from oldbones.binary import Table
from oldbones.converters.niff.importing.codes import ENTRY_MISSING
from oldbones.converters.niff.importing.file import GEOMETRY_LISTS, NODE_LISTS, NiffFile, Ref
from oldbones.converters.niff.importing.link_fields import LINKS, NAMES, NODE_LINKS
from oldbones.converters.niff.importing.links import own_links, whole_chain
from oldbones.diagnostics import Diagnostic
from oldbones.diagnostics.codes import BAD_VALUE, CYCLE, INDEX_OUT_OF_RANGE
from oldbones.formats.niff.animation import CONSTRAINTS
from oldbones.formats.niff.geometry import Envelope, FullWeightedPart, MorphPart, WeightedPart
from oldbones.formats.niff.graph import OBJ_NULL, SHAPE_MATERIAL
from oldbones.formats.niff.words import NONE, SWITCHED
from oldbones.scene.arrays import Flags
from oldbones.scene.tree import Groups

_Faults = Iterator[Diagnostic]


def parts_by_kind(envelope: Envelope) -> dict[int, list[Any]]:
    return {FullWeightedPart.TAG: envelope.full, WeightedPart.TAG: envelope.weighted, MorphPart.TAG: envelope.morph}


def link_faults(file: NiffFile) -> _Faults:
    for owner, fields in LINKS.items():
        records = _records(file, owner)
        for field, kind in fields.items():
            get, count = attrgetter(field.replace("/", ".")), len(getattr(file.niff, kind))
            for path, record in records:
                value = get(record)
                if count <= value < NONE if isinstance(value, int) else value:
                    yield from _faults_of(file, kind, value, f"{path}/{field}")
    yield from _conditional_link_faults(file)
    for owner, field in NAMES.items():
        wrong = [
            path for path, record in _records(file, owner) if len(file.niff.names) <= getattr(record, field) < NONE
        ]
        if wrong:
            yield file.where.blame(ENTRY_MISSING, "there is no such name", f"{wrong[0]}/{field}", len(wrong))


def _records(file: NiffFile, owner: str) -> list[tuple[str, Any]]:
    """Return the path and value of each record in a list such as `objs` or `envelopes/full`."""
    found: list[tuple[str, Any]] = [("", file.niff)]
    for name in owner.split("/"):
        if name == "scene":
            return [("/scene", file.niff.scene)]
        found = [(f"{path}/{name}/{k}", inner) for path, outer in found for k, inner in enumerate(getattr(outer, name))]
    return found


def _faults_of(file: NiffFile, kind: str, value: Any, path: str) -> _Faults:
    """`value` is a link, or a list of links or of pairs of them."""
    if not isinstance(value, int):
        for number, item in enumerate(value):
            yield from _faults_of(file, kind, item, f"{path}/{number}")
        return
    index, count = value if kind == "external_names" else file.link(value), len(getattr(file.niff, kind))
    if SWITCHED <= index < SWITCHED + len(file.niff.switches) and kind != "external_names":
        yield file.where.blame(CYCLE, "the switches of this link lead to one another", path)
    elif count <= index < NONE:
        if index >= SWITCHED and kind != "external_names":
            index, kind, count = index - SWITCHED, "switches", len(file.niff.switches)
        yield file.where.blame(
            INDEX_OUT_OF_RANGE, f"number {index:,} of the {kind} is used, but there are {count:,}", path
        )


def _node_faults(file: NiffFile, kind: int, index: int, kind_path: str, index_path: str) -> _Faults:
    if kind in NODE_LISTS:
        yield from _faults_of(file, NODE_LISTS[kind], index, index_path)
    elif NONE not in (kind, index):
        yield file.where.blame(BAD_VALUE, f"{kind:#010x} is no kind of node", kind_path)


def _conditional_link_faults(file: NiffFile) -> _Faults:
    """Check the links whose list, or whose being in force, depends on another field."""
    for path, obj in _records(file, "objs"):
        if obj.obj_type != OBJ_NULL:
            yield from _faults_of(file, "shapes", obj.obj_shape_link, f"{path}/obj_shape_link")
    for path, part in _records(file, "parts"):
        if part.mat_index != SHAPE_MATERIAL:
            yield from _faults_of(file, "mats", part.mat_index, f"{path}/mat_index")
    for path, shape in _records(file, "shapes"):
        if (kind := shape.block.kind_of_node_for_geometry) in GEOMETRY_LISTS:
            yield from _faults_of(file, GEOMETRY_LISTS[kind], shape.shape_tri_link, f"{path}/shape_tri_link")
        else:
            yield file.where.blame(
                BAD_VALUE, f"{kind:#010x} is no kind of geometry", f"{path}/block/kind_of_node_for_geometry"
            )
    for owner, fields in NODE_LINKS.items():
        for path, record in _records(file, owner):
            (kinds, indices), paths = (getattr(record, field) for field in fields), [f"{path}/{f}" for f in fields]
            if isinstance(kinds, int):
                yield from _node_faults(file, kinds, indices, *paths)
                continue
            for number, node in enumerate(zip(kinds, indices, strict=True)):
                yield from _node_faults(file, *node, *(f"{path}/{number}" for path in paths))
    for path, group in _records(file, "anim_groups"):
        for at in (2 * slot for slot in range(len(CONSTRAINTS)) if group.block.channels >> 8 + slot & 1):
            paths = [f"{path}/block/target/{word}" for word in (at, at + 1)]
            yield from _node_faults(file, *group.block.target[at : at + 2], *paths)
            for word in at, at + 1:
                link = group.block.external_target[word]
                yield from _faults_of(file, "external_names", link, f"{path}/block/external_target/{word}")


def tree_faults(file: NiffFile) -> _Faults:
    """Every node is linked at most once. Then a link between two nodes that are already connected closes a cycle."""
    numbers = {ref: number for number, ref in enumerate(file.refs(*NODE_LISTS.values()))}
    connected, linked_by = Groups(len(numbers)), dict[Ref, str]()
    for parent, child, path in own_links(file):
        if child in linked_by:
            message = f"{file.name_of(child)!r} ({child.path}) is linked already, by {linked_by[child]}"
            yield file.where.blame(CYCLE, f"{message}, so it has two parents or is its own ancestor", path)
        elif parent and not connected.join(numbers[parent], numbers[child]):
            yield file.where.blame(CYCLE, f"{file.name_of(child)!r} ({child.path}) is its own ancestor", path)
        linked_by.setdefault(child, path)
    for root in file.refs("chain_roots"):
        if file.link(file[root].joint_index) != NONE and not whole_chain(file, root):
            message = "a ChainRoot must be followed by two Joints and then an Effector"
            yield file.where.blame(BAD_VALUE, message, f"{root.path}/joint_index")


def triangle_faults(file: NiffFile) -> _Faults:
    """Indices within a group have a stand-in if they are wrong. Those of clusters, parts and triangles have none."""
    for path, shape in _records(file, "cluster_shapes"):
        faces, corners, count = (
            shape.tris["cluster_index_for_tri"],
            shape.tris["corners"]["cluster_index"],
            len(shape.clusters),
        )
        yield from _first(file, corners >= count, corners, "cluster", f"{path}/tris/{{}}/corners/{{}}/cluster_index")
        yield from _first(
            file, (faces >= count) & (faces != NONE), faces, "cluster", f"{path}/tris/{{}}/cluster_index_for_tri"
        )
    for path, envelope in _records(file, "envelopes"):
        corners, faces = envelope.tris["corners"], envelope.tris["envelope_part_index_for_tri"]
        wrong = _names_no_part(envelope, corners["kind_of_envelope_part"], corners["envelope_part_index"])
        field = f"{path}/tris/{{}}/corners/{{}}/envelope_part_index"
        yield from _first(file, wrong, corners["envelope_part_index"], "part of that kind", field)
        wrong = _names_no_part(envelope, envelope.tris["kind_of_envelope_for_tri"], faces) & (faces != NONE)
        yield from _first(file, wrong, faces, "part of that kind", f"{path}/tris/{{}}/envelope_part_index_for_tri")
    for shape in file.niff.shapes:
        kind = GEOMETRY_LISTS.get(shape.block.kind_of_node_for_geometry)
        if not kind or (record := Ref(kind, file.link(shape.shape_tri_link))) not in file:
            continue
        for part in (Ref("parts", file.link(word)) for word in shape.shape_part_link):
            if part in file:
                listed, count = file[part].tri_index, len(file[record].tris)
                yield from _first(file, listed >= count, listed, "triangle", f"{part.path}/tri_index/{{}}")


def _names_no_part(envelope: Envelope, kinds: Table, indices: Table) -> Flags:
    return ~np.any([(kinds == kind) & (indices < len(parts)) for kind, parts in parts_by_kind(envelope).items()], 0)


def _first(file: NiffFile, wrong: Flags, indices: Table, what: str, path: str) -> _Faults:
    """Blame the first of the wrong indices. `path` has a `{}` for each of their axes."""
    if wrong.any():
        place = tuple(np.argwhere(wrong)[0].tolist())
        message = f"there is no {what} with the number {indices[place]:,}"
        yield file.where.blame(INDEX_OUT_OF_RANGE, message, path.format(*place), int(wrong.sum()))
