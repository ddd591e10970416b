"""Telling formats apart by content, without loading the code of any."""

import struct
from typing import Literal

from oldbones.diagnostics import InputError
from oldbones.diagnostics.codes import UNKNOWN_FORMAT
from oldbones.files import Source

Format = Literal["cir", "ani", "tm", "biff", "xmg", "xrc", "xarc", "niff", "gltf"]

_BY_SUFFIX: dict[str, Format] = {
    "cir": "cir",
    "ani": "ani",
    "tm": "tm",
    "biff": "biff",
    "xmg": "xmg",
    "xrc": "xrc",
    "xarc": "xarc",
    "niff": "niff",
    "nif": "niff",
    "glb": "gltf",
    "gltf": "gltf",
}
_MARKER = 0xDEADBABE
_CHUNK_BEGIN = b"\xf0\xf0\xf0\xf0"
_PROP_MESH_CHUNK = _CHUNK_BEGIN + struct.pack("<I", 0x05A4AA8D)
_OTHER_NIF = (b"Gamebryo File Format", b"NetImmerse File Format")


def identify(source: Source) -> Format:
    """Return the format, or raise `InputError`.

    The extension counts only when the content matches nothing, so that a damaged file gets its own reader's message.
    """
    if found := by_content(source.data):
        return found
    if source.data.startswith(_OTHER_NIF):
        message = "this is a Gamebryo or NetImmerse NIF, which is unrelated to the Nintendo 64's NIFF; try NifSkope"
    elif found := by_suffix(source.name):
        return found
    else:
        message = "this is none of CIR, ANI, TM, BIFF, XMG, XRC, XARC, NIFF and glTF"
    raise InputError(UNKNOWN_FORMAT(message, file=source.name))


def by_suffix(name: str) -> Format | None:
    _, dot, suffix = name.rpartition(".")
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


def by_content(data: bytes) -> Format | None:
    head = data[:28].ljust(28, b"\xff")
    little, big = struct.unpack("<7I", head), struct.unpack(">7I", head)
    if head.startswith(b"glTF"):
        return "gltf"
    if head.startswith(b"BIFF"):
        return "biff" if _PROP_MESH_CHUNK in data else "tm"
    if little[0] == 4 and _MARKER in little[2:4]:
        return "cir"
    if little[0] == 3 and little[3] == _MARKER:
        return "ani"
    if little[0] == 3 and little[4] == 3 * little[2]:
        return "xmg"
    if big[0] & 0xFFFF in (0x0098, 0x0100, 0x0200) and big[2] == 0 and big[3] >= 100 and big[3] % 4 == 0:
        return "niff"
    if little[0] == 1 and 12 + 9 * little[1] <= little[2] <= len(data):
        return "xarc"
    if data[:4096].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b'"asset"' in data:
        return "gltf"
    if head[0] in (1, 2, 3) and _starts_like_a_resource(data):
        return "xrc"
    return None


def _starts_like_a_resource(data: bytes) -> bool:
    """An XRC has no header: look for a short name and a payload that fit the file."""
    name_end = 6 + int.from_bytes(data[4:6], "little")
    payload_size = int.from_bytes(data[name_end : name_end + 4], "little")
    readable = 6 < name_end < 256 and min(data[6:name_end], default=0) >= 32
    return readable and name_end + 8 + payload_size <= len(data)
