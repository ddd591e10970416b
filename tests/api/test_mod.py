import io
import shutil
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image as Pillow

import oldbones
from oldbones.scene import Image

from support import installs as make
from support.installs import GLOBAL, ITEM

NOISE = np.random.default_rng(1).integers(0, 256, (20, 37, 4), np.uint8) | np.uint8([0, 0, 0, 255])


@pytest.fixture
def game(tmp_path):
    return make.write_hero_game(tmp_path / "game")


def edited(game, character, variant=None, picture=None):
    """Return a GLB of the character with its first vertex pulled out, and the scene that the game should show."""
    scene = oldbones.open_game(game).load(character, variant)
    scene.meshes[0].influences.positions[0] += 0.25
    if picture is not None:
        scene.images[0] = Image("skin.bmp", picture)
    oldbones.save(scene, game.parent / "edited.glb", force=True)
    return game.parent / "edited.glb", scene


def mod(game, character, name="mine", variant=None, picture=None, **options):
    model, _ = edited(game, character, variant, picture)
    return oldbones.mod(game, character, model, game / "mods" / name, variant=variant, **options)


def played(game, name="mine"):
    """Return the game as the engine reads it with this mod on top."""
    merged = game.parent / "played"
    for folder in (game, game / "mods" / name):
        shutil.copytree(folder, merged, dirs_exist_ok=True)
    return oldbones.open_game(merged)


def changed_members(game, place, name="mine"):
    old, new = make.members_of(game / place), make.members_of(game / "mods" / name / place)
    assert list(old) == list(new)
    return [member for member in old if old[member] != new[member]]


def zipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def dds_pixels(data):
    return np.asarray(Pillow.open(io.BytesIO(data)))


def codes(report):
    return {diagnostic.code for diagnostic in report.diagnostics}


def test_the_edit_shows_under_the_games_clips_and_nothing_else_changes(game, cli):
    before = make.files_under(game)
    model, wanted = edited(game, "Åse")
    assert cli("mod", game, "--character", "åse", "--model", model, "-o", game / "mods" / "mine").status == 0
    assert {name: data for name, data in make.files_under(game).items() if not name.startswith("mods/")} == before
    assert changed_members(game, "global/global.xarc") == ["hero.cir", "low.cir"]
    for variant in ("Åse", "Åse_LO_RES"):
        np.testing.assert_allclose(
            played(game).load("Åse", variant).pose("Walk", 0.4), wanted.pose("Walk", 0.4), atol=1e-4
        )


def test_a_variant_is_replaced_alone(game):
    mod(game, "Åse", variant="Coat")
    assert list(make.files_under(game / "mods" / "mine")) == ["4a/4a.xarc", "coat.tm.zip"]
    assert changed_members(game, "4a/4a.xarc") == ["coat.cir"]


def test_every_archive_with_a_copy_of_the_mesh_is_rebuilt(game):
    again = make.level_template(
        0, "Åse", make.mesh("Åse", "hero.cir"), make.textures("Body", "own.tm"), of=[*GLOBAL, (ITEM, 3)]
    )
    make.write_archive(game, "4b", [again], {"hero.cir": make.body(), "own.tm": make.skins({"skin.bmp": (200, 0, 0)})})
    mod(game, "Åse", picture=NOISE)
    assert changed_members(game, "4b/4b.xarc") == ["hero.cir", "own.tm"]
    assert played(game).load("Åse", "Åse_2").images[0].pixels.shape == (20, 37)


def test_namesakes_with_the_same_mesh_are_one_character_and_others_are_ambiguous(game):
    model, _ = edited(game, "Guard")
    make.write_archive(game, "4b", [make.extra(0, "Guard")], make.extra_files(1.5))
    oldbones.mod(game, "Guard", model, game / "mods" / "mine")
    assert "model.cir" in changed_members(game, "4a/4a.xarc") and "model.cir" in changed_members(game, "4b/4b.xarc")
    make.write_archive(game, "4c", [make.extra(0, "Guard")], make.extra_files(3))
    with pytest.raises(oldbones.InputError, match=r'"Guard \(4a\)", "Guard \(4b\)", "Guard \(4c\)"'):
        oldbones.mod(game, "Guard", model, game / "mods" / "mine")


def test_full_colour_goes_into_a_zip_with_mipmaps_beside_the_old_images(game):
    mod(game, "Åse", picture=NOISE)
    name = played(game).load("Åse").images[0].name.replace(".bmp", ".dds")
    files = zipped(game / "mods" / "mine" / "hero.tm.zip")
    assert set(files) == {"skin.dds", name}
    assert dds_pixels(files["skin.dds"])[0, 0].tolist() == [200, 0, 0]
    assert (dds_pixels(files[name]) == NOISE[..., :3]).all()
    flags, height, width, _, _, levels = struct.unpack_from("<6I", files[name], 8)
    assert (flags & 0x20000, height, width, levels) == (0x20000, 20, 37, 5)
    assert struct.unpack_from("<6I", files[name], 80) == (0x40, 0, 24, 0xFF0000, 0xFF00, 0xFF)
    assert len(files[name]) == 128 + 3 * (20 * 37 + 10 * 18 + 5 * 9 + 2 * 4 + 1 * 2)


def test_a_set_of_the_same_name_in_another_archive_is_not_spoilt(game):
    mod(game, "Guard", picture=NOISE)
    assert dds_pixels(zipped(game / "mods" / "mine" / "skin.tm.zip")["skin.dds"])[0, 0].tolist() == [9, 9, 9]


def test_a_shared_set_keeps_its_images_and_an_impossible_zip_is_left_out(game):
    twin = make.model_item(1, "Twin", make.mesh("Twin", "twin.cir"), make.textures("Twin", "skin.tm"))
    make.write_archive(game, "4b", [make.extra(0, "Clerk"), twin], make.extra_files() | {"twin.cir": make.body()})
    assert "PALETTE_ONLY" in codes(mod(game, "Clerk", picture=NOISE))
    assert list(make.files_under(game / "mods" / "mine")) == ["4b/4b.xarc"]
    assert played(game).load("Twin").images[0].rgba()[0, 0].tolist() == [1, 2, 3, 255]


def test_a_set_that_scripts_may_switch_to_gets_the_new_textures_too(game):
    wet = make.level_template(0, "Wet", make.textures("Wet", "wet.tm"), of=[*GLOBAL, (ITEM, 3)])
    make.write_archive(game, "4b", [wet], {"wet.tm": make.skins({"skin.bmp": (0, 9, 9)})})
    mod(game, "Åse", picture=NOISE)
    assert changed_members(game, "4b/4b.xarc") == ["wet.tm"]


def test_with_no_texture_set_a_texture_becomes_its_colour(game):
    plain = make.model_item(0, "Plain", make.mesh("Plain", "model.cir"), make.anim("Idle", "idle.ani"))
    make.write_archive(game, "4b", [plain], {"model.cir": make.body(texture=""), "idle.ani": make.motion()})
    report = oldbones.mod(game, "Plain", edited(game, "Åse")[0], game / "mods" / "mine")
    assert "FEATURE_DROPPED" in codes(report)
    np.testing.assert_allclose(played(game).load("Plain").materials[0].colour, [0.5776, 0, 0, 1], atol=1e-3)


def test_a_second_character_needs_no_force_but_the_same_one_does(game):
    mod(game, "Guard")
    mod(game, "Åse", variant="Coat", picture=NOISE)
    assert {"coat.cir", "model.cir"} <= set(changed_members(game, "4a/4a.xarc"))
    once = make.files_under(game / "mods")
    with pytest.raises(oldbones.OutputError, match="--force"):
        mod(game, "Guard")
    mod(game, "Åse", variant="Coat", picture=NOISE, force=True)
    assert make.files_under(game / "mods") == once


def test_it_starts_from_the_archive_and_zip_that_win_today(game):
    archive = make.xarc(make.members_of(game / "global" / "global.xarc") | {"extra.xmg": b"theirs"})
    for name, content in (("Texture pack", b"their picture"), ("Zed", b"loses")):
        (game / "mods" / name / "GLOBAL").mkdir(parents=True)
        (game / "mods" / name / "GLOBAL" / "Global.xarc").write_bytes(archive if name != "Zed" else b"")
        with zipfile.ZipFile(game / "mods" / name / "Hero.TM.zip", "w") as pack:
            pack.writestr("Skin.dds", content)
    assert "MOD_BUILT_ON" in codes(mod(game, "Åse", "Mine", picture=NOISE))
    assert make.members_of(game / "mods" / "Mine" / "global" / "global.xarc")["extra.xmg"] == b"theirs"
    files = zipped(game / "mods" / "Mine" / "hero.tm.zip")
    assert (files["Skin.dds"], len(files)) == (b"their picture", 2)


@pytest.mark.parametrize("rival", ["Alpha", "alpha"])
@pytest.mark.parametrize("file", ["global/global.xarc", "hero.tm.zip"])
def test_a_mod_that_would_be_shadowed_fails(game, rival, file):
    mod(game, "Åse", "scratch")
    (game / "mods" / rival / file).parent.mkdir(parents=True)
    (game / "mods" / "scratch" / file).rename(game / "mods" / rival / file)
    shutil.rmtree(game / "mods" / "scratch")
    with pytest.raises(oldbones.OutputError, match=f"MOD_SHADOWED.*{rival}"):
        mod(game, "Åse", "MINE", picture=NOISE)
    assert not (game / "mods" / "MINE").exists()


@pytest.mark.parametrize("output", [".", "4a", "mods", "mods/../global", "../copy"])
def test_the_games_own_files_are_never_an_output(game, output):
    shutil.copytree(game, game.parent / "copy")
    with pytest.raises(oldbones.UsageError):
        oldbones.mod(game, "Åse", edited(game, "Åse")[0], game / output, force=True)


def test_a_mod_may_be_built_elsewhere_from_a_scene(game, tmp_path):
    assert "MOD_MISPLACED" in codes(oldbones.mod(game, "Åse", edited(game, "Åse")[1], tmp_path / "elsewhere"))
    assert (tmp_path / "elsewhere" / "global" / "global.xarc").exists()


def test_damage_is_fatal_only_in_a_mods_file(game):
    (game / "4c.xarc").write_bytes(b"cut")
    assert "TRUNCATED" in {warning.code for warning in mod(game, "Cat").warnings}
    (game / "mods" / "mine" / "hero.tm.zip").write_bytes(b"cut")
    with pytest.raises(oldbones.InputError, match="zip"):
        mod(game, "Åse", picture=NOISE)
    (game / "mods" / "mine" / "4a" / "4a.xarc").write_bytes(b"cut")
    with pytest.raises(oldbones.InputError, match="TRUNCATED"):
        mod(game, "Åse")


def test_clips_are_replaced_only_on_request(game, cli):
    model, scene = edited(game, "Åse")
    arguments = ["mod", game, "--character", "Åse", "--model", model, "-o", game / "mods" / "mine", "--replace-clip"]
    assert "Idle, Walk, Run" in cli(*arguments, "Fly=Run").err
    assert cli(*arguments, "Walk", "--retarget").status == 2
    assert cli(*arguments, "walk=Run").status == 0
    assert changed_members(game, "global/global.xarc") == ["hero.cir", "low.cir", "walk.ani"]
    np.testing.assert_allclose(played(game).load("Åse").pose("Walk", 0.4), scene.pose("Run", 0.4), atol=1e-4)


def test_sharing_a_mesh_or_clip_and_losing_the_face_are_warned_of(game):
    make.write_archive(game, "4b", [make.extra(0, "Clerk"), make.extra(1, "Porter")], make.extra_files())
    _, scene = edited(game, "Clerk")
    scene.materials[0].name = "mask"
    with pytest.raises(oldbones.LossError, match="FACE_GONE"):
        oldbones.mod(game, "Clerk", scene, game / "mods" / "mine", strict=True)
    report = oldbones.mod(game, "Clerk", scene, game / "mods" / "mine", clips="Idle")
    assert [d.code for d in report.warnings if "Porter" in d.message] == ["MEMBER_SHARED"] * 2


def test_a_model_with_other_joint_names_is_retargeted_on_request(game):
    _, scene = edited(game, "Åse")
    for number, node in enumerate(scene.nodes):
        node.name = f"bone {number}"
    with pytest.raises(oldbones.InputError, match="--retarget"):
        oldbones.mod(game, "Åse", scene, game / "mods" / "mine")
    oldbones.mod(game, "Åse", scene, game / "mods" / "mine", retarget=True, map=game.parent / "map.txt")
    assert "bone 1 = " in (game.parent / "map.txt").read_text(encoding="utf-8")
    np.testing.assert_allclose(played(game).load("Åse").pose("Walk", 0.4), scene.pose("Walk", 0.4), atol=1e-3)


def test_a_folder_that_is_no_game_is_refused(tmp_path):
    with pytest.raises(oldbones.InputError, match=r"x\.xarc"):
        oldbones.mod(tmp_path, "Åse", b"", tmp_path / "mods" / "mine")


def test_an_edit_of_the_reference_game_comes_back(corpus, tmp_path):
    game = tmp_path / "game"
    shutil.copytree(corpus / "tlj" / "game", game, copy_function=shutil.copyfile)
    game.chmod(0o755)
    scene = oldbones.open_game(game).load("Åse")
    oldbones.save(scene, tmp_path / "a.glb")
    model = oldbones.load(tmp_path / "a.glb")
    model.meshes[0].triangles = model.meshes[0].triangles[:-40]
    oldbones.save(model, tmp_path / "edited.glb")
    oldbones.mod(game, "Åse", tmp_path / "edited.glb", game / "mods" / "mine")
    rebuilt = oldbones.open_game(game / "mods" / "mine").load("Åse")
    assert len(rebuilt.triangles) == len(scene.triangles) - 40
    assert oldbones.compare(rebuilt, model).max_error < 1e-5


def test_pictures_of_an_earlier_edit_do_not_pile_up(game):
    mod(game, "Åse", picture=NOISE)
    mod(game, "Åse", force=True)
    assert changed_members(game, "global/global.xarc") == ["hero.cir", "low.cir"]
    assert list(zipped(game / "mods" / "mine" / "hero.tm.zip")) == ["skin.dds"]


def test_a_clip_is_not_replaced_by_one_too_small_for_another_outfit(game):
    giant = make.level_template(
        0, "Giant", make.mesh("Giant", "giant.cir"), make.anim("Stomp", "stomp.ani"), of=[*GLOBAL, (ITEM, 3)]
    )
    make.write_archive(game, "4b", [giant], {"giant.cir": make.body(5), "stomp.ani": make.motion(5)})
    with pytest.raises(oldbones.InputError, match="TRACK_MISSING"):
        mod(game, "Åse", clips={"Stomp": "Walk"})


def test_the_zip_takes_a_picture_too_large_for_a_texture_set(game):
    mod(game, "Åse", picture=np.tile(NOISE[:2], (1, 81, 1)))
    assert max(dds_pixels(data).shape for data in zipped(game / "mods" / "mine" / "hero.tm.zip").values()) == (
        2,
        2997,
        3,
    )


def test_the_mods_folder_matches_in_any_case(game):
    (game / "MODS" / "Mine").mkdir(parents=True)
    report = mod(game, "Guard", "mine")
    assert str(report.outputs[-1]) == str(game / "MODS" / "Mine" / "4a" / "4a.xarc")
    assert "MOD_MISPLACED" not in str(report)


def test_building_on_another_mod_is_said_once(game):
    mod(game, "Åse", "theirs")
    notes = [d for d in mod(game, "Åse").diagnostics if d.code == "MOD_BUILT_ON" and "global.xarc" in d.message]
    assert [note.count for note in notes] == [1]
