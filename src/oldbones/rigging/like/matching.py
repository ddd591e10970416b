"""Pairing a model's joints with an original's, by name and then by hierarchy."""

import numpy as np

from oldbones.diagnostics import InputError, Report
from oldbones.rigging.fold import hosts_of
from oldbones.rigging.like.tidying import without_number
from oldbones.rigging.reframe import weighted_nodes
from oldbones.rigging.skeleton_codes import EDITOR_UNDONE, WRONG_SKELETON
from oldbones.scene import Scene
from oldbones.scene.arrays import Flags, Integers
from oldbones.scene.names import node_names
from oldbones.scene.tree import with_ancestors


def wrong_skeleton(reason: str, original: Scene, report: Report) -> InputError:
    advice = "give the original that it was exported from, or add --retarget for a model with another rig"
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
