"""Many models as one labelled contact sheet."""

import math
import unicodedata
from contextlib import closing, suppress
from functools import partial

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageFont

from oldbones.api.inputs import Model
from oldbones.api.workers import core_count, run_in_order
from oldbones.converters.options import Options
from oldbones.diagnostics import Error, Report, limits, printable
from oldbones.rendering.shot import Shot
from oldbones.rendering.stage import Stage
from oldbones.scene.arrays import Bytes
from oldbones.scene.opening import opening_clip

_MODELS_PER_PROCESS = 25  # starting one takes about as long as ten pictures
_SYSTEM_FONTS = ("DejaVuSans.ttf", "segoeui.ttf", "Arial Unicode.ttf")  # Linux, Windows, macOS


def portrait(model: Model, shot: Shot, options: Options) -> tuple[Bytes, Report]:
    """Draw one moment, closely framed. A model that lacks `options.clip` shows its usual clip instead."""
    scene = model.load(options)
    clip = opening_clip(scene)
    with suppress(Error):
        clip = opening_clip(scene, options.clip)
    return Stage(scene, clip, shot, only_at=options.time).frame(options.time), scene.report


def contact_sheet(models: list[Model], shot: Shot, options: Options, report: Report, jobs: int | None) -> Bytes:
    """Return (height, width, 4) pixels. A model that cannot be read leaves its label, and an error in `report`."""
    columns = min(len(models), math.ceil(math.sqrt(len(models) * 1.5)))
    rows = math.ceil(len(models) / columns)
    most = limits.PICTURE_SIDE.most
    shrink = min(1, most / (columns * shot.size[0]), most / (rows * shot.size[1] * 1.25))
    width, height = (max(int(side * shrink), 1) for side in shot.size)
    captions = _Captions(min(max(width // 17, 10), 28), shot.background)
    pitch = height + min(2 * captions.size, height // 4)

    sheet = Image.new("RGBA", (columns * width, rows * pitch), shot.background)
    draw_one = partial(portrait, shot=replace(shot, size=(width, height)), options=options)
    processes = jobs or min(core_count(), len(models) // _MODELS_PER_PROCESS)
    with closing(run_in_order(draw_one, models, processes)) as results:
        for index, (model, result) in enumerate(zip(models, results, strict=True)):
            left, top = index % columns * width, index // columns * pitch
            if isinstance(result, Error):
                report.add(replace(result.diagnostic, file=result.diagnostic.file or model.label))
                captions.write(sheet, "cannot be read", left, top + height // 2, width)
            else:
                sheet.paste(Image.fromarray(result[0]), (left, top))
                report.inputs += result[1].inputs
                report.diagnostics += result[1].warnings
            captions.write(sheet, model.label, left, top + height + (pitch - height) // 3, width)
    return np.asarray(sheet)


class _Captions:
    def __init__(self, size: int, background: tuple[int, ...]) -> None:
        self.size, self.font = size, ImageFont.load_default(size)
        self.colour = "#808080" if not background[3] else "#dfe3ea" if sum(background[:3]) < 384 else "#1c2028"
        self.has_accents = False  # Pillow's own font has little more than ASCII
        for name in _SYSTEM_FONTS:
            with suppress(OSError):
                self.font, self.has_accents = ImageFont.truetype(name, size), True
                break

    def write(self, sheet: Image.Image, text: str, left: int, middle: int, width: int) -> None:
        """Centre a line in a cell. One that is too long keeps its end, where the file's own name is."""
        text = printable(text if self.has_accents else _without_accents(text))[-width:]
        while len(text) > 2 and self.font.getlength(text) > width - self.size:
            text = "…" + text[2:]
        ImageDraw.Draw(sheet).text((left + width // 2, middle), text, self.colour, self.font, anchor="mm")


def _without_accents(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
