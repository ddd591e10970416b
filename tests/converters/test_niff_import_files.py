"""References into other files, and clips from other files."""

import numpy as np
import pytest

import oldbones
from oldbones.formats.niff import appearance, graph, staging
from oldbones.formats.niff.appearance import MatBlock, TexBlock
from oldbones.formats.niff.words import NONE

from support.niff_scenes import CORNERS, Maker, anims, channels, close, cluster_shape, corners, keys, said, world

TEXTURED = {"color_type0": 0x0F0F0F01}
RED = [255, 0, 0, 255]


def rig():
    maker = Maker()
    maker.obj("arm", maker.obj("hips", motion=anims((0, 5, 0))), anims([(0, 0, 0), (0, 0, 2)]), maker.shape())
    maker.obj("bystander")
    return maker


def puppet(file="rig.niff", name="arm"):
    maker = Maker()
    maker.obj("arm", motion=anims((9, 9, 9)))
    cluster = maker.cluster(external=maker.external(file, name))
    maker.obj(motion=anims((1, 0, 0)), shape=maker.skin(cluster_shape([cluster], 0)))
    return maker


def test_an_external_driver_is_posed_in_its_own_scene_which_draws_nothing(tmp_path):
    other = rig().save(tmp_path / "RIG.Niff")
    scene = oldbones.load(puppet().save(tmp_path / "puppet.niff"))
    close(corners(scene, 1), (CORNERS + np.array([0, 5, 2]))[None])
    assert "bystander" not in [node.name for node in scene.nodes]
    assert other in scene.report.inputs
    assert not scene.report.warnings


def test_search_folders_come_after_the_files_own(tmp_path):
    rig().save(tmp_path / "far" / "rig.niff")
    close(corners(puppet().load(search=tmp_path / "far"))[0, 0], (0, 5, 0))
    near = rig()
    near.niff.objs[0].obj_anim_link = NONE
    near.save(tmp_path / "rig.niff")
    close(corners(oldbones.load(puppet().save(tmp_path / "puppet.niff"), search=tmp_path / "far"))[0, 0], 0)
    with pytest.raises(oldbones.Error, match="--search"):
        puppet().load(search=tmp_path / "nowhere")


@pytest.mark.parametrize(("file", "name"), [("absent.niff", "arm"), ("rig.niff", "leg"), ("../outside.niff", "arm")])
def test_a_missing_driver_falls_to_the_linking_obj(tmp_path, file, name):
    rig().save(tmp_path / "outside.niff"), rig().save(tmp_path / "in" / "rig.niff")
    scene = oldbones.load(puppet(file, name).save(tmp_path / "in" / "puppet.niff"))
    close(corners(scene)[0, 0], (1, 0, 0))
    assert file in said(scene, "EXTERNAL_MISSING")[0].message
    assert scene.extras["niff"]["unfollowed"] == [{"file": file, "kind": "Obj", "name": name}]


def linking(file, name, count=1):
    maker = Maker()
    for number in range(count):
        block = graph.ObjBlock(external_objs=[maker.external(file, name)])
        maker.obj(f"holder{number}", motion=anims((number, 0, 0)), obj_mat_link=maker.mat("inherited"), block=block)
    return maker


def test_an_external_child_hangs_here_as_often_as_it_is_linked(tmp_path):
    rig().save(tmp_path / "rig.niff")
    scene = linking("rig.niff", "arm", 2).load(search=tmp_path)
    close(corners(scene, 1)[:, 0], [(0, 0, 2), (1, 0, 2)])
    assert scene.materials[0].name == "inherited"
    assert scene.nodes[2].extras["niff"]["file"] == "rig.niff"


def test_an_external_skin_is_driven_by_its_own_subtree(tmp_path):
    other = Maker()
    top = other.obj("top", shape=other.skin(cluster_shape([other.cluster(1)], 0)))
    other.obj("bone", top, anims((0, 3, 0)))
    other.save(tmp_path / "skin.niff")
    close(corners(linking("skin.niff", "top", 2).load(search=tmp_path))[:, 0], [(0, 3, 0), (1, 3, 0)])


def test_many_missing_children_give_few_warnings():
    maker = Maker()
    maker.niff.scene.block.external_objs = [maker.external(f"{number}.niff", "a") for number in range(50)]
    assert [found.count for found in said(maker.load(), "EXTERNAL_MISSING")] == [1] * 20 + [30]


def test_external_levels_of_detail_fit_in_by_distance(tmp_path):
    rig().save(tmp_path / "rig.niff")
    maker = Maker()
    block = graph.ObjBlock(external_obj_lod_dist=[10], external_lod_objs=[maker.external("rig.niff", "hips")])
    maker.obj(obj_lod_dist=[np.nan], obj_lod_link=[maker.obj("coarse", shape=maker.shape(), linked=False)], block=block)
    for lod, name in enumerate(["arm", "coarse"]):
        scene = maker.load(search=tmp_path, lod=lod)
        assert [scene.nodes[mesh.node].name for mesh in scene.meshes] == [name]


@pytest.mark.parametrize("back", ["a.niff", "b.niff"])
def test_files_that_contain_one_another_are_an_error(tmp_path, back):
    linking(back, "holder0").save(tmp_path / "b.niff")
    with pytest.raises(oldbones.Error) as caught:
        oldbones.load(linking("b.niff", "holder0").save(tmp_path / "a.niff"))
    fault = caught.value.diagnostic
    assert (fault.code, fault.file, fault.path) == ("CYCLE", str(tmp_path / "b.niff"), "/objs/0/block/external_objs/0")


def test_constraints_and_cameras_follow_external_objs_and_chains(tmp_path):
    other = Maker()
    other.chain(channels(translation=keys((0, (5, 0, 0)))))
    other.niff.joints[0].obj_index.append(other.obj("knee", linked=False))
    other.save(tmp_path / "leg.niff")
    maker = Maker()
    group, link = channels(follow={"position": (NONE, NONE)}), maker.external("leg.niff", "knee")
    group.block.external_target = (NONE,) * 8 + link + (NONE,) * 4
    maker.obj("follower", motion=group)
    maker.add("cams", staging.Cam(block=staging.CamBlock(NONE, NONE, *link)))
    scene = maker.load(search=tmp_path)
    for name in "follower", "camera":
        close(world(scene, name)[:3, 3], (1.8, -2.4, 0))
    close(world(maker.load(), "follower"), np.eye(4))


def paints(folder):
    maker = Maker()
    maker.mat("paint", tex_index=[maker.tex([[RED]], "red")], **TEXTURED)
    maker.add("ci_imgs", appearance.CiImg(maker.name("dots"), 1, 1, 8, indices=b"\1\0\0\0"))
    maker.add("color_palettes", appearance.ColorPalette(maker.name("warm"), colors=np.arange(16) * 0xF801 % 65536))
    maker.add("lights", staging.Light(maker.name("sun"), dir_lights=[staging.DirLight()]))
    maker.save(folder / "paints.niff")


def outside_mat(maker):
    maker.niff.shapes[0].block = graph.ShapeBlock(0x00080100, *maker.external("paints.niff", "paint"))


def outside_tex(maker):
    file, name = maker.external("paints.niff", "red")
    block = MatBlock(external_tex_file=[file], external_tex_name=[name])
    maker.niff.shapes[0].shape_mat_link = maker.mat(block=block, **TEXTURED)


def outside_image(maker, name="red", file="paints.niff", **palette):
    file, name = maker.external(file, name)
    block = TexBlock(external_img_file=[file], external_img_name=[name], **palette)
    tex = maker.tex([[[0] * 4]], "own", img_index=NONE, block=block)
    maker.niff.shapes[0].shape_mat_link = maker.mat(tex_index=[tex], **TEXTURED)


def outside_palette(maker):
    file, name = maker.external("paints.niff", "warm")
    links = {"external_palette_file": [file], "external_palette_name": [name]}
    outside_image(maker, "dots", use_palette=1, palette_index=[NONE], palette_bank=[0], **links)


@pytest.mark.parametrize("link", [outside_mat, outside_tex, outside_image, outside_palette])
def test_external_materials_textures_and_images(tmp_path, link):
    paints(tmp_path)
    maker = Maker()
    maker.obj(shape=maker.shape())
    link(maker)
    assert maker.load(search=tmp_path).images[0].pixels.tolist() == [[RED]]
    alone = maker.load()
    assert (alone.images, alone.materials[0].colour) == ([], (1, 1, 1, 1))
    assert said(alone, "EXTERNAL_MISSING")


def test_a_texture_whose_image_is_its_own_is_an_error(tmp_path):
    maker = Maker()
    maker.obj(shape=maker.shape())
    outside_image(maker, "own", "self.niff")
    with pytest.raises(oldbones.Error, match="CYCLE"):
        oldbones.load(maker.save(tmp_path / "self.niff"))


def test_an_external_light(tmp_path):
    paints(tmp_path)
    maker = Maker()
    maker.niff.scene.block.external_lights.append(maker.external("paints.niff", "sun"))
    assert [node.name for node in maker.load(search=tmp_path).nodes if node.light.intensity] == ["sun_0"]


def figure(body=None, hand=None, *, backwards=False):
    maker = Maker()
    if backwards:
        maker.obj("body", motion=body, obj_child_link=[maker.obj("hand", motion=hand, linked=False)])
    else:
        maker.obj("hand", maker.obj("body", motion=body), hand, maker.shape())
    return maker


def test_further_files_become_named_clips_with_their_own_still_poses(tmp_path, cli):
    model = figure(anims([(0, 0, 0), (1, 0, 0)]), anims((0, 1, 0))).save(tmp_path / "walk.niff")
    wave = figure(anims((0, 0, 7)), anims([(0, 2, 0), (0, 4, 0)]), backwards=True).save(tmp_path / "wave.nif")
    grow = figure(channels(unique_scale=keys((0, (3, 3, 3))))).save(tmp_path / "more" / "walk.niff")
    assert cli("convert", model, "--anim", wave, "--anim", grow, "-o", tmp_path / "all.glb").status == 0
    for scene in oldbones.load(model, anim=[wave, grow]), oldbones.load(tmp_path / "all.glb"):
        assert [clip.name for clip in scene.clips] == ["walk", "wave", "walk_2"]
        close([corners(scene, 1, clip)[0, 1] for clip in range(3)], [(2, 1, 0), (1, 4, 7), (3, 0, 0)])


def test_a_further_clip_has_its_own_constraints():
    model = figure()
    model.obj("goal")
    other = figure(anims(scale=(1, 2, 1)), channels(follow={"orientation": 2}), backwards=True)
    other.obj("goal", motion=anims((5, 5, 5), (0, 0, np.pi / 2)))
    scene = model.load(anim=[other.source("turn.niff")])
    close(corners(scene, 0, "turn"), [(0, 0, 0), (0, 1, 0), (-1, 0, 0)])
    close(scene.pose(), CORNERS)


def test_another_node_tree_is_refused_by_name():
    other = figure()
    other.obj("tail", 0)
    with pytest.raises(oldbones.Error, match=r"long\.niff.*OTHER_NODE_TREE.*further node 'tail' under 'body'"):
        figure().load(anim=[other.source("long.niff")])
    with pytest.raises(oldbones.Error, match="lacks the model's node 'body' at the top"):
        figure().load(anim=[Maker().source()])
    with pytest.raises(oldbones.Error, match="a NIFF is needed"):
        figure().load(anim=b"glTF" + bytes(40))


def test_a_missing_light_or_camera_is_counted_once():
    maker = Maker()
    maker.niff.scene.block.external_lights = [maker.external("absent.niff", "sun")]
    maker.niff.scene.block.external_cams = [maker.external("absent.niff", "lens")]
    assert [found.count for found in said(maker.load(), "EXTERNAL_MISSING")] == [1, 1]
