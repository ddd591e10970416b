"""The Env, Cam and Light that every NIFF needs: the scene's own, or ones that show the model from the front."""

import math

import numpy as np

from oldbones.converters.niff.exporting.draft import Draft, appended
from oldbones.converters.niff.exporting.objs import add_obj
from oldbones.converters.niff.hardware import MOST_LIGHTS
from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.niff.staging import Cam, DirLight, Env, Light
from oldbones.formats.niff.words import NONE
from oldbones.rigging.fold import moving_nodes
from oldbones.scene import Camera, Scene
from oldbones.scene.algebra import unit
from oldbones.scene.appearance import to_srgb
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import diagonal
from oldbones.scene.tree import with_ancestors

_TO_LIGHT = np.array([2, 3, 6]) / 7
_FOV_Y = math.radians(45)
_UP, _BACK = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])


def add_staging(draft: Draft, scene: Scene, objs: Integers, to_world: Floats, points: Floats) -> None:
    """Take (nodes,) Objs, and the (nodes, 4, 4) matrices and (V, 3) vertices of the first frame."""
    niff, size = draft.niff, diagonal(points)
    centre = (points.min(0) + points.max(0)) / 2 if len(points) else np.zeros(3)
    niff.scene.scene_env_link_index = [appended(niff.envs, Env(draft.name("environment", "environment")))]
    light = Light(draft.name("light", "light"), dir_lights=_dir_lights(scene, to_world, centre))
    niff.scene.scene_light_link_index = [appended(niff.lights, light)]
    for node, obj in zip(scene.nodes, objs.tolist(), strict=True):
        if camera := node.camera:
            lookat = add_obj(draft, f"{camera.name}_lookat", obj, -size * _BACK)
            _add_cam(draft, camera, size, lookat, obj, add_obj(draft, f"{camera.name}_up", obj, size * _UP))
    if not niff.cams:
        eye = centre + 1.5 * size * _BACK
        places = {"lookat": centre, "eye": eye, "up": eye + size * _UP}
        links = [add_obj(draft, f"camera_{role}", NONE, place) for role, place in places.items()]
        _add_cam(draft, Camera("camera", size / 10, None, fov_y=_FOV_Y), size, *links)


def _add_cam(draft: Draft, camera: Camera, size: float, lookat: int, eye: int, up: int) -> None:
    cam = Cam(draft.name(camera.name, "camera"), lookat_obj=lookat, eye_obj=eye, up_obj=up)
    cam.near, cam.far, cam.aspect = camera.near, camera.far or camera.near + 20 * size, camera.aspect or cam.aspect
    if camera.fov_y is None:
        cam.cam_type, cam.top, cam.bottom = 1, camera.half_height, -camera.half_height
        cam.right, cam.left = cam.top * cam.aspect, cam.bottom * cam.aspect
    else:
        cam.fovy = math.degrees(camera.fov_y)
    draft.niff.scene.scene_cam_link_index.append(appended(draft.niff.cams, cam))


def _dir_lights(scene: Scene, to_world: Floats, centre: Floats) -> list[DirLight]:
    """No real file has a positional light, so a point light becomes one that shines on the model from its side."""
    lights = [(node.light, to_world[index]) for index, node in enumerate(scene.nodes) if node.light][:MOST_LIGHTS]
    brightest = max((light.intensity for light, _ in lights), default=1) or 1
    result = []
    for light, matrix in lights:
        towards = unit(matrix[:3, 2] if light.kind == "directional" else matrix[:3, 3] - centre)
        colour = to_srgb(np.multiply(light.colour, light.intensity / brightest))
        result.append(DirLight(colour=tuple(colour.tolist()), vector=tuple(towards if towards.any() else _TO_LIGHT)))
    return result or [DirLight(vector=tuple(_TO_LIGHT.tolist()))]


def report_lights(scene: Scene, report: Report) -> None:
    lights = {index: node.light for index, node in enumerate(scene.nodes) if node.light}
    if not lights:
        return
    moving, kept = moving_nodes(scene), list(lights)[:MOST_LIGHTS]
    carried = [moving[with_ancestors(scene.parents, np.arange(len(moving)) == node)].any() for node in kept]
    losses = {
        f"lights past the console's {MOST_LIGHTS} were left out": len(lights) - MOST_LIGHTS,
        "point lights became directional": sum(light.kind == "point" for light in lights.values()),
        "moving lights stay as they are in the first frame": sum(carried),
    }
    for what, count in losses.items():
        if count > 0:
            report.add(FEATURE_DROPPED(f"{what}: {count}"))
