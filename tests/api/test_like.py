"""`like`, on a small CIR and a glTF of it that is edited as an editor would."""

import numpy as np
import pytest
from msgspec.structs import replace

import oldbones
from oldbones.api.skeleton import onto_skeleton
from oldbones.converters.options import Options
from oldbones.diagnostics import Report
from oldbones.formats.tlj import cir
from oldbones.scene import Binding, Curves, Image, Influences, Mesh, Node, Texture
from oldbones.scene.algebra import affine

from support.limbs import chain, gaps, limb, waving
from support.outside import ROOT, corpus_files


def codes(report):
    return [diagnostic.code for diagnostic in report.warnings]


def nameless(scene):
    return replace(scene, nodes=[replace(node, name="") for node in scene.nodes])


def with_own_frames(scene):
    """Equal normals in both slots keep the writer from giving the joints one orientation."""
    part = scene.meshes[0].influences
    part.normals = np.repeat(part.normals[:, :1], 2, axis=1)
    return scene


@pytest.fixture
def original(tmp_path):
    scene = with_own_frames(nameless(limb(joints=8, influences=2)))
    scene.materials[0] = replace(scene.materials[0], name="face", texture=Texture(0))
    scene.images, scene.meshes[0].uvs = [Image("Mouth", np.full((2, 2, 4), 99, np.uint8))], np.zeros((150, 2))
    oldbones.save(scene, tmp_path / "game" / "hero.cir")
    return tmp_path / "game" / "hero.cir"


def exported(original, **options):
    oldbones.convert(original, original.parent.parent / "hero.glb", force=True, **options)
    return oldbones.load(original.parent.parent / "hero.glb")


def put_back(model, original, **options):
    """Return the result with the original's clips, and the report of writing it."""
    path = original.parent.parent / "mod" / "hero.cir"
    report = oldbones.save(model, path, like=original, force=True, **options)
    return oldbones.load(path, anim=sorted(original.parent.glob("*.ani"))), report


def node_named(scene, name):
    return next(index for index, node in enumerate(scene.nodes) if node.name == name)


def move_joint(model, name, offset):
    """Move a joint in the bind pose, and leave the mesh where it is."""
    mesh, joint = model.meshes[0], node_named(model, name)
    mesh.binding.mesh_to_joint[mesh.binding.joints == joint, :3, 3] -= offset
    mesh.influences.positions = mesh.influences.positions - (mesh.influences.joints == joint)[..., None] * offset
    model.nodes = [replace(node, translation=(0, 0, 0)) for node in model.nodes]


@pytest.mark.parametrize("scale", [1, 0.01])
def test_the_originals_clips_drive_the_result_and_none_is_written(original, scale):
    back, report = put_back(replace(exported(original, scale=scale), clips=[]), original)
    assert gaps(oldbones.load(original), back).max() < 1e-5
    assert [path.name for path in report.outputs] == ["hero.cir", "hero.tm"]
    assert ("scaled back" in str(report)) == (scale != 1)


def test_the_version_and_unknown_fields_are_the_originals(original):
    old = oldbones.read(original)
    old.version, old.unknown_b, old.materials[0].unknown_c, old.joints[3].unknown_d = 16, 2.5, 77, 0.25
    old.groups[0].name, old.groups[0].table_3 = b"all", [cir.Table3(b"hand", (1.0,) * 8, 4)]
    old.groups[0].table_2, old.trailing_bytes = np.ones(2, cir.TABLE_2), b"tail"
    oldbones.write(old, original, force=True)
    _, report = put_back(exported(original), original, write_clips=True)
    new = oldbones.read(report.outputs[0])
    new.groups[0].faces = old.groups[0].faces
    assert b"".join(cir.write_cir(new)) == original.read_bytes()
    assert oldbones.read(report.outputs[-1]).version == 3


def test_a_table_that_the_game_refuses_is_kept_with_a_warning(original):
    oldbones.write(replace(oldbones.read(original), table_1=np.ones((1, 4))), original, force=True)
    assert "BEYOND_ENGINE" in codes(put_back(exported(original), original)[1])


def test_numbered_names_are_restored(original):
    model = exported(original)
    for thing in (*model.nodes, *model.materials, *model.images):
        thing.name += ".001"
    back, report = put_back(model, original)
    assert (back.materials[0].name, back.images[0].name) == ("face", "Mouth.bmp")
    assert "'face.001'" in str(report) and "'joint_0.001'" in str(report)


def test_a_texture_that_was_not_at_hand_keeps_its_name_and_a_new_material_is_added(original):
    original.with_suffix(".tm").unlink()
    model = exported(original)
    model.materials.append(replace(model.materials[0], name="hat"))
    model.meshes.append(replace(model.meshes[0], material=1))
    materials = oldbones.read(put_back(model, original)[1].outputs[0]).materials
    assert [(m.name, m.texture_name) for m in materials] == [(b"face", b"Mouth.bmp"), (b"hat", b"")]


def test_an_unedited_model_gets_its_normals_back_and_loses_nothing(original):
    back, report = put_back(exported(original), original, strict=True)
    cosines = (back.pose_normals(1, 0.6) * oldbones.load(original).pose_normals(1, 0.6)).sum(1)
    assert cosines.min() > np.cos(np.radians(0.1))
    assert f"off by up to {report.figures['max_normal_degrees']:.1f} degrees" in str(report)


def test_the_model_that_the_original_was_made_from_fits_it(tmp_path):
    model = limb(influences=1)
    oldbones.save(model, original := tmp_path / "game" / "hero.cir")
    back, report = put_back(model, original)
    assert gaps(model, back).max() < 1e-5
    assert not codes(report)


def test_every_copy_of_the_skeleton_is_recognised(original):
    model = exported(original)
    count, mesh = len(model.nodes), model.meshes[0]
    model.nodes += [replace(n, parent=n.parent + count * (n.parent >= 0)) for n in model.nodes]
    part = replace(mesh.influences, joints=mesh.influences.joints + count)
    aside = mesh.binding.mesh_to_joint @ affine(np.eye(3), np.array([4.0, 0, 0]))
    model.meshes.append(replace(mesh, influences=part, binding=Binding(mesh.binding.joints + count, aside)))
    back, report = put_back(model, original)
    np.testing.assert_allclose(*np.split(back.pose(0, 0.4), 2), atol=1e-4)
    assert codes(report) == ["SKELETON_REPEATED"]


def test_a_loose_bone_named_after_the_root_is_no_second_skeleton(original):
    model = exported(original)
    model.nodes.append(Node("joint_0.001", is_joint=True))
    model.meshes[0].influences.joints[0] = len(model.nodes) - 1
    assert codes(put_back(model, original)[1]) == ["UNWEIGHTED"]


@pytest.mark.parametrize("first", [3, 4])
def test_a_longer_waist_leaves_the_hips_in_place(original, first):
    model = exported(original)
    binding = model.meshes[0].binding
    for joint in range(first, 8):
        row = np.argmax(binding.joints == node_named(model, f"joint_{joint}"))
        move_joint(model, f"joint_{joint}", binding.mesh_to_joint[row, :3, :3] @ [0, 0.4, 0])
    back, report = put_back(model, original)
    assert gaps(oldbones.load(original), back).max() < 1e-4
    assert f"{8 - first} joints are not where" in str(report)


def test_an_export_that_started_from_another_clip_is_recognised(tmp_path):
    scene = limb(influences=1, clips=3)
    oldbones.save(scene, original := tmp_path / "game" / "hero.cir")
    back, report = put_back(exported(original, anim=original.with_name("hero_wave2.ani")), original)
    assert gaps(scene, back).max() < 1e-5
    assert not codes(report)


def test_clips_that_differ_only_in_a_last_joint_are_told_apart(tmp_path):
    scene = limb(influences=1)
    scene.clips[1].rotations = Curves.pack([*list(scene.clips[0].rotations)[:-1], list(scene.clips[1].rotations)[-1]])
    oldbones.save(scene, original := tmp_path / "game" / "hero.cir")
    back, _ = put_back(exported(original, anim=original.with_name("hero_wave1.ani")), original)
    assert gaps(scene, back).max() < 1e-5


def test_an_original_without_clips_will_do_if_its_vertices_place_its_joints(original):
    model, truth = exported(original), oldbones.load(original)
    assert gaps(truth, put_back(model, original, anim=[])[0]).max() < 1e-5


def test_an_original_of_loose_parts_needs_its_clips(tmp_path):
    oldbones.save(limb(influences=1), original := tmp_path / "game" / "hero.cir")
    with pytest.raises(oldbones.Error, match="--anim"):
        put_back(exported(original), original, anim=[])


def test_a_moved_joint_is_named_and_drags_nothing_with_it(original):
    model = exported(original)
    move_joint(model, "joint_7", np.array([0.3, 0, 0]))
    back, report = put_back(model, original)
    assert gaps(oldbones.load(original), back).max() < 1e-4
    assert "1 joints are not where the original has them, 'joint_7'" in str(report)


def test_a_prop_follows_its_joint_and_a_loose_one_the_root(original):
    model = exported(original)
    model.nodes += [Node("sword", node_named(model, "joint_5"), (0, 1, 0)), Node("crumb", -1, (1, 0, 0))]
    for node in (len(model.nodes) - 2, len(model.nodes) - 1):
        model.meshes.append(Mesh("", node, Influences.rigid(node, np.eye(3), np.eye(3)), np.array([[0, 1, 2]]), 0))
    back, report = put_back(model, original)
    assert back.meshes[-1].influences.joints[-6:, 0].tolist() == [5, 5, 5, 0, 0, 0]
    np.testing.assert_allclose(back.pose(0, 0.4)[:-3], model.pose(0, 0.4)[:-3], atol=1e-4)
    assert "UNWEIGHTED" in codes(report)


def test_a_joint_that_the_original_lacks_follows_its_parent(original):
    model = exported(original)
    model.nodes[node_named(model, "joint_7")].name = "tassel"
    back, report = put_back(model, original, write_clips=True)
    assert back.meshes[0].influences.joints.max() == 6
    assert "JOINT_UNKNOWN" in codes(report)


def test_the_models_own_clips_are_written_for_the_originals_frames(original):
    model = exported(original, scale=3)
    model.clips = [replace(waving(model.nodes[:8], 7), name="dance")]
    _, report = put_back(model, original, write_clips=True)
    played = oldbones.load(original, anim=report.outputs[-1], scale=3)
    assert report.outputs[-1].name == "hero_dance.ani"
    assert gaps(model, played).max() < 1e-4


def branched():
    nodes = chain(8)
    nodes[5] = replace(nodes[5], parent=2)
    return nameless(limb(nodes=nodes))


@pytest.mark.parametrize(
    ("stranger", "reason"),
    [
        (limb(joints=8), "joint names"),
        (branched(), "another parent"),
        (nameless(limb(joints=8, seed=5)), "not where"),
        (nameless(limb(joints=20)), "it lacks 12"),
    ],
)
def test_another_character_is_refused(original, stranger, reason):
    with pytest.raises(oldbones.Error, match=f"WRONG_SKELETON.*{reason}.*--retarget"):
        put_back(stranger, original)
    assert not (original.parent.parent / "mod").exists()


@pytest.mark.parametrize("path", corpus_files("niff/made/[!p]*.nif*"))
def test_a_niff_can_be_the_original(path, tmp_path):
    original = oldbones.load(path)
    oldbones.convert(path, tmp_path / "a.glb", max_error=1e-5)
    model = oldbones.load(tmp_path / "a.glb")
    result = onto_skeleton(replace(model, clips=[]), original, Options(), Report())
    assert result.nodes == original.nodes
    still = [replace(clip, morph_weights=Curves.pack()) for clip in original.clips]
    assert oldbones.compare(replace(original, clips=still), result).max_error < 1e-4


def test_retargeting_writes_a_new_map_and_reads_one_that_exists(tmp_path):
    examples, mapping = ROOT / "examples", tmp_path / "joints.txt"
    model = nameless(oldbones.load(examples / "dusty.cir"))
    options = {"like": examples / "dusty.cir", "retarget": True, "map": mapping}
    assert mapping in oldbones.save(model, tmp_path / "a.cir", **options).outputs
    assert mapping in oldbones.save(model, tmp_path / "b.cir", **options).inputs
    assert (tmp_path / "a.cir").read_bytes() == (tmp_path / "b.cir").read_bytes()
    with pytest.raises(oldbones.Error, match="--write-clips"):
        oldbones.save(model, tmp_path / "c.cir", write_clips=True, **options)


def test_a_model_without_triangles_is_refused(original):
    with pytest.raises(oldbones.Error, match="NOTHING_TO_CONVERT"):
        put_back(replace(exported(original), meshes=[]), original)


def test_clips_beside_the_result_are_stale_unless_they_are_the_originals(original):
    model, folder = exported(original), original.parent.parent / "mod"
    oldbones.save(limb(clips=1), folder / "hero.cir")
    (folder / "hero_wave1.ani").write_bytes(original.with_name("hero_wave1.ani").read_bytes())
    assert str(put_back(model, original)[1]).endswith("may not fit: hero_wave0.ani")


def test_an_export_made_without_clips_is_recognised(tmp_path):
    scene = limb(influences=1)
    oldbones.save(scene, original := tmp_path / "game" / "hero.cir")
    assert gaps(scene, put_back(exported(original, anim=[]), original)[0]).max() < 1e-5
