"""What `info` takes from each of The Longest Journey's files itself."""

import io
from collections import Counter
from typing import BinaryIO

from oldbones.api.info.records import ClipInfo, Info, MemberInfo, ResourceInfo, TextureInfo
from oldbones.binary import decoded
from oldbones.files import Source
from oldbones.formats.tlj import biff
from oldbones.formats.tlj.ani import read_ani
from oldbones.formats.tlj.cir import read_cir
from oldbones.formats.tlj.words import ENCODING
from oldbones.formats.tlj.xarc import read_directory
from oldbones.formats.tlj.xmg import read_xmg
from oldbones.formats.tlj.xrc import Type
from oldbones.formats.tlj.xrc_outline import read_outline


def describe_file(info: Info, source: Source, encoding: str | None) -> None:
    describe = {"cir": _cir, "ani": _ani, "tm": _biff, "biff": _biff, "xmg": _xmg, "xrc": _xrc, "xarc": _xarc}
    describe[info.format](info, source, encoding or ENCODING)


def _cir(info: Info, source: Source, encoding: str) -> None:
    cir = read_cir(source)
    info.version = str(cir.version)
    info.records = {"joints": len(cir.joints), "materials": len(cir.materials), "groups": len(cir.groups)}
    info.records["faces"] = sum(len(group.faces) for group in cir.groups)


def _ani(info: Info, source: Source, encoding: str) -> None:
    ani = read_ani(source)
    info.version, info.counts = str(ani.version), {"tracks": len(ani.tracks), "keys": len(ani.tracks.keys)}
    info.clips = [ClipInfo(source.stem, ani.duration_ms / 1000, len(ani.tracks))]


def _biff(info: Info, source: Source, encoding: str) -> None:
    document, colours = biff.read_biff(source), None
    chunks = [chunk for _, chunk, _ in document.walk()]
    for payload in (chunk.payload for chunk in chunks):
        if isinstance(payload, biff.Palette):
            colours = len(payload.colours)
        elif isinstance(payload, biff.Image):
            info.textures.append(TextureInfo(decoded(payload.name, encoding), payload.width, payload.height, colours))
    info.version, info.counts = str(document.version), {"textures": len(info.textures)}
    info.records = dict(Counter(type(c.payload).__name__.lower() if c.payload else "unknown" for c in chunks))


def _xmg(info: Info, source: Source, encoding: str) -> None:
    xmg = read_xmg(source)
    info.version, info.records = str(xmg.version), {"runs": len(xmg.runs)}
    info.counts, info.textures = (
        {"pixels": xmg.width * xmg.height},
        [TextureInfo(source.stem, xmg.width, xmg.height, None)],
    )


def _xrc(info: Info, source: Source, encoding: str) -> None:
    names, pending = {int(kind): kind.name.lower() for kind in Type}, [(read_outline(source), 0)]
    while pending:
        node, depth = pending.pop()
        kind = names.get(node.type, f"type_{node.type}")
        info.resources.append(ResourceInfo(decoded(node.name, encoding), depth, kind, node.subtype, node.index))
        pending += [(child, depth + 1) for child in reversed(node.children)]
    info.counts = {"resources": len(info.resources)}


def _xarc(info: Info, source: Source, encoding: str) -> None:
    describe_members(info, io.BytesIO(source.data), encoding)


def describe_members(info: Info, archive: BinaryIO, encoding: str | None) -> None:
    entries = read_directory(archive, info.file)
    info.members = [MemberInfo(decoded(entry.name, encoding or ENCODING), entry.size) for entry in entries]
    info.counts["members"] = len(entries)
