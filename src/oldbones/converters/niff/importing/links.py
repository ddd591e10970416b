"""The downward links of one file's nodes. The tree is built from these, as `obj_parent_link` is unreliable."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from oldbones.converters.niff.importing.file import NODE_LISTS, External, NiffFile, Ref, externals, paired_externals


class Link(NamedTuple):
    child: Ref | External
    path: str
    level: int | None = None
    """Its place among its parent's levels of detail, if it is one."""


def root_links(file: NiffFile) -> list[Link]:
    scene, block = file.niff.scene, file.niff.scene.block
    return [
        *_links(file, "objs", scene.scene_obj_link_index, "/scene/scene_obj_link_index"),
        *_links(file, "chain_roots", block.scene_chain_root_link_index, "/scene/block/scene_chain_root_link_index"),
        *_external_links(paired_externals(block.external_objs, "/scene/block/external_objs")),
    ]


def links_from(file: NiffFile, ref: Ref) -> list[Link]:
    node, path = file[ref], ref.path
    if ref.kind == "objs":
        return [
            *(link._replace(level=level) for level, (_, link) in enumerate(levels_of_detail(file, ref))),
            *_links(file, "objs", node.obj_child_link, f"{path}/obj_child_link"),
            *_links(file, "chain_roots", node.block.obj_chain_root_link, f"{path}/block/obj_chain_root_link"),
            *_external_links(paired_externals(node.block.external_objs, f"{path}/block/external_objs")),
        ]
    return [
        *chain_links(file, ref),
        *_links(file, "objs", node.obj_index, f"{path}/obj_index"),
        *_external_links(externals(node.external_file, node.external_name, f"{path}/external_file")),
    ]


def chain_links(file: NiffFile, ref: Ref) -> Iterator[Link]:
    """Yield the link from a ChainRoot or Joint to the next node of its chain."""
    for field, kind in ("joint_index", "joints"), ("effector_index", "effectors"):
        if hasattr(file[ref], field) and (child := file.ref(kind, getattr(file[ref], field))):
            yield Link(child, f"{ref.path}/{field}")


def whole_chain(file: NiffFile, root: Ref) -> list[Ref] | None:
    """Return a ChainRoot's two Joints and its Effector, or None if that is not what follows it."""
    chain = [root]
    for kind in "joints", "joints", "effectors":
        following = [link.child for link in chain_links(file, chain[-1])]
        if len(following) != 1 or not isinstance(following[0], Ref) or following[0].kind != kind:
            return None
        if following[0] not in file:
            return None
        chain.append(following[0])
    return chain[1:]


def levels_of_detail(file: NiffFile, ref: Ref) -> list[tuple[float, Link]]:
    """Return an Obj's levels with their distances, the finest first. Those of other files fit in by distance."""
    obj, path = file[ref], ref.path
    levels = [
        (distance, Link(child, f"{path}/obj_lod_link/{number}"))
        for number, (distance, word) in enumerate(zip(obj.obj_lod_dist, obj.obj_lod_link, strict=True))
        if (child := file.ref("objs", word))
    ]
    if obj.block.external_lod_objs:
        outside = _external_links(paired_externals(obj.block.external_lod_objs, f"{path}/block/external_lod_objs"))
        levels += zip(obj.block.external_obj_lod_dist, outside, strict=True)
        levels.sort(key=lambda level: math.inf if math.isnan(level[0]) else level[0])
    return levels


def own_links(file: NiffFile) -> Iterator[tuple[Ref | None, Ref, str]]:
    """Yield the parent (None for the Scene), child and path of every link that stays within a file."""
    for parent in (None, *file.refs(*NODE_LISTS.values())):
        for link in links_from(file, parent) if parent else root_links(file):
            if isinstance(link.child, Ref) and link.child in file:
                yield parent, link.child, link.path


def _links(file: NiffFile, kind: str, words: list[int], path: str) -> list[Link]:
    return [Link(child, f"{path}/{number}") for number, word in enumerate(words) if (child := file.ref(kind, word))]


def _external_links(children: list[External]) -> list[Link]:
    return [Link(child, child.path) for child in children]
