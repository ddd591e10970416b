"""Inconsistent files end in one error that names the field and its byte."""

import struct
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oldbones
from oldbones.converters.niff.faults import faults
from oldbones.formats.niff import geometry, graph
from oldbones.formats.niff.container import read_niff
from oldbones.formats.niff.words import NONE, SWITCHED

from support.niff_scenes import Maker, anims, channels, cluster_shape, envelope, keys


def sound():
    maker = Maker()
    mat = maker.mat(color_type0=0x010F040F, tex_index=[maker.tex([[[9] * 4]])])
    top = maker.obj("top", motion=anims([(0, 0, 0), (1, 0, 0), (1, 1, 0)], frames=[0, 5, 9]), shape=maker.shape(mat))
    low = maker.obj("low", top, channels(follow={"direction": top}, translation=keys((0, (1, 0, 0)), (4, (2, 0, 0)))))
    maker.obj("clustered", shape=maker.skin(cluster_shape([maker.cluster(low)], 0)))
    maker.obj("wrapped", shape=maker.skin(envelope(weighted=[maker.weighted([top, low], [[50] * 3] * 2, [{}, {}])])))
    maker.niff.shapes[0].shape_part_link = [maker.add("parts", graph.Part(tri_index=np.array([0])))]
    maker.niff.objs[top].obj_mat_link = SWITCHED + maker.add("switches", graph.Switch(0x000A0000, mat))
    maker.chain(anims((5, 0, 0)))
    return maker


def spoil(niff, path, value):
    *keys, last = path.split("/")[1:]
    holder = niff
    for key in keys:
        holder = (
            holder[int(key)]
            if key.isdigit()
            else holder[key]
            if isinstance(holder, np.generic | np.ndarray)
            else getattr(holder, key)
        )
    if isinstance(holder, np.generic | np.ndarray | list):
        holder[int(last) if last.isdigit() else last] = value
    else:
        setattr(holder, last, value)


def refusal(maker):
    with pytest.raises(oldbones.Error) as caught:
        maker.load()
    return caught.value.diagnostic


@pytest.mark.parametrize(
    ("path", "value", "code"),
    [
        ("/scene/scene_obj_link_index/0", 99, "INDEX_OUT_OF_RANGE"),
        ("/objs/0/obj_child_link/0", 99, "INDEX_OUT_OF_RANGE"),
        ("/objs/0/obj_anim_link", 99, "INDEX_OUT_OF_RANGE"),
        ("/objs/0/obj_shape_link", SWITCHED + 5, "INDEX_OUT_OF_RANGE"),
        ("/shapes/0/shape_tri_link", 1, "INDEX_OUT_OF_RANGE"),
        ("/shapes/0/block/kind_of_node_for_geometry", 5, "BAD_VALUE"),
        ("/shapes/0/block/external_mat_name_index", 0, "INDEX_OUT_OF_RANGE"),
        ("/parts/0/mat_index", 3, "INDEX_OUT_OF_RANGE"),
        ("/parts/0/tri_index/0", 1, "INDEX_OUT_OF_RANGE"),
        ("/mats/0/tex_index/0", 1, "INDEX_OUT_OF_RANGE"),
        ("/tri_groups/0/st_group/group_indices/0", 99, "INDEX_OUT_OF_RANGE"),
        ("/cluster_shapes/0/clusters/0/transform_node_index", 99, "INDEX_OUT_OF_RANGE"),
        ("/cluster_shapes/0/clusters/0/kind_of_transform_node", 7, "BAD_VALUE"),
        ("/cluster_shapes/0/clusters/0/cluster_vtx_group_index", 99, "INDEX_OUT_OF_RANGE"),
        ("/cluster_shapes/0/tris/0/corners/2/cluster_index", 1, "INDEX_OUT_OF_RANGE"),
        ("/cluster_shapes/0/tris/0/cluster_index_for_tri", 1, "INDEX_OUT_OF_RANGE"),
        ("/envelopes/0/weighted/0/affected_node_index/1", 99, "INDEX_OUT_OF_RANGE"),
        ("/envelopes/0/weighted/0/weight_group_index/1", 99, "INDEX_OUT_OF_RANGE"),
        ("/envelopes/0/tris/0/corners/1/envelope_part_index", 1, "INDEX_OUT_OF_RANGE"),
        ("/objs/0/obj_child_link/0", 0, "CYCLE"),
        ("/vtx_groups/0/values/2/1", np.nan, "NOT_FINITE"),
        ("/vtx_groups/1/values/0/0", 2.0**100, "LIMIT_EXCEEDED"),
        ("/weight_groups/1/weight/2", np.inf, "NOT_FINITE"),
        ("/texs/0/tile_height", 100_000, "LIMIT_EXCEEDED"),
        ("/joints/0/length", np.nan, "NOT_FINITE"),
        ("/anim_groups/0/anims/1/rotate/2", np.nan, "NOT_FINITE"),
        ("/anim_groups/0/anims/2/key", 4, "BAD_VALUE"),
        ("/anim_groups/0/anims/2/key", 4_000_000_000, "LIMIT_EXCEEDED"),
        ("/anim_groups/1/block/translation/1/key", 4_000_000_000, "LIMIT_EXCEEDED"),
    ],
)
def test_the_error_points_at_the_bad_word(path, value, code):
    maker = sound()
    spoil(maker.niff, path, value)
    fault = refusal(maker)
    assert (fault.code, fault.file, fault.path) == (code, "model.niff", path)
    assert maker.source().data[fault.offset :][:4] == struct.pack(">I" if isinstance(value, int) else ">f", value)


def test_a_loop_of_objs_that_the_scene_does_not_reach():
    maker = Maker()
    maker.obj(linked=False, obj_child_link=[1]), maker.obj(linked=False, obj_child_link=[0])
    assert (refusal(maker).code, refusal(maker).path) == ("CYCLE", "/objs/1/obj_child_link/0")


def test_a_chain_of_one_bone():
    maker = sound()
    maker.niff.chain_roots[0].joint_index, maker.niff.joints[1].joint_index = 0, NONE
    assert (refusal(maker).code, refusal(maker).path) == ("BAD_VALUE", "/chain_roots/0/joint_index")


def test_a_loop_of_switches():
    maker = sound()
    maker.niff.switches[0].default_link_index = SWITCHED
    assert (refusal(maker).code, refusal(maker).path) == ("CYCLE", "/objs/0/obj_mat_link")


def test_a_constraint_that_follows_its_own_child():
    maker = Maker()
    maker.obj(parent=maker.obj(motion=channels(follow={"position": 1})))
    fault = refusal(maker)
    assert (fault.code, fault.path) == ("CYCLE", "/anim_groups/0/block/target")
    assert list(faults(read_niff(maker.source()), maker.source())) == [fault]


def test_a_goal_that_hangs_from_its_own_chain():
    maker = Maker()
    maker.chain(channels(follow={"position": 0}))
    maker.niff.joints[0].obj_index.append(maker.obj(linked=False))
    assert (refusal(maker).code, refusal(maker).path) == ("CYCLE", "/anim_groups/0/block/target")


def test_more_frames_than_can_be_baked():
    maker = Maker()
    for _ in range(30):
        maker.obj(motion=channels(rotate_x=keys((0, 0), (200_000, 1))))
    assert refusal(maker).code == "LIMIT_EXCEEDED"


def test_all_faults_can_be_listed():
    maker = sound()
    assert not list(faults(read_niff(maker.source()), maker.source()))
    maker.niff.objs[0].obj_name_index = maker.niff.objs[1].obj_anim_link = maker.niff.objs[2].obj_coll_link = 99
    maker.niff.st_groups[0] = geometry.StGroup(np.full((2, 2), np.nan))
    found = [(fault.code, fault.count) for fault in faults(read_niff(maker.source()), maker.source())]
    assert found == [("INDEX_OUT_OF_RANGE", 1), ("INDEX_OUT_OF_RANGE", 1), ("ENTRY_MISSING", 1), ("NOT_FINITE", 4)]


_SOUND = sound().source().data


@settings(max_examples=200)
@given(st.integers(0, len(_SOUND) // 4 - 1), st.sampled_from([0, 1, 2, 3, 0x7FC00000, SWITCHED, 0xFFFFFFFF]))
def test_any_one_wrong_word_gives_a_finite_scene_or_an_error(word, value):
    with suppress(oldbones.Error):
        scene = oldbones.load(_SOUND[: 4 * word] + struct.pack(">I", value) + _SOUND[4 * word + 4 :])
        assert np.isfinite(scene.pose(0 if scene.clips else None, 0.1)).all()
