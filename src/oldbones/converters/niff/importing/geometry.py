"""Rigid meshes, clusters and envelopes in one form, and the vertices that it gives.

All three split their vertices into sets. A set has one or more drivers, and a group of each attribute for each driver.
A triangle names a set for its face and one for each corner, and indexes within their groups.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from oldbones.converters.niff.importing.pools import MISSING, Pool
from oldbones.scene import Influences
from oldbones.scene.algebra import dot, face_normals, unit
from oldbones.scene.appearance import to_linear
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import by_joint, skin, skin_normals

Channels = tuple[bool, bool]
"""Whether a stored colour's RGB shows, and whether its alpha does."""


class Pools(NamedTuple):
    positions: Pool
    normals: Pool
    face_normals: Pool
    colours: Pool
    face_colours: Pool
    st: Pool
    weights: Pool


class Sets(NamedTuple):
    """(S, K) tables, of nodes and then of groups. A set of fewer than K drivers has NONE for the other groups."""

    drivers: Integers
    positions: Integers
    normals: Integers
    face_normals: Integers
    colours: Integers
    face_colours: Integers
    weights: Integers
    st: Integers
    """(S, 1): all drivers share one."""
    weighted: Flags
    """(S, 1) whether a set has weights. If not, its one driver takes all."""
    sizes: Integers
    """(S, 1) the number of drivers."""

    def narrowed(self, used: Integers) -> "Sets":
        """Drop the columns that none of the `used` sets fills."""
        width = self.sizes.take(used).max() if self.drivers.shape[1] > 1 else 1
        return Sets._make(table[:, :width] for table in self)


class Indices(NamedTuple):
    """Those of faces, shaped (T,), or of corners, shaped (T, 3)."""

    set: Integers
    normal: Integers
    colour: Integers
    weight: Integers


class Geometry(Struct, eq=False):
    pools: Pools
    sets: Sets
    faces: Indices
    corners: Indices
    position_indices: Integers
    """(T, 3)"""
    st_indices: Integers
    """(T, 3)"""


class Patch:
    """Some of a geometry's triangles, as C corners in a row.

    `to_world` is the (nodes, 4, 4) pose in which normals that belong to no driver are shared out among a corner's.
    """

    def __init__(self, geometry: Geometry, chosen: Integers | slice, to_world: Floats) -> None:
        def picked(indices: Integers) -> Integers:
            return indices[chosen].astype(np.uint32).ravel()

        self.pools, self.chosen, self.to_world = geometry.pools, chosen, to_world
        self.faces, self.corners = Indices(*map(picked, geometry.faces)), Indices(*map(picked, geometry.corners))
        self.position_indices, self.st_indices = picked(geometry.position_indices), picked(geometry.st_indices)
        self.sets, self.face_sets = geometry.sets.narrowed(self.corners.set), geometry.sets.narrowed(self.faces.set)
        self.normals_guessed = 0
        """How many triangles had to take the normal of their own plane."""

    def influences(self, rows: Integers, normals: Floats) -> Influences:
        """Return some of the corners, given their (rows, K, 3) normals."""
        sets = self.corners.set[rows]
        weights = self._corner_weights(rows)
        positions = self.pools.positions.take(self.sets.positions, sets, self.position_indices[rows])
        return Influences(self.sets.drivers.take(sets, 0), weights, positions, normals)

    def without_position(self, rows: Integers) -> Integers:
        """Return those of some corners whose position index leads nowhere."""
        found = self.pools.positions.rows(
            self.sets.positions[:, :1], self.corners.set[rows], self.position_indices[rows]
        )
        return rows[found[:, 0] == MISSING]

    def normal_indices(self, *, smooth: bool) -> Integers:
        """Return (C,) indices into the corners' normals, or into the faces'."""
        return self.corners.normal if smooth else np.repeat(self.faces.normal, 3)

    def smooth_normals(self) -> Floats:
        """Return (C, K, 3) the corners' own normals."""
        normals = self.pools.normals.take(self.sets.normals, self.corners.set, self.corners.normal)
        usable = dot(normals, normals) > 0
        if usable.shape[1] > 1:
            usable &= self._corner_weights(slice(None)) > 0
        if len(rows := np.flatnonzero(~usable.any(1))):
            normals[rows] = self._shared_out(self._plane_normals(rows // 3), rows)
        return normals

    def flat_normals(self) -> Floats:
        """Return (C, K, 3) each corner's share of its triangle's normal."""
        table, sets = self.face_sets, self.faces.set
        stored = self.pools.face_normals.take(table.face_normals, sets, self.faces.normal)
        faces = Influences(table.drivers.take(sets, 0), self._weights(table, sets, self.faces.weight), stored, stored)
        in_world = skin_normals(faces, self.to_world)
        if len(unusable := np.flatnonzero(dot(in_world, in_world) < 0.5)):
            in_world[unusable] = self._plane_normals(unusable)
        return self._shared_out(np.repeat(in_world, 3, 0), np.arange(3 * len(sets)))

    def uvs(self) -> Floats:
        """Return (C, 2) texture coordinates. ST counts from the bottom of a picture, and glTF from the top."""
        uvs = self.pools.st.take(self.sets.st, self.corners.set, self.st_indices)[:, 0]
        uvs[:, 1] = 1 - uvs[:, 1]
        return uvs

    def colours(self, of_vertices: Channels, of_faces: Channels) -> Floats | None:
        """Return (C, 4) the stored colours that show, multiplied in sRGB as the console does. None if all are white."""
        if not any((*of_vertices, *of_faces)):
            return None
        corners = self.pools.colours.take_first(self.sets.colours, self.corners.set, self.corners.colour)
        faces = self.pools.face_colours.take_first(self.face_sets.face_colours, self.faces.set, self.faces.colour)
        colours = _shown(corners, of_vertices) * np.repeat(_shown(faces, of_faces), 3, 0)
        return None if (colours == 1).all() else colours

    def _corner_weights(self, rows: Integers | slice) -> Floats:
        weights = self._weights(self.sets, self.corners.set[rows], self.corners.weight[rows])
        weights[~weights.any(1), 0] = 1
        return weights

    def _weights(self, table: Sets, sets: Integers, indices: Integers) -> Floats:
        """Return (n, K) weights that sum to 1, or are all 0 where the file has none to use."""
        if not table.weighted.any():
            return np.ones((len(sets), 1), np.float32)
        weights = np.maximum(self.pools.weights.take(table.weights, sets, indices)[..., 0], 0, dtype=np.float64)
        weights[~table.weighted[sets, 0], 0] = 1
        return weights / np.maximum(weights.sum(1, keepdims=True), 1e-300)

    def _plane_normals(self, triangles: Integers) -> Floats:
        self.normals_guessed += 1 + int(np.count_nonzero(np.diff(triangles)))
        corners = self.influences((3 * triangles[:, None] + np.arange(3)).ravel(), np.empty(0))
        normals = unit(face_normals(skin(corners, self.to_world).reshape(-1, 3, 3)))
        normals[dot(normals, normals) < 0.5] = 0, 1, 0  # a triangle without area
        return normals

    def _shared_out(self, in_world: Floats, rows: Integers) -> Floats:
        """A normal turns by a matrix's inverse transpose, so the transpose takes it back to a driver's space."""
        drivers = self.sets.drivers.take(self.corners.set[rows], 0)
        copies = np.broadcast_to(in_world[:, None], (*drivers.shape, 3))
        return np.ascontiguousarray(
            unit(by_joint(self.to_world[:, :3, :3].swapaxes(1, 2), drivers, copies)), np.float32
        )


def _shown(colours: Floats, channels: Channels) -> Floats:
    return np.where(np.repeat(channels, (3, 1)), np.clip(colours, 0, 1), np.float32(1))


def linear_colours(colours: Floats) -> Floats:
    """Decode (..., 4) sRGB colours. Alpha is linear already."""
    return np.concatenate([to_linear(colours[..., :3]), np.clip(colours[..., 3:], 0, 1)], -1)


def without_repeats(part: Influences) -> Influences:
    """Merge the slots of a row that name one joint, as when several missing drivers fall to the linking Obj."""
    part = part.heaviest_first()
    for slot in range(1, part.joints.shape[1]):
        first = (part.joints == part.joints[:, slot, None]).argmax(1)
        rows = np.flatnonzero((first < slot) & (part.weights[:, slot] > 0))
        kept, added = (rows, first[rows]), (rows, slot)
        share = (part.weights[added] / (part.weights[kept] + part.weights[added]))[:, None]
        part.positions[kept] += share * (part.positions[added] - part.positions[kept])
        part.normals[kept] = (1 - share) * unit(part.normals[kept]) + share * unit(part.normals[added])
        part.weights[kept] += part.weights[added]
        part.weights[added] = 0
    return part
