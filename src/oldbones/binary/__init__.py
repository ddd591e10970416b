"""Record layouts, declared once and used for reading, writing, JSON and finding a field's byte offset.

A record is a class whose annotations follow the file. Words that can be worked out (tags, counts, sizes) are
`ClassVar`s, which hold their place on disk and are not part of the document:

    class Bone(Record):
        tag: ClassVar[Annotated[int, Constant(U32, 0xB0)]]
        child_num: ClassVar[Annotated[int, Count(U32)]]
        length: F32 = 1.0
        children: Annotated[list[int], Numbers(U32, "child_num")] = []
"""

from oldbones.binary.arrays import Array, Table
from oldbones.binary.codec import Codec, Scope, Wrapper, codec_of
from oldbones.binary.compound import Choice, List, Note, OneOf, Optional, When, Within
from oldbones.binary.cursor import Cursor, Fault
from oldbones.binary.derived import Computed, Constant, Count, Span
from oldbones.binary.layout import Layout, Record, decode, encode
from oldbones.binary.locate import Locator
from oldbones.binary.plain import Blob, Number, Numbers, Text, decoded

__all__ = [
    "Array",
    "Blob",
    "Choice",
    "Codec",
    "Computed",
    "Constant",
    "Count",
    "Cursor",
    "Fault",
    "Layout",
    "List",
    "Locator",
    "Note",
    "Number",
    "Numbers",
    "OneOf",
    "Optional",
    "Record",
    "Scope",
    "Span",
    "Table",
    "Text",
    "When",
    "Within",
    "Wrapper",
    "codec_of",
    "decode",
    "decoded",
    "encode",
]
