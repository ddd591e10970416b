"""Names for the kinds of array. Docstrings give the shapes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]

Vector = tuple[float, ...]
Extras = dict[str, Any]
"""JSON data that a source has and glTF has no place for, under its format's name: `{"niff": {...}}`."""
