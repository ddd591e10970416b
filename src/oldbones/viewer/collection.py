"""The models of a folder, an archive or a game, each converted only when the page asks for it."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from oldbones.api.inputs import Found, Model
from oldbones.api.workers import run_in_order
from oldbones.converters.options import Options
from oldbones.diagnostics import Error, Report
from oldbones.rendering.encoding import Film, webp
from oldbones.rendering.sheet import portrait
from oldbones.rendering.shot import Shot
from oldbones.viewer.exhibits import Conversion, Details, Exhibit, Part

Result = TypeVar("Result")

_THUMBNAIL = Shot(size=(192, 192))
_CONVERSIONS_KEPT = 2  # the page asks for a model's details, and then for its GLB


class Collection:
    """A model that cannot be read keeps its place in the list, and says there what is wrong with it."""

    is_list = True

    def __init__(self, found: Found, options: Options) -> None:
        self.title, self.report = Path(found.report.file).resolve().name, found.report
        self.exhibits = [Exhibit(model.name, model.group, model.variant) for model in found.models]
        self._models, self._options = found.models, replace(options, clip=None)
        self._conversion = lru_cache(_CONVERSIONS_KEPT)(self._convert)
        self._reported: set[int] = set()

    def part(self, index: int, part: Part) -> bytes:
        return self._thumbnail(index) if part == "thumbnail" else self._conversion(index).part(part)

    def _thumbnail(self, index: int) -> bytes:
        drawn = _attempt(lambda model: portrait(model, _THUMBNAIL, self._options), self._models[index])
        return webp(Film([np.zeros((1, 1, 4), np.uint8) if isinstance(drawn, Error) else drawn[0]]))

    def _convert(self, index: int) -> Conversion:
        result = _attempt(lambda model: Conversion.of(model.load(self._options), self._options), self._models[index])
        if isinstance(result, Error):
            fault = replace(result.diagnostic, file=self._models[index].label)
            result = Conversion(Details([], failure=str(fault)), Report(diagnostics=[fault]))
        if index not in self._reported:
            self._reported.add(index)
            self.report.inputs += result.report.inputs
            self.report.diagnostics += result.report.errors + result.report.warnings
        return result


def _attempt(work: Callable[[Model], Result], model: Model) -> Result | Error:
    return next(run_in_order(work, [model], processes=1))
