"""A person 180 units tall, rigged in the ways that shops and auto-riggers do it."""

import numpy as np

from oldbones.scene import Binding, Influences, Material, Mesh, Node, Scene
from oldbones.scene.algebra import affine, quaternion, rotation_matrix, unit

from support.stripped import vertex_normals

# Each joint's parent, place, the end of its flesh, and the flesh's radius. A radius of 0 makes a helper.
_MIDDLE = {
    "Hips": (None, (0, 100, 0), (0, 108, 0), 15),
    "Spine": ("Hips", (0, 109, -1), (0, 120, -1), 13),
    "Spine1": ("Spine", (0, 121, -2), (0, 133, -2), 14),
    "Spine2": ("Spine1", (0, 134, -3), (0, 149, -3), 15),
    "Neck": ("Spine2", (0, 150, -3), (0, 158, -1), 5),
    "Head": ("Neck", (0, 159, -1), (0, 180, 1), 10),
    "HeadTop": ("Head", (0, 180, 1), (0, 181, 1), 0),
}
_LEFT = {
    "LeftShoulder": ("Spine2", (6, 144, -3), (17, 144, -3), 6),
    "LeftArm": ("LeftShoulder", (18, 144, -3), (44, 144, -3), 5),
    "LeftForeArm": ("LeftArm", (45, 144, -3), (71, 144, -3), 4),
    "LeftHand": ("LeftForeArm", (72, 144, -3), (81, 144, -3), 3.5),
    "LeftUpLeg": ("Hips", (9, 94, 0), (9, 53, 1), 7.5),
    "LeftLeg": ("LeftUpLeg", (9, 52, 1), (9, 10, -3), 5.5),
    "LeftFoot": ("LeftLeg", (9, 9, -3), (9, 4, 8), 4),
    "LeftToeBase": ("LeftFoot", (9, 3, 9), (9, 3, 18), 3),
    "LeftToeEnd": ("LeftToeBase", (9, 3, 18), (9, 3, 19), 0),
}


def _fingers(joints):
    for name, x, z in [("Thumb", 75, 2), ("Index", 82, 0), ("Middle", 82.5, -2), ("Ring", 82, -4), ("Pinky", 81, -6)]:
        for n in (1, 2, 3):
            parent = f"LeftHand{name}{n - 1}" if n > 1 else "LeftHand"
            joints[f"LeftHand{name}{n}"] = (parent, (x + 3 * n - 3, 144, z), (x + 3 * n, 144, z), 0.9)


def _twists(joints, in_chain):
    for bone, below in [("LeftArm", "LeftForeArm"), ("LeftForeArm", "LeftHand"), ("LeftUpLeg", "LeftLeg")]:
        parent, start, end, radius = joints[bone]
        middle = np.add(start, joints[below][1]) / 2
        joints[bone], joints[f"{bone}Twist"] = (parent, start, middle, radius), (bone, middle, end, radius)
        if in_chain:
            joints[below] = (f"{bone}Twist", *joints[below][1:])


def _controls(joints):
    joints["Root"], joints["Hips"] = (None, (0, 0, 0), (0, 1, 0), 0), ("Root", *joints["Hips"][1:])
    joints["LeftKneeTarget"] = ("Root", (9, 52, 60), (9, 53, 60), 0)
    joints["LeftHandTarget"] = ("Root", (72, 144, -3), (73, 144, -3), 0)
    joints["LeftFoot"] = ("Root", *joints["LeftFoot"][1:])


def _costume(joints):
    joints["Sword"] = ("LeftHand", (78, 141, -3), (78, 141, 90), 3)
    joints["Ponytail"] = ("Head", (0, 172, -10), (0, 110, -22), 12)
    joints["Cape"] = ("Spine2", (0, 146, -16), (0, 100, -24), 12)
    joints["CapeEnd"] = ("Cape", (0, 100, -24), (0, 40, -30), 14)
    joints["LeftBreast"] = ("Spine2", (7, 135, 6), (8, 134, 15), 6)
    joints["LeftEye"] = ("Head", (3, 169, 8), (3, 169, 11), 1)
    for n, (x, y) in enumerate([(16, 100), (22, 75), (27, 50)]):
        joints[f"LeftSkirt{n}"] = (f"LeftSkirt{n - 1}" if n else "Hips", (x, y, 0), (x + 5, y - 25, 0), 14)


def _biped(joints):
    """3ds Max hangs the thighs from the spine and the collar bones from the neck."""
    joints["LeftUpLeg"] = ("Spine", *joints["LeftUpLeg"][1:])
    joints["LeftShoulder"] = ("Neck", *joints["LeftShoulder"][1:])


def _mittens(joints):
    joints["LeftForeArm"] = (*joints["LeftForeArm"][:2], (88, 144, -3), 4)
    del joints["LeftHand"]


def _bare_bones(joints):
    """Character Creator weights only the twist joints of a long bone."""
    for bone in ("LeftArm", "LeftForeArm", "LeftUpLeg", "LeftLeg"):
        joints[f"{bone}Twist"], joints[bone] = (bone, *joints[bone][1:]), (*joints[bone][:3], 0)


def _rigify(joints):
    """Rigify hangs the spine, the limbs and the face from controls that have no flesh."""
    joints["Root"] = (None, (0, 0, 0), (0, 1, 0), 0)
    joints["Jaw"] = ("Root", (0, 162, 3), (0, 160, 10), 3)
    for name in ("Hips", "LeftUpLeg", "LeftShoulder", "LeftArm"):
        joints[name] = ("Root", *joints[name][1:])


def _chain(joints, name, parent, start, step, radius):
    for n in range(3):
        place = np.add(start, np.multiply(step, n))
        joints[f"{name}{n}"] = (f"{name}{n - 1}" if n else parent, place, place + step, radius)


FEATURES = {
    "rigify": _rigify,
    "wings": lambda joints: _chain(joints, "LeftWing", "Spine2", (8, 140, -14), (35, 10, -8), 20),
    "pigtails": lambda joints: _chain(joints, "LeftHair", "Head", (11, 174, -6), (6, -35, -4), 6),
    "fingers": _fingers,
    "chained twists": lambda joints: _twists(joints, in_chain=True),
    "leaf twists": lambda joints: _twists(joints, in_chain=False),
    "controls": _controls,
    "costume": _costume,
    "biped": _biped,
    "mittens": _mittens,
    "bare bones": _bare_bones,
}


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return rotation_matrix(np.array([*np.sin(half) * np.eye(3)["xyz".index(axis)], np.cos(half)]))


def mannequin(*features, droop=0, axes=None, scale=1.0, seed=0, sides=6):
    """`droop` lowers the arms from a T pose, in degrees. `seed` shuffles the joints and turns their frames."""
    joints = _MIDDLE | _LEFT
    for feature in features:
        FEATURES[feature](joints)
    joints = _with_right_side(_drooping(joints, droop))
    random, to_world = np.random.default_rng(seed), scale * (np.eye(3) if axes is None else axes)
    names = random.permutation(list(joints)).tolist()
    parents = [names.index(joints[name][0]) if joints[name][0] else -1 for name in names]
    frames = rotation_matrix(unit(random.normal(size=(len(names), 4))))
    bind = affine(frames, np.array([joints[name][1] for name in names]) @ to_world.T)
    local = np.linalg.inv(np.concatenate([bind, [np.eye(4)]])[parents]) @ bind
    nodes = [
        Node(name, parent, tuple(matrix[:3, 3]), tuple(quaternion(matrix[:3, :3])), is_joint=True)
        for name, parent, matrix in zip(names, parents, local, strict=True)
    ]
    binding, meshes = Binding(np.arange(len(names)), np.linalg.inv(bind)), []
    for index, name in enumerate(names):
        parent, start, end, radius = joints[name]
        if radius:
            points, triangles, along = _sausage(np.array(start), np.array(end), radius, sides, "Wing" in name)
            blends = parent is not None and joints[parent][3] > 0
            share = np.clip(0.5 - 2 * along, 0, 1) * blends
            meshes.append(_mesh(name, points @ to_world.T, triangles, (index, parents[index]), share, binding))
    return Scene("mannequin", nodes, meshes, [Material("skin", (0.8, 0.5, 0.3, 1.0))])


def _drooping(joints, degrees):
    arm, shoulder = {"LeftArm"}, np.array(joints["LeftArm"][1])
    for _ in joints:
        arm |= {name for name, (parent, *_) in joints.items() if parent in arm}
    moved = {name: (np.array(joints[name][1:3]) - shoulder) @ turn("z", -degrees).T + shoulder for name in arm}
    return joints | {name: (joints[name][0], *places, joints[name][3]) for name, places in moved.items()}


def _with_right_side(joints):
    return joints | {
        name.replace("Left", "Right"): (parent.replace("Left", "Right"), *np.array([start, end]) * (-1, 1, 1), radius)
        for name, (parent, start, end, radius) in joints.items()
        if name.startswith("Left")
    }


def _sausage(start, end, radius, sides, flat):
    axis = unit((end - start).astype(float))
    first = unit(np.cross(axis, (0.1, 0.2, 1)))
    angles = np.arange(sides) * 2 * np.pi / sides
    circle = np.outer(np.cos(angles), first) + np.outer(np.sin(angles), np.cross(axis, first) * (0.02 if flat else 1))
    along = np.array([0, *np.linspace(0, 1, sides - 2), 1])
    radii = np.array([0, *[radius] * (sides - 2), 0])
    points = (start + np.outer(along, end - start))[:, None] + radii[:, None, None] * circle
    a, b = np.arange(sides * sides).reshape(sides, sides)[[range(sides - 1), range(1, sides)]]
    c, d = np.roll(a, -1, 1), np.roll(b, -1, 1)
    return points.reshape(-1, 3), np.stack([a, c, d, a, d, b], -1).reshape(-1, 3), along.repeat(sides)


def _mesh(name, points, triangles, pair, share, binding):
    joints = np.tile([pair[0], max(pair[1], 0)], (len(points), 1))
    to_joint = binding.mesh_to_joint[joints]
    positions = np.einsum("vkij,vj->vki", to_joint[..., :3, :3], points) + to_joint[..., :3, 3]
    normals = np.einsum("vkij,vj->vki", to_joint[..., :3, :3], vertex_normals(points, triangles))
    influences = Influences(joints, np.stack([1 - share, share], 1), positions, normals)
    return Mesh(name, pair[0], influences, triangles, 0, skinned=True, binding=binding)
