"""The frame round each of a file's lists: tag, sizes, counts, size tables, records and extension blocks."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Struct

from oldbones.binary import Blob, Constant, Cursor, Fault, Note, Record, Scope
from oldbones.binary.cursor import Place
from oldbones.formats.niff.size_table import read_records, write_records
from oldbones.formats.niff.words import WORD, words


class ListKind(Struct, frozen=True):
    name: str
    tag: int
    slot: int
    """Which of the file header's list sizes is this list's."""
    sections: tuple[str, ...]
    """The document's fields that hold its records. Colours and normals have two: per triangle and per vertex."""


LISTS = (
    ListKind("scene", 0x00010000, 0, ()),
    ListKind("env_list", 0x00100000, 1, ("envs",)),
    ListKind("cam_list", 0x000E0000, 2, ("cams",)),
    ListKind("light_list", 0x000F0000, 3, ("lights",)),
    ListKind("obj_list", 0x00020000, 4, ("objs",)),
    ListKind("shape_list", 0x00030000, 5, ("shapes",)),
    ListKind("vtx_list", 0x00040000, 6, ("vtx_groups",)),
    ListKind("tri_list", 0x00080000, 10, ("tri_groups",)),
    ListKind("color_list", 0x00050000, 7, ("tri_color_groups", "vtx_color_groups")),
    ListKind("vector_list", 0x00060000, 8, ("tri_nv_groups", "vtx_nv_groups")),
    ListKind("st_list", 0x00070000, 9, ("st_groups",)),
    ListKind("part_list", 0x00090000, 11, ("parts",)),
    ListKind("mat_list", 0x000A0000, 12, ("mats",)),
    ListKind("tex_list", 0x000B0000, 13, ("texs",)),
    ListKind("tex_img_list", 0x00120000, 14, ("tex_imgs",)),
    ListKind("anim_list", 0x000C0000, 15, ("anim_groups",)),
    ListKind("coll_list", 0x000D0000, 16, ("coll_groups",)),
    ListKind("switch_list", 0x00130000, 17, ("switches",)),
    ListKind("name_list", 0x00110000, 18, ("names",)),
    ListKind("ci_img_list", 0x00200000, 19, ("ci_imgs",)),
    ListKind("color_palette_list", 0x00210000, 20, ("color_palettes",)),
    ListKind("envelope_list", 0x00220000, 21, ("envelopes",)),
    ListKind("cluster_list", 0x00280000, 22, ("cluster_shapes",)),
    ListKind("weight_list", 0x00230000, 23, ("weight_groups",)),
    ListKind("chain_root_list", 0x00240000, 24, ("chain_roots",)),
    ListKind("joint_list", 0x00250000, 25, ("joints",)),
    ListKind("effector_list", 0x00260000, 26, ("effectors",)),
    ListKind("external_name_list", 0x00270000, 27, ("external_names",)),
)
"""In their order on disk."""
LISTS_IN_1_0 = 19


class ListFrame(Record):
    """What is unusual about one list's frame. Most lists have none of these."""

    name: Annotated[str, Note(str)] = ""
    """One of `LISTS`, such as `cluster_list`."""
    absent: Annotated[bool, Note(bool)] = False
    """The file has no bytes for the list. It stays absent for as long as it is empty."""
    nintendo_extension_block: Annotated[bytes, Blob(sparse=True)] = b""
    user_extension_block: Annotated[bytes, Blob(sparse=True)] = b""

    @property
    def has_blocks(self) -> bool:
        return bool(self.nintendo_extension_block or self.user_extension_block)


def read_list(
    kind: ListKind, records: Mapping[str, Any], cursor: Cursor, file: Scope
) -> tuple[dict[str, list[Any]], ListFrame]:
    """Return the list's sections by name, and its frame. `records` gives each section's record class."""
    start, scope, sections = cursor.offset, Scope(None, file), {}
    scope.field = kind.sections[0]
    try:
        Constant(WORD, kind.tag).read(cursor, scope)
        header_size, size, *counts, nintendo_size, user_size = _words(4 + len(kind.sections), cursor, scope)
        tables = [_words(count, cursor, scope) for count in counts]
        scope.note("header_size", header_size, cursor.offset - start)
        for scope.field, table in zip(kind.sections, tables, strict=True):
            sections[scope.field] = read_records(records[scope.field], table, cursor, scope)
        frame = ListFrame(kind.name, False, bytes(cursor.take(nintendo_size)), bytes(cursor.take(user_size)))
    except Fault as fault:
        raise fault.under(scope.field) from None
    scope.note("size", size, cursor.offset - start)
    frame.misstated = scope.misstated
    if cursor.trail is not None:
        cursor.trail[id(frame)] = Place(start, {"header_size": start + 4, "size": start + 8})
    return sections, frame


def _words(count: int, cursor: Cursor, scope: Scope) -> list[int]:
    return words(lambda _: count).read(cursor, scope)


def write_list(kind: ListKind, records: Mapping[str, Any], frame: ListFrame, file: Scope) -> bytes:
    scope, tables, bodies = Scope(None, file), b"", []
    scope.misstated = frame.misstated
    for scope.field in kind.sections:
        try:
            table, body = write_records(records[scope.field], file[scope.field], scope)
        except Fault as fault:
            raise fault.under(scope.field) from None
        tables += table
        bodies.append(body)
    if frame.absent and not tables and not frame.has_blocks:
        return b""
    blocks = [frame.nintendo_extension_block, frame.user_extension_block]
    counts = [len(file[section]) for section in kind.sections]
    header_size = 4 * (5 + len(counts)) + len(tables)
    size = header_size + sum(map(len, bodies + blocks))
    header = [kind.tag, scope.restate("header_size", header_size), scope.restate("size", size), *counts]
    return b"".join([WORD.pack_all([*header, *map(len, blocks)]), tables, *bodies, *blocks])
