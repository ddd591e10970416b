"""The choices that a picture offers. Library keywords and command-line options have these names."""

import math
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from oldbones.diagnostics import UsageError, limits
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.rendering import studio


class Shot(Struct, frozen=True, kw_only=True):
    size: tuple[int, int] = (512, 512)
    """Width and height in pixels: of the picture, or of each cell of a contact sheet."""
    view: tuple[float, float] = studio.VIEWS["three-quarter"]
    skeleton: bool = False
    background: tuple[int, ...] = (*bytes.fromhex(studio.BACKGROUND[1:]), 255)
    """RGBA, either opaque or all zero."""
    fps: float = 25.0

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> "Shot":
        """Remove this record's fields from a call's keywords, and read them as a user writes them."""
        readers: dict[str, Any] = {"size": _size, "view": _view, "skeleton": bool, "background": _colour, "fps": _fps}
        return cls(**{name: read(keywords.pop(name)) for name, read in readers.items() if name in keywords})


def _size(given: int | str | Sequence[int]) -> tuple[int, int]:
    sides, most = _numbers(given), limits.PICTURE_SIDE.most
    if len(sides) not in (1, 2) or not all(8 <= side <= most and side.is_integer() for side in sides):
        raise UsageError(BAD_USAGE(f"--size must be like 512 or 640x480, with sides from 8 to {most}"))
    return int(sides[0]), int(sides[-1])


def _view(given: str | Sequence[float]) -> tuple[float, float]:
    angles = studio.VIEWS.get(str(given).lower()) or _numbers(given)
    if len(angles) != 2:
        raise UsageError(BAD_USAGE(f"--view must be two angles like 45,20, or one of {', '.join(studio.VIEWS)}"))
    return angles[0], angles[1]


def _fps(given: float) -> float:
    if not 1 <= given <= 50:  # browsers slow a faster GIF down to 10
        raise UsageError(BAD_USAGE("--fps must lie between 1 and 50"))
    return given


def _colour(given: str) -> tuple[int, ...]:
    from PIL import ImageColor

    try:
        return (0, 0, 0, 0) if given.lower() == "transparent" else (*ImageColor.getrgb(given)[:3], 255)
    except ValueError as error:
        raise UsageError(BAD_USAGE("--background must be a colour like white or #203040, or transparent")) from error


def _numbers(given: float | str | Sequence[float]) -> list[float]:
    """Read `640x480`, `45,20`, a number or a sequence. Anything else gives none."""
    parts = re.split("[xX×,]", given) if isinstance(given, str) else given if isinstance(given, Sequence) else [given]
    try:
        numbers = [float(part) for part in parts]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []
