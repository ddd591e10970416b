"""Putting a model on another's skeleton, as `--like` and `--retarget` ask."""

from pathlib import Path

from oldbones.converters.options import Options
from oldbones.diagnostics import InputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, NOTHING_TO_CONVERT
from oldbones.files import open_source, write_files
from oldbones.rigging.like.tidying import with_original_names, without_start_up_cube
from oldbones.rigging.like.transfer import onto_original
from oldbones.scene import Scene


def onto_skeleton(scene: Scene, original: Scene, options: Options, report: Report) -> Scene:
    """Return the model's meshes on the original's nodes, with the original's clips unless its own are asked for."""
    if not scene.meshes:
        raise InputError(NOTHING_TO_CONVERT("the model has no triangles to put on a skeleton", file=report.file))
    scene = with_original_names(without_start_up_cube(scene, report), original, report)
    if not options.retarget:
        return onto_original(scene, original, report, own_clips=options.write_clips)
    if options.write_clips:
        raise UsageError(BAD_USAGE("--write-clips cannot go with --retarget, which fits the mesh and not its clips"))
    return _retargeted(scene, original, None if options.map is None else Path(options.map), report)


def _retargeted(scene: Scene, original: Scene, map_path: Path | None, report: Report) -> Scene:
    """A new map file is written even if the match is too poor to use, since that is when it needs editing."""
    from oldbones.rigging.retarget import PoorMatch, retarget

    def write_map(text: str) -> None:
        if text and map_path and given is None:
            write_files({map_path: [text.encode()]}, report)

    given = open_source(map_path, report) if map_path and map_path.exists() else None
    try:
        result, text = retarget(scene, original, given, report)
    except PoorMatch as poor:
        write_map(poor.mapping)
        raise
    write_map(text)
    return result
