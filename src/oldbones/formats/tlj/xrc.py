"""XRC: the tree of resources in one archive. The file is its root `Node`, with no header."""

from enum import IntEnum
from typing import Annotated, ClassVar

from msgspec import field

from oldbones.binary import Blob, Choice, Count, List, Optional, Record, Scope, Span, When, Within, decode, encode
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import U8, U16, U32, Str16, Trailing
from oldbones.formats.tlj.xrc_payloads import PAYLOADS, Payload


class Type(IntEnum):
    ROOT = 1
    LEVEL = 2
    LOCATION = 3
    LAYER = 4
    ITEM = 8
    SCRIPT = 9
    ANIM_HIERARCHY = 10
    ANIM = 11
    IMAGE = 13
    COMMAND = 22
    SPEECH = 29
    BONES_MESH = 32
    LIP_SYNC = 35
    ANIM_SOUND_TRIGGER = 36
    TEXTURE_SET = 38


def payload_class(type: int, subtype: int) -> type[Record] | None:
    return PAYLOADS.get((type, subtype)) or PAYLOADS.get((type, None))


def _known_payload(scope: Scope) -> type[Record] | None:
    return payload_class(scope["type"], scope["subtype"])


def _unparsed_size(scope: Scope) -> int:
    return scope["payload_size"] - scope.span("payload", "unparsed")


class Node(Record):
    type: U8 = 0
    subtype: U8 = 0
    index: U16 = 0
    """What references find it by. It is not its position."""
    name: Str16 = b""
    payload_size: ClassVar[Annotated[int, Span(U32, "payload", "child_count")]]
    payload: Annotated[
        Payload | None, When(_known_payload, Within("payload_size", Optional(Choice(_known_payload))))
    ] = None
    """None if it is empty, which means default values, of an unknown kind, or not in the form that its kind has."""
    unparsed: Annotated[bytes, Blob(stated=_unparsed_size, sparse=True)] = b""
    """The bytes of the payload that `payload` does not account for."""
    child_count: ClassVar[Annotated[int, Count(U16)]]
    unknown: U16 = 0
    children: Annotated[list["Node"], List(Choice(lambda scope: Node), "child_count")] = []


class Xrc(Record):
    root: Node = field(default_factory=Node)
    trailing_bytes: Trailing = b""


def read_xrc(source: Source) -> Xrc:
    return decode(Xrc, source)


def write_xrc(xrc: Xrc) -> Chunks:
    return [encode(xrc)]
