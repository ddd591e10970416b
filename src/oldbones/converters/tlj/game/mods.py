"""The mods of an install: which file the game reads today, and whether it would read a new one.

ScummVM searches the folders in `mods` in name order, then the game's own, and takes the first match.
"""

from pathlib import Path

from oldbones.converters.tlj.game.archive import Archive, Member
from oldbones.converters.tlj.game.codes import MOD_BUILT_ON, MOD_MISPLACED, MOD_SHADOWED
from oldbones.converters.tlj.game.install import MODS, visible_files
from oldbones.diagnostics import OutputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.files import Source, find, legal_file_name
from oldbones.files.names import folded


class Mods:
    """`ours` is the mod being written. Places are paths within the game or a mod, with `/`, in any letter case."""

    def __init__(self, game: Path, ours: Path, encoding: str, report: Report) -> None:
        self.home = find(game, MODS) or game / MODS
        ours = _as_on_disk(ours, game, self.home)
        self.game, self.ours, self.encoding, self.report = game, ours, encoding, report
        self._require_apart(ours)
        if find(ours, "x.xarc"):
            raise UsageError(BAD_USAGE("this is an install, and a mod needs a folder of its own", file=str(ours)))
        self._is_installed = ours.absolute().parent.resolve() == self.home.resolve()
        others = [f for f in self.home.glob("*") if f.is_dir() and f.resolve() != ours.resolve()]
        self._others = sorted(others, key=lambda folder: folder.name)
        self._files = {folder: _files_by_place(folder, report) for folder in (ours, *others)}
        if not self._is_installed:
            report.add(MOD_MISPLACED(f"ScummVM will use it once it is a folder in {self.home}", file=str(ours)))

    def winners(self, *, with_ours: bool = True) -> dict[str, Path]:
        """Return the file that the game reads, by case-folded place, for every place that a mod fills."""
        order = [self.ours] * with_ours + self._others
        if self._is_installed:
            order.sort(key=lambda folder: folder.name)
        return {place: file for folder in reversed(order) for place, file in self._files[folder].items()}

    def pristine(self, member: Member) -> Source:
        """Read a member as the game shipped it, which is what `convert` exports."""
        return self._read_from(find(self.game, *member.place.split("/")), member)

    def has_replaced(self, member: Member) -> bool:
        """Tell whether our mod already has a member of its own in this one's place."""
        if not self.holds(member.place):
            return False
        beneath = self.winners(with_ours=False).get(folded(member.place))
        return member.read().data != (self._read_from(beneath, member) if beneath else self.pristine(member)).data

    def _read_from(self, archive: Path | None, member: Member) -> Source:
        namesake = archive and Archive(archive, member.place, self.encoding).namesake(member)
        return (namesake or member).read()

    def holds(self, place: str) -> bool:
        return folded(place) in self._files[self.ours]

    def rivals_for(self, place: str) -> list[Path]:
        """List the other mods that have this file, or raise `OutputError` if the game would read theirs."""
        rivals = [folder for folder in self._others if folded(place) in self._files[folder]]
        for rival in rivals:
            # Whether "name order" minds letter case is not on record, so either reading counts.
            if self._is_installed and (rival.name < self.ours.name or folded(rival.name) < folded(self.ours.name)):
                message = (
                    f"the mod {rival.name!r} has {place} too, and comes before {self.ours.name!r}; "
                    f"choose a name that sorts first, such as '0-{self.ours.name}', and its changes will be kept"
                )
                raise OutputError(MOD_SHADOWED(message, file=str(self._files[rival][folded(place)])))
        return rivals

    def output_for(self, place: str) -> Path:
        """Return where our file goes."""
        if (rivals := self.rivals_for(place)) and not self.holds(place):
            self.report.add(
                MOD_BUILT_ON(f"this starts from the {place} of the mod {rivals[0].name!r}", file=str(self.ours))
            )
        path = self.ours
        for part in map(legal_file_name, place.split("/")):
            path = find(path, part) or path / part
        self._require_apart(path.parent)
        return path

    def _require_apart(self, folder: Path) -> None:
        real = folder.resolve()
        if real.is_relative_to(self.game.resolve()) and self.home.resolve() not in real.parents:
            message = f"this is among the game's own files; a mod is a folder such as {self.home / 'mine'}"
            raise UsageError(BAD_USAGE(message, file=str(folder)))


def _as_on_disk(mod: Path, game: Path, home: Path) -> Path:
    """Take `GAME/Mods/Mine` for the `GAME/mods/mine` that is there, on any file system."""
    above = mod.parent.parent
    if folded(mod.parent.name) == MODS and above.is_dir() and above.samefile(game):
        return find(home, mod.name) or home / mod.name
    return mod


def _files_by_place(folder: Path, report: Report) -> dict[str, Path]:
    files = visible_files(folder, report, whole=lambda _: False) if folder.is_dir() else ()
    return {folded(file.relative_to(folder).as_posix()): file for file in files}
