"""`render`: a model, or a folder of them, as a picture file."""

from pathlib import Path
from typing import Any

import numpy as np

from oldbones.api.models import load_scene
from oldbones.converters.options import Options
from oldbones.diagnostics import Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.files import Input, StrPath, write_files
from oldbones.rendering.codes import FRAMES_REDUCED, NOT_ANIMATED, NOTHING_TO_SEE
from oldbones.rendering.encoding import ENCODERS
from oldbones.rendering.shot import Shot
from oldbones.rendering.stage import Stage, opening_clip
from oldbones.scene import Scene
from oldbones.scene.arrays import Bytes
from oldbones.scene.validate import validate

_MOST_FRAMES = 500
_MOST_PIXELS = 1 << 27  # of all frames, which the encoders need at once


@np.errstate(all="ignore")
def render(source: Input | Scene, picture: StrPath, **options: Any) -> Report:
    """Draw a model as a `.png`, or one of its clips as an animated `.gif` or `.webp`.

    A folder, an archive or a game gives a contact sheet. Keywords are `size`, `view`, `skeleton`, `background` and
    `fps`, and those of `load` and `save`. With `time`, any format holds that one moment.
    """
    path, animated = Path(picture), "time" not in options
    if (encode := ENCODERS.get(path.suffix.lower())) is None:
        raise UsageError(BAD_USAGE(f"the picture's name must end in one of {', '.join(ENCODERS)}", file=str(path)))
    report = Report()
    if True:
        shot, chosen = Shot.taken_from(options), Options.of(**options)
        scene = scene_of(source, chosen)
        report.file = scene.report.file
        report.include(scene.report)
        stage = Stage(scene, opening_clip(scene, chosen.clip), shot)
        animated &= path.suffix.lower() != ".png"
        frames, seconds = _film(stage, report) if animated else ([stage.frame(chosen.time)], 0.0)
        if not any((frame != frame[0, 0]).any() for frame in frames):
            report.add(NOTHING_TO_SEE("nothing shows; another --view, or --skeleton, may help"))
    if chosen.strict:
        report.require_exact()
    report.figures["frames"] = len(frames)
    write_files({path: [encode(frames, seconds)]}, report, force=chosen.force)
    return report


def scene_of(source: Input | Scene, options: Options) -> Scene:
    if not isinstance(source, Scene):
        return load_scene(source, options)
    validate(source)
    return source


def _film(stage: Stage, report: Report) -> tuple[list[Bytes], float]:
    """Return a clip's frames and its length. The last moment is left out, since a loop is then at its first again."""
    seconds = stage.clip.duration if stage.clip else 0.0
    wanted = max(round(seconds * stage.shot.fps), 2 if seconds else 1)
    count = min(wanted, _MOST_FRAMES, _MOST_PIXELS // (stage.shot.size[0] * stage.shot.size[1]))
    if count < wanted:
        report.add(FRAMES_REDUCED(f"{count} frames stand for {wanted:,}, at {count / seconds:.3g} a second"))
    if not seconds:
        report.add(NOT_ANIMATED("there is no motion to show, so the picture is a still"))
    return [stage.frame(seconds * index / count) for index in range(count)], seconds
