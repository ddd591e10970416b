"""An XRC's tree without its payloads, for listing a whole game: of its many thousand nodes, few matter."""

import struct

from msgspec import Struct

from oldbones.binary import Cursor, Optional, Scope
from oldbones.diagnostics import limits
from oldbones.files import Source
from oldbones.formats.tlj.xrc import payload_class, read_xrc
from oldbones.formats.tlj.xrc_payloads import Payload

_BEFORE_NAME = struct.Struct("<BBHH")  # type, subtype, index, length of the name
_PAYLOAD_SIZE = struct.Struct("<I")
_AFTER_PAYLOAD = struct.Struct("<H2x")  # child count


class Outline(Struct, eq=False):
    """An `xrc.Node` whose payload is decoded on request."""

    type: int
    subtype: int
    index: int
    name: bytes
    payload_bytes: bytes
    children: list["Outline"]

    def payload(self) -> Payload | None:
        """Return what `xrc.Node.payload` would hold."""
        kind = payload_class(self.type, self.subtype)
        return Optional(kind).read(Cursor(self.payload_bytes), Scope()) if kind else None


def read_outline(source: Source) -> Outline:
    """Return the root node."""
    try:
        return _frame(source.data)
    except (struct.error, OverflowError):
        read_xrc(source)  # the full reader fails too, and can name the field
        raise


def _frame(data: bytes) -> Outline:
    before_name, payload_size, after_payload = (s.unpack_from for s in (_BEFORE_NAME, _PAYLOAD_SIZE, _AFTER_PAYLOAD))
    roots: list[Outline] = []
    siblings, missing, unfinished, offset = roots, 1, [], 0
    while missing:
        type, subtype, index, name_length = before_name(data, offset)
        name_end = offset + 6 + name_length
        payload_end = name_end + 4 + payload_size(data, name_end)[0]
        (child_count,) = after_payload(data, payload_end)
        node = Outline(type, subtype, index, data[offset + 6 : name_end], data[name_end + 4 : payload_end], [])
        siblings.append(node)
        offset, missing = payload_end + 4, missing - 1
        if child_count:
            unfinished.append((siblings, missing))
            siblings, missing = node.children, child_count
            if len(unfinished) > limits.NESTING.most:
                raise OverflowError
        while unfinished and not missing:
            siblings, missing = unfinished.pop()
    return roots[0]
