"""Accessors as arrays: interleaved, sparse, normalised or compressed with Draco."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oldbones.diagnostics import Report, limits
from oldbones.diagnostics.codes import BAD_VALUE, INDEX_OUT_OF_RANGE, NOT_FINITE, TRUNCATED
from oldbones.files import Source
from oldbones.formats.gltf.buffers import Buffers
from oldbones.formats.gltf.extensions import Draco
from oldbones.formats.gltf.schema import COMPONENT_DTYPES, WIDTHS, Accessor, Primitive, Sparse

Array = NDArray[Any]

DRACO_EXTENSION = "KHR_draco_mesh_compression"
_DTYPES = {component: np.dtype(code) for component, code in COMPONENT_DTYPES.items()}


class Reader(Buffers):
    """A glTF file, open for reading. Arrays are (count, width), and may be read-only views of its bytes."""

    def __init__(self, source: Source, report: Report) -> None:
        super().__init__(source, report)
        self._arrays: dict[int, Array] = {}

    def stored(self, index: int, path: str, *types: str) -> Array:
        """Return an accessor's components as they are stored. It must have one of the given types."""
        accessor = self.item(self.document.accessors, index, path)
        if accessor.type not in types:
            raise self.error(BAD_VALUE, f"accessor {index} is {accessor.type}, not {' or '.join(types)}", path)
        if index not in self._arrays:
            self._arrays[index] = self._read(accessor, f"/accessors/{index}")
        return self._arrays[index]

    def unsigned(self, index: int, path: str, *types: str) -> Array:
        values = self.stored(index, path, *types)
        if values.dtype.kind != "u":
            raise self.error(BAD_VALUE, f"accessor {index} does not hold unsigned integers", path)
        return values

    def floats(self, index: int, path: str, *types: str, rows: Array | slice = slice(None)) -> NDArray[np.float32]:
        """Return the numbers that some rows of an accessor stand for, NaN included."""
        values = self.stored(index, path, *types)[rows]
        if values.dtype.kind == "f":
            return values
        result = values.astype(np.float32)
        if self.document.accessors[index].normalized:
            return np.maximum(result / np.float32(np.iinfo(values.dtype).max), -1)
        return result

    def finite(self, values: Array, path: str) -> Array:
        """Return the values, having checked that they are numbers of a sane size."""
        largest = max(float(values.max(initial=0)), -float(values.min(initial=0)))
        if not largest < np.inf:
            raise self.error(NOT_FINITE, "a number is NaN or infinite", path)
        limits.COORDINATE.check(largest, file=self.source.name, path=path)
        return values

    def _read(self, accessor: Accessor, path: str) -> Array:
        dtype, shape = self._dtype(accessor.component_type, path), (accessor.count, WIDTHS[accessor.type])
        if accessor.buffer_view is not None:
            values = self._array(accessor.buffer_view, accessor.byte_offset, shape, dtype, path)
        else:
            self.spend(shape[0] * shape[1] * dtype.itemsize, path)
            values = np.zeros(shape, dtype)
        return values if accessor.sparse is None else self._patched(values, accessor.sparse, f"{path}/sparse")

    def _dtype(self, component_type: int, owner_path: str) -> np.dtype[Any]:
        if component_type not in _DTYPES:
            raise self.error(BAD_VALUE, f"there is no component type {component_type}", f"{owner_path}/componentType")
        return _DTYPES[component_type]

    def _array(self, view: int, start: int, shape: tuple[int, int], dtype: np.dtype[Any], path: str) -> Array:
        data, row_size = self.view(view, f"{path}/bufferView"), shape[1] * dtype.itemsize
        stride = self.document.buffer_views[view].byte_stride or row_size
        if stride < row_size:
            raise self.error(BAD_VALUE, f"rows of {row_size} bytes are {stride} bytes apart", path)
        end = start + (shape[0] - 1) * stride + row_size if shape[0] else start
        if end > len(data):
            raise self.error(TRUNCATED, f"bytes up to {end:,} are used, but buffer view {view} has {len(data):,}", path)
        return np.ndarray(shape, dtype, data, start, (stride, dtype.itemsize))

    def _patched(self, base: Array, sparse: Sparse, path: str) -> Array:
        indices, values, count = sparse.indices, sparse.values, sparse.count
        dtype = self._dtype(indices.component_type, f"{path}/indices")
        rows = self._array(indices.buffer_view, indices.byte_offset, (count, 1), dtype, f"{path}/indices")[:, 0]
        if dtype.kind != "u" or (rows >= len(base)).any():
            raise self.error(INDEX_OUT_OF_RANGE, f"an index is not one of the {len(base):,} rows", f"{path}/indices")
        self.spend(base.nbytes + rows.nbytes, path)
        result, shape = base.copy(), (count, base.shape[1])
        result[rows] = self._array(values.buffer_view, values.byte_offset, shape, base.dtype, f"{path}/values")
        return result

    def decompress(self, primitive: Primitive, path: str) -> Array | None:
        """If a primitive uses Draco, make its attributes' accessors readable and return its (T, 3) triangles."""
        packed = self.extension(primitive, DRACO_EXTENSION, Draco, path)
        if packed is None:
            return None
        here = f"{path}/extensions/{DRACO_EXTENSION}"
        draco, data = self.decoder("DracoPy", "draco", here), self.view(packed.buffer_view, f"{here}/bufferView")
        try:
            mesh = draco.decode(bytes(data))
            triangles = np.asarray(mesh.faces, np.uint32).reshape(-1, 3)
        except Exception as error:  # DracoPy's exceptions have no narrower base
            raise self.error(BAD_VALUE, f"the Draco data is damaged: {error}", here) from error
        for name in sorted(packed.attributes.keys() & primitive.attributes.keys()):
            index, attribute = primitive.attributes[name], mesh.get_attribute_by_unique_id(packed.attributes[name])
            accessor = self.item(self.document.accessors, index, f"{path}/attributes/{name}")
            if attribute is None or np.shape(attribute["data"])[1:] != (WIDTHS[accessor.type],):
                raise self.error(BAD_VALUE, f"the Draco data has no such {accessor.type}", f"{here}/attributes/{name}")
            values, dtype = attribute["data"], self._dtype(accessor.component_type, f"/accessors/{index}")
            self.spend(values.nbytes, here)
            self._arrays[index] = values.astype(np.float32 if values.dtype.kind == "f" else dtype)  # DracoPy widens
        return triangles
