"""`render` as a user meets it: files, options and messages."""

import json

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageSequence

import oldbones
from oldbones.rendering import sheet
from oldbones.scene import Clip, Material, Scene
from oldbones.scene.opening import opening_clip

from support.props import card, cards, overgrown, worm

BACKDROP = (0x2A, 0x2F, 0x3A)


@pytest.fixture
def model(tmp_path):
    oldbones.save(worm(), tmp_path / "worm.glb")
    return tmp_path / "worm.glb"


def frames_of(path):
    with Image.open(path) as picture:
        frames = [
            (np.array(f.convert("RGBA"), int), f.info.get("duration", 0)) for f in ImageSequence.Iterator(picture)
        ]
    return np.array([frame for frame, _ in frames]), sum(ms for _, ms in frames)


def codes(report):
    return [diagnostic.code for diagnostic in report.diagnostics]


def test_a_png_is_written_once_unless_forced_and_is_the_same_each_time(cli, model, tmp_path):
    picture = tmp_path / "Wörm 1.PNG"
    done = cli("render", model, "-o", picture)
    assert (done.status, done.out.strip(), done.err) == (0, str(picture), "")
    (frame,), _ = frames_of(picture)
    assert frame.shape == (512, 512, 4) and tuple(frame[0, 0, :3]) == BACKDROP != tuple(frame[256, 256, :3])
    first = picture.read_bytes()
    assert "OUTPUT_EXISTS" in cli("render", model, "-o", picture).err
    assert json.loads(cli("render", model, "-o", picture, "-f", "--json").out)["outputs"] == [str(picture)]
    assert picture.read_bytes() == first


@pytest.mark.parametrize(
    "option",
    [
        ("--clip", "HOP"),
        ("--time", "0.5"),
        ("--view", "top"),
        ("--view=-45,20",),
        ("--skeleton",),
        ("--background", "white"),
    ],
)
def test_each_option_changes_the_picture(cli, model, tmp_path, option):
    for name, extra in (("a.png", ()), ("b.png", option)):
        assert cli("render", model, "-o", tmp_path / name, "--size", "96x64", *extra).status == 0
    a, b = frames_of(tmp_path / "a.png")[0], frames_of(tmp_path / "b.png")[0]
    assert a.shape == b.shape == (1, 64, 96, 4) and (a != b).any()


@pytest.mark.parametrize(
    "option",
    [
        ("--size", "0"),
        ("--size", "9000"),
        ("--size", "big"),
        ("--size", "20.5"),
        ("--view", "up"),
        ("--view", "nan,0"),
        ("--fps", "0"),
        ("--background", "plaid"),
        ("--time", "-1"),
    ],
)
def test_a_senseless_option_is_named(cli, model, tmp_path, option):
    done = cli("render", model, "-o", tmp_path / "a.png", *option)
    assert done.status == 2 and option[0] in done.err and not (tmp_path / "a.png").exists()


def test_a_wrong_extension_or_clip_is_refused(cli, model, tmp_path):
    assert ".png, .gif, .webp" in cli("render", model, "-o", tmp_path / "a.jpg").err
    assert "the clips are: bend, hop" in cli("render", model, "-o", tmp_path / "a.png", "--clip", "fly").err


@pytest.mark.parametrize("name", ["a.gif", "a.webp"])
@pytest.mark.parametrize("background", ["#2a2f3a", "transparent"])
def test_an_animation_lasts_as_long_as_its_clip_and_shows_its_stills(tmp_path, name, background):
    options = {"clip": "hop", "size": 96, "background": background}
    oldbones.render(worm(), tmp_path / name, fps=12, **options)
    oldbones.render(worm(), tmp_path / "still.png", time=0.25, **options)
    (frames, milliseconds), ((still,), _) = frames_of(tmp_path / name), frames_of(tmp_path / "still.png")
    assert (len(frames), milliseconds) == (12, 1000)
    assert np.abs(frames[3, ..., 3] - still[..., 3]).max() <= 128  # nothing is left of the frames before
    brightness = (frames[3] - still) @ [0.299, 0.587, 0.114, 0]  # WebP keeps hue at half the resolution
    assert np.abs(brightness)[still[..., 3] == 255].mean() < 4
    with Image.open(tmp_path / name) as picture:
        assert picture.info["loop"] == 0


def test_a_gif_has_one_palette_with_the_exact_backdrop(tmp_path):
    oldbones.render(worm(), tmp_path / "a.gif", size=128, fps=10)
    frames, _ = frames_of(tmp_path / "a.gif")
    assert len(np.unique(frames.reshape(-1, 4) @ 256 ** np.arange(4))) <= 256
    assert (frames[:, 0, 0, :3] == BACKDROP).all()


def test_a_moment_or_a_model_without_clips_gives_one_frame(tmp_path):
    assert oldbones.render(worm(), tmp_path / "a.gif", size=32, time=0.5).figures["frames"] == 1
    assert codes(oldbones.render(cards([card()], [Material("m")]), tmp_path / "b.webp", size=32)) == ["NOT_ANIMATED"]
    assert len(frames_of(tmp_path / "a.gif")[0]) == len(frames_of(tmp_path / "b.webp")[0]) == 1


def test_a_long_clip_keeps_its_length_with_fewer_frames(tmp_path, monkeypatch):
    monkeypatch.setattr("oldbones.rendering.pictures._MOST_FRAMES", 5)
    report = oldbones.render(worm(), tmp_path / "a.gif", size=32, clip="hop")
    assert codes(report) == ["FRAMES_REDUCED"] and report.figures["frames"] == 5
    assert frames_of(tmp_path / "a.gif")[1] == 1000


def test_a_scene_that_overflows_is_refused(tmp_path):
    with pytest.raises(oldbones.InputError, match="LIMIT_EXCEEDED"):
        oldbones.render(overgrown(), tmp_path / "a.png", skeleton=True)


def test_an_empty_picture_is_pointed_out(tmp_path):
    assert codes(oldbones.render(Scene("void"), tmp_path / "a.png", skeleton=True)) == ["NOTHING_TO_SEE"]
    assert codes(oldbones.render(replace(worm(), meshes=[]), tmp_path / "b.png")) == []
    with pytest.raises(oldbones.LossError):
        oldbones.render(cards([card()], [Material("m")]), tmp_path / "c.png", view="back", strict=True)


def test_the_plainest_idle_clip_opens():
    def opening(*names):
        return opening_clip(Scene("s", clips=[Clip(name, 0 if name == "pose" else 1) for name in names])).name

    assert opening("run", "Jump_Idle", "Idle") == "Idle"
    assert opening("pose", "run", "walk") == "run"
    assert opening("pose") == "pose"


@pytest.mark.parametrize("fonts", [sheet._SYSTEM_FONTS, ()])
def test_a_folder_gives_a_labelled_sheet_that_survives_a_bad_file(cli, tmp_path, monkeypatch, fonts):
    monkeypatch.setattr(sheet, "_SYSTEM_FONTS", fonts)
    for name, colour in (("a Åse", (1, 0, 0, 1)), ("c" * 90, (0, 1, 0, 1))):
        oldbones.save(cards([card()], [Material("m", colour, unlit=True)]), tmp_path / "in" / f"{name}.glb")
    (tmp_path / "in" / "b.glb").write_bytes(b"glTF\2\0\0\0")
    done = cli("render", tmp_path / "in", "-o", tmp_path / "sheet.png", "--size", "100", "--view", "front")
    assert done.status == 1 and "b.glb: error" in done.err
    (frame,), _ = frames_of(tmp_path / "sheet.png")
    assert frame.shape == (120, 300, 4)
    assert frame[30, [50, 150, 250], :3].tolist() == [[255, 0, 0], list(BACKDROP), [0, 255, 0]]
    for label in np.split(frame[100:, :, 0] > 128, 3, axis=1):
        assert label.any() and not label[:, [0, -1]].any()


def test_a_sheet_is_the_same_from_several_processes(model, tmp_path):
    oldbones.save(cards([card()], [Material("m")]), tmp_path / "card.glb")
    for jobs in (1, 2):
        oldbones.render(tmp_path, tmp_path / f"{jobs}.png", size=48, clip="hop", jobs=jobs)
    assert (tmp_path / "1.png").read_bytes() == (tmp_path / "2.png").read_bytes()


def test_a_folder_without_models_is_an_error(cli, tmp_path):
    done = cli("render", tmp_path, "-o", tmp_path / "sheet.png")
    assert done.status == 1 and "NOTHING_TO_CONVERT" in done.err


@pytest.mark.parametrize("folder", ["tlj", "niff", "gltf/asset-generator"])
def test_every_reference_model_can_be_drawn(corpus, tmp_path, folder):
    report = oldbones.render(corpus / folder, tmp_path / "sheet.png", size=48)
    assert report.errors == [] and len(report.inputs) > 10
