"""A checker of NIFF bytes that shares no code with oldbones: tags and sizes, and the rules for Nintendo's tools."""

import struct
from collections import Counter
from types import SimpleNamespace

NONE = 0xFFFFFFFF
# In disk order: the name, the offset of its size in the file header, and the tag's high half.
LISTS = [
    *[("scene", 16, 0x01), ("env", 20, 0x10), ("cam", 24, 0x0E), ("light", 28, 0x0F), ("obj", 32, 0x02)],
    *[("shape", 36, 0x03), ("vtx", 40, 0x04), ("tri", 56, 0x08), ("color", 44, 0x05), ("nv", 48, 0x06)],
    *[("st", 52, 0x07), ("part", 60, 0x09), ("mat", 64, 0x0A), ("tex", 68, 0x0B), ("img", 72, 0x12)],
    *[("anim", 76, 0x0C), ("coll", 80, 0x0D), ("switch", 84, 0x13), ("name", 88, 0x11), ("ci", 100, 0x20)],
    *[("palette", 104, 0x21), ("envelope", 108, 0x22), ("cluster", 112, 0x28), ("weight", 116, 0x23)],
    *[("root", 120, 0x24), ("joint", 124, 0x25), ("effector", 128, 0x26), ("external", 132, 0x27)],
]
HEADER_SIZES = {"light": 48, "vtx": 24, "tri": 32, "color": 20, "nv": 20, "st": 20, "tex": 52, "img": 24}
HEADER_SIZES |= {"anim": 48, "name": 16}


def floats(words):
    return struct.unpack(f">{len(words)}f", struct.pack(f">{len(words)}I", *words))


def text(name):
    return struct.pack(f">{len(name) - 4}I", *name[4:]).rstrip(b"\0").decode("ascii")


def walk(data):
    """Return each list's records as tuples of words, having asserted every rule."""
    words = struct.unpack(f">{len(data) // 4}I", data)
    new = {0x0100: False, 0x0200: True}[words[0] & 0xFFFF]
    assert words[1:4] == (len(data), 0, 100 + 36 * new) and words[23:25] == (36 * new, 0)
    file, at = SimpleNamespace(new=new, envelope=[], cluster=[], weight=[]), words[3] // 4
    for name, size_at, tag in LISTS[: 28 if new else 19]:
        body = words[at : at + words[size_at // 4] // 4]
        at += len(body)
        assert body[0] == tag << 16 and body[2] == 4 * len(body), name
        if name == "scene":
            assert body[1] == 44 and len(body) == 11 + sum(body[5:9]) + 5 * new and body[9:11] == (20 * new, 0)
            assert min(body[5:9]) >= 1, "an Obj, an Env, a Cam and a Light"
            file.roots = body[11 : 11 + body[5]]
        else:
            _read_list(file, name, body)
    assert at == len(words)
    for rules in (_sizes, _tree, _textures, _keys, _meshes):
        rules(file)
    return file


def _read_list(file, name, body):
    sections = [f"tri_{name}", f"vtx_{name}"] if name in ("color", "nv") else [name]
    counts, table = body[3 : 3 + len(sections)], 5 + len(sections)
    assert len(set(counts)) == 1 and body[table - 2 : table] == (0, 0) and body[1] == 4 * (table + sum(counts))
    sizes, at = iter(body[table:]), table + sum(counts)
    for number, section in enumerate(sections):
        setattr(file, section, [])
        for index in range(counts[number]):
            record = body[at : at + next(sizes) // 4]
            at += len(record)
            header = (HEADER_SIZES[name],) if name in HEADER_SIZES else ()
            head = (body[0] + 0x100 * (number + 1), index, *header, 4 * len(record))
            assert record[: len(head)] == head, section
            getattr(file, section).append(record)
    assert at == len(body)


def _sizes(file):
    new = file.new
    expected = {
        "env": lambda r: 56,
        "cam": lambda r: 76 + 24 * new,
        "light": lambda r: 48 + 36 * r[9],
        "obj": lambda r: 88 + 4 * r[14] + 28 * new,
        "shape": lambda r: 40 + 4 * r[7] + 12 * new,
        "vtx": lambda r: 24 + 12 * r[5],
        "st": lambda r: 20 + 8 * r[4],
        "part": lambda r: 36 + 4 * r[6],
        "mat": lambda r: 104 + 4 * r[23] + 104 * new,
        "tex": lambda r: 80 + 20 * new,
        "anim": lambda r: 48 + {0: 52, 3: 64}[r[5]] * r[7] + 148 * new,
        "weight": lambda r: 28 + 4 * r[4],
    }
    expected |= dict.fromkeys(["tri_color", "vtx_color"], lambda r: 20 + 16 * r[4])
    expected |= dict.fromkeys(["tri_nv", "vtx_nv"], lambda r: 20 + 12 * r[4])
    for name, size in expected.items():
        assert all(4 * len(record) == size(record) for record in getattr(file, name)), name
    assert all(text(name).isidentifier() for name in file.name)


def _tree(file):
    links = Counter(file.roots)
    for obj in file.obj:
        children = obj[22 : 22 + obj[14]]
        links.update(children)
        assert obj[4] == 1 and len(children) <= 32 and obj[9] >> 24 == 0 and (obj[16] == NONE) == (obj[5] == 0)
        assert all(file.obj[child][15] == obj[1] for child in children)
    assert links == Counter(range(len(file.obj)))
    assert len({text(file.name[obj[3]]) for obj in file.obj}) == len(file.obj)
    for shape in file.shape:
        assert shape[6] < len(file.mat)
        assert file.new or all(file.part[part][5] == shape[5] for part in shape[10 : 10 + shape[7]])


def _textures(file):
    for tex in file.tex:
        width, height, bits = tex[13], tex[14], {0: 4, 1: 8, 2: 16, 4: 32}[tex[5] >> 8]
        texels = file.img[tex[19]][6 : -1 if file.new else None]
        assert width.bit_count() == height.bit_count() == 1 and len(texels) == width * height
        assert max(width * bits // 8, 8) * height <= (2048 if tex[5] & 0xFF == 2 else 4096)
        assert tex[5] != 0x002 or len(set(texels)) <= 16
        assert tex[6] in (0, 1, 2) and tex[7] in (0, 0x100, 0x200)


def _keys(file):
    moving = [anim for anim in file.anim if anim[5] == 3]
    assert len({anim[6:8] for anim in moving}) <= 1, "one rate and one last frame"
    for anim in moving:
        for key in range(anim[7]):
            following = key + 1 if key + 1 < anim[7] else NONE
            assert anim[12 + 16 * key :][:6] == (0x000C0104, key, 64, key, following, 1)


def _run(record, at, count, tag):
    """Return `count` records that start at word `at`, and where they end."""
    found = []
    for index in range(count):
        found.append(record[at : at + record[at + 2] // 4])
        assert found[-1][:2] == (tag, index)
        at += len(found[-1])
    return found, at


def _meshes(file):
    for group in file.tri:
        at, firsts = 8, []
        for digit in (group[5] >> 4 * k & 15 for k in range(6)):
            firsts.append(group[at + (1 + group[at]) * (digit == 2)])
            at += {0: 1, 2: 1 + 2 * group[at]}[digit]
        tris, end = _run(group, at, group[7], 0x00080101)
        assert end == len(group) and {len(tri) for tri in tris} == {19}
        groups = [firsts[k] for k in (0, 4, 3, 2, 1, 5)]
        for tri in tris:
            _triangle(file, groups, tri[3:5], [(groups, tri[k : k + 4]) for k in (5, 9, 13)])
    for shape in file.cluster:
        clusters, at = _run(shape, 9, shape[5], 0x00280110)
        tris, end = _run(shape, at, shape[6], 0x00280180)
        assert end == len(shape) and {len(c) for c in clusters} == {14} and {len(tri) for tri in tris} == {25}
        for tri in tris:
            corners = [(clusters[tri[k + 1]][8:], tri[k + 2 : k + 6]) for k in (7, 13, 19)]
            _triangle(file, clusters[tri[4]][8:], tri[5:7], corners)
    for envelope in file.envelope:
        _envelope(file, envelope)


def _envelope(file, envelope):
    full, at = _run(envelope, 11, envelope[5], 0x00220110)
    weighted, at = _run(envelope, at, envelope[6], 0x00220120)
    tris, end = _run(envelope, at, envelope[8], 0x00220180)
    assert end == len(envelope) and all(len(part) == 16 for part in full) and {len(tri) for tri in tris} == {29}
    groups = {part[:2]: part[8:14] for part in full}
    for part in weighted:
        drivers = part[4]
        assert len(part) == 9 + 8 * drivers
        groups[part[:2]] = (*part[9 + 4 * drivers - 1 :: drivers], part[5])
        shares = [floats(file.weight[link][7:]) for link in part[9 + 2 * drivers : 9 + 3 * drivers]]
        assert all(abs(sum(vertex) - 100) < 1e-3 for vertex in zip(*shares, strict=True))
    for tri in tris:
        _triangle(file, groups[tri[3:5]], tri[5:7], [(groups[tri[k : k + 2]], tri[k + 2 : k + 6]) for k in (8, 15, 22)])
        assert all(tri[k + 6] == (NONE if tri[k] == 0x00220110 else tri[k + 2]) for k in (8, 15, 22))


def _triangle(file, face_groups, face, corners):
    """Groups are in a Cluster's order: vertices, their normals, face normals, their colours, face colours, ST."""
    assert face[0] < file.tri_nv[face_groups[2]][4] and face[1] < file.tri_color[face_groups[4]][4]
    for groups, (vertex, st, normal, colour) in corners:
        assert vertex == normal and vertex < file.vtx[groups[0]][5] < 32768 and normal < file.vtx_nv[groups[1]][4]
        assert colour < file.vtx_color[groups[3]][4] and st < file.st[groups[5]][4]
