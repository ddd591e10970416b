"""The tree of Objs, and the AnimGroups that place them."""

import numpy as np

from oldbones.converters.niff.exporting.draft import Draft, appended
from oldbones.converters.niff.exporting.euler import angles_of
from oldbones.converters.niff.exporting.motion import Motion
from oldbones.converters.niff.hardware import MOST_CHILDREN
from oldbones.formats.niff import animation
from oldbones.formats.niff.graph import Obj
from oldbones.formats.niff.words import NONE
from oldbones.scene import Scene
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.names import node_names
from oldbones.scene.posing import weighted_nodes
from oldbones.scene.tree import depth_first

_LINEAR = 1


def add_obj(draft: Draft, name: str, parent: int, place: Floats | None = None) -> int:
    """Add a null Obj that stands still at its parent's origin, or at `place`. With NONE, its parent is the Scene."""
    pose = np.zeros((1, 3)) if place is None else place[None], np.zeros((1, 3)), np.ones((1, 3))
    return _add_keyed(draft, name, parent, *pose)


def _add_keyed(draft: Draft, name: str, parent: int, translations: Floats, angles: Floats, scales: Floats) -> int:
    """Take (frames, 3) values. FULL groups are smaller than KEY groups, but niff2nvf plays them in steps."""
    niff, moves = draft.niff, len(angles) > 1
    anims = np.zeros(len(angles), animation.KEY_ANIM if moves else animation.ANIM)
    anims["translate"], anims["rotate"], anims["scale"] = translations, angles, scales
    if moves:
        anims["key"], anims["next_key"] = np.arange(len(anims)), [*range(1, len(anims)), NONE]
        anims["interpolation"] = _LINEAR
    group = animation.AnimGroup(draft.label(name, "anim"), animation.KEY if moves else animation.STATIC, anims=anims)
    obj = Obj(draft.name(name, "node"), obj_parent_link=parent, obj_anim_link=appended(niff.anim_groups, group))
    siblings = niff.scene.scene_obj_link_index if parent == NONE else niff.objs[parent].obj_child_link
    siblings.append(len(niff.objs))
    return appended(niff.objs, obj)


def add_tree(draft: Draft, scene: Scene, motion: Motion) -> tuple[int, Integers]:
    """Add the nodes, parents first, under one root that stands still. Return it, and (nodes,) each node's Obj.

    A node that only holds a skin is left out, since skins hang from the root.
    """
    names, parents, moving = node_names(scene), scene.parents, motion.moving()
    needed = weighted_nodes(scene) | [node.is_joint or node.camera is not None for node in scene.nodes]
    needed[parents[parents >= 0]] = True
    holders = {mesh.node for mesh in scene.meshes if not needed[mesh.node]}
    angles, objs = angles_of(motion.rotations), np.full(len(names) + 1, NONE, np.int64)
    objs[-1] = root = add_obj(draft, f"{scene.name}_root", NONE)
    for node in depth_first(parents):
        if node not in holders:
            keys = slice(None if moving[node] else 1), node
            pose = motion.translations[keys], angles[keys], motion.scales[keys]
            objs[node] = _add_keyed(draft, names[node], int(objs[parents[node]]), *pose)
    return root, objs[:-1]


def limit_children(draft: Draft) -> None:
    """Put null Objs between a parent and its children, where they are too many."""
    objs = draft.niff.objs
    for index, obj in enumerate(list(objs)):
        while len(children := obj.obj_child_link) > MOST_CHILDREN:
            obj.obj_child_link = []
            for start in range(0, len(children), MOST_CHILDREN):
                group = add_obj(draft, "group", index)
                objs[group].obj_child_link = children[start : start + MOST_CHILDREN]
                for child in objs[group].obj_child_link:
                    objs[child].obj_parent_link = group
