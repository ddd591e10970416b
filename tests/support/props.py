"""Small scenes to look at."""

import numpy as np

from oldbones.scene import Clip, Curve, Curves, Image, Influences, Material, Mesh, Node, Scene, Texture

RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)


def card(material=0, *, z=0.0, half=1.0, uv_span=1.0, node=0, colours=None):
    """A square that faces +Z, with its picture upright."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], float)
    influences = Influences.rigid(node, np.c_[corners * half, np.full(4, z)], np.tile([0.0, 0, 1], (4, 1)))
    uvs = (corners * [1, -1] + 1) / 2 * uv_span
    return Mesh("card", node, influences, np.array([[0, 1, 2], [0, 2, 3]]), material, uvs=uvs, colours=colours)


def quarters(*colours):
    """A picture of four texels: top left, top right, bottom left, bottom right."""
    return Image("quarters", np.array(colours or (RED, GREEN, BLUE, WHITE), np.uint8).reshape(2, 2, 4))


def cards(meshes, materials, images=(), **fields):
    return Scene("cards", [Node("root")], list(meshes), list(materials), list(images), **fields)


def worm(rings=24, sides=16):
    """A chequered, bulging tube on three joints, with the clips `bend` and `hop`."""
    height, angle = np.meshgrid(np.linspace(0, 3, rings), np.linspace(0, 2 * np.pi, sides + 1), indexing="ij")
    height, angle = height.ravel(), angle.ravel()
    radius, flare = 0.02 + 0.55 * np.sin(height / 3 * np.pi), -0.58 * np.cos(height / 3 * np.pi)
    points = np.c_[radius * np.sin(angle), height, radius * np.cos(angle)]
    normals = np.c_[np.sin(angle), flare, np.cos(angle)] / np.hypot(1, flare)[:, None]
    lower = np.clip(height - 0.5, 0, 1.999).astype(int)
    joints, upper_weight = np.c_[lower, lower + 1], np.clip(height - 0.5 - lower, 0, 1)
    copies = points[:, None] - joints[..., None] * [0, 1, 0]
    influences = Influences(joints, np.c_[1 - upper_weight, upper_weight], copies, normals[:, None].repeat(2, 1))
    first = (np.arange(rings - 1)[:, None] * (sides + 1) + np.arange(sides)).reshape(-1, 1)
    triangles = (first + np.array([0, 1, sides + 2, 0, sides + 2, sides + 1])).reshape(-1, 3)
    mesh = Mesh("skin", 0, influences, triangles, 0, skinned=True, uvs=np.c_[angle / np.pi, 1 - height / 3])

    squares = (np.indices((64, 64)) // 16).sum(0) % 2
    image = Image("squares", squares.astype(np.uint8), np.array([[235, 225, 200, 255], [40, 130, 190, 255]], np.uint8))
    seconds = np.array([0, 0.5, 1.0])
    turns = np.array([[0, 0, 0, 1], [0, 0, np.sin(0.35), np.cos(0.35)], [0, 0, 0, 1]])
    bend = Clip("bend", 1.0, rotations=Curves.pack([Curve(1, seconds, turns), Curve(2, seconds, turns)]))
    hop = Clip("hop", 1.0, translations=Curves.pack([Curve(0, seconds, np.array([[0, 0, 0], [2, 3, 0], [0.0, 0, 0]]))]))
    names = ["tail", "belly", "head"]
    nodes = [Node(name, index - 1, (0, min(index, 1), 0), is_joint=True) for index, name in enumerate(names)]
    return Scene("worm", nodes, [mesh], [Material("skin", texture=Texture(0))], [image], [bend, hop])


def overgrown():
    """A card under so many enlarging nodes that its corners overflow."""
    nodes = [Node("", index - 1, scale=(1e12,) * 3) for index in range(40)]
    return Scene("overgrown", nodes, [card(node=39)], [Material("plain")])
