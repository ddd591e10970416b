"""A whole NIFF file: a header of sizes, then the Scene and the lists."""

from typing import Annotated, Any, ClassVar

from msgspec import field

from oldbones.binary import (
    Blob,
    Constant,
    Cursor,
    Fault,
    Layout,
    List,
    Number,
    Record,
    Scope,
    Span,
    When,
    codec_of,
    decode,
    encode,
)
from oldbones.binary.cursor import Place, under
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Chunks, Source
from oldbones.formats.niff import appearance, geometry, graph, staging
from oldbones.formats.niff.animation import AnimGroup
from oldbones.formats.niff.lists import LISTS, LISTS_IN_1_0, ListFrame, ListKind, read_list, write_list
from oldbones.formats.niff.words import U32, WORD, Hex, is_2_0

VERSION_1_0, VERSION_2_0 = 0xFF000100, 0xFF000200
"""The high half names the maker and the tool. No table of those is known, and no tool looks at them."""

_Rare = Annotated[bytes, Blob(sparse=True)]


def _all(record: type[Record]) -> List:
    return List(record, None)


def _all_in_2_0(record: type[Record]) -> When:
    return When(lambda scope: is_2_0(scope["version"]), _all(record))


class Niff(Record):
    """Links between records are positions in these lists."""

    version: Hex = VERSION_2_0
    nintendo_extension_block: _Rare = b""
    """Of the file header, beyond the list sizes that 2.0 keeps there."""
    user_extension_block: _Rare = b""
    scene: graph.Scene = field(default_factory=graph.Scene)
    envs: Annotated[list[staging.Env], _all(staging.Env)] = []
    cams: Annotated[list[staging.Cam], _all(staging.Cam)] = []
    lights: Annotated[list[staging.Light], _all(staging.Light)] = []
    objs: Annotated[list[graph.Obj], _all(graph.Obj)] = []
    shapes: Annotated[list[graph.Shape], _all(graph.Shape)] = []
    vtx_groups: Annotated[list[geometry.VtxGroup], _all(geometry.VtxGroup)] = []
    tri_groups: Annotated[list[geometry.TriGroup], _all(geometry.TriGroup)] = []
    tri_color_groups: Annotated[list[geometry.TriColorGroup], _all(geometry.TriColorGroup)] = []
    vtx_color_groups: Annotated[list[geometry.VtxColorGroup], _all(geometry.VtxColorGroup)] = []
    tri_nv_groups: Annotated[list[geometry.TriNvGroup], _all(geometry.TriNvGroup)] = []
    vtx_nv_groups: Annotated[list[geometry.VtxNvGroup], _all(geometry.VtxNvGroup)] = []
    st_groups: Annotated[list[geometry.StGroup], _all(geometry.StGroup)] = []
    parts: Annotated[list[graph.Part], _all(graph.Part)] = []
    mats: Annotated[list[appearance.Mat], _all(appearance.Mat)] = []
    texs: Annotated[list[appearance.Tex], _all(appearance.Tex)] = []
    tex_imgs: Annotated[list[appearance.TexImg], _all(appearance.TexImg)] = []
    anim_groups: Annotated[list[AnimGroup], _all(AnimGroup)] = []
    coll_groups: Annotated[list[staging.CollGroup], _all(staging.CollGroup)] = []
    switches: Annotated[list[graph.Switch], _all(graph.Switch)] = []
    names: Annotated[list[graph.Name], _all(graph.Name)] = []
    ci_imgs: Annotated[list[appearance.CiImg], _all_in_2_0(appearance.CiImg)] = []
    color_palettes: Annotated[list[appearance.ColorPalette], _all_in_2_0(appearance.ColorPalette)] = []
    envelopes: Annotated[list[geometry.Envelope], _all_in_2_0(geometry.Envelope)] = []
    cluster_shapes: Annotated[list[geometry.ClusterShape], _all_in_2_0(geometry.ClusterShape)] = []
    weight_groups: Annotated[list[geometry.WeightGroup], _all_in_2_0(geometry.WeightGroup)] = []
    chain_roots: Annotated[list[graph.ChainRoot], _all_in_2_0(graph.ChainRoot)] = []
    joints: Annotated[list[graph.Joint], _all_in_2_0(graph.Joint)] = []
    effectors: Annotated[list[graph.Effector], _all_in_2_0(graph.Effector)] = []
    external_names: Annotated[list[graph.ExternalName], _all_in_2_0(graph.ExternalName)] = []
    list_frames: Annotated[list[ListFrame], _all(ListFrame)] = []
    trailing_bytes: _Rare = b""

    @property
    def is_2_0(self) -> bool:
        return is_2_0(self.version)

    @classmethod
    def make_layout(cls) -> Layout:
        return _NiffLayout(cls)


def _surplus_size(scope: Scope) -> int:
    return scope["nintendo_extension_block_size"] - scope.span("list_sizes_2_0", "nintendo_extension_block")


class _FileHeader(Record):
    version: Hex = 0
    file_size: U32 = 0
    header_tag: ClassVar[Annotated[int, Constant(WORD, 0)]]
    file_header_num_byte: ClassVar[Annotated[int, Span(WORD)]]
    list_sizes: Annotated[tuple[int, ...], Number(">I", LISTS_IN_1_0)] = ()
    nintendo_extension_block_size: ClassVar[Annotated[int, Span(WORD, "list_sizes_2_0", "user_extension_block")]]
    user_extension_block_size: ClassVar[Annotated[int, Span(WORD, "user_extension_block")]]
    list_sizes_2_0: Annotated[
        tuple[int, ...], When(lambda scope: is_2_0(scope["version"]), Number(">I", len(LISTS) - LISTS_IN_1_0))
    ] = ()
    nintendo_extension_block: Annotated[bytes, Blob(stated=_surplus_size)] = b""
    user_extension_block: Annotated[bytes, Blob(stated=lambda scope: scope["user_extension_block_size"])] = b""


def _lists_of(version: int) -> tuple[ListKind, ...]:
    if version & 0xFFFF >= 0x300:
        raise Fault(BAD_VALUE, f"{version & 0xFFFF:#06x} is neither NIFF 1.0 nor 2.0", 0).under("version")
    return LISTS if is_2_0(version) else LISTS[:LISTS_IN_1_0]


class _NiffLayout(Layout):
    """The document keeps records in plain lists, and the rest of each list's frame aside."""

    def __init__(self, record: type[Record]) -> None:
        super().__init__(record)
        lists: dict[str, Any] = {name: self.fields[name] for kind in LISTS for name in kind.sections}
        self.records = {name: (c.kind if isinstance(c, When) else c).kind for name, c in lists.items()}

    def read(self, cursor: Cursor, scope: Scope) -> Niff:
        header = codec_of(_FileHeader).read(cursor, scope)
        niff = Niff(header.version, header.nintendo_extension_block, header.user_extension_block)
        scope, starts, sizes = self.scope_of(niff, scope), {"file_size": 4}, header.list_sizes + header.list_sizes_2_0
        for kind in _lists_of(niff.version):
            start = cursor.offset
            starts |= dict.fromkeys(kind.sections or ["scene"], start) | {f"{kind.name}_size": _size_offset(kind)}
            frame = self._read_into(niff, kind, cursor, scope) if sizes[kind.slot] else ListFrame(kind.name, True)
            if frame.absent or frame.has_blocks or frame.misstated:
                niff.list_frames.append(frame)
            scope.note(f"{kind.name}_size", sizes[kind.slot], cursor.offset - start)
        scope.note("file_size", header.file_size, cursor.offset)
        niff.misstated |= header.misstated
        if cursor.trail is not None:
            starts |= {"list_frames": 16, "trailing_bytes": cursor.offset}
            cursor.trail[id(niff)] = Place(0, cursor.trail[id(header)].fields | starts)
        niff.trailing_bytes = bytes(cursor.take(cursor.remaining))
        return niff

    def _read_into(self, niff: Niff, kind: ListKind, cursor: Cursor, scope: Scope) -> ListFrame:
        if not kind.sections:
            with under("scene"):
                niff.scene = codec_of(graph.Scene).read(cursor, scope)
            return ListFrame(kind.name)
        sections, frame = read_list(kind, self.records, cursor, scope)
        for name, records in sections.items():
            setattr(niff, name, records)
        return frame

    def write(self, value: Niff, scope: Scope) -> bytes:
        scope, kinds, frames = self.scope_of(value, scope), _lists_of(value.version), _frames_by_name(value)
        for section in (name for kind in LISTS[len(kinds) :] for name in kind.sections if scope[name]):
            raise Fault(BAD_VALUE, "only NIFF 2.0 has this list").under(section)
        lists = {kind: self._write_list(kind, frames.get(kind.name, ListFrame()), scope) for kind in kinds}
        in_header_order = sorted(kinds, key=lambda kind: kind.slot)
        sizes = tuple(scope.restate(f"{kind.name}_size", len(lists[kind])) for kind in in_header_order)
        blocks = value.nintendo_extension_block, value.user_extension_block
        header = _FileHeader(value.version, 0, sizes[:LISTS_IN_1_0], sizes[LISTS_IN_1_0:], *blocks)
        header.misstated, write_header = value.misstated, codec_of(_FileHeader).write
        header.file_size = scope.restate("file_size", len(write_header(header, scope)) + sum(map(len, lists.values())))
        return b"".join([write_header(header, scope), *lists.values(), value.trailing_bytes])

    def _write_list(self, kind: ListKind, frame: ListFrame, scope: Scope) -> bytes:
        if kind.sections:
            return write_list(kind, self.records, frame, scope)
        with under("scene"):
            data = codec_of(graph.Scene).write(scope["scene"], scope)
        return b"" if frame.absent and data == codec_of(graph.Scene).write(graph.Scene(), scope) else data


def _size_offset(kind: ListKind) -> int:
    """The header's own two extension sizes lie between the sizes of 1.0 and those that 2.0 adds."""
    return 16 + 4 * kind.slot + 8 * (kind.slot >= LISTS_IN_1_0)


def _frames_by_name(niff: Niff) -> dict[str, ListFrame]:
    for index, frame in enumerate(niff.list_frames):
        if not any(frame.name == kind.name for kind in LISTS):
            raise Fault(BAD_VALUE, f"no list is called {frame.name!r}").under("list_frames", index, "name")
    return {frame.name: frame for frame in niff.list_frames}


def read_niff(source: Source) -> Niff:
    return decode(Niff, source)


def write_niff(niff: Niff) -> Chunks:
    return [encode(niff)]
