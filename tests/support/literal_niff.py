"""A NIFF with one of every record, spelt out word by word with no help from the library.

Values count upwards, so that a field read from the wrong place shows. The links therefore lead nowhere.
"""

import struct

NONE = 0xFFFFFFFF
HEADER_ORDER = [0x01, 0x10, 0x0E, 0x0F, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07, 0x08, 0x09, 0x0A, 0x0B, 0x12, 0x0C, 0x0D]
HEADER_ORDER += [0x13, 0x11]
ADDED_IN_2_0 = [0x20, 0x21, 0x22, 0x28, 0x23, 0x24, 0x25, 0x26, 0x27]
DISK_ORDER = [*HEADER_ORDER[:7], 0x08, 0x05, 0x06, 0x07, *HEADER_ORDER[11:]]


def pack(*values):
    """Join ints as u32, floats as f32, and bytes as they are."""
    return b"".join(
        v if isinstance(v, bytes) else struct.pack(">f" if isinstance(v, float) else ">I", v) for v in values
    )


def ints(first, count):
    return pack(*range(first, first + count))


def floats(first, count):
    return pack(*(first + index + 0.0 for index in range(count)))


def head3(tag, *body, index=0):
    return pack(tag, index, 12 + len(pack(*body)), *body)


def head4(tag, header_size, *body, index=0):
    return pack(tag, index, header_size, 16 + len(pack(*body)), *body)


def extended(before, after=b"", block=b"", user=b""):
    """The words before the two extension sizes, those after them, and the two blocks."""
    return pack(before, len(block), len(user), after, block, user)


def framed(kind, *sections, user=b""):
    table = pack(*(len(record) for section in sections for record in section))
    header_size = 20 + 4 * len(sections) + len(table)
    body = pack(*(record for section in sections for record in section), user)
    return pack(kind << 16, header_size, header_size + len(body), *map(len, sections), 0, len(user), table, body)


def scene(block):
    body = extended(pack(0x18, 1, 2, 1, 1, 1), ints(2, 5), block)
    return pack(0x00010000, 44, 12 + len(body), body)


def tri(index=0, block=b"", user=b""):
    return head3(0x00080101, extended(ints(1, 14), b"", block, user), index=index)


def name(stored, index=0):
    return head4(0x00110100, 16, stored, index=index)


def coll(index, type, tag, values):
    return head4(0x000D0100, 24, 9, type, head3(tag, values) if tag else values, index=index)


def anim_group(index, type, *anims, block=b"", header_size=48):
    body = extended(pack(1, type, 2, len(anims), 3, 0x010302), pack(*anims), block)
    return head4(0x000C0100, header_size, body, index=index)


POSE = pack(floats(1, 6), 7, floats(8, 3))


def records(v2):
    """Return each list's sections, by the list's number."""

    def block(*words):
        return pack(*words) if v2 else b""

    references = pack(2, 0, 9, 1, 2), ints(3, 2), 5, 6, 7, 8  # keyed, full, and four fixed
    curves = [pack(2, 5, floats(1, 2 * width)) for width in (4, 1, 1, 1, 6, 3, 3, 3)]
    colls = [
        coll(0, 0x10, 0x000D0101, ints(1, 3)),
        *(coll(k, 0x1F + k, 0x000D0101 + k, floats(1, count)) for k, count in enumerate((3, 7, 4, 5, 6), 1)),
        coll(6, 0, None, b"what"),
    ]
    mat_block = block(floats(20, 12), ints(40, 5), floats(50, 4), 60, 61, 1, 1, 0, 62, 63, 2, 64, floats(70, 4))
    obj_block = block(ints(30, 4), 1, 1, 2, 40, 41.0, 42, 43, ints(44, 4), b"more")
    obj = extended(pack(ints(1, 10), 2, 1, ints(11, 5)), pack(20.0, NONE, 21, 22, 23), obj_block, b"user")
    still = extended(pack(1, 0x205, 1, 0x100, 0, 28, 0), ints(10, 7), block(1, 1, 0, 1, 1, ints(20, 6)))
    moving = extended(pack(1, 2, 0, 0, 1, 60, 0), pack(4, 8, 1, 1, 2, ints(10, 10)), block(0, 1, 2, 1, 0, ints(20, 4)))
    lights = head3(0x000F0101, floats(1, 6)), head3(0x000F0102, floats(1, 8), index=1)
    return {
        0x10: [[head3(0x00100100, extended(ints(1, 9)))]],
        0x0E: [[head3(0x000E0100, extended(pack(1, 2, floats(3, 9), 12, 13, 14), b"", block(ints(20, 6))))]],
        0x0F: [[head4(0x000F0100, 48, extended(pack(1, 0, floats(2, 3), 2), pack(*lights)))]],
        0x02: [[head3(0x00020100, obj)]],
        0x03: [[head3(0x00030100, extended(pack(ints(1, 4), 2), ints(5, 2), block(0x00280100, 7, 8)))]],
        0x04: [[head4(0x00040100, 24, 1, 2, floats(1, 6))]],
        0x08: [[head4(0x00080100, 32, 1, 0x12, 1, 2, *references, tri(0), tri(1))]],
        0x05: [[head4(0x00050100, 20, 1, floats(1, 4))], [head4(0x00050200, 20, 1, floats(5, 4))]],
        0x06: [[head4(0x00060100, 20, 1, floats(1, 3))], [head4(0x00060200, 20, 1, floats(4, 3))]],
        0x07: [[head4(0x00070100, 20, 1, floats(1, 2))]],
        0x09: [[head3(0x00090100, extended(pack(1, 2, 3, 2), ints(4, 2)))]],
        0x0A: [[head3(0x000A0100, extended(pack(ints(1, 7), floats(8, 4), ints(12, 9), 2), ints(21, 2), mat_block))]],
        0x0B: [[head4(0x000B0100, 52, still), head4(0x000B0100, 52, moving, index=1)]],
        0x12: [[head4(0x00120100, 24, extended(b"", b"RGBArgba", block(1, 4)))]],
        0x0C: [
            [
                anim_group(0, 0, head3(0x000C0101, POSE), block=block(0xFF, *[1] * 8, ints(10, 28), *curves)),
                anim_group(1, 2, head3(0x000C0103, POSE), head3(0x000C0103, POSE, index=1)),
                anim_group(2, 3, head3(0x000C0104, 20, 21, 1, POSE)),
                anim_group(3, 4, head3(0x000C0105, 30, 31)),
            ]
        ],
        0x0D: [[head4(0x000D1000, 60, extended(pack(1, 7), pack(*map(len, colls), *colls)))]],
        0x13: [[head3(0x00130100, extended(pack(0x00020000, 1, 2, 3), ints(4, 4)))]],
        0x11: [[name(b"hip\0"), name(b"\x93\xaa\x82\xcc", 1)]],
    } | (records_of_2_0() if v2 else {})


def records_of_2_0():
    full = head3(0x00220110, extended(ints(1, 11)))
    weighted = head3(0x00220120, extended(pack(1, 2, 3, 1), ints(10, 24)))
    morph = head3(0x00220130, extended(pack(ints(1, 10), 2), ints(20, 10)))
    envelope = extended(pack(1, 0, 1, 1, 1, 1), pack(full, weighted, morph, head3(0x00220180, ints(1, 26))))
    cluster_shape = extended(pack(1, 0, 1, 1), head3(0x00280110, ints(1, 11)) + head3(0x00280180, ints(1, 22)))
    return {
        0x20: [[head3(0x00200100, extended(pack(1, 3, 3, 4, ints(5, 12)), b"\x01\x23\x45\x67\x80\0\0\0"))]],
        0x21: [[head3(0x00210100, extended(pack(1, 2, 1, ints(5, 13)), b"\x12\x34\x56\x78"))]],
        0x22: [[head3(0x00220100, envelope)]],
        0x28: [[head3(0x00280100, cluster_shape)]],
        0x23: [[head3(0x00230100, extended(pack(1, 2), pack(25.0, 75.0)))]],
        0x24: [[head3(0x00240100, extended(pack(1, 0, 1, 1, 2, 3), ints(4, 3)))]],
        0x25: [[head3(0x00250100, extended(pack(1, 2, floats(3, 4), 1, 1, 7, 8, 9), ints(10, 3)))]],
        0x26: [[head3(0x00260100, extended(pack(1, 2, 1, 1, 3), ints(4, 3)))]],
        0x27: [[head4(0x00270100, 16, b"rig.nif\0")]],
    }


def niff(version=0x02010200, replaced=None):
    """`replaced` gives the bytes of some lists, by number."""
    v2 = version & 0xFFFF == 0x200
    lists = {kind: framed(kind, *sections) for kind, sections in records(v2).items()}
    lists[0x01] = scene(pack(1, 2, 1, 1, 1, ints(10, 11)) if v2 else b"")
    lists |= replaced or {}
    added = ADDED_IN_2_0 if v2 else []
    body = pack(*(lists[kind] for kind in DISK_ORDER + added))
    sizes = pack(*(len(lists[kind]) for kind in HEADER_ORDER), 4 * len(added), 0, *(len(lists[kind]) for kind in added))
    return pack(version, 16 + len(sizes) + len(body), 0, 16 + len(sizes), sizes, body)


def with_tris(*tris):
    group = head4(0x00080100, 32, 1, 0, 0, len(tris), ints(0, 6), *tris)
    return niff(replaced={0x08: framed(0x08, [group])})


SAMPLES = {
    "new.niff": niff(),
    "old.nif": niff(0x05000100),
}
