"""Which clips and textures a loose CIR takes from its folder."""

import pytest

import oldbones

from support.cir_bytes import arm, arm_clip, tm


@pytest.fixture
def load(tmp_path):
    def run(model, files):
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        return oldbones.load(tmp_path / model)

    return run


def clips(scene):
    return [clip.name for clip in scene.clips]


def warnings(scene):
    return [diagnostic.code for diagnostic in scene.report.warnings]


def test_companions_are_found_in_any_case_and_named(load):
    files = {
        "ÅSE.CIR": arm(texture=b"a.bmp"),
        "åse Walk.Ani": arm_clip(),
        "idle.ANI": arm_clip(),
        "Åse.TM": tm(b"A.BMP"),
    }
    scene = load("ÅSE.CIR", files)
    assert (clips(scene), len(scene.images), warnings(scene)) == (["idle", "åse Walk"], 1, [])
    assert "clips: idle, åse Walk" in str(scene.report)
    assert {path.name for path in scene.report.inputs} == set(files)


def test_twins_keep_to_their_own_names(load):
    files = {"ann.cir": arm(), "anna.cir": arm(), "ann_walk.ani": arm_clip(), "anna_walk.ani": arm_clip()}
    assert clips(load("ann.cir", files)) == ["ann_walk"]
    assert clips(load("anna.cir", files)) == ["anna_walk"]


def test_a_name_without_a_separator_counts(load):
    files = {"ann.cir": arm(), "bob.cir": arm(), "AnnWalk.ani": arm_clip(), "bobwalk.ani": arm_clip()}
    assert clips(load("ann.cir", files)) == ["AnnWalk"]


def test_bone_lengths_share_out_clips_that_name_nobody(load):
    files = {"a.cir": arm(2), "b.cir": arm(2.1), "one.ani": arm_clip(2.1), "two.ani": arm_clip(2), "x.ani": arm_clip(9)}
    assert clips(load("a.cir", files)) == ["two"]
    assert (clips(scene := load("b.cir", files)), warnings(scene)) == (["one"], [])


def test_a_clip_that_fits_two_models_is_a_guess(load):
    scene = load("a.cir", {"a.cir": arm(), "b.cir": arm(), "one.ani": arm_clip()})
    assert (clips(scene), warnings(scene)) == (["one"], ["COMPANION_GUESSED"])


def test_an_outfit_shares_its_characters_clips_but_a_stranger_does_not(load):
    files = {"ann.cir": arm(), "ann_coat.cir": arm(), "bob.cir": arm(3), "ann_walk.ani": arm_clip()}
    assert (clips(scene := load("ann_coat.cir", files)), warnings(scene)) == (["ann_walk"], [])
    assert warnings(load("bob.cir", files)) == ["NO_CLIPS"]
    assert clips(load("ann.cir", {"ann_coat_run.ani": arm_clip()})) == ["ann_walk"]


def test_a_rigid_model_judges_by_its_own_clips(load):
    files = {"a.cir": arm(blended=False), "a_walk.ani": arm_clip(), "one.ani": arm_clip(), "two.ani": arm_clip(5)}
    assert clips(load("a.cir", files)) == ["a_walk", "one"]


def test_a_longer_clip_is_not_taken_on_no_evidence(load):
    files = {"a.cir": arm(blended=False), "one.ani": arm_clip(), "two.ani": arm_clip(extra=3)}
    assert clips(load("a.cir", files)) == ["one"]


def test_a_damaged_companion_is_an_error_only_if_it_is_surely_the_models(load):
    files = {
        "a.cir": arm(texture=b"a.bmp"),
        "b.cir": b"",
        "a_walk.ani": arm_clip(),
        "x.ani": b"",
        "x.tm": b"",
        "y.tm": tm(b"a.bmp"),
    }
    assert warnings(load("a.cir", files | {"z.ani": arm_clip()})) == ["COMPANION_SKIPPED"] * 2
    with pytest.raises(oldbones.InputError, match=r"a\.tm: error TRUNCATED"):
        load("a.cir", {"a.tm": tm(b"a.bmp")[:30]})
    with pytest.raises(oldbones.InputError, match=r"a_run\.ani: error TRUNCATED"):
        load("a.cir", {"a_run.ani": arm_clip()[:30]})


def test_the_texture_set_that_holds_the_names(load):
    files = {"a.cir": arm(texture=b"a.bmp"), "a.tm": tm(b"other.bmp"), "b.tm": tm(b"a.bmp", (1, 1, 1))}
    assert load("a.cir", files).images[0].rgba()[0, 0, 0] == 1
    assert "COMPANION_GUESSED" in warnings(load("a.cir", {"c.tm": tm(b"a.bmp", (2, 2, 2))}))
    scene = load("a.cir", {"a_new.tm": tm(b"a.bmp", (3, 3, 3))})
    assert (scene.images[0].rgba()[0, 0, 0], warnings(scene)) == (3, ["NO_CLIPS"])


def test_options_override_what_is_beside_the_model(load, tmp_path):
    files = {"a.cir": arm(texture=b"a.bmp"), "a_walk.ani": arm_clip(), "b.ani": arm_clip(9), "a.tm": tm(b"a.bmp")}
    load("a.cir", files | {"b.tm": tm(b"a.bmp", (7, 7, 7))})
    scene = oldbones.load(tmp_path / "a.cir", anim=tmp_path / "b.ani", textures=[tmp_path / "b.tm"])
    assert (clips(scene), scene.images[0].rgba()[0, 0, 0]) == (["b"], 7)
