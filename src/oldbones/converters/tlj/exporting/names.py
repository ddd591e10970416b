"""Names that the game's files can hold."""

import unicodedata
from collections.abc import Sequence

from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import RENAMED
from oldbones.files import legal_file_name, unique_names
from oldbones.files.names import folded

_LONGEST = 200


def storable(name: str, encoding: str) -> str:
    """Replace each character that the encoding lacks, or that is no text, by an underscore."""
    name = unicodedata.normalize("NFC", name)[:_LONGEST]
    return "".join(c if c.isprintable() and c.encode(encoding, "ignore") else "_" for c in name)


def stored_names(names: Sequence[str], encoding: str, kind: str, report: Report) -> list[bytes]:
    """Encode names. One that the encoding can hold is kept, even if repeated; the others get unique replacements."""
    result = [storable(name, encoding) for name in names]
    changed = [index for index, name in enumerate(names) if result[index] != unicodedata.normalize("NFC", name)]
    kept = [name for name, given in zip(result, names, strict=True) if name == unicodedata.normalize("NFC", given)]
    for index, name in zip(changed, unique_names([*kept, *(result[i] for i in changed)])[len(kept) :], strict=True):
        result[index] = name
    if changed:
        example = f"{result[changed[0]]!r} for {names[changed[0]][:80]!r}"
        report.add(RENAMED(f"{len(changed)} {kind} names do not fit {encoding} and were replaced, such as {example}"))
    return [name.encode(encoding) for name in result]


def clip_file_names(stem: str, clips: Sequence[str]) -> list[str]:
    """Return `STEM_CLIP.ani` for each clip, by which loading finds them again. No stem is doubled."""
    names = [name or f"clip{index}" for index, name in enumerate(clips)]
    names = [name if folded(name).startswith(folded(f"{stem}_")) else f"{stem}_{name}" for name in names]
    return [f"{name}.ani" for name in unique_names(map(legal_file_name, names))]
