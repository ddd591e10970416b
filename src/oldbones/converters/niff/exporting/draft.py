"""A NIFF being built: lists that grow, and names that Nintendo's tools accept."""

import re
import unicodedata
from collections import defaultdict
from typing import TypeVar

from oldbones.formats.niff.container import Niff
from oldbones.formats.niff.graph import Name

_T = TypeVar("_T")
_LONGEST_NAME = 54


def appended(records: list[_T], record: _T) -> int:
    """Add a record to a list, and return the link to it."""
    records.append(record)
    return len(records) - 1


def identifier(text: str) -> str:
    """Keep what a C symbol may hold, since niff2gfx makes symbols of names. Letters lose only their accents."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    name = re.sub(r"\W", "_", letters, flags=re.ASCII)[:_LONGEST_NAME]
    return f"_{name}" if name[:1].isdigit() else name


class Draft:
    def __init__(self, version: int) -> None:
        self.niff = Niff(version)
        self._last_numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def name(self, text: str, kind: str) -> int:
        """Add a name that no other record of this kind has, and return the link to it."""
        taken, stem = self._last_numbers[kind], identifier(text)
        name = stem = stem if stem.strip("_") else kind
        while name in taken:
            taken[stem] += 1
            name = f"{stem}_{taken[stem]}"
        taken[name] = 1
        # Softimage's exporter, the source of every real skin, always ends a name with a NUL.
        return appended(self.niff.names, Name(name.encode("ascii"), 0 if len(name) % 4 else 4))

    def label(self, owner: str, kind: str) -> int:
        """Name a record that the source has no name for."""
        return self.name(f"{owner[: _LONGEST_NAME - len(kind) - 1]}_{kind}", kind)
