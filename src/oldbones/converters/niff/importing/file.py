"""One NIFF, with its links resolved and its names decoded."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from oldbones.binary import Locator, decoded
from oldbones.converters.niff.importing.geometry import Pools
from oldbones.converters.niff.importing.pools import Pool
from oldbones.converters.options import Options
from oldbones.diagnostics import limits
from oldbones.files import Source
from oldbones.formats.niff import words
from oldbones.formats.niff.container import Niff
from oldbones.formats.niff.geometry import ClusterShape, Envelope, TriGroup
from oldbones.formats.niff.words import NONE, SWITCHED

NODE_LISTS = {
    words.OBJ_LIST: "objs",
    words.CHAIN_ROOT_LIST: "chain_roots",
    words.JOINT_LIST: "joints",
    words.EFFECTOR_LIST: "effectors",
}
GEOMETRY_LISTS = {TriGroup.TAG: "tri_groups", Envelope.TAG: "envelopes", ClusterShape.TAG: "cluster_shapes"}
_NAME_FIELDS = {"objs": "obj_name_index", "shapes": "shape_name_index", "coll_groups": "coll_group_name_index"}


class Ref(NamedTuple):
    """A record, by the document's name for its list and its position there."""

    kind: str
    number: int

    @property
    def path(self) -> str:
        return f"/{self.kind}/{self.number}"


class External(NamedTuple):
    """A record in another file, as two indices into the ExternalNames, and the field that holds the first."""

    file: int
    name: int
    path: str


def externals(files: Sequence[int], names: Sequence[int], path: str) -> list[External]:
    return paired_externals(list(zip(files, names, strict=True)), path)


def paired_externals(pairs: Sequence[tuple[int, int]], path: str) -> list[External]:
    return [External(*pair, f"{path}/{number}") for number, pair in enumerate(pairs)]


class NiffFile:
    def __init__(self, source: Source, niff: Niff, options: Options) -> None:
        self.source, self.niff, self.where = source, niff, Locator(source, Niff)
        self.encoding = options.encoding or words.ENCODING
        self._switched = [
            dict(zip(switch.case_val[::-1], switch.case_dest_index[::-1], strict=True)).get(
                -1 if options.switch is None else options.switch, switch.default_link_index
            )
            for switch in niff.switches
        ]
        self._by_name: dict[str, dict[bytes, int]] = {}

    def __getitem__(self, ref: Ref) -> Any:
        return getattr(self.niff, ref.kind)[ref.number]

    def __contains__(self, ref: Ref) -> bool:
        return ref.number < len(getattr(self.niff, ref.kind))

    def link(self, word: int) -> int:
        """Return the index, or NONE, that a link leads to through any switches. A broken one stays `SWITCHED`."""
        for _ in range(limits.NESTING.most):
            if not SWITCHED <= word < SWITCHED + len(self._switched):
                break
            word = self._switched[word - SWITCHED]
        return word

    def ref(self, kind: str, word: int) -> Ref | None:
        index = self.link(word)
        return None if index == NONE else Ref(kind, index)

    def node_ref(self, list_tag: int, word: int) -> Ref | None:
        return self.ref(NODE_LISTS[list_tag], word) if list_tag in NODE_LISTS else None

    def refs(self, *kinds: str) -> Iterator[Ref]:
        return (Ref(kind, number) for kind in kinds for number in range(len(getattr(self.niff, kind))))

    def name(self, index: int) -> str:
        return decoded(self._stored_name(index), self.encoding)

    def name_of(self, ref: Ref) -> str:
        return self.name(self._name_index(ref))

    def named(self, kind: str, name: bytes) -> Ref | None:
        """Find the first record of a list that has a name."""
        if kind not in self._by_name:
            backwards = reversed(list(self.refs(kind)))
            self._by_name[kind] = {self._stored_name(self._name_index(ref)): ref.number for ref in backwards}
        number = self._by_name[kind].get(name)
        return None if number is None else Ref(kind, number)

    def _name_index(self, ref: Ref) -> int:
        return getattr(self[ref], _NAME_FIELDS.get(ref.kind, "name"))

    def _stored_name(self, index: int) -> bytes:
        return self.niff.names[index].text.partition(b"\0")[0] if index < len(self.niff.names) else b""

    @cached_property
    def pools(self) -> Pools:
        niff, zero, white = self.niff, (0, 0, 0), (1, 1, 1, 1)
        return Pools(
            Pool([group.values for group in niff.vtx_groups], zero),
            Pool([group.values for group in niff.vtx_nv_groups], zero),
            Pool([group.values for group in niff.tri_nv_groups], zero),
            Pool([group.values for group in niff.vtx_color_groups], white),
            Pool([group.values for group in niff.tri_color_groups], white),
            Pool([group.values for group in niff.st_groups], (0, 0)),
            Pool([group.weight for group in niff.weight_groups], (0,)),
        )


class Found(NamedTuple):
    """A record, and the file that it is in."""

    file: NiffFile
    ref: Ref

    @property
    def record(self) -> Any:
        return self.file[self.ref]

    @property
    def name(self) -> str:
        return self.file.name_of(self.ref)
