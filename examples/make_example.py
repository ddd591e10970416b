"""Build Dusty, the example character, and save him as a CIR and as a cluster NIFF.

    python examples/make_example.py [FOLDER]

It also shows how a program makes a `Scene` of its own.
"""

import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from workshop import body, paint
from workshop.motion import MOTIONS
from workshop.shapes import surface

import oldbones
from oldbones.scene import Clip, Curve, Curves, Image, Influences, Material, Mesh, Node, Scene, Texture
from oldbones.scene.algebra import multiply

NAMES = list(body.JOINTS)
ORIGINS = np.array(list(body.AT.values()))


def dusty():
    nodes = [
        Node(name, NAMES.index(parent) if parent else -1, tuple(body.AT[name] - body.AT.get(parent, 0)), is_joint=True)
        for name, (parent, _) in body.JOINTS.items()
    ]
    parts = body.parts()
    scene = Scene(
        "dusty",
        nodes,
        meshes=[
            mesh("body", 0, [part for part in parts if part.stuff != "face"]),
            mesh("face", 1, [part for part in parts if part.stuff == "face"]),
        ],
        materials=[Material(name, texture=Texture(0)) for name in ("body", "face")],
        images=[Image("dusty", paint.atlas())],
    )
    return replace(scene, clips=[clip(scene, name, *motion) for name, motion in MOTIONS.items()])


def mesh(name, material, parts):
    influences, triangles, uvs, start = [], [], [], 0
    for part in parts:
        rings, sides, _ = part.grid.shape
        points, (corners, normals) = part.grid.reshape(-1, 3), surface(part.grid)
        chain = np.array([NAMES.index(joint) for joint in part.joints.split()])
        place = np.broadcast_to(part.places, rings).repeat(sides)
        joints = chain[np.stack([np.floor(place), np.ceil(place)], 1).astype(int)]
        weights = np.stack([1 - place % 1, place % 1], 1)
        influences.append(Influences(joints, weights, points[:, None] - ORIGINS[joints], normals[:, None].repeat(2, 1)))
        along = np.linspace(0, 1, rings).repeat(sides)
        uvs.append(paint.face_uvs(points) if part.stuff == "face" else paint.stuff_uvs(part.stuff, along))
        triangles.append(corners + start)
        start += len(points)
    return Mesh(
        name, 0, Influences.stack(influences), np.concatenate(triangles), material, True, uvs=np.concatenate(uvs)
    )


def clip(scene, name, motion, duration, steps):
    """Key a motion, and move the hips so that the lower foot stays on the ground."""
    seconds = np.linspace(0, duration, steps + 1)
    turns = motion(2 * np.pi * seconds / duration)
    curves = [Curve(NAMES.index(joint), seconds, quaternions(turn, len(seconds))) for joint, turn in turns.items()]
    floating = Clip(name, duration, rotations=Curves.pack(curves))
    hips = np.array([body.AT["hips"] - (0, scene.pose(floating, moment)[:, 1].min(), 0) for moment in seconds])
    return replace(floating, translations=Curves.pack([Curve(NAMES.index("hips"), seconds, hips)]))


def quaternions(degrees, count):
    """Return (count, 4) rotations that turn about Z, then X, then Y."""
    halves = np.radians([np.broadcast_to(angle, count) for angle in degrees])[..., None] / 2
    x, y, z = np.concatenate([np.sin(halves) * np.eye(3)[:, None], np.cos(halves)], -1)
    return multiply(y, multiply(x, z))


def main(folder):
    scene = dusty()
    reports = [
        oldbones.save(scene, folder / "dusty.cir", force=True),
        oldbones.save(scene, folder / "dusty_cluster.niff", skin="cluster", clip="walk", force=True),
    ]
    for report in reports:
        print(*report.diagnostics, *report.outputs, sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
