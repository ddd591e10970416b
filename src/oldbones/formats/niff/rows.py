"""Runs of small tagged records, such as triangles and Anims, as one array whose rows leave out the heads."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from oldbones.binary import Array, Constant, Cursor, Fault, Scope, Table
from oldbones.binary.arrays import copy_rows, offset_in_row
from oldbones.formats.niff.words import WORD

_HEAD = ("tag", "index", "size")
_BLOCKS = ("nintendo_extension_block", "user_extension_block")
RIGHT = -1
"""In a `stated_` column: this row's word is as it should be."""


class TaggedRows(Array):
    """Rows that each follow a tag, an own index and a size. The table is a strided view of the file.

    Where some row misstates one of the three, the table is a copy with a further column, such as `stated_index`.
    `tags` are those that the rows may have, the proper one first.
    """

    rare_columns: Mapping[str, int | bytes] = {f"stated_{word}": RIGHT for word in _HEAD}
    tail: tuple[str, ...] = ()

    def __init__(self, row: np.dtype[Any], length: str, *tags: int) -> None:
        super().__init__(row, length)
        self.tags = tags

    @cached_property
    def on_disk(self) -> np.dtype[Any]:
        return np.dtype([(w, ">u4") for w in _HEAD] + self.row.descr + [(w, ">u4") for w in self.tail])

    @cached_property
    def headless(self) -> np.dtype[Any]:
        return self.on_disk[list(self.row.names or ())]

    def read(self, cursor: Cursor, scope: Scope) -> Table:
        count = self.read_count(cursor, scope, self.on_disk.itemsize)
        if not count:
            return self.empty()
        start = cursor.offset
        stored, rare = self.read_stored(cursor, count)
        sizes = self.sizes(rare, count)
        for word, right in self.heads(sizes).items():
            if (wrong := stored[word] != right).any():
                rare[f"stated_{word}"] = np.where(wrong, stored[word].astype(np.int64), RIGHT)
        for row in np.flatnonzero(rare["stated_tag"] != RIGHT).tolist() if "stated_tag" in rare else ():
            if (tag := stored["tag"][row]) not in self.tags:
                raise Constant(WORD, self.tags[0]).mismatch(tag, start + int(sizes[:row].sum())).under(row, "tag")
        return self.widened(stored, rare) if rare else stored.view(self.headless)

    def read_stored(self, cursor: Cursor, count: int) -> tuple[Table, dict[str, Any]]:
        """Return the rows as they are on disk, and any rare columns."""
        return np.ndarray(count, self.on_disk, cursor.data, cursor.skip(count * self.on_disk.itemsize)), {}

    def sizes(self, columns: dict[str, Any], count: int) -> Table:
        """Return (rows,) sizes on disk."""
        sizes = np.full(count, self.on_disk.itemsize)
        for block in columns.keys() & _BLOCKS:
            sizes += np.fromiter(map(len, columns[block]), int, count)
        return sizes

    def heads(self, sizes: Table) -> dict[str, Any]:
        return {"tag": self.tags[0], "index": np.arange(len(sizes)), "size": sizes}

    def rare_in(self, rows: Table) -> dict[str, Table]:
        names = rows.dtype.names if isinstance(rows, np.ndarray) else None
        return {name: rows[name] for name in names or () if name in self.rare_columns}

    def write(self, value: Table, scope: Scope) -> bytes:
        stored, rare = np.zeros(len(value), self.on_disk), self.rare_in(value)
        copy_rows(value, stored.view(self.headless))
        for word, right in self.heads(self.sizes(rare, len(value))).items():
            stated = rare.get(f"stated_{word}", np.full(len(value), RIGHT))
            copy_rows(np.where(stated == RIGHT, right, stated), stored[word])
        return self.write_count(len(value), scope) + self.write_stored(stored, rare)

    def write_stored(self, stored: Table, rare: dict[str, Table]) -> bytes:
        return stored.tobytes()

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        before = value[: int(keys[0])]
        within = offset_in_row(self.on_disk, [key.removeprefix("stated_") for key in keys[1:]])
        return int(self.sizes(self.rare_in(before), len(before)).sum()) + within


class ExtensibleRows(TaggedRows):
    """Rows that each end in two extension blocks. If any has content, the blocks become two columns of bytes."""

    rare_columns = {**TaggedRows.rare_columns, **dict.fromkeys(_BLOCKS, b"")}
    tail = tuple(f"{block}_size" for block in _BLOCKS)

    def read_stored(self, cursor: Cursor, count: int) -> tuple[Table, dict[str, Any]]:
        start = cursor.offset
        stored, rare = super().read_stored(cursor, count)
        if not any(stored[size].any() for size in self.tail):
            return stored, rare
        cursor.offset, rows, rare = start, [], {block: [] for block in _BLOCKS}
        for index in range(count):
            try:
                rows.append(cursor.take(self.on_disk.itemsize))
                for block, size in zip(_BLOCKS, WORD.repeated(2).unpack(rows[-1][-8:]), strict=True):
                    rare[block].append(bytes(cursor.take(size)))
            except Fault as fault:
                raise fault.under(index) from None
        return np.frombuffer(b"".join(rows), self.on_disk), rare

    def write_stored(self, stored: Table, rare: dict[str, Table]) -> bytes:
        if not rare.keys() & _BLOCKS:
            return stored.tobytes()
        blocks = [rare.get(block, [b""] * len(stored)) for block in _BLOCKS]
        for size, column in zip(self.tail, blocks, strict=True):
            stored[size] = [len(block) for block in column]
        return b"".join(row.tobytes() + nintendo + user for row, nintendo, user in zip(stored, *blocks, strict=True))
