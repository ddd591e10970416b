"""Decoding one piece of JSON to a type, with msgspec's complaints turned into faults that have a path."""

import re
from functools import cache
from typing import Any

import msgspec

from oldbones.binary import Fault
from oldbones.diagnostics.codes import BAD_VALUE


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, strict=False)  # so that 3.0, as some tools write it, is a whole number


def decoded_as(kind: Any, raw: Any, first_index: int = 0) -> Any:
    """Decode valid JSON. If it is a slice of a longer list, `first_index` says where that slice starts."""
    try:
        return _decoder(kind).decode(raw)
    except msgspec.DecodeError as error:
        message, _, place = str(error).partition(" - at `$")
        keys = re.findall(r"\w+", place)
        if first_index:
            keys[0] = int(keys[0]) + first_index
        message = message.replace("float | str", "number").replace("int | str", "int")
        raise Fault(BAD_VALUE, message[0].lower() + message[1:200]).under(*keys) from None
