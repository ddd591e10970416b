"""Cameras, lights and extras."""

import json

import numpy as np
import pytest

import oldbones
from oldbones.formats.niff import staging
from oldbones.formats.niff.staging import BY_POSITION, Cam, DirLight, Env, Light
from oldbones.formats.niff.words import NONE

from support import outside
from support.niff_scenes import CORNERS, Maker, anims, close, said, world


def filmed(eye=(0, 0, 10), up=(0, 1, 10), up_below_eye=False, **fields):
    maker = Maker()
    maker.obj(shape=maker.shape(positions=CORNERS * 8))
    eye_obj = maker.obj("eye", motion=anims(eye, scale=(1, 1, 1) if up_below_eye else (0, 0, 0)))
    up_obj = maker.obj("up", eye_obj if up_below_eye else None, anims(up))
    links = {"lookat_obj": maker.obj("look", motion=anims(rotate=(1, 2, 3))), "eye_obj": eye_obj, "up_obj": up_obj}
    maker.niff.scene.scene_cam_link_index.append(maker.add("cams", Cam(maker.name("cam"), **links | fields)))
    return maker


@pytest.mark.parametrize(
    "setup", [{"up": (10, 1, 0)}, {"up": (0, 1, 0)}, {"up": (0, 1, 0), "up_below_eye": True}, {"up_obj": NONE}]
)
def test_a_camera_is_aimed_by_world_positions(setup):
    scene = filmed((10, 0, 0), fovy=30, scale=100, right=-1e4, left=1e4, **setup).load()
    close(world(scene, "cam")[:3], [(0, 0, 1, 10), (0, 1, 0, 0), (-1, 0, 0, 0)])
    camera = scene.nodes[-1].camera
    close([camera.fov_y, camera.aspect, camera.near, camera.far], [np.pi / 6, 4 / 3, 1, 1000])
    assert camera.extras["niff"]["scale"] == 100


def test_a_moving_camera_is_in_the_clip():
    scene = filmed(eye=np.linspace((0, 0, 10), (10, 0, 10), 11), up=(0, 1, 0)).load()
    close(world(scene, "cam", 5)[:3, 2:].T, [np.array([1, 0, 2]) / 5**0.5, (5, 0, 10)])


@pytest.mark.parametrize("planes", [{}, {"right": -1e4, "left": 1e4, "top": -1e4, "bottom": 1e4}])
def test_an_orthographic_camera_with_placeholder_planes_fits_a_flat_scene(planes):
    camera = filmed(cam_type=1, fovy=0, **planes).load().nodes[-1].camera
    assert camera.fov_y is None
    assert 8 <= camera.half_height < 10


def test_an_orthographic_camera_keeps_real_planes():
    camera = filmed(cam_type=1, right=4, left=-4, top=2, bottom=-2).load().nodes[-1].camera
    assert (camera.half_height, camera.aspect) == (2, 2)


def test_a_camera_without_objs_has_no_node():
    scene = filmed(lookat_obj=NONE, eye_obj=NONE, up_obj=NONE).load()
    assert not any(node.camera for node in scene.nodes)
    assert scene.extras["niff"]["cams"][0]["name"] == "cam"


def lit():
    maker = filmed()
    lamps = [DirLight(colour=(1, 0.5, 0), vector=(0, 5, 0)), DirLight(BY_POSITION, vector=(1, 2, 30))]
    maker.add("lights", Light(maker.name("spare"), dir_lights=[DirLight()]))
    maker.add("lights", Light(maker.name("sun"), dir_lights=lamps))
    maker.add("lights", Light(ambient=(0.5, 0.25, 0)))
    maker.niff.scene.scene_light_link_index += [1, 0]
    return maker


def test_each_dir_light_is_a_light_and_only_the_active_ones_shine():
    scene = lit().load()
    lights = [node.light for node in scene.nodes if node.light]
    assert [(light.kind, light.intensity > 0) for light in lights] == [
        ("directional", 1),
        ("point", 1),
        ("directional", 0),
    ]
    close(lights[0].colour, (1, 0.21404, 0))
    close(-world(scene, "sun_0")[:3, 2], (0, -1, 0))
    close(world(scene, "sun_1")[:3, 3], (1, 2, 30))
    assert scene.extras["niff"]["lights"][2]["ambient"] == [0.5, 0.25, 0]


def test_a_local_light_shines_if_the_scene_links_none():
    maker = lit()
    maker.niff.scene.scene_light_link_index.clear()
    maker.mat(shade_type=0x11, local_light_index=0)
    assert [node.name for node in maker.load().nodes if node.light and node.light.intensity] == ["spare_0"]


def test_extras_are_valid_json_and_are_reported_once(tmp_path):
    maker = lit()
    maker.niff.scene.scene_env_link_index.append(maker.add("envs", Env(fog=1, fill_depth=NONE)))
    ball = staging.Coll(maker.name("ball"), 0x22, staging.CollSphere((0, np.inf, 0), 2))
    collision = maker.add("coll_groups", staging.CollGroup(colls=[ball]))
    maker.obj(
        "crate", motion=anims(anim_loop=3), obj_group=4, obj_coll_link=collision, user_extension_block=b"\xff\xc0\0\1"
    )
    scene = maker.load()
    (note,) = said(scene, "KEPT_IN_EXTRAS")
    assert (note.severity, f"{scene.report.figures['extras']} records" in note.message) == ("note", True)
    assert "fog" in said(scene, "FEATURE_DROPPED")[0].message

    oldbones.save(scene, tmp_path / "a.gltf")
    document = json.loads((tmp_path / "a.gltf").read_text("utf-8"))
    of_scene = document["scenes"][0]["extras"]["niff"]
    assert (of_scene["version"], of_scene["envs"][0]["fog"], of_scene["envs"][0]["fill_depth"]) == (0x02010200, 1, None)
    assert of_scene["extension_blocks"] == {"/objs/4/user_extension_block": "ffc00001"}
    (crate,) = (node["extras"]["niff"] for node in document["nodes"] if node["name"] == "crate")
    assert (crate["anim_loop"], crate["obj_group"]) == (3, 4)
    assert crate["collision"]["colls"][0]["data"]["centre"] == [0, None, 0]
    assert not outside.validator_findings(tmp_path / "a.gltf")
