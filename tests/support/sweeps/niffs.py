"""Small NIFFs that between them use every feature of the format."""

import numpy as np

from oldbones.formats.niff import animation, appearance, geometry, graph, staging
from oldbones.formats.niff.container import VERSION_1_0
from oldbones.formats.niff.words import NONE, OBJ_LIST

from support.niff_scenes import CORNERS, HERMITE, HOLD, Maker, anims, channels, cluster_shape, envelope, keys

_ST = [(0, 0), (1, 0), (0, 1)]
_PIXELS = [[(255, 0, 0, 255), (0, 255, 0, 0)]]
_TEXEL_TIMES_SHADE = 0x010F040F
_TEXTURED = 0x2D


def rigid():
    """Version 1.0: each kind of AnimGroup, levels of detail, a switch, a Part and a texture."""
    maker = Maker(VERSION_1_0)
    mat = maker.mat(tex_index=[maker.tex(_PIXELS)], color_type0=_TEXEL_TIMES_SHADE)
    shape = maker.shape(mat, [(0, 1, 2), (2, 1, 0)], _TEXTURED, st=_ST)
    maker.niff.shapes[shape].shape_part_link = [maker.add("parts", graph.Part(tri_group_index=0, tri_index=[1]))]
    switch = maker.add("switches", graph.Switch(0x00030000, shape, case_val=[1], case_dest_index=[shape]))
    root = maker.obj("root", motion=anims(rotate=[(0, 0, 0), (0, 1, 0)]), shape=shape)
    coarse = maker.obj("coarse", motion=anims(scale=(1, 2, 1)), shape=0x80000000 | switch, linked=False)
    keyed = anims([(0, 1, 0), (1, 1, 0)], [(0, 0, 0), (1, 0, 2)], frames=[0, 4], anim_loop=1)
    maker.obj("arm", root, keyed, shape, obj_lod_dist=[9.0], obj_lod_link=[coarse])
    return maker


def staged():
    """A camera, lights, fog, a billboard and a collision volume."""
    maker = Maker()
    looking = np.array([(1, NONE)], animation.BILLBOARD_ANIM)
    board = animation.AnimGroup(anim_type=animation.BILLBOARD_OBJ, anims=looking)
    coll = maker.add("coll_groups", staging.CollGroup(colls=[staging.Coll(NONE, 0x22, staging.CollSphere())]))
    target = maker.obj("board", None, board, maker.shape(), obj_type=graph.OBJ_BILLBOARD, obj_coll_link=coll)
    eye = maker.obj("eye", motion=anims([(0, 0, 5), (1, 0, 5)]))
    lamps = [staging.DirLight(), staging.DirLight(tag=staging.BY_POSITION)]
    scene = maker.niff.scene
    scene.scene_cam_link_index = [maker.add("cams", staging.Cam(lookat_obj=target, eye_obj=eye))]
    scene.scene_light_link_index = [maker.add("lights", staging.Light(dir_lights=lamps))]
    scene.scene_env_link_index = [maker.add("envs", staging.Env(fog=1))]
    return maker


def painted():
    """A palette, a scrolling texture, keyed colours and shape animation."""
    maker = Maker()
    maker.add("ci_imgs", appearance.CiImg(NONE, 2, 2, 4, indices=b"\x01\x10\0\0"))
    maker.add("color_palettes", appearance.ColorPalette(colors=[0xF801, 0x07C0]))
    tracks = appearance.TexTracks([0, 3], [2, 4], [2, 4], [0, 2], [0, 1], [0, 1], [0], [0])
    block = appearance.TexBlock(use_palette=1, palette_index=[0], palette_bank=[0])
    tex = appearance.Tex(NONE, 0x500, 0, 0, 0x11, 1, 2, 2, tracks=tracks, block=block)
    tints = np.array([(2, 0, (1, 0, 0, 1)), (0, 5, (0, 0, 1, 0.5))], appearance.PRIM_KEY)
    mat = maker.mat(
        tex_index=[maker.add("texs", tex)], color_type0=0x010F030F, block=appearance.MatBlock(prim_keys=tints)
    )
    maker.obj(shape=maker.shape(mat, shape_type=_TEXTURED, st=_ST))
    group = maker.niff.tri_groups[0]
    group.tri_anim_type, group.tri_anim_frame_num = 0x20002, 4
    states = [0, maker.groups(2 * CORNERS, normals=[(0, 1, 0)])]
    group.vtx_group, group.vtx_nv_group = geometry.Reference([0, 4], states), geometry.Reference([0, 4], states)
    return maker


def clustered():
    """Clusters, driven by every channel and constraint, and by an Obj of the file `rigid.niff`."""
    maker = Maker()
    moving = channels(
        rotate_x=keys((0, 0, 0.1), (6, 1, 0), mode=HERMITE),
        translation=keys((0, (0, 0, 0)), (6, (1, 2, 3))),
        unique_scale=keys((0, (1, 2, 1)), mode=HOLD),
        classical_scale=keys((0, (1, 1, 1)), (6, (2, 1, 1))),
    )
    root = maker.obj("root", motion=moving)
    axis = maker.obj("axis", root, channels(rotate_axis=keys((0, (0, 1, 0, 0)), (3, (0, 1, 0, 2)))))
    aimed = channels(orientation_xy=keys((0, (1, 0, 0, 0, 1, 0))), follow={"direction": axis, "upvector": root})
    copying = channels(follow={"position": axis, "orientation": root, "classical_scale": root})
    drivers = [maker.obj("aimed", motion=aimed), maker.obj("copying", motion=copying)]
    clusters = [*map(maker.cluster, drivers), maker.cluster(external=maker.external("rigid.niff", "arm"))]
    maker.obj("skin", shape=maker.skin(cluster_shape(clusters, [(0, 1, 2)])))
    return maker


def enveloped():
    """An IK chain, and an envelope with a part of each kind, whose copies no bind pose joins."""
    maker = Maker()
    maker.chain(anims([(5, 0, 0), (4, 2, 0)]))
    upper = maker.obj("upper", motion=anims(rotate=[(0, 0, 0), (0, 0, 1)]), linked=False)
    maker.niff.joints[1].obj_index = [upper]
    lower = maker.obj("lower", upper, anims((1, 0, 0), [(0, 0, 0), (0, 1, 0)]))
    weighted = maker.weighted([upper, lower], [(50, 25, 90), (50, 75, 10)], [{}, {"positions": CORNERS**2 * 1.5}])
    full = geometry.FullWeightedPart(NONE, OBJ_LIST, lower)
    hinge = geometry.MorphPart(NONE, OBJ_LIST, upper, NONE, NONE, OBJ_LIST, lower, NONE, NONE, 0, *[[0, 1]] * 5)
    record = envelope(weighted=[weighted], full=[full], morph=[hinge])
    record.tris = np.concatenate([record.tris, envelope(type(full)).tris, envelope(type(hinge)).tris])
    maker.obj("skin", shape=maker.skin(record))
    return maker


NIFFS = {f"{make.__name__}.niff": make().source().data for make in (rigid, staged, painted, clustered, enveloped)}
