"""Building a ScummVM mod that replaces one of the game's characters.

The engine reads meshes and clips only from archives, so the mod holds whole archives, rebuilt, at the game's own paths.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from oldbones.api.game import load_variant
from oldbones.api.models import load_scene
from oldbones.api.skeleton import onto_skeleton
from oldbones.converters.options import Options
from oldbones.converters.registry import Export, Original
from oldbones.converters.tlj.exporter import Character, build_character
from oldbones.converters.tlj.game.archive import Member, rebuilt_archive
from oldbones.converters.tlj.game.catalogue import Catalogue
from oldbones.converters.tlj.game.codes import FACE_GONE
from oldbones.converters.tlj.game.install import is_install, read_catalogue
from oldbones.converters.tlj.game.mod_targets import Target, choose_target, clip_members
from oldbones.converters.tlj.game.mod_textures import Wardrobe
from oldbones.converters.tlj.game.mods import Mods
from oldbones.converters.tlj.importing.codes import TRACK_MISSING
from oldbones.diagnostics import InputError, OutputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, OUTPUT_EXISTS, UNKNOWN_FORMAT
from oldbones.files import Chunks, Input, Source, StrPath, write_files
from oldbones.formats.tlj import ani, cir
from oldbones.formats.tlj.words import ENCODING
from oldbones.scene import Scene
from oldbones.scene.resize import resized
from oldbones.scene.validate import validate

_FACE_MATERIALS = (b"face", b"faceEmma")


def mod(
    game: StrPath,
    character: str,
    model: Input | Scene,
    output: StrPath,
    *,
    variant: str | None = None,
    clips: Sequence[str] | Mapping[str, str] = (),
    **options: Any,
) -> Report:
    """Write a mod into the folder `output`, or add to the one that is there. The game's own files are only read.

    `model` replaces the mesh of `character`, or of its `variant`, and that mesh's low-detail twin. The game's clips
    are kept, but for those in `clips`: each is replaced by the model's clip of that name, or of the name that it maps
    to. Other keywords are those of `convert`, such as `retarget`, `map` and `strict`. `force` is needed only to
    replace what this mod has already replaced.
    """
    names = [clips] if isinstance(clips, str) else clips
    new_clips = dict(names) if isinstance(names, Mapping) else {name: name for name in names}
    if "like" in options or (new_clips and options.get("retarget")):
        raise UsageError(BAD_USAGE("a mod is always like the game's mesh, and --retarget cannot bring clips along"))
    chosen = Options.of(**options | {"like": b"", "write_clips": bool(new_clips)})  # the original is passed apart
    if not is_install(Path(game)):
        raise InputError(UNKNOWN_FORMAT("this is not the game's folder, which holds x.xarc", file=str(game)))
    report = Report(str(game))
    mods = Mods(Path(game), Path(output), chosen.encoding or ENCODING, report)
    catalogue = read_catalogue(Path(game), chosen.encoding, mods.winners())
    for problem in catalogue.report.errors:
        if not Path(problem.file).is_relative_to(game) or Path(problem.file).is_relative_to(mods.home):
            raise InputError(problem)  # the game reads this file, and we could not keep what is in it
        report.add(replace(problem, severity="warning"))
    target = choose_target(catalogue, character, variant, mods.pristine, report)
    for mesh in target.meshes:
        mods.rivals_for(mesh.place)  # refuse a shadowed mod before the slow part
    scene = _model_scene(model, list(new_clips.values()), chosen)
    report.include(scene.report)
    report.file = scene.report.file or scene.name

    built = _fit(scene, _original(target, mods, chosen), chosen, report)
    wardrobe = Wardrobe(catalogue, target, mods, report)
    members = dict.fromkeys(target.meshes, b"".join(cir.write_cir(wardrobe.dress(built.model, built.pictures))))
    members |= _clip_files(catalogue, target, dict(zip(new_clips, (c for _, c in built.clips), strict=True)), mods)
    if not chosen.force:
        _require_unreplaced(members, mods)
    _write(members | wardrobe.rebuilt_sets(), dict(wardrobe.zips()), mods, chosen)
    return report


def _model_scene(model: Input | Scene, clips: list[str], options: Options) -> Scene:
    if isinstance(model, Scene):
        validate(model)
    scene = resized(model if isinstance(model, Scene) else load_scene(model, options), options.scale)
    return replace(scene, clips=list(map(scene.clip, clips))) if clips else scene


def _original(target: Target, mods: Mods, options: Options) -> Original:
    """Fit to the mesh that `convert` exported, unless another mod has given the character a different skeleton."""
    shipped, current = mods.pristine(target.variant.mesh), target.variant.mesh.read()
    source = shipped if _joint_tree(shipped) == _joint_tree(current) else current
    return Original(source, load_variant(target.figure, target.variant, Options(encoding=options.encoding), source))


def _joint_tree(source: Source) -> list[list[int]]:
    return [joint.children for joint in cir.read_cir(source).joints]


@np.errstate(all="ignore")  # absurd numbers in a file end in a diagnostic, not in numpy's warnings
def _fit(scene: Scene, original: Original, options: Options, report: Report) -> Character:
    fitted = onto_skeleton(scene, original.scene, options, report)
    built = build_character(fitted, Export(original.source.name, options, report, original))
    if _can_speak(cir.read_cir(original.source)) and not _can_speak(built.model):
        report.add(FACE_GONE("no material is named `face`, so the mouth will not move when the character speaks"))
    return built


def _can_speak(model: cir.Cir) -> bool:
    return any(material.name.partition(b"\0")[0] in _FACE_MATERIALS for material in model.materials)


def _clip_files(game: Catalogue, target: Target, clips: dict[str, ani.Ani], mods: Mods) -> dict[Member, bytes]:
    files = {}
    for name, clip in clips.items():
        for member in clip_members(game, target, name, mods.pristine, mods.report):
            tracks = len(ani.read_ani(member.read()).tracks)
            joint_counts = {len(_joint_tree(variant.mesh.read())) for variant in target.figure.variants}
            if any(len(clip.tracks) < count <= tracks for count in joint_counts):
                message = (
                    f"{name!r} also moves a variant with more joints, which the new clip would leave without tracks"
                )
                raise InputError(TRACK_MISSING(message, file=str(member)))
            files[member] = b"".join(ani.write_ani(clip))
    return files


def _require_unreplaced(members: dict[Member, bytes], mods: Mods) -> None:
    for member in members:
        if mods.has_replaced(member):
            message = f"this mod has its own {member.name} already; use --force to replace that"
            raise OutputError(OUTPUT_EXISTS(message, file=str(member.archive)))


def _write(members: dict[Member, bytes], zips: dict[str, bytes], mods: Mods, options: Options) -> None:
    files: dict[Path, Chunks] = {mods.output_for(name): [content] for name, content in zips.items()}
    for place, archive in {member.place: member.archive for member in members}.items():
        files[mods.output_for(place)] = rebuilt_archive(
            archive, {m: data for m, data in members.items() if m.place == place}
        )
    if options.strict:
        mods.report.require_exact()
    write_files(files, mods.report, force=True)  # each file that is there has been carried over into its successor
