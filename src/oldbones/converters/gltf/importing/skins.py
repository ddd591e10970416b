"""A glTF skin, and a primitive's vertices in the spaces of its joints."""

import numpy as np

from oldbones.converters.gltf.importing.codes import WEIGHTS_REPAIRED
from oldbones.diagnostics.codes import BAD_VALUE, JOINT_OUT_OF_RANGE
from oldbones.formats.gltf.accessors import Reader
from oldbones.scene import Binding
from oldbones.scene.algebra import affine, cofactors
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.mesh import BLOCK
from oldbones.scene.posing import by_joint

_WEIGHT_SLACK = 0.02  # quantised and compressed weights miss a sum of 1 by less


class Skin:
    """A *slot* is a position in the glTF's list of joints, and a *bone* one in `binding`, which has no repeats."""

    def __init__(self, reader: Reader, index: int, path: str) -> None:
        self.reader, self.path = reader, f"/skins/{index}"
        source = reader.item(reader.document.skins, index, path)
        matrices = self._inverse_binds(source.inverse_bind_matrices, len(source.joints))
        bones = {joint: bone for bone, joint in enumerate(dict.fromkeys(source.joints))}
        self.bone_of_slot = np.array([bones[joint] for joint in source.joints], np.int32)
        mesh_to_joint = np.empty((len(bones), 4, 4))
        mesh_to_joint[self.bone_of_slot] = matrices
        if not np.array_equal(mesh_to_joint[self.bone_of_slot], matrices):
            raise reader.error(BAD_VALUE, "a joint is listed twice, with different matrices", f"{self.path}/joints")
        # Some exporters give zeros to joints that move no vertex.
        sizes = np.linalg.svd(mesh_to_joint[:, :3, :3], compute_uv=False)
        self.singular = sizes[:, 2] <= np.maximum(1e-7 * sizes[:, 0], 1e-12)
        mesh_to_joint[self.singular] = np.eye(4)
        self.binding = Binding(np.array(list(bones), np.int32), mesh_to_joint)
        linear = mesh_to_joint[:, :3, :3]
        self.points_to_joint = mesh_to_joint.astype(np.float32)
        self.normals_to_joint = cofactors(linear / np.cbrt(abs(np.linalg.det(linear)))[:, None, None]).astype(
            np.float32
        )

    def _inverse_binds(self, accessor: int | None, count: int) -> Floats:
        if not count:
            raise self.reader.error(BAD_VALUE, "the skin has no joints", f"{self.path}/joints")
        if accessor is None:
            return np.tile(np.eye(4), (count, 1, 1))
        path = f"{self.path}/inverseBindMatrices"
        columns = self.reader.finite(self.reader.floats(accessor, path, "MAT4", rows=slice(count)), path)
        if len(columns) < count:
            raise self.reader.error(BAD_VALUE, f"there are {len(columns)} matrices for {count} joints", path)
        matrices = columns.reshape(-1, 4, 4).swapaxes(1, 2)
        return affine(matrices[:, :3, :3], matrices[:, :3, 3])

    def weigh(self, slots: Integers, given: Floats, path: str) -> tuple[Integers, Floats]:
        """Return (V, K) bones and weights that sum to 1, with no bone weighted twice in a row and no idle column."""
        weights = self._normalised(given, path)
        heaviest = np.take_along_axis(slots, weights.argmax(1)[:, None], 1)
        slots = np.where(weights > 0, slots, heaviest)  # an unweighted slot may hold anything
        if slots.min() < 0 or slots.max() >= len(self.bone_of_slot):
            worst = slots.min() if slots.min() < 0 else slots.max()
            message = f"joint {worst} is used, but the skin has {len(self.bone_of_slot)}"
            raise self.reader.error(JOINT_OUT_OF_RANGE, message, f"{path}/attributes/JOINTS_0")
        bones = np.asfortranarray(self.bone_of_slot[slots])
        if self.singular[bones].any():
            message = "the matrix of a joint that moves vertices has no inverse"
            raise self.reader.error(BAD_VALUE, message, f"{self.path}/inverseBindMatrices")
        for column in range(bones.shape[1] - 1):
            repeats = (bones[:, column + 1 :] == bones[:, column, None]) * weights[:, column + 1 :]
            weights[:, column] += repeats.sum(1)
            weights[:, column + 1 :] -= repeats
        used = weights.any(0)
        return np.ascontiguousarray(bones[:, used]), np.ascontiguousarray(weights[:, used])

    def _normalised(self, given: Floats, path: str) -> Floats:
        weights = np.asfortranarray(np.maximum(given, 0))
        sums = weights.sum(1)
        if (loose := sums < 1e-12).any():  # Blender and three.js do the same
            message = "a vertex has no weight, so it follows its first joint"
            self.reader.report.add(WEIGHTS_REPAIRED(message, path=path, count=loose.sum()))
            weights[loose, 0] = sums[loose] = 1
        if (off := np.abs(sums - 1) > _WEIGHT_SLACK).any():
            message = "a vertex's weights do not add up to 1, so they are rescaled"
            self.reader.report.add(WEIGHTS_REPAIRED(message, path=path, count=off.sum()))
        return weights / sums[:, None]

    def points(self, bones: Integers, positions: Floats) -> Floats:
        """Return (V, K, 3) copies of (V, 3) positions, each in the space of its bone."""
        return _copies(self.points_to_joint, bones, positions)

    def offsets(self, bones: Integers, offsets: Floats) -> Floats:
        return _copies(self.points_to_joint[:, :3, :3], bones, offsets)

    def normals(self, bones: Integers, normals: Floats) -> Floats:
        return _copies(self.normals_to_joint, bones, normals)


def _copies(matrices: Floats, bones: Integers, vectors: Floats) -> Floats:
    result = np.empty((*bones.shape, 3), np.float32)
    repeated = np.broadcast_to(vectors[:, None], result.shape)
    for start in range(0, len(bones), BLOCK):
        rows = slice(start, start + BLOCK)
        result[rows] = by_joint(matrices, bones[rows], repeated[rows])
    return result
