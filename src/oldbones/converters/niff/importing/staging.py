"""Cameras and lights."""

import math
from typing import NamedTuple

import numpy as np

from oldbones.converters.niff.importing.file import External, Found, Ref, paired_externals
from oldbones.converters.niff.importing.graph import Graph
from oldbones.converters.niff.importing.layout import Aim, facing
from oldbones.converters.niff.importing.plain import plain_record
from oldbones.formats.niff.appearance import LIGHT_LOCAL
from oldbones.formats.niff.staging import BY_POSITION, Cam, DirLight
from oldbones.scene import Camera, Light, Node
from oldbones.scene.algebra import length, rotation_matrix
from oldbones.scene.appearance import to_linear
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import diagonal

_ORTHOGRAPHIC = 1
_PLACEHOLDER_PLANES = (160, -160, 120, -120)
_MARGIN = 1.1
_FULL_LIGHT = math.pi  # lux at which a white surface that faces the light shows white, as on the console


class Viewpoint(NamedTuple):
    cam: Found
    aim: Aim
    camera: Camera


def _linked(graph: Graph, kind: str) -> list[Found]:
    """Return the Envs, Cams or Lights that the Scene links, the active one first."""
    model, scene = graph.model, graph.model.niff.scene
    refs = (model.ref(kind, word) for word in getattr(scene, f"scene_{kind[:-1]}_link_index"))
    links = paired_externals(getattr(scene.block, f"external_{kind}"), f"/scene/block/external_{kind}")
    outside = (graph.library.follow(model, link, kind) for link in links)
    return [*(Found(model, ref) for ref in refs if ref), *filter(None, outside)]


def linked_first(graph: Graph, kind: str) -> list[Found]:
    """Return those, and then the file's others."""
    return list(dict.fromkeys([*_linked(graph, kind), *(Found(graph.model, ref) for ref in graph.model.refs(kind))]))


def read_cameras(graph: Graph) -> list[Viewpoint]:
    """Return the Cams that have an Obj to place them, the active one first."""
    result = []
    for found in linked_first(graph, "cams"):
        aim = Aim(*(_aiming_node(graph, found, role) for role in ("eye", "lookat", "up")))
        if max(aim) >= 0:
            result.append(Viewpoint(found, aim, _camera(found)))
    return result


def _aiming_node(graph: Graph, found: Found, role: str) -> int:
    cam, file = found.record, found.file
    if ref := file.ref("objs", getattr(cam, f"{role}_obj")):
        return graph.in_own_scene(Found(file, ref))
    path = f"{found.ref.path}/block/{role}_file"
    link = External(getattr(cam.block, f"{role}_file"), getattr(cam.block, f"{role}_name"), path)
    node = graph.external_node(file, link, "the camera does without")
    return -1 if node is None else node


def _camera(found: Found) -> Camera:
    cam: Cam = found.record
    camera = Camera(found.name or "camera", cam.near, cam.far, cam.aspect, extras={"niff": plain_record(found)})
    if cam.cam_type != _ORTHOGRAPHIC:
        camera.fov_y = math.radians(cam.fovy)
    elif _has_planes(cam):
        camera.half_height, camera.aspect = (cam.top - cam.bottom) / 2, (cam.right - cam.left) / (cam.top - cam.bottom)
    return camera


def _has_planes(cam: Cam) -> bool:
    """Real files hold only placeholders: those of the screen, or planes that have changed sides."""
    planes = cam.right, cam.left, cam.top, cam.bottom
    return planes != _PLACEHOLDER_PLANES and 0 < cam.right - cam.left < math.inf and 0 < cam.top - cam.bottom < math.inf


def fit_cameras(views: list[Viewpoint], nodes: list[Node], points: Floats) -> None:
    """Put the cameras on their nodes. An orthographic one without planes is sized to show the (n, 3) points."""
    for (found, _, camera), node in zip(views, nodes, strict=True):
        node.camera = camera
        if camera.fov_y is None and not _has_planes(found.record) and len(points):
            camera.aspect = camera.aspect if camera.aspect and camera.aspect > 0 else 4 / 3
            seen = (points - node.translation) @ rotation_matrix(np.array(node.rotation))
            half_width, half_height, depth = (_MARGIN * np.abs(seen).max(0)).tolist()
            camera.half_height = max(half_height, half_width / camera.aspect) or 1.0
            camera.far = max(camera.far or 0, depth)


def light_nodes(graph: Graph, points: Floats) -> list[Node]:
    """Return a node for each DirLight. Only one Light shines at a time, so the alternatives have intensity 0."""
    model, links = graph.model, _linked(graph, "lights")
    local = (mat.local_light_index for mat in model.niff.mats if mat.shade_type & 3 == LIGHT_LOCAL)
    used = (Found(model, Ref("lights", index)) for index in map(model.link, local) if index < len(model.niff.lights))
    active = links[0] if links else next(used, None)
    return [
        _light_node(f"{found.name or 'light'}_{number}", light, points, shines=found == active)
        for found in linked_first(graph, "lights")
        for number, light in enumerate(found.record.dir_lights)
    ]


def _light_node(name: str, stored: DirLight, points: Floats, *, shines: bool) -> Node:
    light = Light(name, "directional", tuple(to_linear(np.array(stored.colour)).tolist()), _FULL_LIGHT * shines)
    if stored.tag != BY_POSITION:
        return Node(name, rotation=tuple(facing(np.array([stored.vector]))[0].tolist()), light=light)
    # The console's attenuation is not known, so a point light is made to arrive at the model in full.
    distance = float(length(points.mean(0) - stored.vector)) if len(points) else 1.0
    light.kind, light.intensity = "point", light.intensity * max(distance, diagonal(points) / 2) ** 2
    return Node(name, translation=tuple(stored.vector), light=light)
