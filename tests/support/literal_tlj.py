"""Small files of The Longest Journey, spelt out byte by byte with no help from the library."""

import struct

SIGNALLING_NAN = b"\x01\x00\xa0\x7f"


def pack(*values):
    """Join ints as u32, floats as f32, and bytes as they are."""
    return b"".join(
        v if isinstance(v, bytes) else struct.pack("<f" if isinstance(v, float) else "<I", v) for v in values
    )


def floats(first, count):
    return pack(*(first + index + 0.0 for index in range(count)))


def str32(text):
    return pack(len(text), text)


def str16(text):
    return struct.pack("<H", len(text)) + text


CIR_TABLES = pack(1, floats(60, 4), 1, 1, str32(b"hand"), floats(70, 8), 1)


def cir(version=256, tables=CIR_TABLES):
    vertex = pack(floats(1, 11), 0, 1, 0.25)
    return pack(
        *(4, version, *([0xA9F5D5CE] if version == 256 else []), 0xDEADBABE, SIGNALLING_NAN),
        *(1, str32(b"skin"), 7, str32(b"h\xe5r.bmp"), 0.5, 0.25, 0.1),
        *(1, floats(50, 4)),
        *(2, str32(b"root"), 1.0, 1, 1, str32(b""), 1.5, 0),
        *(1, str32(b"-noselgroup-"), 1, 0, 2, vertex, SIGNALLING_NAN + vertex[4:], 1, 0, 1, 0, tables),
    )


def ani(version=256):
    header = pack(3, 3, 900, 0xDEADBABE) if version == 3 else pack(3, version, 0x1234, 0xDEADBABE, 900)
    return header + pack(3, 1, 2, 0, floats(1, 7), 500, floats(11, 7), 2, 0, 0, 1, 0, floats(21, 7))


def chunk(type, payload, *children, version=0, size=None):
    """`version` is None in a file of version 1."""
    head = pack(0xF0F0F0F0, type, 5, len(payload) if size is None else size, *([] if version is None else [version]))
    return pack(head, payload, 0x0F0F0F0F, len(children), *children)


def biff(*chunks, version=2):
    return pack(b"BIFF", version, 8, 9, len(chunks), *chunks)


PALETTE = pack(2, struct.pack("<6H", 1, 2, 3, 253, 254, 255))


def image(name=b"fur.bmp\0", levels=(b"\0\1\1\0\1\0\0\1", b"\1\0")):
    return pack(str16(name), b"\x06", 4, 2, len(levels), *levels)


def tm():
    return biff(chunk(0x02FAF082, PALETTE, chunk(0x02FAF080, image()), chunk(0x99, b"odd")))


def prop(mesh_version=2):
    mesh = pack(
        *(str16(b"box\0"), 1, 40, floats(1, 15), *([0, 0] if mesh_version >= 2 else [])),
        *(1, str16(b"a\0"), str16(b"b\0"), 0.75, 0.25, floats(20, 3)),
        *(1, floats(30, 3), 1, floats(40, 3), 1, *range(11), b"\1"),
    )
    names = [str16(name + b"\0") for name in (b"wood", b"wood.bmp", b"alpha", b"env")]
    material = pack(*names, 2, floats(1, 11), b"\1", 3, 4, 5, b"\0", 0xFF00FF, 0)
    parts = chunk(0x05A4AA8D, mesh, version=mesh_version), chunk(0x05A4AA8E, material)
    return biff(chunk(0x05A4AA94, pack(10, 20), chunk(0x05A4AA89, str16(b"base\0"), *parts)))


XMG_RUNS = b"\x01" + bytes(range(6)) + b"\x42" + b"\xe0\x01" + bytes(range(12)) + b"\xd0\x02"


def xmg(runs=XMG_RUNS, width=5, height=3):
    return pack(3, b"\x0a\x0b\x0c\x0d", width, height, 3 * width, 14, 15, runs)


def node(type, subtype, name, payload=b"", *children):
    head = struct.pack("<BBH", type, subtype, 0x102) + str16(name)
    return pack(head, len(payload), payload, struct.pack("<HH", len(children), 0), *children)


REF = pack(2, b"\x02\x45\x00", b"\x08\x01\x00")
SKELETAL = pack(2, 0, str16(b"walk.ani"), str16(b"a"), str16(b"b"), str16(b"c"), 1, 120)


def xrc():
    return node(
        *(2, 1, b"Global", b"\1\2\3"),
        node(8, 10, b"\xc5se", pack(1, 0xFFFFFFFF, 0, REF), node(32, 0, b"mesh", str16(b"ase.cir"))),
        node(10, 0, b"clips", pack(1, REF, 0, 2.5), node(11, 4, b"walk", SKELETAL + pack(0, 3))),
        node(22, 136, b"switch", pack(4, 0, 1, 7, 3, REF, 4, str16(b"text"))),
        node(11, 3, b"video", pack(1, 9, str16(b"v.sss"), 64, 48, 1, *range(6), 1, 0xFFFFFFFF)),
        node(38, 1, b"empty"),
    )


def xarc(padding=b""):
    directory = pack(b"a b's.cir\0", 3, 0, b"\xe5.xrc\0", 2, 1, padding)
    return pack(1, 2, 12 + len(directory), directory, b"one", b"22")


SAMPLES = {
    "new.cir": cir(),
    "old.cir": cir(16),
    "new.ani": ani(),
    "old.ani": ani(3),
    "set.tm": tm(),
    "prop.biff": prop(),
    "picture.xmg": xmg(),
    "tree.xrc": xrc(),
    "archive.xarc": xarc(b"pad") + b"end",
}
