"""The rig of each clip: the model's nodes, moved by its own AnimGroups or by those of another NIFF."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from oldbones.converters.niff.importing.anim_groups import constraints_of, group_of, read_motion
from oldbones.converters.niff.importing.codes import OTHER_NODE_TREE
from oldbones.converters.niff.importing.file import NODE_LISTS, External, Found, NiffFile, Ref
from oldbones.converters.niff.importing.graph import Graph, GraphNode
from oldbones.converters.niff.importing.links import own_links, whole_chain
from oldbones.converters.niff.importing.motion import ONE, Motion
from oldbones.converters.niff.importing.rig import Chain, Rig
from oldbones.diagnostics import InputError
from oldbones.diagnostics.codes import FEATURE_DROPPED

_DOWN = 0x10000
_PLACING = {"position", "orientation", "direction", "upvector"}
_OBEYED = {
    None: _PLACING | {"unique_scale"},
    0: {"upvector", "preferred_axis", "unique_scale"},
    1: {"unique_scale"},
    2: _PLACING,
}
"""The constraints that count, by a node's place after its ChainRoot."""


class ClipFile(NamedTuple):
    file: NiffFile
    counterparts: dict[Ref, Ref]
    """Its node for each of the model's."""


def match_nodes(model: NiffFile, file: NiffFile) -> ClipFile:
    """Pair two files' nodes by their names and places in the tree, whatever their order in the lists."""
    places: dict[tuple[object, ...], int] = {}
    ours, theirs = _by_place(model, places), _by_place(file, places)
    for one, nodes, others, fault in (model, ours, theirs, "lacks the model's"), (file, theirs, ours, "has a further"):
        for ref in (ref for place, ref in nodes.items() if place not in others):
            parent = next((parent for parent, child, _ in own_links(one) if child == ref), None)
            under = f"under {one.name_of(parent)!r}" if parent else "at the top"
            message = f"its node tree is not that of {model.source.name}: it {fault} node {one.name_of(ref)!r} {under}"
            raise InputError(OTHER_NODE_TREE(message, file=file.source.name))
    return ClipFile(file, {ref: theirs[place] for place, ref in ours.items()})


def _by_place(file: NiffFile, places: dict[tuple[object, ...], int]) -> dict[int, Ref]:
    """Number each node by its parent's number, its kind, its name, and its rank among siblings of that name."""
    children: dict[Ref | None, list[Ref]] = {}
    for parent, child, _ in own_links(file):
        children.setdefault(parent, []).append(child)
    linked = {child for family in children.values() for child in family}
    roots = children.get(None, []) + [ref for ref in file.refs(*NODE_LISTS.values()) if ref not in linked]
    pending, seen, result = [(-1, ref) for ref in roots], Counter[tuple[object, ...]](), {}
    for above, ref in pending:
        seen[key := (above, ref.kind, file.name_of(ref))] += 1
        place = places.setdefault((*key, seen[key]), len(places))
        result[place] = ref
        pending += [(place, child) for child in children.get(ref, ())]
    return result


def read_rigs(graph: Graph, further: list[ClipFile]) -> list[Rig]:
    """Return the model's own rig, and one for each further clip. Constraints may add nodes to the graph."""
    readers = [_Reader(graph, clip_file) for clip_file in (ClipFile(graph.model, {}), *further)]
    for index, node in enumerate(graph.nodes):  # it grows meanwhile
        for reader in readers:
            reader.read(index, node)
    parents = [node.parent for node in graph.nodes]
    return [Rig(parents, reader.motions, reader.chains) for reader in readers]


class _Reader:
    def __init__(self, graph: Graph, clip_file: ClipFile) -> None:
        self.graph, self.clip_file = graph, clip_file
        self.in_model = {theirs: ours for ours, theirs in clip_file.counterparts.items()}
        self.motions: list[Motion] = []
        self.chains: list[Chain] = []
        self._place_in_chain: dict[int, int] = {}
        self._by_group: dict[Found, Motion] = {}

    def read(self, index: int, node: GraphNode) -> None:
        """A ChainRoot always comes before the rest of its chain."""
        file, ref = node.file, node.ref
        if node.instance is self.graph.own:
            file, ref = self.clip_file.file, self.clip_file.counterparts.get(ref, ref)
        if ref.kind == "chain_roots" and (members := whole_chain(file, ref)):
            nodes = [self._node(node, member) for member in members]
            self._place_in_chain |= {member: place for place, member in enumerate(nodes)}
            first, second, effector = (file[member] for member in members)
            lengths, down = (first.length, second.length), bool(first.type & _DOWN)
            self.chains.append(
                Chain(index, nodes[0], nodes[1], nodes[2], lengths, first.plane_axis, down, effector.type == 0)
            )
        group = group_of(file, ref)
        self.motions.append(self._motion(group, node, self._place_in_chain.get(index)) if group else Motion())

    def _node(self, near: GraphNode, ref: Ref) -> int:
        return self.graph.node(near.instance, self.in_model.get(ref, ref) if near.instance is self.graph.own else ref)

    def _motion(self, group: Found, node: GraphNode, place: int | None) -> Motion:
        if group not in self._by_group:
            self._by_group[group] = read_motion(group, self.graph.library)
        motion, targets = self._by_group[group], self._targets(group, node, place)
        if place is None:
            return replace(motion, targets=targets)
        if place == 2:  # an Effector has no scale of its own
            return replace(motion, targets=targets, scale=ONE, unique_scale=ONE)
        # Real files store translations and rotations on Joints, but the chain's solution overrides them.
        return Motion(
            unique_scale=motion.unique_scale, targets=targets, frame_rate=motion.frame_rate, blame=motion.blame
        )

    def _targets(self, group: Found, node: GraphNode, place: int | None) -> dict[str, int]:
        targets: dict[str, int] = {}
        for name, target in constraints_of(group):
            if name == "classical_scale":
                message = "a CLASSICAL_SCALE constraint is ignored, as its effect is not known"
                self.graph.library.say(FEATURE_DROPPED, message, group.file, group.ref.path)
            alone = name == "upvector" and place != 0 and "direction" not in targets
            if name not in _OBEYED[place] or alone or (name == "preferred_axis" and "upvector" in targets):
                continue
            if not isinstance(target, External):
                targets[name] = self._node(node, target)
            elif (found := self.graph.external_node(group.file, target, "its constraint is ignored")) is not None:
                targets[name] = found
        return targets
