"""Seeded characters of any size, as scenes and as the game's files."""

from pathlib import Path

import numpy as np

from oldbones.files import Chunks
from oldbones.formats.tlj import ani, biff, cir
from oldbones.scene.algebra import affine, quaternion, rigid_inverse, rotation_matrix, transform, unit
from oldbones.scene.posing import accumulate


def write_character(folder: Path, seed: int, vertices: int, joints: int = 40, clips: int = 20, keys: int = 48) -> Path:
    """Write `hero.cir` with its clips and two textures: a tree of tubes, each blended with its parent."""
    random = np.random.default_rng(seed)
    parents = np.array([-1, *(random.integers(max(joint - 3, 0), joint) for joint in range(1, joints))])
    bones = unit(random.normal(size=(joints, 3))) * random.uniform(8, 14, (joints, 1))
    bind = accumulate(affine(rotation_matrix(_turns(random, (joints,), 0.4)), bones), parents)
    model = cir.Cir(
        materials=[cir.Material(name=name, texture_name=name + b".bmp") for name in (b"body", b"face")],
        joints=[cir.Joint(children=np.flatnonzero(parents == joint).tolist()) for joint in range(joints)],
        groups=[cir.Group(faces=[_tube(j, max(parents[j], 0), bind, vertices // joints) for j in range(joints)])],
    )
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder / "hero.cir", cir.write_cir(model))
    _write(
        folder / "hero.tm",
        biff.write_biff(biff.Biff(chunks=[_texture(random, m.texture_name) for m in model.materials])),
    )
    rest = quaternion((rigid_inverse(bind[np.maximum(parents, 0)]) @ bind)[:, :3, :3])
    for number in range(clips):
        _write(folder / f"hero_{number or 'idle'}.ani", ani.write_ani(_clip(random, bones, rest, keys)))
    return folder / "hero.cir"


def _write(path: Path, chunks: Chunks) -> None:
    path.write_bytes(b"".join(chunks))


def _turns(random: np.random.Generator, shape: tuple[int, ...], spread: float) -> np.ndarray:
    return unit(np.concatenate([random.normal(0, spread, (*shape, 3)), np.ones((*shape, 1))], -1))


def _tube(joint: int, parent: int, bind: np.ndarray, count: int) -> cir.Face:
    around = max(int(count**0.5), 3)
    along = max(count // around, 2)
    s, t = np.meshgrid(np.arange(around) / (around - 1), np.arange(along) / (along - 1))
    s, t = s.ravel(), t.ravel()
    outward = np.stack([np.cos(2 * np.pi * s), 0 * s, np.sin(2 * np.pi * s)], -1)
    vertices = np.zeros(len(s), cir.VERTEX)
    vertices["p1"] = 3 * outward + np.outer(t, (0, 10, 0))
    vertices["p2"] = transform(rigid_inverse(bind[parent]) @ bind[joint], vertices["p1"])
    vertices["normal"], vertices["s"], vertices["t"] = outward, s, t
    vertices["j1"], vertices["j2"], vertices["w"] = joint, parent, np.minimum(0.3 + t, 1)
    corners = np.arange(len(s)).reshape(along, around)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([corners + np.array([0, around, 1]), corners + np.array([1, around, around + 1])])
    return cir.Face(material_index=joint % 2, vertices=vertices, triangles=triangles)


def _texture(random: np.random.Generator, name: bytes, side: int = 128) -> biff.Chunk:
    pixels = random.integers(0, 256, (side // 4, side // 4), np.uint8).repeat(4, 0).repeat(4, 1)
    image = biff.Image(
        name=name, width=side, height=side, levels=[pixels[:: 1 << n, :: 1 << n].tobytes() for n in range(4)]
    )
    palette = biff.Palette(colours=random.integers(0, 256, (256, 3)))
    return biff.Chunk(type=biff.PALETTE, payload=palette, children=[biff.Chunk(type=biff.IMAGE, payload=image)])


def _clip(random: np.random.Generator, bones: np.ndarray, rest: np.ndarray, count: int) -> ani.Ani:
    keys = np.zeros((len(bones), count), ani.KEY)
    phase = np.linspace(0, 2 * np.pi, count)[:, None] + random.uniform(0, 7, (len(bones), 1, 4))
    keys["time_ms"], keys["position"] = np.arange(count) * 33, bones[:, None]
    keys["rotation"] = unit(rest[:, None] + 0.2 * np.sin(phase))
    tracks = ani.Tracks(list(range(len(bones))), [count] * len(bones), keys.ravel())
    return ani.Ani(duration_ms=33 * (count - 1), tracks=tracks)
