"""A glTF's node tree, with its cameras and lights, and where the default scene draws which mesh."""

import math

import numpy as np
from msgspec import Struct

from oldbones.converters.gltf.importing.common import drop, extras_of
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import BAD_VALUE, CYCLE
from oldbones.formats.gltf import extensions, schema
from oldbones.formats.gltf.accessors import Reader
from oldbones.scene import Camera, Light, Node
from oldbones.scene.algebra import IDENTITY_ROTATION, compose, decompose, length, quaternion, unit
from oldbones.scene.arrays import Extras, Floats
from oldbones.scene.tree import depth_first

_LIGHTS, _INSTANCING = "KHR_lights_punctual", "EXT_mesh_gpu_instancing"
_PROPERTIES = {"translation": (0.0, 0.0, 0.0), "rotation": IDENTITY_ROTATION, "scale": (1.0, 1.0, 1.0)}
_SHEAR = 1e-4  # of an axis's length: less is the rounding of a matrix written with few digits


class Placement(Struct):
    """A glTF mesh, drawn once."""

    mesh: int
    node: int
    """In the scene."""
    owner: int
    """The glTF node that gives its skin and morph weights. Only for a GPU instance is that not `node`."""


class Tree(Struct):
    nodes: list[Node]
    placements: list[Placement] = []
    extras: Extras = {}


def import_nodes(reader: Reader) -> Tree:
    document = reader.document
    if not document.nodes:  # a library of meshes: show them all
        document.nodes = [schema.Node(mesh=index, name=mesh.name) for index, mesh in enumerate(document.meshes)]
    limits.NODES.check(len(document.nodes), file=reader.source.name, path="/nodes")
    tree = Tree([_node(reader, node, f"/nodes/{index}") for index, node in enumerate(document.nodes)])
    order = _link(reader, tree.nodes)
    _mark_joints(reader, tree.nodes)
    shown = _shown(reader, tree, order)
    lights = reader.extension(document, _LIGHTS, extensions.Lights, "")
    for index, source in enumerate(document.nodes):
        path = f"/nodes/{index}"
        if shown[index]:
            tree.nodes[index].camera = _camera(reader, source, path)
            tree.nodes[index].light = _light(reader, source, lights.lights if lights else [], path)
            _place_mesh(reader, tree, index)
        elif source.mesh is not None:
            drop(reader, "meshes that are hidden or outside the default scene", path)
    _apply_matrices(reader, tree.nodes)
    return tree


def unit_rotations(quaternions: Floats) -> Floats:
    """Normalise (N, 4) quaternions. Four zeros mean no rotation, as they do in three.js."""
    result = unit(quaternions)
    result[length(result) < 0.5] = IDENTITY_ROTATION
    return result


def _node(reader: Reader, source: schema.Node, path: str) -> Node:
    node = Node(source.name or "", extras=extras_of(reader, source, path))
    for name in _PROPERTIES:
        if values := getattr(source, name):
            limits.COORDINATE.check(max(map(abs, values)), file=reader.source.name, path=f"{path}/{name}")
            setattr(node, name, tuple(values))
    size = math.hypot(*node.rotation)
    node.rotation = tuple(part / size for part in node.rotation) if size else IDENTITY_ROTATION
    return node


def _link(reader: Reader, nodes: list[Node]) -> list[int]:
    """Set the parents, and return the nodes with each before its descendants."""
    for index, source in enumerate(reader.document.nodes):
        for position, child in enumerate(source.children):
            path = f"/nodes/{index}/children/{position}"
            if reader.item(nodes, child, path).parent not in (-1, index):
                raise reader.error(CYCLE, f"node {child} is a child of node {nodes[child].parent} as well", path)
            nodes[child].parent = index
    order = depth_first(np.array([node.parent for node in nodes], np.intp))
    if unreached := set(range(len(nodes))).difference(order):
        raise reader.error(CYCLE, "the node's ancestors form a loop", f"/nodes/{min(unreached)}")
    return order


def _mark_joints(reader: Reader, nodes: list[Node]) -> None:
    for index, skin in enumerate(reader.document.skins):
        for position, joint in enumerate(skin.joints):
            reader.item(nodes, joint, f"/skins/{index}/joints/{position}").is_joint = True


def _shown(reader: Reader, tree: Tree, order: list[int]) -> list[bool]:
    """Tell which nodes the default scene shows, and take its extras. With no scene, all are shown."""
    document = reader.document
    shown = [False] * len(tree.nodes) + [not document.scenes]  # the last stands for the parent of roots
    if document.scenes:
        scene, path = reader.item(document.scenes, document.scene or 0, "/scene"), f"/scenes/{document.scene or 0}"
        tree.extras = extras_of(reader, scene, path)
        for position, root in enumerate(scene.nodes):
            reader.item(tree.nodes, root, f"{path}/nodes/{position}")
            shown[root] = True
    for index in order:
        state = reader.extension(document.nodes[index], "KHR_node_visibility", extensions.Visibility, f"/nodes/{index}")
        shown[index] = (shown[index] or shown[tree.nodes[index].parent]) and (state is None or state.visible)
    return shown


def _place_mesh(reader: Reader, tree: Tree, index: int) -> None:
    source, path = reader.document.nodes[index], f"/nodes/{index}"
    if source.mesh is None:
        return
    reader.item(reader.document.meshes, source.mesh, f"{path}/mesh")
    instancing = reader.extension(source, _INSTANCING, extensions.Instancing, path)
    copies = _instances(reader, tree.nodes, index, instancing.attributes) if instancing else None
    tree.placements += [Placement(source.mesh, node, index) for node in copies or [index]]


def _instances(reader: Reader, nodes: list[Node], parent: int, attributes: dict[str, int]) -> range:
    """Add a child node for each GPU instance, and return their indices."""
    path, columns = f"/nodes/{parent}/extensions/{_INSTANCING}/attributes", {}
    for name, rest in _PROPERTIES.items():
        if (accessor := attributes.get(name.upper())) is not None:
            here = f"{path}/{name.upper()}"
            values = reader.floats(accessor, here, f"VEC{len(rest)}")
            limits.NODES.check(len(nodes) + len(values), file=reader.source.name, path=here)
            reader.finite(values, here)
            columns[name] = (unit_rotations(values) if name == "rotation" else values).tolist()
    if len({len(column) for column in columns.values()}) > 1:
        raise reader.error(BAD_VALUE, "the attributes differ in count", path)
    first = len(nodes)
    for row in zip(*columns.values(), strict=True):
        nodes.append(Node(nodes[parent].name, parent))
        for name, value in zip(columns, row, strict=True):
            setattr(nodes[-1], name, tuple(value))
    return range(first, len(nodes))


def _apply_matrices(reader: Reader, nodes: list[Node]) -> None:
    given = {index: node.matrix for index, node in enumerate(reader.document.nodes) if node.matrix}
    if not given:
        return
    for index, numbers in given.items():
        limits.COORDINATE.check(max(map(abs, numbers)), file=reader.source.name, path=f"/nodes/{index}/matrix")
    matrices = np.reshape(list(given.values()), (-1, 4, 4)).swapaxes(1, 2)
    translations, rotations, scales = decompose(matrices)
    residuals = np.abs(compose(translations, rotations, scales) - matrices)[:, :3, :3]
    sheared = (residuals > _SHEAR * np.abs(scales)[:, None]).any((1, 2))
    for row, index in enumerate(given):
        node = nodes[index]
        node.translation, node.rotation, node.scale = (
            tuple(a[row].tolist()) for a in (translations, rotations, scales)
        )
        if sheared[row]:
            _split_shear(nodes, node, matrices[row, :3, :3])


def _split_shear(nodes: list[Node], node: Node, linear: Floats) -> None:
    """Hold a shear, which glTF forbids but exporters write, in two nodes: U S in a new parent, and Vᵀ in the node."""
    u, scale, vt = np.linalg.svd(linear)
    u_sign, v_sign = np.sign(np.linalg.det([u, vt]))  # in three dimensions, minus a reflection is a rotation
    outer, inner = quaternion(np.array([u * u_sign, vt * v_sign])).tolist()
    stretch = tuple((scale * u_sign * v_sign).tolist())
    nodes.append(Node(f"{node.name}_shear", node.parent, node.translation, tuple(outer), stretch))
    node.parent, node.rotation = len(nodes) - 1, tuple(inner)
    node.translation, node.scale = _PROPERTIES["translation"], _PROPERTIES["scale"]


def _camera(reader: Reader, node: schema.Node, node_path: str) -> Camera | None:
    if node.camera is None:
        return None
    source, path = reader.item(reader.document.cameras, node.camera, f"{node_path}/camera"), f"/cameras/{node.camera}"
    name, extras = source.name or "", extras_of(reader, source, path)
    if source.type == "perspective" and (lens := source.perspective):
        far, aspect = lens.zfar or None, lens.aspect_ratio or None
        if 0 < lens.yfov < math.pi and 0 < lens.znear < (far or math.inf) and (aspect or 1) > 0:
            return Camera(name, lens.znear, far, aspect, lens.yfov, extras=extras)
    elif (box := source.orthographic) and min(box.xmag, box.ymag) > 1e-12 and 0 <= box.znear < box.zfar:
        return Camera(name, box.znear, box.zfar, box.xmag / box.ymag, None, box.ymag, extras)
    drop(reader, "cameras with an impossible view", path)
    return None


def _light(reader: Reader, node: schema.Node, lights: list[extensions.Light], node_path: str) -> Light | None:
    link = reader.extension(node, _LIGHTS, extensions.NodeLight, node_path)
    if link is None:
        return None
    source = reader.item(lights, link.light, f"{node_path}/extensions/{_LIGHTS}/light")
    path = f"/extensions/{_LIGHTS}/lights/{link.light}"
    if source.type == "spot" or source.range is not None:
        drop(reader, "the cones and ranges of lights", path)
    return Light(
        source.name or "",
        "directional" if source.type == "directional" else "point",
        tuple(np.clip(source.color or (1.0, 1.0, 1.0), 0, 1).tolist()),
        max(source.intensity, 0.0),
        extras_of(reader, source, path),
    )
