"""What the readers of every old format tolerate in silence: wrong sizes and indices, and bytes left over."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from msgspec import structs

from oldbones.binary import Locator, Record
from oldbones.converters.checks.codes import MISSTATED, SIZE_WRONG, TRAILING_BYTES
from oldbones.diagnostics import Code, Diagnostic
from oldbones.formats.niff.rows import RIGHT
from oldbones.scene.arrays import Flags

Faults = Iterator[Diagnostic]
Findings = Iterator[tuple[Code, str, str]]
"""Codes, messages and paths, which `gathered` turns into faults."""


def first_of(where: Locator, code: Code, message: str, path: str, wrong: Flags) -> Faults:
    """Blame the first place where `wrong` holds, and count them all. `path` has a `{}` for each of its axes."""
    if wrong.any():
        yield where.blame(code, message, path.format(*np.argwhere(wrong)[0].tolist()), int(wrong.sum()))


def gathered(where: Locator, findings: Iterable[tuple[Code, str, str]]) -> Faults:
    """Turn (code, message, path) into diagnostics, those that say the same into one."""
    counts, first_paths = Counter[tuple[Code, str]](), dict[tuple[Code, str], str]()
    for code, message, path in findings:
        counts[code, message] += 1
        first_paths.setdefault((code, message), path)
    return (where.blame(*said, first_paths[said], count) for said, count in counts.items())


def records_in(document: Record) -> Iterator[tuple[str, Any]]:
    """Yield every record with its path, parents first."""
    pending: list[tuple[str, Any]] = [("", document)]
    for path, record in pending:
        yield path, record
        for name, value in zip(record.__struct_fields__, structs.astuple(record), strict=True):
            if isinstance(value, Record):
                pending.append((f"{path}/{name}", value))
            elif isinstance(value, list) and value and isinstance(value[0], Record):
                pending += [(f"{path}/{name}/{index}", item) for index, item in enumerate(value)]


def structure_faults(document: Record, where: Locator) -> Faults:
    findings = []
    for path, record in records_in(document):
        for word, (stored, right) in record.misstated.items():
            findings.append((_misstated(word), f"{word} is {stored:,}, and should be {right:,}", f"{path}/{word}"))
        for name in ("tris", "anims"):
            yield from _row_faults(getattr(record, name, None), f"{path}/{name}", where)
    yield from gathered(where, findings)
    if extra := getattr(document, "trailing_bytes", b""):
        yield where.blame(TRAILING_BYTES, f"bytes after the last field: {len(extra):,}", "/trailing_bytes")


def _misstated(word: str) -> Code:
    """Other programs seek by sizes. Header sizes are wrong even in files that Nintendo's checker passes."""
    return SIZE_WRONG if "size" in word and "header" not in word else MISSTATED


def _row_faults(rows: Any, path: str, where: Locator) -> Faults:
    for column in rows.dtype.names or () if isinstance(rows, np.ndarray) else ():
        if column.startswith("stated_"):
            message = f"this record's {column.removeprefix('stated_')} is wrong"
            yield from first_of(where, _misstated(column), message, f"{path}/{{}}/{column}", rows[column] != RIGHT)
