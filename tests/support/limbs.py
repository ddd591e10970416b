"""Small skinned scenes for the tests of refitting and of writing CIR."""

import numpy as np
from msgspec.structs import replace

from oldbones.scene import Binding, Clip, Curve, Curves, Influences, Material, Mesh, Node, Scene
from oldbones.scene.algebra import apply, cofactors, conjugate, multiply, rotation_matrix, unit
from oldbones.scene.posing import by_joint, joint_to_world

SIDES = 6


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return (*(unit(np.array(axis, float)) * np.sin(half)).tolist(), float(np.cos(half)))


def curves(held=False, **by_node):
    """`curves(n1={0: a, 1.5: b})` keys node 1 at 0 and 1.5 seconds."""
    return Curves.pack(
        [
            Curve(int(name[1:]), np.array(list(keys), float), np.array(list(keys.values()), float), held)
            for name, keys in by_node.items()
        ]
    )


def waving(nodes, seed, degrees=35, name=None):
    """A clip that swings every node about its rest rotation."""
    random, seconds = np.random.default_rng(seed), np.linspace(0, 1, 5)
    tracks = []
    for index, node in enumerate(nodes):
        turns = np.array([turn(random.normal([0, 0, 1.5]), random.uniform(0, degrees)) for _ in seconds])
        tracks.append(Curve(index, seconds, multiply(np.array(node.rotation), turns)))
    return Clip(name or f"wave{seed}", 1.0, rotations=Curves.pack(tracks))


def tube(nodes, influences=4, rings=25):
    """A tube around the nodes' origins, weighted smoothly to the nearest, and bound in their rest pose."""
    to_world = joint_to_world(Scene("", nodes))
    origins = to_world[:, :3, 3]
    along = np.repeat(np.linspace(0, len(nodes) - 1, rings), SIDES)
    angles = np.tile(np.arange(SIDES) * 2 * np.pi / SIDES, rings)
    normals = np.stack([np.cos(angles), np.zeros_like(angles), -np.sin(angles)], 1)
    centres = np.stack([np.interp(along, np.arange(len(nodes)), axis) for axis in origins.T], 1)
    points = centres + 0.4 * np.linalg.norm(origins[1] - origins[0]) * normals

    nearness = np.exp(-((along[:, None] - 0.4 - np.arange(len(nodes))) ** 2))
    joints = np.argsort(-nearness, axis=1)[:, :influences]
    weights = np.take_along_axis(nearness, joints, 1)
    binding = Binding(np.arange(len(nodes)), np.linalg.inv(to_world))
    shape = (*joints.shape, 3)
    part = Influences(
        joints,
        weights / weights.sum(1, keepdims=True),
        by_joint(binding.mesh_to_joint, joints, np.broadcast_to(points[:, None], shape)),
        by_joint(cofactors(binding.mesh_to_joint[:, :3, :3]), joints, np.broadcast_to(normals[:, None], shape)),
    )
    a = np.arange((rings - 1) * SIDES)
    b = a - a % SIDES + (a + 1) % SIDES
    triangles = np.concatenate([np.stack([a, b, b + SIDES], 1), np.stack([a, b + SIDES, a + SIDES], 1)])
    return Mesh("skin", 0, part, triangles, 0, skinned=True, binding=binding)


def chain(joints=5, seed=0):
    """Joints one above the other in a slight zigzag, each with a frame of its own."""
    random = np.random.default_rng(seed)
    nodes, above = [], np.array([0, 0, 0, 1.0])
    for index in range(joints):
        own = np.array(turn(random.normal(size=3), random.uniform(0, 120)))
        step = apply(rotation_matrix(conjugate(above)), np.array([0, 1, 0]) + random.uniform(-0.2, 0.2, 3))
        rotation = multiply(conjugate(above), own)
        nodes.append(Node(f"bone{index}", index - 1, tuple(step.tolist()), tuple(rotation.tolist()), is_joint=True))
        above = own
    return nodes


def limb(joints=5, influences=4, clips=2, seed=0, nodes=None):
    nodes = nodes or chain(joints, seed)
    moves = [waving(nodes, number) for number in range(clips)]
    return Scene("limb", nodes, [tube(nodes, influences)], [Material("skin")], clips=moves)


def keeping_heaviest(scene, count):
    """What other tools do."""

    def cut(part):
        part = part.heaviest_first()
        weights = part.weights[:, :count] / part.weights[:, :count].sum(1, keepdims=True)
        return Influences(part.joints[:, :count], weights, part.positions[:, :count], part.normals[:, :count])

    return replace(scene, meshes=[replace(mesh, influences=cut(mesh.influences), morphs=[]) for mesh in scene.meshes])


def gaps(a, b, fractions=(0, 0.13, 0.37, 0.5, 0.71, 1)):
    """Return (poses, V) distances between two scenes with the same vertex order, whose clips are paired in order."""
    pairs = list(zip(a.clips, b.clips, strict=True)) or [(None, None)]
    times = [(x, y, fraction * (x.duration if x else 0)) for x, y in pairs for fraction in fractions]
    return np.array([np.linalg.norm(a.pose(x, t) - b.pose(y, t), axis=1) for x, y, t in times])
