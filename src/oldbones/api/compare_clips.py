"""Telling which clips of two models are the same by their names, which conversions change."""

import re
from collections.abc import Callable
from itertools import product, takewhile

from oldbones.files.names import folded
from oldbones.scene import Clip, Scene

_Spelling = Callable[[str], object]


def pairs_by_name(a: Scene, b: Scene) -> dict[Clip, Clip]:
    """Pair clips of equal names, then those that differ in case, punctuation or a prefix: `Walk`, `hero_walk`."""
    pairs: dict[Clip, Clip] = {}
    for spell_a, spell_b in [(str, str), *product(_spellings(a), _spellings(b))]:
        taken, waiting = set(pairs.values()), dict[object, list[Clip]]()
        for clip in reversed(b.clips):
            if clip not in taken:
                waiting.setdefault(spell_b(clip.name), []).append(clip)
        for clip in a.clips:
            if clip not in pairs and (namesakes := waiting.get(spell_a(clip.name))):
                pairs[clip] = namesakes.pop()
    return pairs


def _spellings(scene: Scene) -> list[_Spelling]:
    """A clip's words: all of them, then without the model's name, then without those that start every clip."""
    columns = zip(*(_words(clip.name)[:-1] for clip in scene.clips), strict=False) if len(scene.clips) > 1 else ()
    shared = tuple(column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))
    return [_without(prefix) for prefix in ((), _words(scene.name), shared)]


def _without(prefix: tuple[str, ...]) -> _Spelling:
    def spell(name: str) -> object:
        words = _words(name)
        return (words[len(prefix) :] if words[: len(prefix)] == prefix else words) or words or name

    return spell


def _words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", folded(name)))
