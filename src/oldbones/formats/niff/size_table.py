"""Records whose sizes are repeated in a table before them."""

from collections.abc import Sequence
from typing import Any

from oldbones.binary import Cursor, Fault, List, Scope, codec_of
from oldbones.formats.niff.words import WORD, words


def read_records(kind: Any, sizes: list[int], cursor: Cursor, scope: Scope) -> list[Any]:
    """Read a record for each entry of the table. A record's own counts say where it ends."""
    if not sizes:
        return []  # and the layout need not be compiled
    read, records = codec_of(kind).read, []
    try:
        for scope.position, size in enumerate(sizes):
            start = cursor.offset
            records.append(read(cursor, scope))
            if cursor.offset - start != size:
                scope.note(_entry_name(scope, scope.position), size, cursor.offset - start)
    except Fault as fault:
        raise fault.under(len(records)) from None
    return records


def write_records(kind: Any, records: Sequence[Any], scope: Scope) -> tuple[bytes, bytes]:
    """Return the table, and the records."""
    pieces = List(kind, None).write_items(records, scope)
    sizes = [scope.restate(_entry_name(scope, index), len(piece)) for index, piece in enumerate(pieces)]
    return WORD.pack_all(sizes), b"".join(pieces)


def _entry_name(scope: Scope, index: int) -> str:
    return f"{scope.field}_size_{index}"


class ListWithSizes(List):
    """A size table and, straight after it, the records."""

    def __init__(self, item: Any, length: str) -> None:
        super().__init__(item, length)
        self.table = words(length)

    def read(self, cursor: Cursor, scope: Scope) -> list[Any]:
        return read_records(self.kind, self.table.read(cursor, scope), cursor, scope)

    def write(self, value: Sequence[Any], scope: Scope) -> bytes:
        return self.write_count(len(value), scope) + b"".join(write_records(self.kind, value, scope))
