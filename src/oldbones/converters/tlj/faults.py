"""What makes a CIR or an ANI unusable. A conversion stops at the first fault, and `check` lists them all."""

from collections.abc import Iterable, Iterator

import numpy as np

from oldbones.binary import Locator, Table
from oldbones.diagnostics import Code, Diagnostic, InputError, limits
from oldbones.diagnostics.codes import (
    BAD_VALUE,
    CYCLE,
    INDEX_OUT_OF_RANGE,
    JOINT_OUT_OF_RANGE,
    LIMIT_EXCEEDED,
    NOT_FINITE,
)
from oldbones.files import Source
from oldbones.formats.tlj.ani import Ani
from oldbones.formats.tlj.cir import Cir, Face, read_cir
from oldbones.scene.arrays import Flags, Integers
from oldbones.scene.tree import depth_first


def raise_first(faults: Iterable[Diagnostic]) -> None:
    for fault in faults:
        raise InputError(fault)


def read_character(source: Source) -> Cir:
    """Read a CIR that later code can trust."""
    cir = read_cir(source)
    raise_first(cir_faults(cir, Locator(source, Cir)))
    return cir


def joint_parents(cir: Cir) -> Integers:
    """Return each joint's parent, or -1. Children that do not exist are passed over."""
    parents = [-1] * len(cir.joints)
    for index, joint in enumerate(cir.joints):
        for child in joint.children:
            if child < len(parents):
                parents[child] = index
    return np.array(parents, np.intp)


def posed_joints(cir: Cir) -> list[int]:
    """Return the joints that the engine poses: joint 0, and those that hang from it."""
    parents = joint_parents(cir)
    other_roots = np.flatnonzero(parents < 0)
    parents[other_roots], parents[:1] = other_roots, -1  # as loops, they are left out of the walk
    return list(depth_first(parents))


def cir_faults(cir: Cir, where: Locator) -> Iterator[Diagnostic]:
    yield from skeleton_faults(cir, where)
    for index, material in enumerate(cir.materials):
        for channel in ("red", "green", "blue"):
            if not abs(value := getattr(material, channel)) < np.inf:
                yield where.blame(NOT_FINITE, f"the colour is {value}", f"/materials/{index}/{channel}")
    for path, face in faces_of(cir):
        yield from _face_faults(cir, face, path, where)


def faces_of(cir: Cir) -> Iterator[tuple[str, Face]]:
    """Yield the faces that draw something, with their paths."""
    for number, group in enumerate(cir.groups):
        for index, face in enumerate(group.faces):
            if len(face.triangles):
                yield f"/groups/{number}/faces/{index}", face


def skeleton_faults(cir: Cir, where: Locator) -> Iterator[Diagnostic]:
    count, parents = len(cir.joints), joint_parents(cir)
    if not count:
        yield where.blame(BAD_VALUE, "a model needs at least one joint", "/joints")
    if count > limits.NODES.most:
        yield where.blame(LIMIT_EXCEEDED, limits.NODES.excess(count), "/joints")
    rooted = set(depth_first(parents))
    for index, joint in enumerate(cir.joints):
        for place, child in enumerate(joint.children):
            path = f"/joints/{index}/children/{place}"
            if child >= count:
                yield where.blame(JOINT_OUT_OF_RANGE, f"joint {child} is a child, but the skeleton has {count}", path)
            elif parents[child] != index:
                yield where.blame(CYCLE, f"joint {child} is a child of both {index} and {parents[child]}", path)
    if len(rooted) < count:
        child, seen = min(set(range(count)) - rooted), set()
        while child not in seen:  # climb from whatever hangs below the cycle
            seen.add(child)
            child = int(parents[child])
        path = f"/joints/{parents[child]}/children/{cir.joints[parents[child]].children.index(child)}"
        yield where.blame(CYCLE, f"joint {child} is its own ancestor", path)


def _face_faults(cir: Cir, face: Face, path: str, where: Locator) -> Iterator[Diagnostic]:
    vertices, joints, materials = face.vertices, len(cir.joints), len(cir.materials)
    if face.material_index >= materials:
        message = f"material {face.material_index} is used, but the model has {materials}"
        yield where.blame(INDEX_OUT_OF_RANGE, message, f"{path}/material_index")
    for name in ("j1", "j2"):
        if vertices[name].max(initial=0) >= max(joints, 1):
            row, count = _first(vertices[name] >= joints)
            message = f"joint {vertices[name][row]} is used, but the skeleton has {joints}"
            yield where.blame(JOINT_OUT_OF_RANGE, message, f"{path}/vertices/{row}/{name}", count)
    for code, message, row, name, count in _wild_numbers(vertices, ("p1", "p2", "s", "t", "w")):
        yield where.blame(code, message, f"{path}/vertices/{row}/{name}", count)
    if face.triangles.max() >= len(vertices):
        row, count = _first(face.triangles >= len(vertices))
        message = f"vertex {face.triangles[row].max()} is used, but the face has {len(vertices)}"
        yield where.blame(INDEX_OUT_OF_RANGE, message, f"{path}/triangles/{row}", count)


def ani_faults(ani: Ani, where: Locator) -> Iterator[Diagnostic]:
    if ani.duration_ms > 1000 * limits.CLIP_SECONDS.most:
        yield where.blame(LIMIT_EXCEEDED, limits.CLIP_SECONDS.excess(ani.duration_ms / 1000), "/duration_ms")
    for code, message, row, name, count in _wild_numbers(ani.tracks.keys, ("rotation", "position")):
        yield where.blame(code, message, f"{ani.tracks.key_path(row)}/{name}", count)


def _wild_numbers(table: Table, names: Iterable[str]) -> Iterator[tuple[Code, str, int, str, int]]:
    """Yield the code, message, first row, field and count for numbers that are not finite or past the limit."""
    words, most = table.view("<f4"), limits.COORDINATE.most
    if not len(words) or (words.min() >= -most and words.max() <= most):  # small integers pass as tiny floats
        return
    for name in names:
        finite = np.isfinite(table[name])
        kinds = (
            (NOT_FINITE, "NaN or infinite", ~finite),
            (LIMIT_EXCEEDED, f"past {most:.0e}", finite & (abs(table[name]) > most)),
        )
        for code, what, wild in kinds:
            if wild.any():
                row, count = _first(wild)
                yield code, f"this number is {what}", row, name, count


def _first(flags: Flags) -> tuple[int, int]:
    """Return the first row with a flag set, and how many rows have one."""
    rows = flags.reshape(len(flags), -1).any(1)
    return int(rows.argmax()), int(rows.sum())
