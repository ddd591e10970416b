"""Names that every file system and target format can hold."""

import re
import unicodedata
from collections.abc import Callable, Iterable

_DEVICES = {"con", "prn", "aux", "nul", *(f"{port}{digit}" for port in ("com", "lpt") for digit in "123456789¹²³")}
_LONGEST_NAME_BYTES = 200  # file systems allow 255; the rest is room for suffixes


def folded(name: str) -> str:
    """Return the form in which Windows and macOS compare file names."""
    return unicodedata.normalize("NFC", name).casefold()


def encodable(name: str) -> str:
    """Replace the bytes of a file's name that were no text, as after unzipping an archive from another code page."""
    return "".join("_" if unicodedata.category(c) == "Cs" else c for c in name)


def legal_file_name(name: str) -> str:
    """Make any text one path component that is legal on Windows, and so everywhere."""
    name = re.sub(r'[<>:"/\\|?*]', "_", "".join(c if c.isprintable() else "_" for c in name))
    name = name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip().rstrip(". ") or "_"
    return f"_{name}" if name.partition(".")[0].strip().lower() in _DEVICES else name


def unique_names(names: Iterable[str], same: Callable[[str], str] = folded) -> list[str]:
    """Keep the first of equal names, and number the others `name_2`, `name_3`, avoiding every given name."""
    names = list(names)
    taken = {same(name) for name in names}
    last_number: dict[str, int] = {}
    result = []
    for name in names:
        key = same(name)
        number = last_number.get(key, 0) + 1
        if number > 1:
            while same(f"{name}_{number}") in taken:
                number += 1
            name = f"{name}_{number}"
            taken.add(same(name))
        last_number[key] = number
        result.append(name)
    return result
