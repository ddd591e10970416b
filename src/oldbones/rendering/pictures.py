"""`render`: a model, or a folder of them, as a picture file."""

from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from oldbones.converters.options import Options
from oldbones.diagnostics import Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.files import Input, StrPath, write_files
from oldbones.rendering.codes import FRAMES_REDUCED, NOT_ANIMATED, NOTHING_TO_SEE
from oldbones.rendering.encoding import ENCODERS, Film, is_backdrop, png
from oldbones.rendering.shot import Shot
from oldbones.rendering.stage import Stage
from oldbones.rendering.subjects import collection_of, scene_of
from oldbones.scene import Scene
from oldbones.scene.opening import opening_clip

_CELL_SIZE = (224, 224)
_MOST_FRAMES = 500
_MOST_PIXELS = 1 << 27  # of all frames, which the encoders need at once


@np.errstate(all="ignore")
def render(source: Input | Scene, picture: StrPath, *, jobs: int | None = 1, **options: Any) -> Report:
    """Draw a model as a `.png`, or one of its clips as an animated `.gif` or `.webp`.

    Keywords are `size`, `view`, `skeleton`, `background` and `fps`, and those of `load` and `save`. With `time`, any
    format holds that one moment. A folder, an archive or a game gives a contact sheet, drawn by `jobs` processes, or
    with None by as many as are useful. Models on it that cannot be read are among the report's errors.
    """
    path = Path(picture)
    if (encode := ENCODERS.get(path.suffix.lower())) is None:
        raise UsageError(BAD_USAGE(f"the picture's name must end in one of {', '.join(ENCODERS)}", file=str(path)))
    animated, sized = encode is not png and "time" not in options, "size" in options
    shot, chosen, report = Shot.taken_from(options), Options.of(**options), Report()
    if found := collection_of(source, chosen):
        from oldbones.rendering.sheet import contact_sheet

        report.include(found.report)
        cell = shot if sized else replace(shot, size=_CELL_SIZE)
        film = Film([contact_sheet(found.models, cell, chosen, report, jobs)])
    else:
        film = _shoot(scene_of(source, chosen), shot, chosen, report, animated=animated)
    if chosen.strict:
        report.require_exact()
    report.figures["frames"] = len(film.frames)
    write_files({path: [encode(film)]}, report, force=chosen.force)
    return report


def _shoot(scene: Scene, shot: Shot, options: Options, report: Report, *, animated: bool) -> Film:
    report.file = scene.report.file
    report.include(scene.report)
    stage = Stage(scene, opening_clip(scene, options.clip), shot)
    film = _whole_clip(stage, report) if animated else Film([stage.frame(options.time)])
    if all(is_backdrop(frame, frame).all() for frame in film.frames):
        report.add(NOTHING_TO_SEE("nothing shows; another --view may help"))
    return film


def _whole_clip(stage: Stage, report: Report) -> Film:
    """The last moment is left out, since a loop is then at its first again."""
    seconds = stage.clip.duration if stage.clip else 0.0
    wanted = max(round(seconds * stage.shot.fps), 2 if seconds else 1)
    count = min(wanted, _MOST_FRAMES, _MOST_PIXELS // (stage.shot.size[0] * stage.shot.size[1]))
    if count < wanted:
        report.add(FRAMES_REDUCED(f"{count} frames stand for {wanted:,}, at {count / seconds:.3g} a second"))
    if not seconds:
        report.add(NOT_ANIMATED("there is no motion to show, so the picture is a still"))
    return Film([stage.frame(seconds * index / count) for index in range(count)], seconds)
