"""Geometry, stored as CIR and NIFF store it: once per joint, in that joint's space.

    posed[v] = sum over k of  weights[v, k] * joint_to_world[joints[v, k]] @ positions[v, k]

K is 1 for rigid meshes and clusters, 2 for CIR and anything for envelopes. For glTF, a position is the inverse bind
matrix times the vertex. So every format loads exactly, and one function poses them all.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from oldbones.scene.arrays import Extras, Floats, Integers

BLOCK = 8192
"""Vertices worked on at a time, so that temporary arrays stay in the processor's cache."""


class Influences(Struct, eq=False):
    """The K joints that move each of V vertices. Arrays may be read-only views: copy before changing one."""

    joints: Integers
    """(V, K) node indices, valid even where the weight is 0. No joint has two non-zero weights in a row."""
    weights: Floats
    """(V, K), not negative, in any order. Each row sums to 1."""
    positions: Floats
    """(V, K, 3), each in its joint's space."""
    normals: Floats
    """(V, K, 3) likewise. Only their directions count, and the blend of a row is not zero."""

    def __len__(self) -> int:
        return len(self.joints)

    def __getitem__(self, vertices: slice | np.ndarray) -> "Influences":
        return Influences(
            self.joints[vertices], self.weights[vertices], self.positions[vertices], self.normals[vertices]
        )

    @classmethod
    def rigid(cls, node: int, positions: Floats, normals: Floats) -> "Influences":
        """Tie (V, 3) positions and normals to one node."""
        shape = (len(positions), 1)
        return cls(np.full(shape, node, np.int32), np.ones(shape, np.float32), positions[:, None], normals[:, None])

    @classmethod
    def stack(cls, parts: Sequence["Influences"]) -> "Influences":
        """Join the vertices of one or more parts. Narrower rows repeat their first slot, with weight 0."""
        if len(parts) == 1:
            return parts[0]
        width = max(part.joints.shape[1] for part in parts)
        wide = [part.widened(width) for part in parts]
        return cls(*(np.concatenate([getattr(part, field) for part in wide]) for field in cls.__struct_fields__))

    def blocks(self) -> Iterator["Influences"]:
        return (self[start : start + BLOCK] for start in range(0, len(self), BLOCK))

    def heaviest_first(self) -> "Influences":
        """Sort each row by weight, and drop the slots that no row uses."""
        width = np.count_nonzero(self.weights, axis=1).max(initial=1)
        slots = np.arange(len(self))[:, None], np.argsort(-self.weights, axis=1, kind="stable")[:, :width]
        return Influences(self.joints[slots], self.weights[slots], self.positions[slots], self.normals[slots])

    def widened(self, width: int) -> "Influences":
        if self.joints.shape[1] == width:
            return self
        real = np.arange(width) < self.joints.shape[1]
        slots = np.arange(width) * real
        return Influences(
            self.joints[:, slots], self.weights[:, slots] * real, self.positions[:, slots], self.normals[:, slots]
        )


class Binding(Struct, eq=False):
    """A bind pose that the source states. Meshes of one glTF skin share one."""

    joints: Integers
    """(J,) node indices, without repeats. They include every joint that has a weight."""
    mesh_to_joint: Floats
    """(J, 4, 4) inverse bind matrices."""


class MorphChannel(Struct):
    """One morph weight, shared by the meshes of one node."""

    name: str
    weight: float = 0.0
    """When no clip sets it."""


class Morph(Struct, eq=False):
    channel: int
    """Index in `Scene.morph_channels`."""
    positions: Floats
    """(V, K, 3) offsets, in the spaces of `Influences.positions`."""
    normals: Floats | None = None


class Mesh(Struct, eq=False):
    """At least one triangle, all of one material: a glTF primitive, or a CIR face."""

    name: str
    node: int
    """The node that it belongs to. That moves it only in so far as `influences` name it."""
    influences: Influences
    triangles: Integers
    """(T, 3), counter-clockwise from the front."""
    material: int
    skinned: bool = False
    """If not, `node` is every vertex's only joint, and a mirroring transform turns the winding as well."""
    uvs: Floats | None = None
    """(V, 2), with (0, 0) at the picture's top left. Present if the material has a texture."""
    colours: Floats | None = None
    """(V, 4) linear RGBA from 0 to 1."""
    morphs: list[Morph] = []
    binding: Binding | None = None
    extras: Extras = {}
