"""One variant of the catalogue as a scene. Only here are meshes, textures and clips read, and the guesses settled."""

from collections.abc import Iterable
from contextlib import suppress

from oldbones.converters.options import Options
from oldbones.converters.tlj.faults import read_character
from oldbones.converters.tlj.game.archive import Member
from oldbones.converters.tlj.game.catalogue import Figure, Variant
from oldbones.converters.tlj.game.codes import CLIP_UNREADABLE, CLIPS_OF_OTHER_MESH, OUTFIT_GUESSED
from oldbones.converters.tlj.importer import assembled_scene
from oldbones.converters.tlj.importing.ani import ClipFile
from oldbones.converters.tlj.importing.clip_fit import LIKE, bone_misfit, mesh_bones
from oldbones.converters.tlj.importing.textures import TextureSets, texture_key
from oldbones.diagnostics import InputError, Report
from oldbones.files import Source, open_source
from oldbones.formats.identify import identify
from oldbones.formats.tlj.cir import Cir, read_cir
from oldbones.scene import Scene


def variant_scene(figure: Figure, variant: Variant, source: Source, options: Options, report: Report) -> Scene:
    """`source` is the variant's mesh. `options.textures` and `options.anim` replace what the trees give."""
    for remark in figure.remarks:
        report.add(remark)
    if identify(source) == "biff":
        from oldbones.converters.tlj.prop_importer import Prop, prop_scene

        prop = Prop(source)
        return prop_scene(figure.name, prop, _textures(variant, prop.texture_names, options, report), options, report)
    cir = read_character(source)
    textures = _textures(variant, [material.texture_name for material in cir.materials], options, report)
    if options.anim is None:
        clips = fitting_clips(figure, variant, cir, report)
    else:
        given = [ClipFile.read(ani.stem, ani) for ani in (open_source(path, report) for path in options.anim)]
        clips = _covering(given, len(cir.joints), report)
    return assembled_scene(figure.name, source, cir, clips, textures, options, report)


def _textures(variant: Variant, names: list[bytes], options: Options, report: Report) -> TextureSets:
    if options.textures is not None:
        return TextureSets(open_source(given, report) for given in options.textures)
    member = texture_set_of(variant, names, report) if any(names) else None
    return TextureSets([member.read(report)] if member else [])


def texture_set_of(variant: Variant, names: Iterable[bytes], report: Report) -> Member | None:
    """Return the TM that the trees state, or else the likeliest of those that hold the most of the mesh's names."""
    if not variant.guessed:
        return variant.textures[0] if variant.textures else None
    wanted, best, most = {texture_key(name) for name in names} - {b""}, None, 0
    for member in variant.textures:
        with suppress(InputError):  # a damaged set is no candidate
            if most < len(wanted) and (held := len(wanted & TextureSets([member.read(report)]).entries.keys())) > most:
                best, most = member, held
    if best is not None:
        message = f"nothing says which textures it wears; took {best.name}, which holds {most} of its {len(wanted)}"
        report.add(OUTFIT_GUESSED(message))
    return best


def fitting_clips(figure: Figure, variant: Variant, cir: Cir, report: Report) -> list[ClipFile]:
    """Return the clips with a track for every joint, but for those that are evidently another mesh's."""
    files, own, joint_count = {}, set(variant.own_clips), len(cir.joints)
    for clip in figure.clips:
        try:
            files[clip.file] = ClipFile.read(clip.name, clip.file.read(report))
        except InputError as error:
            message = f"clip {clip.name!r} was left out: {error.diagnostic.message}"
            report.add(
                CLIP_UNREADABLE(
                    message, file=str(clip.file), path=error.diagnostic.path, offset=error.diagnostic.offset
                )
            )
    if figure.kind == "unnamed":
        return _guessed_clips(cir, files.values(), report)
    doubtful = {member for member, file in files.items() if len(file.ani.tracks) > joint_count and member not in own}
    others = _other_joint_counts(figure, variant) if doubtful else set()
    foreign = {member for member in doubtful if len(files[member].ani.tracks) in others}
    if foreign:
        report.add(
            CLIPS_OF_OTHER_MESH("a clip fits a mesh with more joints exactly, and was left to it", count=len(foreign))
        )
    return _covering([file for member, file in files.items() if member not in foreign], joint_count, report)


def _guessed_clips(cir: Cir, files: Iterable[ClipFile], report: Report) -> list[ClipFile]:
    bones, count = mesh_bones(cir), len(cir.joints)
    clips = [f for f in files if len(f.ani.tracks) == count and f.covers(count) and not bone_misfit(bones, f) > LIKE]
    if clips:
        listed = ", ".join(clip.name for clip in clips)
        report.add(OUTFIT_GUESSED(f"nothing says which clips it plays; took those that fit its bones: {listed}"))
    return clips


def _covering(files: list[ClipFile], joint_count: int, report: Report) -> list[ClipFile]:
    fitting = [file for file in files if file.covers(joint_count)]
    if left_out := len(files) - len(fitting):
        report.add(
            CLIPS_OF_OTHER_MESH(f"a clip lacks tracks for its {joint_count} joints, and was left out", count=left_out)
        )
    return fitting


def _other_joint_counts(figure: Figure, variant: Variant) -> set[int]:
    """The game plays a mesh's clips on its low-detail twin too, so that mesh is no rival."""
    counts = set()
    for other in figure.variants:
        with suppress(InputError):
            if other.name not in (variant.name, variant.twin_of):
                counts.add(len(read_cir(other.mesh.read()).joints))
    return counts
