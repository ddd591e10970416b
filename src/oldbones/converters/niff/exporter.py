"""A scene to NIFF, laid out as Nintendo's own files are: one file for each clip that is asked for."""

from pathlib import PurePath

from msgspec.structs import astuple, replace

from oldbones.converters.niff.exporting import advice, prepare
from oldbones.converters.niff.exporting.codes import CLIPS_LEFT_OUT, JUMPS_RAMPED, OBJS_ADDED
from oldbones.converters.niff.exporting.draft import Draft, identifier
from oldbones.converters.niff.exporting.materials import Look, add_mats, dressed
from oldbones.converters.niff.exporting.morphs import within_budget
from oldbones.converters.niff.exporting.motion import Motion, clear_of_gimbal_lock, measuring_step, sampled
from oldbones.converters.niff.exporting.objs import add_tree, limit_children
from oldbones.converters.niff.exporting.shapes import Shapes
from oldbones.converters.niff.exporting.staging import add_staging, report_lights
from oldbones.converters.options import Options
from oldbones.converters.registry import Export
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import FEATURE_DROPPED, NOTHING_TO_CONVERT, RENAMED
from oldbones.files import Outputs, legal_file_name, unique_names
from oldbones.formats.niff.container import VERSION_1_0, VERSION_2_0, Niff, write_niff
from oldbones.rigging.fold import fold_correctives
from oldbones.rigging.measure import Deviation, deviation, report_deviation
from oldbones.rigging.moments import REST
from oldbones.scene import Clip, Mesh, Scene


def export_scene(scene: Scene, export: Export) -> Outputs:
    options, report = export.options, export.report
    if not scene.nodes:
        raise InputError(NOTHING_TO_CONVERT("the model has no nodes", file=report.file))
    truth = _prepared(replace(scene, clips=_chosen_clips(scene, options.clip, report)), export)
    _report_what_is_lost(truth, report)
    result, motions = _as_played(truth, options, report)
    report_deviation(_loss(truth, result), report)

    meshes, looks = dressed(result, options.niff_version == "2.0", report)
    names = _file_names(export.name, truth.clips, options.clip)
    outputs, largest = {}, 0.0
    for name, motion, clip in zip(names, motions, result.clips, strict=True):
        niff = _document(replace(result, clips=[clip]), meshes, looks, motion, options)
        outputs[name], largest = write_niff(niff), max(largest, advice.reach(niff))
    advice.advise(names[0], niff, largest, truth, options.scale, report)
    return outputs


def _chosen_clips(scene: Scene, wanted: str | None, report: Report) -> list[Clip]:
    """A model without clips gets one that holds its rest pose."""
    if wanted is not None and wanted != "all":
        return [scene.clip(wanted)]
    if wanted is None and len(scene.clips) > 1:
        first, *others = (clip.name for clip in scene.clips)
        message = f"a NIFF holds one clip, here {first!r}; --clip NAME picks another, and --clip all writes a file for"
        report.add(CLIPS_LEFT_OUT(f"{message} each. Left out: {', '.join(others)}"))
    return scene.clips[: None if wanted else 1] or [REST]


def _file_names(name: str, clips: list[Clip], wanted: str | None) -> list[str]:
    if wanted != "all" or clips[0] is REST:
        return [name]
    stem, suffix = PurePath(name).stem, PurePath(name).suffix
    stems = (legal_file_name(f"{stem}_{clip.name.removeprefix(f'{stem}_')}") for clip in clips)
    return [unique + suffix for unique in unique_names(stems)]


def _prepared(scene: Scene, export: Export) -> Scene:
    """Reshape the scene without moving a vertex. An original's nodes keep their frames, so that its clips fit."""
    if export.original is None:
        scene = prepare.without_unit_scales(fold_correctives(scene))
    if export.options.niff_version == "1.0":
        scene = prepare.as_rigid_parts(scene, scene.clips[0])
    return prepare.without_mirrored_shapes(scene, scene.clips[0])


def _as_played(truth: Scene, options: Options, report: Report) -> tuple[Scene, list[Motion]]:
    """Make every approximation of shape and motion. The result's clips are what a player will show."""
    scene = truth
    if options.skin == "cluster":
        from oldbones.rigging.refit import limit_influences

        scene = limit_influences(scene, 1)
    scene, motions = clear_of_gimbal_lock(scene, [sampled(scene, clip) for clip in scene.clips])
    if pivots := len(scene.nodes) - len(truth.nodes):
        report.add(OBJS_ADDED(f"nodes whose angles would stray between frames got a parent named NAME_pivot: {pivots}"))
    scene = within_budget(scene, motions, report)
    return replace(scene, clips=[motion.played() for motion in motions]), motions


def _loss(truth: Scene, result: Scene) -> Deviation:
    """Measure each file by itself. All at once, the moments would be thinned out and miss the worst."""
    each = [
        deviation(replace(truth, clips=[true]), replace(result, clips=[played]), measuring_step(true))
        for true, played in zip(truth.clips, result.clips, strict=True)
    ]
    largest, means, largest_degrees, mean_degrees = zip(*map(astuple, each), strict=True)
    return Deviation(max(largest), sum(means) / len(each), max(largest_degrees), sum(mean_degrees) / len(each))


def _report_what_is_lost(scene: Scene, report: Report) -> None:
    report_lights(scene, report)
    extras = [scene.extras, *(node.extras for node in scene.nodes), *(material.extras for material in scene.materials)]
    if count := sum(map(bool, extras)):
        report.add(FEATURE_DROPPED(f"records lose their extras, such as a NIFF's collision data or LOD: {count}"))
    if count := sum(len(clip.materials) for clip in scene.clips):
        report.add(FEATURE_DROPPED(f"curves that animate a material's colour or texture were left out: {count}"))
    all_curves = (curves for c in scene.clips for curves in (c.translations, c.rotations, c.scales, c.morph_weights))
    held = (curve for curves in all_curves if curves.held.any() for curve in curves if curve.held)
    if count := sum(bool((curve.values != curve.values[0]).any()) for curve in held):
        report.add(JUMPS_RAMPED(f"held curves now jump during the 1/60 s before each key's frame: {count}"))
    names = [node.name for node in scene.nodes] + [material.name for material in scene.materials]
    if changed := [name for name in names if identifier(name) != name]:
        report.add(RENAMED(f"names such as {changed[0]!r} were cut down to letters, digits and _", count=len(changed)))


def _document(scene: Scene, meshes: list[Mesh], looks: list[Look], motion: Motion, options: Options) -> Niff:
    draft = Draft(VERSION_2_0 if options.niff_version == "2.0" else VERSION_1_0)
    draft.niff.scene.scene_name_index = draft.name(scene.name, "scene")
    root, objs = add_tree(draft, scene, motion)
    add_mats(draft, looks)
    shapes = Shapes(draft, scene, motion, objs, clusters=options.skin == "cluster")
    shapes.add(meshes, looks, root)
    add_staging(draft, scene, objs, shapes.first_pose, scene.pose(0))
    limit_children(draft)
    return draft.niff
