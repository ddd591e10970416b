"""CIR, ANI and TM files packed by hand, so that the importer is tested against the layout and not our writer."""

import struct

import numpy as np
from scipy.spatial.transform import Rotation

STILL = (0, 0, 0, 1)


def _text(name):
    return struct.pack("<I", len(name)) + name


def _list(items):
    items = list(items)
    return struct.pack("<I", len(items)) + b"".join(items)


def vertex(p1, p2=(0, 0, 0), normal=(0, 0, 1), j1=0, j2=0, w=1, st=(0, 0)):
    return struct.pack("<11f2If", *p1, *p2, *normal, *st, j1, j2, w)


def face(vertices, triangles, material=0):
    return struct.pack("<I", material) + _list(vertices) + _list(struct.pack("<3I", *t) for t in triangles)


def cir(children, faces, texture=b"", colour=(1, 0.5, 0)):
    materials = _list([_text(b"skin") + bytes(4) + _text(texture) + struct.pack("<3f", *colour)])
    joints = _list(_text(b"") + struct.pack("<f", 1) + _list(struct.pack("<I", c) for c in cs) for cs in children)
    group = _text(b"-noselgroup-") + _list(faces) + bytes(8)
    return struct.pack("<3If", 4, 16, 0xDEADBABE, 0) + materials + bytes(4) + joints + _list([group])


def ani(tracks, duration=1000):
    """`tracks` maps joints to (ms, rotation, position) keys."""
    packed = (
        struct.pack("<I", joint) + _list(struct.pack("<I7f", ms, *turn, *place) for ms, turn, place in keys)
        for joint, keys in tracks.items()
    )
    return struct.pack("<4I", 3, 3, duration, 0xDEADBABE) + _list(packed)


def tm(name, colour=(10, 20, 30), index=0):
    def chunk(kind, payload, children=()):
        return struct.pack("<4I", 0xF0F0F0F0, kind, 0, len(payload)) + payload + b"\x0f" * 4 + _list(children)

    image = struct.pack("<H", len(name) + 1) + name + struct.pack("<2B3I", 0, 0, 2, 1, 1) + bytes([0, index])
    palette = chunk(0x02FAF082, struct.pack("<I3H", 1, *colour), [chunk(0x02FAF080, image)])
    return b"BIFF" + struct.pack("<3I", 1, 0, 0) + _list([palette])


def arm(bone=2.0, texture=b"", blended=True):
    """A triangle between two joints that are `bone` apart, bound with the second turned a quarter."""
    points = np.array([(1, 0, 0), (2, 0, 0), (1, 1, 0)])
    in_second = Rotation.from_euler("z", -90, degrees=True).apply(points - (bone, 0, 0))
    vertices = [
        vertex(p, q, j2=1, w=0.5 if blended else i % 2) for i, (p, q) in enumerate(zip(points, in_second, strict=True))
    ]
    return cir([[1], []], [face(vertices, [(0, 1, 2)])], texture)


def arm_clip(bone=2.0, extra=0):
    tracks = {joint: [(0, STILL, (0, 0, 0))] for joint in range(2 + extra)}
    return ani(tracks | {1: [(0, STILL, (bone, 0, 0)), (1000, (0, 0, 0.6, 0.8), (bone, 0, 0))]})
