"""What NIFF's records share: their words, their heads and their extension blocks."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from oldbones.binary import (
    Blob,
    Codec,
    Computed,
    Constant,
    Count,
    Cursor,
    List,
    Note,
    Number,
    Numbers,
    Record,
    Scope,
    Span,
    When,
    Within,
)

ENCODING = "cp932"

NONE = 0xFFFFFFFF
"""No link, no name, no ST."""
SWITCHED = 0x80000000
"""In any link but NONE, this bit says that the others pick a Switch."""

OBJ_LIST, CHAIN_ROOT_LIST, JOINT_LIST, EFFECTOR_LIST = 0x00020000, 0x00240000, 0x00250000, 0x00260000
"""The kinds of node: a reference to one is its list's tag and then its index."""

WORD = Number(">I")
FLOAT = Number(">f")

U32 = Annotated[int, WORD]
Hex = Annotated[int, Number(">I", hexadecimal=True)]
F32 = Annotated[float, FLOAT]
Vec3 = Annotated[tuple[float, ...], Number(">f", 3)]
Rgba = Annotated[tuple[float, ...], Number(">f", 4)]
Num = Annotated[int, Count(WORD)]
ExtSizes = Annotated[int, Codec()]
"""Stands for two words, the sizes of the Nintendo block and of the user block."""

WHITE = (1.0, 1.0, 1.0, 1.0)

_NINTENDO_SIZE, _USER_SIZE = "nintendo_extension_block_size", "user_extension_block_size"
_OWN_INDEX = Computed(WORD, lambda scope: scope.parent.position)
_SIZE = Span(WORD)


def is_2_0(version: int) -> bool:
    """The high half of the version word names the maker and the tool."""
    return version >> 8 & 0xFF == 2


def words(length: str | Callable[[Scope], int]) -> Numbers:
    return Numbers(WORD, length)


def header_until(field: str) -> Span:
    return Span(WORD, None, field)


class Tagged(Record):
    """A record that starts with its `TAG`, its own index, its `header_size` if it declares one, and its size."""

    TAG = 0

    @classmethod
    def declared_fields(cls) -> dict[str, Codec]:
        own = super().declared_fields()
        header_size = {"header_size": own["header_size"]} if "header_size" in own else {}
        return {"tag": Constant(WORD, cls.TAG), "index": _OWN_INDEX, **header_size, "size": _SIZE, **own}


def _surplus_size(scope: Scope) -> int:
    size = scope[_NINTENDO_SIZE]
    return size - scope.span("block", "nintendo_extension_block") if "block" in scope else size


class Extensible(Tagged, kw_only=True):
    """A record that declares `ext_sizes`, and ends in the two extension blocks."""

    nintendo_extension_block: Annotated[bytes, Blob(stated=_surplus_size, sparse=True)] = b""
    """What the Nintendo block holds beyond the fields of `block`."""
    user_extension_block: Annotated[bytes, Blob(stated=lambda scope: scope[_USER_SIZE], sparse=True)] = b""

    @classmethod
    def declared_fields(cls) -> dict[str, Codec]:
        own = super().declared_fields()
        fields: dict[str, Codec] = {}
        blocks = {name: own.pop(name) for name in ("nintendo_extension_block", "user_extension_block")}
        for name, codec in own.items():
            if name == "ext_sizes":
                first = "block" if "block" in own else "nintendo_extension_block"
                fields[_NINTENDO_SIZE] = Span(WORD, first, "user_extension_block")
                fields[_USER_SIZE] = Span(WORD, "user_extension_block")
            else:
                fields[name] = codec
        return fields | blocks


class Block(Record, kw_only=True):
    """The fields that 2.0 puts in a record's Nintendo block. Read from 1.0 they have their defaults, unwritten."""

    absent: Annotated[bool, Note(bool)] = False
    """A 2.0 file left the block out, which the specification forbids. It stays out until it is edited."""


class _BlockCodec(Within):
    def read(self, cursor: Cursor, scope: Scope) -> Any:
        return super().read(cursor, scope) if scope[_NINTENDO_SIZE] else self.kind(absent=True)

    def write(self, value: Block, scope: Scope) -> bytes:
        data = super().write(value, scope)
        untouched = value.absent and not scope["nintendo_extension_block"] and data == super().write(self.kind(), scope)
        return b"" if untouched else data


def block_of(kind: type[Block]) -> When:
    return When(lambda scope: is_2_0(scope["version"]), _BlockCodec(_NINTENDO_SIZE, kind))


class Externals(List):
    """(file, name) pairs of ExternalName indices, stored as all the files and then all the names."""

    def __init__(self, length: str) -> None:
        super().__init__(Number(">I", 2), length)
        self.column = words(length)

    def read(self, cursor: Cursor, scope: Scope) -> list[tuple[int, int]]:
        return list(zip(self.column.read(cursor, scope), self.column.read(cursor, scope), strict=True))

    def write(self, value: Sequence[tuple[int, int]], scope: Scope) -> bytes:
        pairs = self.write_items(value, scope)
        return self.write_count(len(value), scope) + b"".join(
            [pair[:4] for pair in pairs] + [pair[4:] for pair in pairs]
        )

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        return 4 * (int(keys[0]) + len(value) * (keys[1:2] == ["1"]))
