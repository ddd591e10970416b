"""Archives, resource trees and props packed by hand, and small installs made of them."""

import struct

from support.cir_bytes import STILL, ani, face, vertex

LEVEL, LOCATION, ITEM, HIERARCHY, ANIM, MESH, TEXTURES = 2, 3, 8, 10, 11, 32, 38
GLOBAL = [(LEVEL, 0)]


def encoded(name):
    return name.encode("cp1252") if isinstance(name, str) else name


def text(name, size="<H"):
    return struct.pack(size, len(encoded(name))) + encoded(name)


def listed(items):
    items = list(items)
    return struct.pack("<I", len(items)) + b"".join(items)


def xarc(members, flag=0, padding=b"", trailing=b""):
    members = list(members.items() if isinstance(members, dict) else members)
    entries = b"".join(encoded(name) + b"\0" + struct.pack("<2I", len(data), flag) for name, data in members) + padding
    header = struct.pack("<3I", 1, len(members), 12 + len(entries))
    return header + entries + b"".join(data for _, data in members) + trailing


def members_of(path):
    data = path.read_bytes()
    (_, count, start), at, members = struct.unpack_from("<3I", data), 12, {}
    for _ in range(count):
        end = data.index(b"\0", at)
        (size,) = struct.unpack_from("<I", data, end + 1)
        members[data[at:end].decode("cp1252")] = data[start : start + size]
        at, start = end + 9, start + size
    return members


def node(kind, subtype, index, name, payload=b"", children=()):
    head = struct.pack("<2BH", kind, subtype, index) + text(name) + text(payload, "<I")
    return head + struct.pack("<2H", len(children), 0) + b"".join(children)


def ref(steps=()):
    return listed(struct.pack("<BH", *step) for step in steps)


def template(index, name, *children):
    return node(ITEM, 1, index, name, bytes(8), children)


def level_template(index, name, *children, of=()):
    return node(ITEM, 3, index, name, bytes(8) + ref(of), children)


def model_item(index, name, *children, of=()):
    return node(ITEM, 10, index, name, bytes(12) + ref(of), children)


def mesh(name, file, index=0):
    return node(MESH, 0, index, name, text(file))


def textures(name, file, index=0, subtype=1):
    return node(TEXTURES, subtype, index, name, text(file))


def hierarchy(name, *children, index=0, anims=(), parent=()):
    return node(HIERARCHY, 0, index, name, listed(map(ref, anims)) + ref(parent) + bytes(4), children)


def anim(name, file, index=0, usage=0):
    return node(ANIM, 4, index, name, struct.pack("<2I", usage, 1) + text(file) + bytes(6) + struct.pack("<2I", 1, 0))


def prop_anim(name, file, texture_file, index=0):
    return node(ANIM, 2, index, name, bytes(8) + text("") + listed([text(file)]) + text(texture_file) + bytes(4))


def command(opcode, target):
    return node(22, opcode, 0, "", listed([struct.pack("<2I", 1, 0), struct.pack("<I", 3) + ref(target)]))


def write_archive(game, place, children, files=None):
    """Write `global`, a level such as `4a`, or a location such as `4a/0b`."""
    name = place.rpartition("/")[2]
    kind, subtype = (LOCATION, 0) if "/" in place else (LEVEL, 1 if place == "global" else 2)
    root = node(kind, subtype, 0 if place == "global" else int(name, 16), name, children=children)
    path = game / place / f"{name}.xarc"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(xarc({f"{name}.xrc": root, **(files or {})}))
    if game.parent.name != "mods":
        (game / "x.xarc").write_bytes(xarc({"x.xrc": node(1, 0, 0, "LAIDBACK")}))
    return path


def body(joints=3, size=1.0, texture="skin.bmp", material="face"):
    """A chain of joints, each two units above the last and with a triangle of its own."""
    corners = [((size, 0, 0), (0, 0)), ((0, size, 0), (1, 0)), ((0, 0, size), (0, 1))]
    vertices = [vertex(p, p, (0.6, 0.6, 0.52915), j, j, 1, st) for j in range(joints) for p, st in corners]
    triangles = [(3 * j, 3 * j + 1, 3 * j + 2) for j in range(joints)]
    materials = listed([text(material, "<I") + bytes(4) + text(texture, "<I") + struct.pack("<3f", 1, 1, 1)])
    children = ([struct.pack("<I", j + 1)] * (j + 1 < joints) for j in range(joints))
    skeleton = listed(bytes(4) + struct.pack("<f", 1) + listed(own) for own in children)
    group = text("-noselgroup-", "<I") + listed([face(vertices, triangles)]) + bytes(8)
    return struct.pack("<3If", 4, 16, 0xDEADBABE, 0) + materials + bytes(4) + skeleton + listed([group])


def motion(joints=3, turn=(0, 0, 0.6, 0.8)):
    return ani({j: [(0, STILL, (0.5 * j * j, 2, 0)), (1000, turn, (0.5 * j * j, 2, 0))] for j in range(joints)})


def chunk(kind, payload, children=()):
    return struct.pack("<4I", 0xF0F0F0F0, kind, 0, len(payload)) + payload + b"\x0f" * 4 + listed(children)


def biff(chunks):
    return b"BIFF" + struct.pack("<3I", 1, 0, 0) + listed(chunks)


def skins(colours):
    """A TM with a 2 by 2 image of one colour for each name."""

    def palette(name, colour):
        image = text(encoded(name) + b"\0") + struct.pack("<B3I", 0, 2, 2, 1) + bytes(4)
        return chunk(0x02FAF082, struct.pack("<I3H", 1, *colour), [chunk(0x02FAF080, image)])

    return biff(palette(name, colour) for name, colour in colours.items())


def prop_key(rotation=STILL, sign=1, stretch=STILL, scale=(1, 1, 1), translation=(0, 0, 0)):
    return struct.pack("<I15f", 0, *rotation, sign, *stretch, *scale, *translation)


def prop(keys=(), double_sided=0, corners=(0, 1, 2), x=1.0, normals=((0, 0, 1),), opacity=1, triangles=1):
    """One triangle in the XY plane, with the texture `wood.bmp`."""
    points = [(0, 0, 0), (x, 0, 0), (0, 1, 0)]
    payload = text("crate\0") + listed(keys) + listed(bytes(12) + struct.pack("<3f", *p) for p in points)
    payload += listed(struct.pack("<3f", *normal) for normal in normals) + listed([struct.pack("<3f", 0.25, 0.125, 0)])
    payload += listed([struct.pack("<11I", *corners, *[0] * 8)] * triangles) + b"\0"
    material = text("side\0") + text("wood.bmp\0") + text("\0") * 2
    material += struct.pack("<I11fB3IB2I", 0, *[0.5] * 10, opacity, double_sided, *[0] * 6)
    return biff([chunk(0x05A4AA94, bytes(8), [chunk(0x05A4AA8E, material), chunk(0x05A4AA8D, payload)])])


def picture(width, height, runs, key=(255, 0, 255)):
    return struct.pack("<I4B5I", 3, *key, 0, width, height, 3 * width, 0, 0) + runs


def write_hero_game(game):
    """Åse, with a low-detail twin and a coat, and a guard and a cat whose files have the same names."""
    stock = hierarchy("Stock", anim("Walk", "walk.ani", 1, 2), anim("Idle", "idle.ani", 0, 1))
    parts = mesh("Åse", "hero.cir"), mesh("Åse_LO_RES", "low.cir", 1), textures("Body", "hero.tm"), stock
    files = {"hero.cir": body(), "low.cir": body(size=0.9), "hero.tm": skins({"skin.bmp": (200, 0, 0)})}
    files |= {"idle.ani": motion(), "walk.ani": motion(turn=(0.6, 0, 0, 0.8))}
    write_archive(game, "global", [template(3, "Åse", *parts)], files)

    coat = hierarchy("Coat", mesh("Coat", "coat.cir"), textures("Coat", "coat.tm"), anim("Run", "run.ani"), index=1)
    winter = level_template(0, "Åse in winter", coat, of=[*GLOBAL, (ITEM, 3)])
    files = {"coat.cir": body(size=1.2), "coat.tm": skins({"skin.bmp": (0, 0, 200)}), "run.ani": motion()}
    write_archive(game, "4a", [winter, extra(1, "Guard")], files | extra_files(1.5, (0, 200, 0)))

    crate = model_item(2, "Crate", hierarchy("Stock", prop_anim("Crate", "crate.biff", "crate.tm")))
    files = {"crate.biff": prop(), "crate.tm": skins({"wood.bmp": (90, 60, 0)}), "pier.xmg": picture(2, 2, b"\x41")}
    write_archive(game, "4a/0b", [extra(1, "Cat"), crate], files | extra_files(0.5, (9, 9, 9)))
    return game


def extra(index, name):
    parts = mesh(name, "model.cir"), textures(name, "skin.tm"), hierarchy("Stock", anim("Idle", "idle.ani", usage=1))
    return model_item(index, name, *parts)


def extra_files(size=1.0, colour=(1, 2, 3)):
    return {"model.cir": body(size=size), "skin.tm": skins({"skin.bmp": colour}), "idle.ani": motion()}


def files_under(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}
