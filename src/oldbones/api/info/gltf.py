"""What `info` takes from a glTF's JSON itself."""

from oldbones.api.info.records import Info
from oldbones.files import Source
from oldbones.formats.gltf.container import read_document

_LISTS = ("scenes", "nodes", "meshes", "skins", "animations", "materials", "images", "cameras")


def describe_file(info: Info, source: Source, encoding: str | None) -> None:
    document, _ = read_document(source)
    info.version, info.generator = document.asset.version, document.asset.generator
    info.extensions = sorted({*document.extensions_used, *document.extensions_required})
    info.records = {name: count for name in _LISTS if (count := len(getattr(document, name)))}
