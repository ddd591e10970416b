"""A glTF's PNG, JPEG and WebP pictures."""

import io
import posixpath
import warnings
from typing import TYPE_CHECKING
from urllib.parse import unquote

import numpy as np

from oldbones.diagnostics import InputError, limits
from oldbones.diagnostics.codes import BAD_VALUE, LIMIT_EXCEEDED, TEXTURE_MISSING
from oldbones.formats.gltf import schema
from oldbones.formats.gltf.accessors import Reader
from oldbones.formats.gltf.uris import is_embedded
from oldbones.scene import Image
from oldbones.scene.arrays import Bytes

if TYPE_CHECKING:
    import PIL.Image


def import_picture(reader: Reader, index: int) -> Image | None:
    """Decode an image. One that is missing or damaged gives a warning and None; one past a limit is an error."""
    source, path = reader.document.images[index], f"/images/{index}"
    file_name = "" if not source.uri or is_embedded(source.uri) else posixpath.basename(unquote(source.uri))
    name = source.name or posixpath.splitext(file_name)[0] or f"image_{index}"
    try:
        return Image(name, *_decoded(reader, _encoded(reader, source, path), path))
    except InputError as error:
        if error.diagnostic.code == LIMIT_EXCEEDED.name:
            raise
        reader.report.add(TEXTURE_MISSING(f"{error.diagnostic.message}; the plain colour is used", path=path))
        return None


def _encoded(reader: Reader, source: schema.Image, path: str) -> bytes | memoryview:
    if source.buffer_view is not None:
        return reader.view(source.buffer_view, f"{path}/bufferView")
    if source.uri:
        return reader.resource(source.uri, f"{path}/uri")
    raise reader.error(BAD_VALUE, "the picture has no data", path)


def _decoded(reader: Reader, data: bytes | memoryview, path: str) -> tuple[Bytes, Bytes | None]:
    import PIL.Image

    reader.spend(len(data), path)
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow would print its remarks on odd files
            picture = PIL.Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
            limits.PICTURE_SIDE.check(max(picture.size), file=reader.source.name, path=path)
            reader.spend(4 * picture.width * picture.height, path)
            return _pixels_and_palette(picture)
    except PIL.Image.DecompressionBombError as error:
        message = f"the picture is past the limit of {limits.PICTURE_SIDE.most:,} pixels a side"
        raise reader.error(LIMIT_EXCEEDED, message, path) from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise reader.error(BAD_VALUE, "the picture is not a sound PNG, JPEG or WebP", path) from error


def _pixels_and_palette(picture: "PIL.Image.Image") -> tuple[Bytes, Bytes | None]:
    if picture.mode == "P":  # kept as it is, since both old formats want a palette
        indices = np.asarray(picture)
        swatch = picture.crop((0, 0, int(indices.max()) + 1, 1))
        swatch.frombytes(bytes(range(swatch.width)))
        return indices, np.asarray(swatch.convert("RGBA"))[0]
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow's conversion would clip to white
        grey = (np.asarray(picture) >> 8).astype(np.uint8)
        return np.stack([grey, grey, grey, np.full_like(grey, 255)], -1), None
    return np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA")), None
