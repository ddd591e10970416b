"""Which members a mod replaces: a variant's mesh wherever the game keeps it, and the clips that are asked for."""

from collections.abc import Callable

from msgspec import Struct

from oldbones.converters.tlj.game.archive import Member
from oldbones.converters.tlj.game.catalogue import Catalogue, Figure, GameClip, Variant, no_such
from oldbones.converters.tlj.game.codes import MEMBER_SHARED
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import NO_SUCH_CLIP
from oldbones.files import Source
from oldbones.files.names import folded

Read = Callable[[Member], Source]


class Target(Struct):
    figure: Figure
    variant: Variant
    figures: list[Figure]
    """`figure`, and those that are the same character defined again in other archives."""
    wearers: list[Variant]
    """Every variant in the game whose mesh is replaced."""

    @property
    def meshes(self) -> list[Member]:
        return list(dict.fromkeys(variant.mesh for variant in self.wearers))


def choose_target(game: Catalogue, character: str, variant_name: str | None, read: Read, report: Report) -> Target:
    """Characters of one name count as one if they have the very same mesh. Otherwise the name is ambiguous."""
    named = game.named(character, among=[game.characters])
    having = {label: figure for label, figure in named.items() if _has(figure, variant_name)} or named
    chosen = [(figure, figure.variant(variant_name)) for figure in having.values()]
    if len({read(variant.mesh).data for _, variant in chosen}) > 1:
        raise no_such(f"several characters are called {character!r}", having, str(game.path))
    own = [each for figure, variant in chosen for each in _copies_and_twins(figure, variant, read)]
    meshes = {variant.mesh for variant in own}
    wearers = [(figure, each) for figure in game.characters for each in figure.variants if each.mesh in meshes]
    for figure, variant in wearers:
        if variant not in own:
            report.add(
                MEMBER_SHARED(f"{figure.name} ({variant.name}) has the same {variant.mesh.name}, and changes too")
            )
    return Target(*chosen[0], list(having.values()), [variant for _, variant in wearers])


def _has(figure: Figure, variant_name: str | None) -> bool:
    return variant_name is None or any(folded(variant.name) == folded(variant_name) for variant in figure.variants)


def _copies_and_twins(figure: Figure, chosen: Variant, read: Read) -> list[Variant]:
    """A level that shows the same look keeps its own copy of the mesh, under the same file or resource name."""

    def is_copy(other: Variant) -> bool:
        is_numbered = other.name.rpartition("_")[0] == chosen.name and other.name.rpartition("_")[2].isdigit()
        is_namesake = is_numbered or folded(other.mesh.name) == folded(chosen.mesh.name)
        return other.mesh != chosen.mesh and is_namesake and read(other.mesh).data == read(chosen.mesh).data

    copies = [chosen, *filter(is_copy, figure.variants)]
    return copies + [variant for variant in figure.variants if variant.twin_of in {copy.name for copy in copies}]


def clip_members(game: Catalogue, target: Target, name: str, read: Read, report: Report) -> list[Member]:
    """Return the file of one of the character's clips, and its copies in other archives."""
    clip = _clip_named(target.figure, name)
    namesakes = [c.file for f in target.figures for c in f.clips if folded(c.file.name) == folded(clip.file.name)]
    members = [member for member in dict.fromkeys(namesakes) if read(member).data == read(clip.file).data]
    for figure in game.characters:
        if figure not in target.figures and any(other.file in members for other in figure.clips):
            report.add(MEMBER_SHARED(f"{figure.name} plays the same {clip.file.name}, and changes too"))
    return members


def _clip_named(figure: Figure, name: str) -> GameClip:
    for clip in figure.clips:
        if folded(clip.name) == folded(name):
            return clip
    known = ", ".join(clip.name for clip in figure.clips) or "none"
    raise InputError(NO_SUCH_CLIP(f"{figure.name} has no clip {name!r} to replace; the clips are: {known}"))
