"""How far apart two models' surfaces are, in every clip."""

import math
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.api.codes import CLIP_GUESSED, CLIP_UNPAIRED, NOTHING_TO_COMPARE, TOO_FAR_APART
from oldbones.api.compare_clips import pairs_by_name
from oldbones.api.models import load_scene
from oldbones.converters.options import Options
from oldbones.diagnostics import Diagnostic, InputError, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, NOT_FINITE
from oldbones.files import Input
from oldbones.rigging.distance import Gap, Probes
from oldbones.rigging.moments import REST, even_moments, moment_counts, most_moments
from oldbones.scene import Clip, Scene
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import diagonal
from oldbones.scene.resize import resized
from oldbones.scene.validate import validate

_NEGLIGIBLE = 3e-7  # of the diagonal: the rounding of float32
_POSED_TRIANGLES = 3_000_000  # over all moments, beyond which clips are sampled less often
_FEWEST_SPANS, _MOST_SAMPLES = 3, 100_000
_SAME_LENGTH_SECONDS = 0.05  # a NIFF's clip is a whole number of frames long
_MOST_CANDIDATES = 16


class ClipDistance(Struct):
    """Distances are shares of `Comparison.diagonal`."""

    a: str | None
    """The clip's name in the first model, or None for the pose at rest."""
    b: str | None
    max_error: float
    mean_error: float
    worst_seconds: float
    samples: int
    """How many moments were measured."""


class Comparison(Struct):
    a: str
    b: str
    ok: bool
    """False only if a tolerance was given, and `max_error` is above it."""
    max_error: float
    mean_error: float
    diagonal: float
    """Of the larger model's bounding box, in its own units, at the first moment compared."""
    clips: list[ClipDistance]
    only_in_a: list[str]
    only_in_b: list[str]
    diagnostics: list[Diagnostic]


@np.errstate(all="ignore")
def compare(
    a: Input | Scene, b: Input | Scene, *, tolerance: float | None = None, samples: int | None = None, **options: Any
) -> Comparison:
    """Measure from each model's surface to the nearest point of the other's, in each clip that both have.

    With no such clip, the models are compared at rest. `samples` is the number of moments in each clip.
    Other keywords are those of `load`: `scale` applies to `a` alone, and `clip` picks one of its clips.
    """
    if tolerance is not None and not tolerance >= 0:
        raise UsageError(BAD_USAGE("--tolerance must be 0 or more"))
    if samples is not None and not 1 <= samples <= _MOST_SAMPLES:
        raise UsageError(BAD_USAGE(f"--samples must lie between 1 and {_MOST_SAMPLES:,}"))
    chosen = Options.of(**options)
    first, second = resized(_surface_model(a, chosen), chosen.scale), _surface_model(b, chosen)
    picked = None if chosen.clip in (None, "all") else first.clip(chosen.clip or 0)
    said = [d for scene in (first, second) for d in scene.report.diagnostics if d.severity == "warning"]
    ruler = _Ruler(first, second)
    pairs = _pairs(ruler, picked, said)
    only_in_a = _unpaired(first, [picked] if picked else first.clips, set(pairs), said)
    only_in_b = _unpaired(second, [] if picked else second.clips, set(pairs.values()), said)
    size, clips = ruler.measure(pairs or {REST: REST}, samples)
    largest, mean = max(clip.max_error for clip in clips), sum(clip.mean_error for clip in clips) / len(clips)
    if not (ok := tolerance is None or largest <= tolerance):
        message = f"the surfaces are up to {largest:.1e} of the diagonal apart, and the tolerance is {tolerance:g}"
        said.append(TOO_FAR_APART(message, file=_label(second)))
    return Comparison(_label(first), _label(second), ok, largest, mean, size, clips, only_in_a, only_in_b, said)


def _surface_model(given: Input | Scene, options: Options) -> Scene:
    if isinstance(given, Scene):
        validate(given)
    scene = given if isinstance(given, Scene) else load_scene(given, options)
    if not scene.meshes:
        raise InputError(NOTHING_TO_COMPARE("the model has no triangles", file=_label(scene)))
    return scene


def _label(scene: Scene) -> str:
    return scene.report.file or scene.name


def _pairs(ruler: "_Ruler", picked: Clip | None, said: list[Diagnostic]) -> dict[Clip, Clip]:
    """Pair clips by name. Failing that, a lone clip takes the most alike: a NIFF's is only named after its file."""
    named = pairs_by_name(ruler.a, ruler.b)
    ours, theirs = [picked] if picked else ruler.a.clips, ruler.b.clips
    pairs = {clip: named[clip] for clip in ours if clip in named}
    if not named and ours and theirs and 1 in (len(ruler.a.clips), len(theirs)):
        one, other = ruler.most_alike([(one, other) for one in ours for other in theirs])
        said.append(CLIP_GUESSED(f"its clip {other.name!r} is taken to be {one.name!r}", file=_label(ruler.b)))
        pairs[one] = other
    return pairs


def _unpaired(scene: Scene, clips: list[Clip], paired: set[Clip], said: list[Diagnostic]) -> list[str]:
    names = [clip.name for clip in clips if clip not in paired]
    if names:
        listed = ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")
        said.append(CLIP_UNPAIRED(f"the other model has nothing to compare with {listed}", file=_label(scene)))
    return names


class _Ruler:
    """Measures between two scenes, in both directions."""

    def __init__(self, a: Scene, b: Scene) -> None:
        self.a, self.b = a, b
        points_a, points_b = self._points(REST, REST, 0)
        negligible = _NEGLIGIBLE * min(diagonal(points_a), diagonal(points_b))
        triangles_a, triangles_b = a.triangles, b.triangles
        self._most_moments = _POSED_TRIANGLES // (len(triangles_a) + len(triangles_b))
        self._from_a = Probes(points_a, triangles_a, triangles_b, negligible)
        self._from_b = Probes(points_b, triangles_b, triangles_a, negligible)

    def measure(self, pairs: dict[Clip, Clip], samples: int | None) -> tuple[float, list[ClipDistance]]:
        """Return the diagonal, and each pair's distances as shares of it."""
        size = max(map(diagonal, self._points(*next(iter(pairs.items())), 0)))
        timelines = [_timeline(*pair) for pair in pairs.items()]
        most = min(self._most_moments, most_moments(timelines, self.a, self.b))
        spans = [max(count, _FEWEST_SPANS) for count in moment_counts(timelines, most)]
        results = []
        for (one, other), timeline, count in zip(pairs.items(), timelines, spans, strict=True):
            moments = even_moments(timeline, count if samples is None else samples - 1)
            gap, worst_seconds = self._over(one, other, moments)
            a, b = (None, None) if one is REST else (one.name, other.name)
            results.append(ClipDistance(a, b, gap.largest / size, gap.mean / size, worst_seconds, len(moments)))
        return size, results

    def most_alike(self, pairs: list[tuple[Clip, Clip]]) -> tuple[Clip, Clip]:
        """Of the pairs whose lengths agree best, return the one that is closest at two moments."""
        misfits = [abs(one.duration - other.duration) for one, other in pairs]
        limit = min(misfits) + _SAME_LENGTH_SECONDS
        candidates = [pair for pair, misfit in zip(pairs, misfits, strict=True) if misfit <= limit][:_MOST_CANDIDATES]
        return min(candidates, key=lambda pair: self._glance(*pair))

    def _glance(self, one: Clip, other: Clip) -> float:
        return self._over(one, other, one.duration * np.array([0.3, 0.7]))[0].mean

    def _over(self, one: Clip, other: Clip, moments: Floats) -> tuple[Gap, float]:
        """Return the gap over some moments, and the moment of its largest."""
        largest = total = worst_seconds = 0.0
        for seconds in moments.tolist():
            points_a, points_b = self._points(one, other, seconds)
            there = self._from_a.gap(points_a, points_b, largest)
            back = self._from_b.gap(points_b, points_a, there.largest)
            if back.largest > largest:
                largest, worst_seconds = back.largest, seconds
            total += (there.mean + back.mean) / 2
        return Gap(largest, total / len(moments)), worst_seconds

    def _points(self, one: Clip, other: Clip, seconds: float) -> tuple[Floats, Floats]:
        both = self.a.pose(one, seconds), self.b.pose(other, seconds)
        for scene, points in zip((self.a, self.b), both, strict=True):
            if not math.isfinite(np.square(points, dtype=np.float64).sum() ** 2):  # areas are fourth powers
                raise InputError(NOT_FINITE("a pose puts vertices beyond any measure", file=_label(scene)))
        return both


def _timeline(one: Clip, other: Clip) -> Clip:
    """Return a clip as long as the longer, with the jumps of whichever has any."""
    stepped = any(curves.held.any() for curves in (one.translations, one.rotations, one.scales))
    return replace(one if stepped else other, duration=max(one.duration, other.duration))
