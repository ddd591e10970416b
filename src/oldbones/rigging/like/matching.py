"""Pairing a model's joints with an original's, by name and then by hierarchy."""

from collections import Counter

import numpy as np
from msgspec.structs import replace

from oldbones.diagnostics import InputError, Report, limits
from oldbones.rigging.codes import EDITOR_UNDONE, SKELETON_REPEATED, WRONG_SKELETON
from oldbones.rigging.fold import hosts_of
from oldbones.rigging.like.tidying import without_number
from oldbones.scene import Mesh, Scene
from oldbones.scene.arrays import Flags, Integers
from oldbones.scene.names import node_names
from oldbones.scene.posing import weighted_nodes
from oldbones.scene.tree import with_ancestors


def wrong_skeleton(reason: str, original: Scene, report: Report) -> InputError:
    advice = "give the original that it was exported from, or add --retarget for another rig or other proportions"
    message = f"this is not the skeleton of {original.report.file or original.name}: {reason}; {advice}"
    return InputError(WRONG_SKELETON(message, file=report.file))


def _skeleton_of(scene: Scene) -> Flags:
    """Return (nodes,) whether each is a joint, or moves a vertex from wherever it is in the tree."""
    return with_ancestors(scene.parents, weighted_nodes(scene) | [node.is_joint for node in scene.nodes])


def match_joints(scene: Scene, original: Scene, report: Report) -> Integers:
    """Return, for each of the original's nodes, the model's node of the same name, or -1."""
    names, known = node_names(original), _nodes_by_name(scene)
    sources = np.array([known.get(name, -1) for name in names], np.intp)
    sources[~_skeleton_of(original) & ~np.append(_skeleton_of(scene), False)[sources]] = -1  # such as cameras
    found = sources[sources >= 0]
    needed = with_ancestors(original.parents, weighted_nodes(original))
    if not len(found) or 2 * np.count_nonzero(sources[needed] >= 0) < needed.sum():
        raise wrong_skeleton(f"only {len(found)} of its {len(names)} joint names are here", original, report)
    _check_hierarchy(scene, original, sources, report)

    given = [scene.nodes[node].name for node in found.tolist()]
    if numbered := [name for name in given if without_number(name) in names and name not in names]:
        report.add(EDITOR_UNDONE(f"{len(numbered)} joints got their names back, such as {numbered[0][:80]!r}"))
    if (np.diff(found) < 0).any():
        report.add(EDITOR_UNDONE("the joints were put back in the original's order"))
    return sources


def skeleton_copies(scene: Scene, original: Scene, report: Report) -> list[Scene]:
    """Split a model that was imported more than once into a scene for each copy of the original's skeleton.

    Each has that copy's meshes, and keeps the names of that copy's nodes alone.
    """
    copy_of = _copy_numbers(scene, set(node_names(original)))
    if not np.ptp(copy_of):
        return [scene]
    meshes: dict[int, list[Mesh]] = {}
    for mesh in scene.meshes:
        part = mesh.influences
        meshes.setdefault(int(copy_of[part.joints[part.weights > 0]].max()), []).append(mesh)
    limits.NODES.check(len(meshes) * len(scene.nodes), file=report.file)
    if len(meshes) > 1:
        report.add(SKELETON_REPEATED(f"the skeleton is here {len(meshes)} times; the meshes of all were put on one"))

    def alone(number: int) -> Scene:
        rows = zip(scene.nodes, copy_of == number, strict=True)
        return replace(scene, nodes=[n if own else replace(n, name="copy") for n, own in rows], meshes=meshes[number])

    return list(map(alone, sorted(meshes)))


def _copy_numbers(scene: Scene, names: set[str]) -> Integers:
    """Return (nodes,) which copy of the named joints each is under. Those under none count with the first."""
    plain = [node.name if node.name in names else without_number(node.name) for node in scene.nodes]
    known = np.array([node.is_joint and name in names for node, name in zip(scene.nodes, plain, strict=True)])
    is_top = known & (np.append(hosts_of(scene.parents, known), -1)[scene.parents] < 0)
    numbers, uses = np.zeros(len(scene.nodes) + 1, np.intp), Counter[str]()
    for top in np.flatnonzero(is_top).tolist():
        numbers[top] = uses[plain[top]]
        uses[plain[top]] += 1
    copy_of = numbers[hosts_of(scene.parents, is_top)]
    sizes = np.bincount(copy_of, known)
    return np.where(2 * sizes[copy_of] > sizes.max(), copy_of, sizes.argmax())  # a stray `Bone.001` is no copy


def _nodes_by_name(scene: Scene) -> dict[str, int]:
    """Joints go before other nodes, such as a mesh named like its bone. Then exact names go before numbered."""
    given, known = [node.name for node in scene.nodes], dict[str, int]()
    spellings = (node_names(scene), given, list(map(without_number, given)))
    for joints in (True, False):
        for names in spellings:
            for index, name in enumerate(names):
                if scene.nodes[index].is_joint == joints:
                    known.setdefault(name, index)
    return known


def _check_hierarchy(scene: Scene, original: Scene, sources: Integers, report: Report) -> None:
    """Generated names such as `joint_7` match any character. Joints that only one side has are passed over."""
    matched = np.zeros(len(scene.nodes), bool)
    matched[sources[sources >= 0]] = True
    above = np.append(hosts_of(scene.parents, matched), -1)[scene.parents]
    expected = np.append(sources, -1)[np.append(hosts_of(original.parents, sources >= 0), -1)[original.parents]]
    if len(wrong := np.flatnonzero((sources >= 0) & (above[sources] != expected))):
        name = scene.nodes[sources[wrong[0]]].name[:80]
        raise wrong_skeleton(f"{len(wrong)} joints have another parent there, such as {name!r}", original, report)
