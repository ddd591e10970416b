"""A combiner's result as glTF's base colour: a factor if it is constant, the texture times a factor if it is a
product, and otherwise a baked picture. Colour and alpha are decided apart."""

from typing import Literal

import numpy as np

from oldbones.converters.niff.importing.combiners import Combiner, Inputs
from oldbones.scene.arrays import Bytes, Floats

Form = Literal["product", "constant", "baked"]

_PARTS = (slice(0, 3), slice(3, 4))
_LEVELS = (1, 0.97, 0.8, 0.5, 0.2, 0.03, 0)
_PROBES = np.array([(grey, grey, grey, alpha) for grey in _LEVELS for alpha in _LEVELS])
"""Texels on which to try a combiner, white first. It treats red, green and blue alike."""
_SAME = 1e-6
_BAKED_AT_ONCE = 1 << 16


class BaseColour:
    """`inputs.prim` is (keys, 4). `inputs.tex0` counts only if there is no picture."""

    def __init__(self, combiner: Combiner, inputs: Inputs, *, has_picture: bool) -> None:
        self.combiner, self.inputs = combiner, inputs
        self.forms: tuple[Form, ...] = ("constant", "constant")
        if has_picture:
            results = combiner.run(inputs._replace(prim=inputs.prim[:, None], tex0=_PROBES))
            self.forms = tuple(_form(results[..., part], _PROBES[:, part]) for part in _PARTS)
            self.inputs = inputs._replace(tex0=_PROBES[0])

    @property
    def textured(self) -> bool:
        return self.forms != ("constant", "constant")

    def factors(self, prims: Floats) -> Floats:
        """Return (n, 4) sRGB factors for (n, 4) primitive colours."""
        factors = self.combiner.run(self.inputs._replace(prim=prims))
        return np.where(np.repeat([form == "baked" for form in self.forms], (3, 1)), 1, factors)

    def picture(self, pixels: Bytes) -> Bytes:
        """Return what the factor multiplies, for a tile's (height, width, 4) texels."""
        result = pixels.copy()
        if "baked" in self.forms:
            first = self.inputs._replace(prim=self.inputs.prim[0])
            for block in np.array_split(result, 1 + result.size // _BAKED_AT_ONCE):
                block[:] = np.rint(255 * self.combiner.run(first._replace(tex0=block / 255)))
        for part, form in zip(_PARTS, self.forms, strict=True):
            if form != "baked":
                result[..., part] = pixels[..., part] if form == "product" else 255
        if not self.combiner.alpha_words and pixels[..., 3].any():
            result[..., 3] = pixels[..., 3]  # it does not show. Alpha 0 throughout would blacken it in some viewers
        return result


def _form(results: Floats, texels: Floats) -> Form:
    at_white = results[:, :1]
    if np.abs(results - at_white).max() < _SAME:
        return "constant"
    return "product" if np.abs(results - at_white * texels).max() < _SAME else "baked"
