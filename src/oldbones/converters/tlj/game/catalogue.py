"""What an install holds. These records say where things are; nothing in them has been read but the resource trees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from oldbones.converters.tlj.game.archive import Member
from oldbones.converters.tlj.game.codes import NO_SUCH_CHARACTER
from oldbones.diagnostics import Diagnostic, InputError, Report
from oldbones.files import unique_names
from oldbones.files.names import folded


class GameClip(Struct, frozen=True):
    name: str
    """As in the resource tree, made unique within its figure."""
    file: Member
    usage: int = 0
    """1 idle, 2 walk, 3 talk, 6 run, 10 idle action. The engine names no others."""
    loop: bool = False


class Variant(Struct, frozen=True):
    """One mesh of a figure: its default look, an outfit, or the low-detail twin of either."""

    name: str
    """Unique within its figure."""
    mesh: Member
    textures: tuple[Member, ...] = ()
    """The TM that the game gives it. If `guessed`, the candidates, likeliest first: loading takes the best match."""
    guessed: bool = False
    mouths: Member | None = None
    """The TM of mouth shapes that speech swaps in."""
    twin_of: str | None = None
    """For a low-detail mesh, the variant that it stands in for."""
    own_clips: tuple[Member, ...] = ()
    """The clips that the game is known to play on this very mesh."""


class Figure(Struct, frozen=True):
    """A character, a prop, or a mesh that no tree names."""

    name: str
    kind: Literal["character", "prop", "unnamed"]
    place: str
    """The archive that defines it, as `4a/0b/0b.xarc`."""
    variants: list[Variant]
    """The default first."""
    clips: list[GameClip] = []
    """Those of all variants, the idle first. Loading gives each mesh the ones that fit its skeleton."""
    texture_sets: list[Member] = []
    """Every body TM that scripts could switch to."""
    remarks: list[Diagnostic] = []
    """What is wrong with its part of the trees. Loading repeats them."""

    @property
    def full_name(self) -> str:
        """Tells figures of one name apart: `Guard (4a-0b)`."""
        folder, _, file = self.place.rpartition("/")
        return f"{self.name} ({folder.replace('/', '-') or file.rpartition('.')[0]})"

    def variant(self, name: str | None = None) -> Variant:
        """Find a variant by its name in any letter case. With no name, the default."""
        if name is None:
            return self.variants[0]
        names = [variant.name for variant in self.variants]
        found = [variant for variant in self.variants if folded(variant.name) == folded(name)]
        if not found:
            raise no_such(f"{self.name} has no variant {name!r}", names)
        return found[0]


class Catalogue(Struct):
    path: Path
    characters: list[Figure] = []
    props: list[Figure] = []
    unnamed: list[Figure] = []
    pictures: list[Member] = []
    """Every XMG and TM."""
    other_files: list[Path] = []
    """Whatever else the folder holds, but for `mods`."""
    report: Report = field(default_factory=Report)
    """The archives that were read. One that could not be is among the errors, and the rest is listed without it."""

    def named(self, name: str, among: Sequence[list[Figure]]) -> dict[str, Figure]:
        """Return the figures of this name, in any letter case, from the first list that has any. Keys are unique."""
        for figures in among:
            labelled = dict(zip(distinct_labels(figures), figures, strict=True))
            found = {label: figure for label, figure in labelled.items() if folded(label) == folded(name)}
            found = found or {label: f for label, f in labelled.items() if folded(f.name) == folded(name)}
            if found:
                return found
        labels = distinct_labels(self.characters)
        similar = [label for label in labels if folded(name) in folded(label)]
        raise no_such(f"there is no character {name!r}", similar or labels, str(self.path))

    def figure(self, name: str) -> Figure:
        """Find one character or prop. An unknown or ambiguous name raises an error that lists the candidates."""
        found = self.named(name, [self.characters, self.props, self.unnamed])
        if len(found) > 1:
            raise no_such(f"several characters are called {name!r}", found, str(self.path))
        return next(iter(found.values()))


def distinct_labels(figures: Sequence[Figure]) -> list[str]:
    """Return each figure's name, with its place where another has the same name."""
    uses = Counter(folded(figure.name) for figure in figures)
    return unique_names(figure.full_name if uses[folded(figure.name)] > 1 else figure.name for figure in figures)


def no_such(problem: str, candidates: Iterable[str], file: str = "") -> InputError:
    listed = ", ".join(f'"{candidate}"' for candidate in candidates) or "none"
    return InputError(NO_SUCH_CHARACTER(f"{problem}; the candidates are: {listed}", file=file))
