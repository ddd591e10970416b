import pytest

import oldbones
from oldbones.converters.tlj.game.archive import Member

from support import installs as make
from support.installs import ANIM, GLOBAL, HIERARCHY, ITEM, LEVEL, LOCATION, MESH, TEXTURES
from support.outside import compare_poses, validator_findings


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "game"


def codes(report):
    return [diagnostic.code for diagnostic in report.diagnostics]


def colour(scene):
    return scene.images[0].rgba()[0, 0, :3].tolist()


def clips(scene):
    return [clip.name for clip in scene.clips]


def test_a_character_is_assembled_across_archives(folder):
    game = oldbones.open_game(make.write_hero_game(folder))
    assert game.labels() == ["Åse", "Guard", "Cat", "Crate"]
    hero = game.figure("åSE")
    assert [(v.name, v.mesh.place, v.textures[0].name, v.twin_of, v.guessed) for v in hero.variants] == [
        ("Åse", "global/global.xarc", "hero.tm", None, False),
        ("Coat", "4a/4a.xarc", "coat.tm", None, False),
        ("Åse_LO_RES", "global/global.xarc", "hero.tm", "Åse", False),
    ]
    coat = game.load("Åse", "coat", strict=True)
    assert (clips(coat), colour(coat)) == (["Idle", "Walk", "Run"], [0, 0, 200])
    assert (colour(game.load("Guard")), colour(game.load("Cat"))) == ([0, 200, 0], [9, 9, 9])
    assert colour(game.load("Crate")) == [90, 60, 0]


def test_listing_reads_only_the_trees(folder, monkeypatch):
    read, original = [], Member.read
    monkeypatch.setattr(Member, "read", lambda self, *more: read.append(self.name) or original(self, *more))
    oldbones.open_game(make.write_hero_game(folder))
    assert sorted(read) == ["0b.xrc", "4a.xrc", "global.xrc", "x.xrc"]


def test_paths_match_in_any_case_and_mods_are_skipped(folder):
    make.write_hero_game(folder)
    make.write_archive(folder / "mods" / "other", "4b", [make.extra(0, "Intruder")], make.extra_files())
    for path in sorted(folder.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.upper()))
    game = oldbones.open_game(folder)
    assert game.labels() == ["Åse", "Guard", "Cat", "Crate"]
    assert clips(game.load("Åse")) == ["Idle", "Walk", "Run"]


def test_folders_may_be_named_after_levels(folder):
    wave = make.hierarchy("Scripted", anims=[[(LEVEL, 0x4A), (LOCATION, 11), (ITEM, 1), (HIERARCHY, 0), (ANIM, 0)]])
    make.write_archive(
        folder, "4a", [make.model_item(0, "Hero", make.mesh("Hero", "a.cir"), wave)], {"a.cir": make.body()}
    )
    make.write_archive(folder, "4a/0b", [make.extra(1, "Cat")], make.extra_files())
    (folder / "4a" / "0b").rename(folder / "4a" / "pier")
    (folder / "4a").rename(folder / "harbour")
    assert clips(oldbones.open_game(folder).load("Hero")) == ["Idle"]


def test_hierarchies_inherit_over_several_levels_and_equal_clip_names_are_kept_apart(folder):
    def stock(item, file):
        parent = [*GLOBAL, (ITEM, item + 1), (HIERARCHY, 0)] if item < 2 else ()
        return make.hierarchy("Stock", make.anim("Idle", file, usage=1), make.anim("Same file", file, 1), parent=parent)

    items = [make.template(0, "Hero", make.mesh("Hero", "HERO.cir"), stock(0, "a.ani"))]
    items += [make.template(1, "People", stock(1, "b.ani")), make.template(2, "Beings", stock(2, "c.ani"))]
    files = {"hero.cir": make.body(texture=""), **dict.fromkeys(["a.ani", "b.ani", "c.ani"], make.motion())}
    make.write_archive(folder, "global", items, files)
    game = oldbones.open_game(folder)
    assert game.labels() == ["Hero"]
    assert clips(game.load("Hero", strict=True)) == ["Idle", "Idle_2", "Idle_3"]


def outfits(folder, sets, script=()):
    parts = [make.mesh("Plain", "plain.cir"), make.mesh("Waitress", "waitress.cir", 1)]
    parts += [make.textures(name, f"{index}.tm", index) for index, name in enumerate(sets)]
    parts += [make.hierarchy("Stock", make.anim("Idle", "idle.ani"))]
    files = {"plain.cir": make.body(), "waitress.cir": make.body(texture="apron.bmp"), "idle.ani": make.motion()}
    files |= {f"{index}.tm": make.skins({image: (index, 0, 0)}) for index, image in enumerate(sets.values())}
    script = make.node(9, 4, 0, "Script", children=script)
    make.write_archive(folder, "global", [make.template(0, "Hero", *parts), script], files)
    return oldbones.open_game(folder)


def test_an_outfit_takes_the_set_that_holds_its_textures_and_says_it_guessed(folder):
    game = outfits(folder, {"Plain": "skin.bmp", "Waitress": "other.bmp", "Odd": "APRON.bmp"})
    assert [variant.guessed for variant in game.figure("Hero").variants] == [False, True]
    scene = game.load("Hero", "Waitress")
    assert (colour(scene), codes(scene.report)) == ([2, 0, 0], ["OUTFIT_GUESSED"])
    with pytest.raises(oldbones.LossError):
        game.load("Hero", "Waitress", strict=True)


def test_a_tie_goes_to_a_script_and_then_to_a_like_name(folder):
    sets = {"Plain": "apron.bmp", "Waitress skin": "apron.bmp", "Odd": "apron.bmp"}
    assert colour(outfits(folder, sets).load("Hero", "Waitress")) == [1, 0, 0]
    hero = [*GLOBAL, (ITEM, 0)]
    script = [make.command(135, [*hero, (TEXTURES, 0)]), make.command(1, hero), make.command(136, [*hero, (MESH, 1)])]
    script += [make.command(135, [*hero, (TEXTURES, 2)])]
    assert colour(outfits(folder, sets, script).load("Hero", "Waitress")) == [2, 0, 0]


def test_each_mesh_gets_the_clips_of_its_own_skeleton(folder):
    meshes = make.mesh("Big", "4.cir"), make.mesh("Big_LO_RES", "3.cir", 1), make.mesh("Small", "2.cir", 2)
    anims = [make.anim(f"Of {count}", f"{count}.ani", count) for count in (2, 4, 5)]
    files = {f"{count}.cir": make.body(count, texture="") for count in (2, 3, 4)}
    files |= {f"{count}.ani": make.motion(count) for count in (2, 4, 5)}
    make.write_archive(folder, "global", [make.template(0, "Hero", *meshes, *anims)], files)
    game = oldbones.open_game(folder)
    assert clips(game.load("Hero")) == clips(game.load("Hero", "Big_LO_RES")) == ["Of 4", "Of 5"]
    small = game.load("Hero", "Small")
    assert clips(small) == ["Of 2", "Of 5"]
    assert {"SURPLUS_TRACKS", "CLIPS_OF_OTHER_MESH"} <= set(codes(small.report))


def test_meshes_that_no_tree_names_come_out_as_guesses(folder):
    files = {"stray.cir": make.body(), "stray.tm": make.skins({"skin.bmp": (7, 7, 7)}), "junk.tm": b"BIFF"}
    files |= {
        "wave.ani": make.motion(),
        "other.ani": make.motion(4),
        "box.biff": make.prop(),
        "box_lid.ani": make.motion(),
    }
    make.write_archive(folder, "4a", [make.extra(0, "Guard")], make.extra_files() | files)
    game = oldbones.open_game(folder)
    assert [figure.name for figure in game.unnamed] == ["stray", "box"]
    stray = game.load("stray")
    assert (clips(stray), colour(stray), codes(stray.report)) == (["wave"], [7, 7, 7], ["OUTFIT_GUESSED"] * 2)
    assert codes(game.load("box").report) == ["TEXTURE_MISSING"]


def test_a_lone_archive_says_what_it_cannot_reach(folder):
    game = oldbones.open_game(make.write_hero_game(folder) / "4a" / "4a.xarc")
    coat = game.load("Åse in winter")
    assert (clips(coat), codes(coat.report)) == (["Run"], ["REFERENCE_BROKEN"])


def test_a_lone_location_resolves_references_into_itself(folder):
    own = [(LEVEL, 0x4A), (LOCATION, 11), (ITEM, 1), (HIERARCHY, 0), (ANIM, 0)]
    kitten = make.model_item(
        0, "Kitten", make.mesh("Kitten", "model.cir"), make.hierarchy("Stock", anims=[own, GLOBAL])
    )
    archive = make.write_archive(folder, "4a/0b", [kitten, make.extra(1, "Cat")], make.extra_files())
    assert clips(oldbones.open_game(archive).load("Kitten")) == ["Idle"]


def test_cycles_missing_members_and_damage_do_not_stop_the_rest(folder):
    def looped(index, other):
        parts = make.mesh("Loop", "model.cir"), make.hierarchy("", parent=[(LEVEL, 1), (ITEM, index), (HIERARCHY, 0)])
        anims = make.anim("Gone", "gone.ani"), make.anim("Cut", "cut.ani", 1), make.anim("None", "noname", 2)
        return make.level_template(index, "Loop", *parts, *anims, of=[(LEVEL, 1), (ITEM, other)])

    items = [looped(0, 1), looped(1, 0), make.model_item(2, "Ghost", make.mesh("Ghost", "ghost.cir"))]
    make.write_archive(folder, "01", items, {"model.cir": make.body(texture=""), "cut.ani": make.motion()[:40]})
    cut = make.write_archive(folder, "02", [make.extra(0, "Cut")], make.extra_files())
    cut.write_bytes(cut.read_bytes()[:-5])
    (folder / "03.xarc").write_bytes(make.xarc({"03.xrc": b"\x02\x02\0\0\xff\xff", "a.cir": make.body()}))
    game = oldbones.open_game(folder)
    assert (game.labels(), [figure.name for figure in game.unnamed]) == (["Loop"], ["a"])
    assert sorted(codes(game.report)) == ["MEMBER_MISSING", "TRUNCATED", "TRUNCATED"]
    assert {"REFERENCE_BROKEN", "MEMBER_MISSING", "CLIP_UNREADABLE"} <= set(codes(game.load("Loop").report))


def test_unknown_and_ambiguous_names_list_the_candidates(folder):
    for place in ("01", "01/02"):
        make.write_archive(folder, place, [make.extra(0, "Guard")], make.extra_files())
    game = oldbones.open_game(folder)
    for name in ("Guard", "Gua", "Nobody"):
        with pytest.raises(oldbones.InputError, match=r'"Guard \(01\)", "Guard \(01-02\)"'):
            game.figure(name)
    with pytest.raises(oldbones.InputError, match=r'no variant .Hat.*"Guard"'):
        game.load("guard (01-02)", "Hat")


def test_options_replace_the_trees_textures_and_clips(folder, tmp_path):
    (tmp_path / "dance.ani").write_bytes(make.motion())
    game = oldbones.open_game(make.write_hero_game(folder))
    scene = game.load("Åse", anim=tmp_path / "dance.ani", textures=make.skins({"skin.bmp": (5, 6, 7)}))
    assert (clips(scene), colour(scene)) == (["dance"], [5, 6, 7])


def test_a_model_can_be_fitted_like_a_character(folder, tmp_path):
    game = oldbones.open_game(make.write_hero_game(folder))
    oldbones.save(game.load("Åse"), tmp_path / "a.glb")
    report = oldbones.convert(tmp_path / "a.glb", tmp_path / "a.cir", **game.like("Åse"))
    assert [path.name for path in report.outputs] == ["a.cir", "a.tm"]


@pytest.mark.parametrize("name", ["", "missing.xarc"])
def test_what_is_no_game_is_refused(tmp_path, name):
    with pytest.raises(oldbones.InputError):
        oldbones.open_game(tmp_path / name)


def test_the_reference_game_gives_its_five_meshes_and_its_prop(corpus, tmp_path):
    summary = oldbones.convert_all(corpus / "tlj" / "game", tmp_path, strict=True)
    assert str(summary) == "6 converted, 0 warned, 0 failed"
    names = {"Åse": "hero", "Åse - Coat": "hero-coat", "Åse_LO_RES": "hero-low", "Guard": "guard", "Cat": "cat"}
    for name, expected in names.items():
        truth = corpus / "tlj" / "game-expected" / f"{expected}.expected.npz"
        assert compare_poses(tmp_path / "characters" / f"{name}.glb", truth)["ok"]
    assert not validator_findings(tmp_path / "props" / "Crate.glb", *(tmp_path / "characters").iterdir())


def test_a_template_may_refer_to_an_item_of_another_kind(folder):
    hero = make.level_template(0, "Hero", make.mesh("Hero", "a.cir"), of=[*GLOBAL, (ITEM, 1)])
    make.write_archive(folder, "global", [hero, make.node(ITEM, 5, 1, "Lamp")], {"a.cir": make.body()})
    assert [figure.variants[0].name for figure in oldbones.open_game(folder).characters] == ["Hero"]


def test_a_damaged_resource_does_not_hide_those_after_it(folder):
    items = [make.node(make.ITEM, 10, 0, "Broken", b"\1\2"), make.extra(1, "Guard")]
    archive = make.write_archive(folder, "01", items, make.extra_files())
    for game in map(oldbones.open_game, (folder, archive)):
        assert game.labels() == ["Guard"]
