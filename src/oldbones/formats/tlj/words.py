"""The numbers, strings and lists that all the game's formats are made of."""

from typing import Annotated, Any

from oldbones.binary import Array, Blob, Constant, Cursor, List, Number, Scope, Text

ENCODING = "cp1252"

COUNT = Number("<I")
SHORT_COUNT = Number("<H")

U8 = Annotated[int, Number("<B")]
U16 = Annotated[int, SHORT_COUNT]
U32 = Annotated[int, COUNT]
I32 = Annotated[int, Number("<i")]
Hex32 = Annotated[int, Number("<I", hexadecimal=True)]
Bool32 = U32
"""Any value but 0 is true."""
F32 = Annotated[float, Number("<f")]
Vec3 = Annotated[tuple[float, ...], Number("<f", 3)]
Marker = Annotated[int, Constant(U32, 0xDEADBABE)]
Trailing = Annotated[bytes, Blob(sparse=True)]


class _Terminated(Text):
    """A name whose length counts a final NUL, which the document leaves out."""

    def read(self, cursor: Cursor, scope: Scope) -> bytes:
        stored = super().read(cursor, scope)
        name = stored.removesuffix(b"\0")
        scope.note(scope.field, len(stored), len(name) + 1)
        return name

    def write(self, value: bytes, scope: Scope) -> bytes:
        terminated = scope.restate(scope.field, len(value) + 1) > len(value)
        return super().write(value + b"\0" * terminated, scope)


Str32 = Annotated[bytes, Text(COUNT)]
Str16 = Annotated[bytes, Text(SHORT_COUNT)]
Str16z = Annotated[bytes, _Terminated(SHORT_COUNT)]


def listed(item: Any) -> List:
    return List(item, COUNT)


def rows(dtype: Any) -> Array:
    return Array(dtype, COUNT)
