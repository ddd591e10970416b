"""Sizes past which input is refused at once. All lie far above real use."""

import math

from msgspec import Struct

from oldbones.diagnostics.codes import LIMIT_EXCEEDED
from oldbones.diagnostics.errors import InputError


class Limit(Struct, frozen=True):
    most: int
    what: str

    def check(self, found: float, *, file: str = "", path: str = "", offset: int | None = None) -> None:
        if not found <= self.most:
            raise InputError(LIMIT_EXCEEDED(self.excess(found), file=file, path=path, offset=offset))

    def excess(self, found: float) -> str:
        found = math.inf if math.isnan(found) else found  # NaN is what arithmetic makes of an overflow
        return f"{found:,.10g} {self.what} is past the limit of {self.most:,}"


FILE_BYTES = Limit(1 << 30, "bytes in one file")
DECODED_BYTES = Limit(1 << 29, "bytes decompressed or expanded from one file")
NESTING = Limit(100, "levels of nested chunks, resources or linked files")
NODES = Limit(65_000, "nodes or joints in one model")
VERTICES = Limit(10_000_000, "vertices in one model")
TRIANGLES = Limit(20_000_000, "triangles in one model")
DRAWN_PARTS = Limit(30_000, "Shapes and Parts in one NIFF, counted for each Obj that draws them")
INFLUENCES = Limit(256, "joints that move one vertex")
CORRECTIVES = Limit(10_000, "corrective joints (a larger --max-error needs fewer)")
RETARGETED_JOINTS = Limit(2000, "joints that move a surface to be retargeted")
PICTURE_SIDE = Limit(8192, "pixels along one side of a picture")
CLIP_SECONDS = Limit(3600, "seconds in one clip")
BAKED_KEYS = Limit(5_000_000, "keys baked for one clip (nodes times frames)")
POSED_NODES = Limit(2_000_000, "poses of nodes to fit or measure (clips times nodes)")
CURVES = Limit(1_000_000, "curves in one glTF (clips times what any of them moves)")
ADDED_KEYS = Limit(5_000_000, "keys added to one glTF, so that no two rotations lie far apart")
BIND_MATRICES = Limit(4_000_000, "bind matrices for one glTF (skins times nodes)")
GUESSES = Limit(250_000, "companions to try in one archive (unnamed meshes times clips and textures)")
PAGE_BYTES = Limit(300_000_000, "bytes of models in one viewer page (without -o, any number can be viewed)")
POSED_SIZE = Limit(10**13, "as the scale or position of a node, with those of its ancestors applied")
COORDINATE = Limit(10**12, "units from the origin")
