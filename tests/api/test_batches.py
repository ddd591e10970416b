import json
import os
import signal
import subprocess
import sys

import pytest

import oldbones
from oldbones.api.workers import run_in_order

from support import installs as make
from support.props import worm


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def character(stem, size=1.0):
    texture = make.skins({"skin.bmp": (1, 2, 3)})
    return {f"{stem}.cir": make.body(size=size), f"{stem}_idle.ani": make.motion(), f"{stem}.tm": texture}


def visible(folder):
    return {name: content for name, content in make.files_under(folder).items() if name != ".oldbones-ledger"}


@pytest.fixture
def source(tmp_path):
    return put(tmp_path / "in", character("a") | character("sub/b") | {"notes.txt": b"x", "._a.cir": b"x"})


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_a_folder_keeps_its_structure_and_unrelated_files_are_counted(source, out, cli):
    put(source, {"oblivion.nif": b"Gamebryo File Format", "no extension": make.prop()})
    result = cli("convert", source, "-o", out)
    assert (result.status, list(visible(out))) == (0, ["a.glb", "no extension.glb", "sub/b.glb"])
    assert result.err.endswith("3 converted, 1 warned, 0 failed, 2 skipped as unrelated\n")
    assert sorted(result.out.splitlines()) == [str(out / name) for name in visible(out)]


def test_a_batch_goes_on_past_bad_files(source, out, cli):
    put(source, {"0.cir": make.body()[:60]})
    result = cli("convert", source, source.parent / "missing.cir", "-o", out, "--json")
    summary = json.loads(result.out)
    assert (result.status, summary["converted"], summary["failed"]) == (1, 2, 2)
    assert "0.cir: error TRUNCATED" in result.err


def test_equal_stems_get_distinct_names_whatever_the_order(tmp_path, source, out):
    oldbones.save(worm(), source / "A.gltf")
    put(tmp_path / "other", character("b"))
    inputs = [
        source / "a.cir",
        source / "A.gltf",
        source / "sub" / "b.cir",
        tmp_path / "other" / "b.cir",
        source / "a.cir",
    ]
    oldbones.convert_all(inputs, out)
    assert list(visible(out)) == ["A_gltf.glb", "a_cir.glb", "other/b.glb", "sub/b.glb"]
    assert oldbones.convert_all(inputs[::-1], out).up_to_date == 4


def test_without_an_output_files_go_beside_and_folders_into_a_new_one(tmp_path, source, cli):
    game = make.write_hero_game(tmp_path / "game")
    assert cli("convert", source / "*.cir", source / "sub", game / "4a" / "4a.xarc").status == 0
    written = [name for name in make.files_under(tmp_path) if name.endswith(".glb")]
    assert written == [
        "game/4a/4a-glb/characters/Guard.glb",
        "game/4a/4a-glb/characters/Åse in winter.glb",
        "in/a.glb",
        "in/sub-glb/b.glb",
    ]
    assert not (source / ".oldbones-ledger").exists()


def test_a_game_gives_every_variant_and_on_request_its_pictures(tmp_path, out):
    game = make.write_hero_game(tmp_path / "game")
    make.write_archive(game, "4b", [make.extra(0, "Guard"), make.extra(1, "../CON")], make.extra_files())
    make.write_archive(game, "4c", [], {"../stray.cir": make.body()})
    oldbones.convert_all(game, out)
    names = [".._CON", "Cat", "Guard (4a)", "Guard (4b)", "Åse - Coat", "Åse", "Åse_LO_RES"]
    models = [*(f"characters/{name}.glb" for name in names), "props/Crate.glb", "unnamed/4c/.._stray.glb"]
    assert list(visible(out)) == models
    oldbones.convert_all(game, out, pictures=True)
    assert {"pictures/4a/0b/pier.png", "pictures/4a/0b/skin/skin.png", "pictures/4a/skin/skin.png"} < set(visible(out))
    assert oldbones.convert_all(game, out, to="png").up_to_date == 7


def test_only_picks_by_name(tmp_path, out, cli):
    game = make.write_hero_game(tmp_path / "game")
    assert cli("convert", game, "-o", out, "--only", "c*t", "--only", "GUARD").status == 0
    assert list(visible(out)) == ["characters/Cat.glb", "characters/Guard.glb", "characters/Åse - Coat.glb"]
    assert cli("convert", game, "-o", tmp_path / "cat.glb", "--only", "cat").status == 0
    assert (tmp_path / "cat.glb").read_bytes() == visible(out)["characters/Cat.glb"]
    result = cli("convert", game, "-o", out, "--only", "dog")
    assert (result.status, "Åse, Guard, Cat, Crate" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-o", "x.glb"], 2),
        (["-o", "x.glb", "--to", "cir"], 2),
        (["--to", "fbx"], 2),
        (["-j", "0"], 2),
        (["--only", "?x"], 1),
    ],
)
def test_senseless_requests_write_nothing(source, cli, monkeypatch, arguments, status):
    monkeypatch.chdir(source)
    before = make.files_under(source.parent)
    assert cli("convert", ".", *arguments).status == status
    assert make.files_under(source.parent) == before


def test_one_file_goes_into_a_folder_by_to(source, out, cli):
    assert cli("convert", source / "a.cir", "-o", out, "--to", "GLTF").status == 0
    assert cli("convert", source / "a.tm", "-o", out).status == 0
    assert {"a.gltf", "skin.png"} < set(make.files_under(out))


def test_running_again_does_only_what_is_missing(source, out, monkeypatch):
    oldbones.convert_all(source, out)
    whole = visible(out)
    (out / "a.glb").unlink()
    summary = oldbones.convert_all(source, out)
    assert (summary.converted, summary.up_to_date, visible(out)) == (1, 1, whole)
    monkeypatch.setattr("oldbones.api.batch.run.run_job", None)
    assert (
        str(oldbones.convert_all(source, out))
        == "0 converted, 0 warned, 0 failed, 2 up to date, 1 skipped as unrelated"
    )


@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({"a.cir": make.body(size=2)}, {}),
        ({"a.tm": make.skins({"skin.bmp": (3, 2, 1)})}, {}),
        ({"a_walk.ani": make.motion()}, {}),
        ({}, {"scale": 2}),
    ],
)
def test_a_stale_output_is_made_again(source, out, tmp_path, change, options):
    oldbones.convert_all(source, out)
    before = visible(out)
    assert not oldbones.convert_all(put(source, change), out, **options).failed
    oldbones.convert_all(source, tmp_path / "fresh", **options)
    assert visible(out) == visible(tmp_path / "fresh") != before


def test_a_changed_archive_makes_its_characters_again(tmp_path, out):
    game = make.write_hero_game(tmp_path / "game")
    oldbones.convert_all(game, out)
    archive = game / "4a" / "4a.xarc"
    archive.write_bytes(make.xarc(make.members_of(archive) | {"run.ani": make.motion(turn=(0, 0.6, 0, 0.8))}))
    assert oldbones.convert_all(game, out).converted == 3


def test_an_output_whose_input_went_bad_is_not_passed_off_as_done(source, out, cli):
    oldbones.convert_all(source, out)
    put(source, {"a.cir": make.body()[:60]})
    for _ in range(2):
        result = cli("convert", source, "-o", out)
        assert (result.status, "OUTPUT_STALE" in result.err) == (1, True)


@pytest.mark.parametrize("name", ["a.glb", "A.GLB"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_file_that_is_not_our_untouched_output_needs_force(source, out, name, after_a_run):
    if after_a_run:
        oldbones.convert_all(source, out)
        (out / "a.glb").unlink()
    put(out, {name: b"precious"})
    assert (oldbones.convert_all(source, out).failed, visible(out)[name]) == (1, b"precious")
    assert oldbones.convert_all(source, out, force=True).converted == 2
    assert list(visible(out)) == ["a.glb", "sub/b.glb"]


def test_a_lost_or_damaged_ledger_only_costs_time(source, out):
    oldbones.convert_all(source, out)
    put(out, {".oldbones-ledger": b"\xc1 nonsense"})
    assert oldbones.convert_all(source, out).up_to_date == 2


@pytest.mark.parametrize("inside", ["out", "."])
def test_earlier_outputs_are_not_taken_for_inputs(source, inside):
    oldbones.convert_all(source, source / inside)
    before = visible(source)
    assert (oldbones.convert_all(source, source / inside).up_to_date, visible(source)) == (2, before)


def test_no_output_replaces_an_input_even_with_force(tmp_path):
    put(tmp_path, {"z.cir": make.body(), "a.tm": make.skins({"skin.bmp": (1, 2, 3)})})
    oldbones.save(worm(), tmp_path / "a.glb")
    before = make.files_under(tmp_path)
    summary = oldbones.convert_all([tmp_path / "a.glb", tmp_path / "z.cir"], to="cir", force=True)
    assert [error.code for report in summary.reports for error in report.errors] == ["OUTPUT_IS_INPUT"] * 2
    assert make.files_under(tmp_path) == before


def test_companions_of_different_outputs_never_collide_and_old_ones_go(tmp_path, out):
    first, second = worm(), worm()
    first.clips[0].name = "b_hop"
    oldbones.save(first, tmp_path / "in" / "a.glb")
    oldbones.save(second, tmp_path / "in" / "a_b.glb")
    assert not oldbones.convert_all(tmp_path / "in", out, to="cir").failed
    assert {"a.cir", "a_b_hop.ani", "a_b/a_b.cir", "a_b/a_b_hop.ani"} < set(visible(out))
    oldbones.save(second, tmp_path / "in" / "a.glb", force=True, clip="bend")
    assert not oldbones.convert_all(tmp_path / "in", out, to="cir").failed
    assert "a_hop.ani" not in visible(out)


def test_several_processes_give_the_same_files_as_one(tmp_path):
    game = make.write_hero_game(tmp_path / "game")
    put(game, {f"{level:02x}/xarc/sound.iss": b"" for level in range(10)})
    for jobs in (1, 2):
        assert oldbones.convert_all(game, tmp_path / str(jobs), jobs=jobs).converted == 6
    assert visible(tmp_path / "1") == visible(tmp_path / "2")


def test_a_worker_that_dies_or_raises_fails_only_its_task():
    results = list(run_in_order(eval, ["1", "__import__('os')._exit(3)", "1 / 0", "4"], 2))
    assert [getattr(result, "diagnostic", None) and result.diagnostic.code for result in results[1:3]] == [
        "INTERNAL_FAULT"
    ] * 2
    assert results[::3] == [1, 4]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process group")
def test_ctrl_c_stops_cleanly_and_the_next_run_finishes(tmp_path, out):
    make.write_archive(tmp_path / "game", "01", [make.extra(n, f"Guard {n}") for n in range(300)], make.extra_files())
    command = [sys.executable, "-u", "-m", "oldbones", "convert", tmp_path / "game", "-o", out, "-j", "2"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        _, messages = run.communicate()
    assert (run.returncode, "are left" in messages, "Traceback" in messages) == (130, True, False)
    assert all(name.endswith(".glb") for name in visible(out))
    summary = oldbones.convert_all(tmp_path / "game", out)
    assert summary.up_to_date and summary.converted == 300 - summary.up_to_date


def test_a_terminal_gets_a_progress_bar(source, out, cli, monkeypatch):
    assert "2/2" not in cli("convert", source, "-o", out).err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "2/2" in cli("convert", source, "-o", out).err


def test_one_file_loads_no_batch_machinery(source):
    script = "import sys; from oldbones.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script, "convert", source / "a.cir"], capture_output=True, text=True)
    assert (source / "a.glb").exists()
    assert not {"multiprocessing", "rich", "oldbones.api.batch.run", "oldbones.converters.tlj.game"} & set(
        done.stdout.split()
    )


def test_another_model_of_the_same_name_does_not_replace_an_output(source, out, tmp_path):
    oldbones.convert_all(source, out)
    before = visible(out)
    assert oldbones.convert_all(put(tmp_path / "other", character("a", size=2)), out).failed == 1
    assert visible(out) == before


def test_the_output_may_lie_in_the_install(tmp_path):
    game = make.write_hero_game(tmp_path / "game")
    for scale in (1, 2):
        assert str(oldbones.convert_all(game, game / "out", scale=scale)) == "6 converted, 0 warned, 0 failed"


def test_a_mesh_that_is_named_but_missing_fails_a_strict_batch(tmp_path, out):
    game = make.write_hero_game(tmp_path / "game")
    make.write_archive(game, "4b", [make.extra(0, "Ghost")])
    assert [oldbones.convert_all(game, out, strict=strict).failed for strict in (False, True)] == [0, 1]


def test_beside_the_bar_only_the_output_folder_is_given(source, out, cli, monkeypatch):
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    assert cli("convert", source, "-o", out).out == f"{out}\n"


def test_clips_that_another_export_left_are_pointed_out(source, out, cli):
    put(out, {"a_old.ani": make.motion(joints=4)})
    assert cli("convert", source, "-o", out, "--to", "cir", "--only", "a", "--strict").status == 1
    assert list(visible(out)) == ["a_old.ani"]
    done = cli("convert", source, "-o", out, "--to", "cir")
    assert (done.status, done.err.count("STALE_CLIPS"), "a_old.ani" in done.err) == (0, 1, True)


def test_a_clip_that_is_given_as_an_input_and_not_used_is_counted(source, out):
    put(source, {"stray.ani": make.motion(joints=1)})
    assert oldbones.convert_all([source / name for name in ("a.cir", "a_idle.ani", "stray.ani")], out).skipped == 1


def test_convert_sends_a_folder_to_convert_all(source, out):
    with pytest.raises(oldbones.UsageError, match="convert_all"):
        oldbones.convert(source, out)


def test_only_takes_a_characters_textures_whatever_they_are_called(tmp_path, out):
    oldbones.convert_all(make.write_hero_game(tmp_path / "game"), out, only="Guard", pictures=True)
    assert list(visible(out)) == ["characters/Guard.glb", "pictures/4a/skin/skin.png"]


def test_an_archive_in_a_folder_of_its_name_needs_no_second_one(tmp_path, out):
    oldbones.convert_all(make.write_hero_game(tmp_path / "game") / "4a", out, only="Cat")
    assert list(visible(out)) == ["0b/characters/Cat.glb"]


def test_an_unwritable_output_folder_is_reported_once(source, cli):
    done = cli("convert", source, "-o", source / "notes.txt" / "out")
    assert (done.status, done.err.count("UNWRITABLE"), "with -o" in done.err) == (1, 1, True)
