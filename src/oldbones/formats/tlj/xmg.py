"""XMG: a picture, as runs of 2×2 blocks."""

from typing import Annotated, Any, ClassVar

from oldbones.binary import Blob, Computed, Cursor, Fault, Layout, List, Number, Record, Scope, When, decode, encode
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import U8, U32, Trailing

YCRCB, TRANSPARENT, RGB = 0, 1, 2
BLOCK_BYTES = (6, 0, 12)
"""By mode: four lumas, Cr and Cb; nothing; four times red, green and blue."""

_LONG_FORM, _END_MARK = 0xC0, 0xFF
_MOST_SHORT, _MOST_LONG = 0x3F, 0xFFF


class Run(Record):
    mode: U8 = TRANSPARENT
    long_form: U8 = 0
    """1 if the count takes two bytes although one would do."""
    transparent_blocks: Annotated[int, When(lambda scope: scope["mode"] == TRANSPARENT, U32)] = 0
    data: Annotated[bytes, When(lambda scope: scope["mode"] != TRANSPARENT, Blob())] = b""

    @property
    def block_count(self) -> int:
        return self.transparent_blocks if self.mode == TRANSPARENT else len(self.data) // BLOCK_BYTES[self.mode]

    @classmethod
    def make_layout(cls) -> Layout:
        return _RunLayout(cls)


class _RunLayout(Layout):
    """The mode and the count share a byte, `mmcccccc`, or two: `11mmcccc cccccccc`."""

    def read(self, cursor: Cursor, scope: Scope) -> Run:
        start, (first,) = cursor.offset, cursor.take(1)
        if first < _LONG_FORM:
            mode, count = first >> 6, first & _MOST_SHORT
        else:
            mode, count = first >> 4 & 3, (first << 8 | cursor.take(1)[0]) & _MOST_LONG
        if mode > RGB:
            raise Fault(BAD_VALUE, "there is no mode 3", start).under("mode")
        long_form = int(first >= _LONG_FORM and count <= _MOST_SHORT)
        return Run(mode, long_form, count * (mode == TRANSPARENT), bytes(cursor.take(count * BLOCK_BYTES[mode])))

    def write(self, value: Run, scope: Scope) -> bytes:
        if value.mode not in (YCRCB, TRANSPARENT, RGB):
            raise Fault(BAD_VALUE, f"there is no mode {value.mode}").under("mode")
        count, data = value.block_count, b"" if value.mode == TRANSPARENT else value.data
        if not 0 <= count <= _MOST_LONG or len(data) != count * BLOCK_BYTES[value.mode]:
            raise Fault(BAD_VALUE, f"a run is up to {_MOST_LONG:,} whole blocks of {BLOCK_BYTES[value.mode]} bytes")
        if value.long_form or count > _MOST_SHORT:
            return (_LONG_FORM << 8 | value.mode << 12 | count).to_bytes(2, "big") + data
        return bytes([value.mode << 6 | count]) + data


class _Runs(List):
    """Runs until the picture is full, or until an end mark, which is left to the trailing bytes."""

    def read(self, cursor: Cursor, scope: Scope) -> list[Run]:
        runs: list[Run] = []
        read, missing = self.item.read, -(-scope["width"] // 2) * -(-scope["height"] // 2)
        try:
            while missing > 0 and not (cursor.remaining and cursor.data[cursor.offset] == _END_MARK):
                runs.append(read(cursor, scope))
                missing -= runs[-1].block_count
        except Fault as fault:
            raise fault.under(len(runs)) from None
        return runs

    def offset_in(self, value: Any, keys: Any, scope: Scope) -> int:
        return super().offset_in(value, keys[:1], scope)


class Xmg(Record):
    version: U32 = 3
    key_colour: Annotated[tuple[int, ...], Number("<B", 3)] = (0, 0, 0)
    unknown_1: U8 = 0
    width: U32 = 0
    height: U32 = 0
    row_length: ClassVar[Annotated[int, Computed(U32, lambda scope: 3 * scope["width"])]]
    unknown_2: U32 = 0
    unknown_3: U32 = 0
    runs: Annotated[list[Run], _Runs(Run, None)] = []
    trailing_bytes: Trailing = b""


def read_xmg(source: Source) -> Xmg:
    return decode(Xmg, source)


def write_xmg(xmg: Xmg) -> Chunks:
    return [encode(xmg)]
