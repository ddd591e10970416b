"""The N64's colour combiner, run on a Mat's words with everything that varies by vertex set to 1.

Colours are (..., 4) sRGB with alpha, and broadcast against each other.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from oldbones.scene.arrays import Floats

_NO_OPERATION = 0xFFFFFFFF
_VTX, _TRI, _PRIM, _TEX0, _TEX1 = 1, 2, 4, 8, 16
_ALPHA = 16  # how far left the same five bits name alphas
_SHADE_CODE, _ENV_CODE, _SHADE_ALPHA_CODE, _ENV_ALPHA_CODE = 0x04, 0x05, 0x0A, 0x0B
_WHITE: Floats = np.ones(4)
_BLACK: Floats = np.zeros(4)


class Inputs(NamedTuple):
    shade: Floats
    prim: Floats
    tex0: Floats
    tex1: Floats


class Combiner(Struct, frozen=True):
    n64: bool
    """Whether a word is four input codes for (A − B) · C + D. Otherwise it is a set of bits."""
    lit: bool
    colour_words: tuple[int, ...]
    """One for each cycle that runs."""
    alpha_words: tuple[int, ...]
    """Likewise; none where the render mode ignores alpha."""

    def run(self, inputs: Inputs) -> Floats:
        colour, alpha = inputs.shade, _WHITE[3:]
        for cycle, word in _running(self.colour_words):
            stage = _n64_colour(word, inputs, colour) if self.n64 else self._niff_colour(word, inputs, colour, cycle)
            colour = np.clip(stage, 0, 1)
        for _, word in _running(self.alpha_words):
            alpha = np.clip((_n64_alpha if self.n64 else _niff_alpha)(word, inputs, alpha), 0, 1)
        result = np.empty(np.broadcast_shapes(*(colours.shape for colours in inputs)))
        result[..., :3], result[..., 3:] = np.clip(colour[..., :3], 0, 1), alpha
        return result

    def vertex_channels(self) -> tuple[bool, bool]:
        """Return whether the vertex's colour shows, and whether its alpha does."""
        colour = not self.lit and self._names(self.colour_words, _VTX, _SHADE_CODE)
        return colour, self._names(self.alpha_words, _VTX << _ALPHA, _SHADE_CODE, _SHADE_ALPHA_CODE)

    def triangle_channels(self) -> tuple[bool, bool]:
        """Return the same of the triangle's."""
        colour = self._names(self.colour_words, _TRI, _ENV_CODE)
        return colour, self._names(self.alpha_words, _TRI << _ALPHA, _ENV_CODE, _ENV_ALPHA_CODE)

    def _names(self, words: tuple[int, ...], bit: int, *codes: int) -> bool:
        if self.n64:
            return any(code in word.to_bytes(4, "big") for _, word in _running(words) for code in codes)
        return any(word & bit for _, word in _running(words))

    def _niff_colour(self, word: int, inputs: Inputs, shade: Floats, cycle: int) -> Floats:
        """(W − X) · Y + Z, where the word's colours fill W, X and Z, and Y is its first alpha or else the shade."""
        second = inputs.tex1 if word & _TEX1 else inputs.prim
        colours = [c for bits, c in ((_TEX0, inputs.tex0), (_PRIM | _TEX1, second), (_TRI, _WHITE)) if word & bits]
        candidates = (_VTX, _WHITE), (_TRI, _WHITE), (_PRIM, inputs.prim), (_TEX0, inputs.tex0)
        alphas = [colour[..., 3:] for bit, colour in candidates if word & bit << _ALPHA]
        if len(colours) < 2:
            w, x, z = colours[0] if colours else _WHITE, _BLACK, _BLACK
        else:
            w, x, z = colours[0], colours[1], colours[-1]
        if cycle == 0 and not (self.lit or word & _VTX or alphas):
            return (1 - x) * w + z
        return (w - x) * (alphas[0] if alphas else shade) + z


def _running(words: tuple[int, ...]) -> Iterable[tuple[int, int]]:
    return ((cycle, word) for cycle, word in enumerate(words) if word != _NO_OPERATION)


def _n64_colour(word: int, inputs: Inputs, combined: Floats) -> Floats:
    return _n64_word(word, inputs, [combined, inputs.tex0, inputs.tex1, inputs.prim, inputs.shade, _WHITE], _WHITE[3:])


def _n64_alpha(word: int, inputs: Inputs, combined: Floats) -> Floats:
    return _n64_word(word, inputs, _alphas(inputs, combined), combined)


def _n64_word(word: int, inputs: Inputs, first_six: list[Floats], combined_alpha: Floats) -> Floats:
    """Codes 6 to 11 are the alphas of codes 0 to 5, and 14 is one. NIFF stores no value for any other."""
    values = dict(enumerate([*first_six, *_alphas(inputs, combined_alpha)])) | {0x0E: _WHITE[3:]}
    a, b, c, d = (values.get(code, _BLACK[3:]) for code in word.to_bytes(4, "big"))
    return (a - b) * c + d


def _alphas(inputs: Inputs, combined: Floats) -> list[Floats]:
    return [combined, *(colour[..., 3:] for colour in (inputs.tex0, inputs.tex1, inputs.prim, _WHITE, _WHITE))]


def _niff_alpha(word: int, inputs: Inputs, vertex: Floats) -> Floats:
    bits = word >> _ALPHA
    v, f, t = vertex, _WHITE[3:], inputs.tex0[..., 3:]
    p = (inputs.tex1 if bits & _TEX1 else inputs.prim)[..., 3:]
    alphas = [alpha for bit, alpha in ((_VTX, v), (_TRI, f), (_PRIM | _TEX1, p), (_TEX0, t)) if bits & bit]
    if len(alphas) == 4:
        return (v - p) * t + f
    if len(alphas) == 3:
        high, low, mix = alphas if bits & _VTX else (t, f, p)
        return (high - low) * mix + low
    first, second, *_ = *alphas, f, f
    return first * second
