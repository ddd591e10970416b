"""What `info` takes from a NIFF itself: its lists, and the nodes that drive each cluster.

Links are shown, not trusted: a broken file is when this is needed most.
"""

from collections.abc import Iterator, Sequence

from oldbones.api.info.records import ClusterInfo, Info
from oldbones.binary import decoded
from oldbones.files import Source
from oldbones.formats.niff import geometry, graph, words
from oldbones.formats.niff.container import Niff, read_niff
from oldbones.formats.niff.lists import LISTS

_LONGEST_NAME = 256  # many records may share one name, so its length would multiply


def describe_file(info: Info, source: Source, encoding: str | None) -> None:
    niff = read_niff(source)
    sections = [section for kind in LISTS for section in kind.sections]
    info.version = "2.0" if niff.is_2_0 else "1.0"
    info.records = {section: count for section in sections if (count := len(getattr(niff, section)))}
    info.clusters = list(_Skins(niff, encoding or words.ENCODING).clusters())


class _Skins:
    def __init__(self, niff: Niff, encoding: str) -> None:
        self.niff, self.encoding = niff, encoding
        self.nodes = {
            words.OBJ_LIST: ("Obj", [obj.obj_name_index for obj in niff.objs]),
            words.CHAIN_ROOT_LIST: ("ChainRoot", [root.name for root in niff.chain_roots]),
            words.JOINT_LIST: ("Joint", [joint.name for joint in niff.joints]),
            words.EFFECTOR_LIST: ("Effector", [effector.name for effector in niff.effectors]),
        }

    def clusters(self) -> Iterator[ClusterInfo]:
        for index, shape in enumerate(self.niff.cluster_shapes):
            owner = self._name(shape.cluster_shape_name_index) or f"ClusterShape {index}"
            for c in shape.clusters:
                external = c.external_transform_obj_file_name_index, c.external_transform_obj_name_index
                driver = self._driver(c.kind_of_transform_node, c.transform_node_index, *external)
                yield self._row(owner, c.cluster_name_index, "cluster", [c.cluster_vtx_group_index], [driver])
        for index, envelope in enumerate(self.niff.envelopes):
            yield from self._parts(envelope, self._name(envelope.envelope_name_index) or f"Envelope {index}")

    def _parts(self, envelope: geometry.Envelope, owner: str) -> Iterator[ClusterInfo]:
        for f in envelope.full:
            external = f.external_transform_obj_file_name_index, f.external_transform_obj_name_index
            driver = self._driver(f.kind_of_transform_node_full, f.transform_node_index_full, *external)
            yield self._row(owner, f.full_weighted_part_name_index, "full", [f.vtx_group_index], [driver])
        for w in envelope.weighted:
            drivers = [*map(self._node, w.kind_of_affected_node, w.affected_node_index)]
            drivers += map(self._external, w.external_affected_obj_file_name_index, w.external_affected_obj_name_index)
            yield self._row(owner, w.weighted_part_name_index, "weighted", w.weight_vtx_group_index, drivers)
        for m in envelope.morph:
            drivers = [
                self._driver(
                    m.kind_of_node0, m.node_index0, m.external_obj0_file_name_index, m.external_obj0_name_index
                ),
                self._driver(
                    m.kind_of_node1, m.node_index1, m.external_obj1_file_name_index, m.external_obj1_name_index
                ),
            ]
            yield self._row(owner, m.morph_part_name_index, "morph", m.morph_vtx_group_index, drivers)

    def _row(self, owner: str, name: int, kind: str, copies: list[int], drivers: list[str]) -> ClusterInfo:
        """`copies` are VtxGroups that each hold all of the cluster's vertices."""
        groups = self.niff.vtx_groups
        vertices = len(groups[copies[0]].values) if copies and copies[0] < len(groups) else None
        return ClusterInfo(owner, self._name(name), kind, vertices, drivers)

    def _driver(self, kind: int, index: int, file: int, name: int) -> str:
        return self._external(file, name) if index == words.NONE and name != words.NONE else self._node(kind, index)

    def _node(self, kind: int, index: int) -> str:
        if index == words.NONE:
            return "nothing"
        label, names = self.nodes.get(kind, (f"kind {kind:#x}", []))
        name = self._name(names[index]) if index < len(names) else "missing"
        return f"{name} ({label} {index})" if name else f"{label} {index}"

    def _external(self, file: int, name: int) -> str:
        names = self.niff.external_names
        return f"{self._text(names, name)} (in {self._text(names, file) or 'another file'})"

    def _name(self, index: int) -> str:
        return self._text(self.niff.names, index)

    def _text(self, names: Sequence[graph.Name], index: int) -> str:
        return decoded(names[index].text[:_LONGEST_NAME], self.encoding) if index < len(names) else ""
