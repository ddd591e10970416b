"""A glTF's document with the bytes behind it. Buffers are read, and decompressed, when they are first needed."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from oldbones.diagnostics import Code, InputError, Report, limits
from oldbones.diagnostics.codes import BAD_VALUE, INDEX_OUT_OF_RANGE, TRUNCATED
from oldbones.files import Source, open_source
from oldbones.formats.gltf import container, uris
from oldbones.formats.gltf.codes import EXTRA_MISSING
from oldbones.formats.gltf.container import Record
from oldbones.formats.gltf.extensions import Meshopt
from oldbones.formats.gltf.schema import Property

MESHOPT_EXTENSIONS = ("EXT_meshopt_compression", "KHR_meshopt_compression")
_ORDINARY_GROWTH = 8  # bytes in memory for a byte on disk, as when quantised vertices become floats for each joint


class Buffers:
    """Every `path` argument is the JSON pointer of the field that asks, for use in errors."""

    def __init__(self, source: Source, report: Report) -> None:
        self.source, self.report = source, report
        self.document, self._binary_chunk = container.read_document(source)
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self._files: dict[Path, bytes] = {}
        self._expanded_bytes = -_ORDINARY_GROWTH * len(source.data)

    def error(self, code: Code, message: str, path: str) -> InputError:
        return InputError(code(message, file=self.source.name, path=path))

    def item(self, items: Sequence[Record], index: int, path: str) -> Record:
        if index >= len(items):
            raise self.error(INDEX_OUT_OF_RANGE, f"index {index} is used, but the list has {len(items)}", path)
        return items[index]

    def extension(self, owner: Property, name: str, kind: type[Record], path: str) -> Record | None:
        return container.extension(owner, name, kind, file=self.source.name, path=path)

    def spend(self, size_bytes: int, path: str) -> None:
        """Count memory that is about to be taken. Sharing and compression let a small file ask for any amount."""
        self._expanded_bytes += size_bytes
        if self._expanded_bytes > limits.DECODED_BYTES.most:
            limits.DECODED_BYTES.check(self._expanded_bytes, file=self.source.name, path=path)

    def decoder(self, module: str, extra: str, path: str) -> ModuleType:
        """Import an optional dependency."""
        try:
            return import_module(module)
        except ImportError as error:
            message = f'{extra} compression needs the {module} package: pip install "oldbones[{extra}]"'
            raise self.error(EXTRA_MISSING, message, path) from error

    def resource(self, uri: str, path: str) -> bytes:
        if uris.is_embedded(uri):
            return uris.embedded_bytes(uri, self.source, path)
        file = uris.companion(uri, self.source, path)
        if file not in self._files:
            self._files[file] = open_source(file, self.report).data
            self._expanded_bytes -= _ORDINARY_GROWTH * len(self._files[file])
        return self._files[file]

    def view(self, index: int, path: str) -> memoryview:
        """Return a buffer view's bytes."""
        if index not in self._views:
            view, here = self.item(self.document.buffer_views, index, path), f"/bufferViews/{index}"
            for name in MESHOPT_EXTENSIONS:
                if packed := self.extension(view, name, Meshopt, here):
                    self._views[index] = self._unpacked(packed, f"{here}/extensions/{name}")
                    break
            else:
                self._views[index] = self._range(view.buffer, view.byte_offset, view.byte_length, here)
        return self._views[index]

    def _range(self, buffer: int, start: int, size: int, owner_path: str) -> memoryview:
        data = self._buffer(buffer, f"{owner_path}/buffer")
        if start + size > len(data):
            message = f"bytes up to {start + size:,} are used, but buffer {buffer} has {len(data):,}"
            raise self.error(TRUNCATED, message, owner_path)
        return data[start : start + size]

    def _buffer(self, index: int, path: str) -> memoryview:
        if index not in self._buffers:
            buffer, here = self.item(self.document.buffers, index, path), f"/buffers/{index}"
            if buffer.uri is not None:
                self._buffers[index] = memoryview(self.resource(buffer.uri, f"{here}/uri"))
            elif index == 0 and self._binary_chunk is not None:
                self._buffers[index] = self._binary_chunk
            else:
                raise self.error(BAD_VALUE, "the buffer has no URI, and is not a GLB's binary chunk", here)
        return self._buffers[index]

    def _unpacked(self, packed: Meshopt, path: str) -> memoryview:
        meshopt = self.decoder("meshopt", "meshopt", path)
        data = self._range(packed.buffer, packed.byte_offset, packed.byte_length, path)
        self.spend(packed.count * packed.byte_stride, path)
        try:
            rows = meshopt.decode_gltf_buffer(data, packed.count, packed.byte_stride, packed.mode, packed.filter)
        except (ValueError, RuntimeError) as error:
            raise self.error(BAD_VALUE, f"the meshopt data is damaged: {error}", path) from error
        return rows.reshape(-1).view("u1").data
