"""The binary buffer of a glTF being written, and the accessors that describe it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from oldbones.formats.gltf import schema
from oldbones.formats.gltf.container import Chunk
from oldbones.scene.arrays import Floats, Integers

_COMPONENT_TYPES = {np.dtype(dtype): code for code, dtype in schema.COMPONENT_DTYPES.items()}
TYPES: dict[int, schema.AccessorType] = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class BufferWriter:
    """Collects arrays without copying or joining them."""

    def __init__(self, document: schema.Document) -> None:
        self.document = document
        self.chunks: list[Chunk] = []
        self.size = 0

    def view(self, data: NDArray[Any] | bytes, target: int | None = None) -> int:
        chunk = memoryview(data) if isinstance(data, bytes) else np.ascontiguousarray(data).data.cast("B")
        self.document.buffer_views.append(schema.BufferView(0, len(chunk), self.size, None, target))
        self.chunks += [chunk, padding] if (padding := bytes(-len(chunk) % 4)) else [chunk]
        self.size += len(chunk) + len(padding)
        return len(self.document.buffer_views) - 1

    def accessor(self, values: NDArray[Any], target: int | None = None, *, bounds: bool = False) -> int:
        """Add (count,) or (count, width) values. Floats are stored as float32, and integers as they are."""
        values = values.reshape(len(values), -1).astype("<f4" if values.dtype.kind == "f" else values.dtype, copy=False)
        accessor = schema.Accessor(
            _COMPONENT_TYPES[values.dtype], len(values), TYPES[values.shape[1]], self.view(values, target)
        )
        if bounds:  # a column at a time, which is ten times as fast as `axis=0`
            accessor.min = [float(column.min()) for column in values.T]
            accessor.max = [float(column.max()) for column in values.T]
        return self.add(accessor)

    def attribute(self, values: NDArray[Any], *, bounds: bool = False) -> int:
        return self.accessor(values, schema.ARRAY_BUFFER, bounds=bounds)

    def sparse_scalars(self, count: int, places: Integers, values: Floats) -> int:
        """Add `count` numbers that are 0 except at the given, ascending places."""
        accessor = schema.Accessor(schema.FLOAT, count, "SCALAR")
        if len(places):
            indices = schema.SparseIndices(self.view(places.astype("<u4")), schema.UNSIGNED_INT)
            accessor.sparse = schema.Sparse(len(places), indices, schema.SparseValues(self.view(values.astype("<f4"))))
        return self.add(accessor)

    def add(self, accessor: schema.Accessor) -> int:
        self.document.accessors.append(accessor)
        return len(self.document.accessors) - 1
