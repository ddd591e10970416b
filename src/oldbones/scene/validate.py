"""The check on entry. Converters name a file's faults by field and offset; this is the net beneath them,
and the guard for scenes that a program built or edited itself."""

import numpy as np
from numpy.typing import ArrayLike

from oldbones.diagnostics import Code, InputError, limits
from oldbones.diagnostics.codes import BAD_VALUE, CYCLE, INDEX_OUT_OF_RANGE, NOT_FINITE
from oldbones.scene.clip import Curves
from oldbones.scene.mesh import Mesh
from oldbones.scene.model import Scene
from oldbones.scene.tree import depth_first


def validate(scene: Scene) -> None:
    """Raise `InputError` unless indices are in range, shapes agree, numbers are finite and limits are kept."""
    _Validator(scene).run()


class _Validator:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.file = scene, scene.report.file

    def run(self) -> None:
        scene = self.scene
        limits.NODES.check(len(scene.nodes), file=self.file)
        limits.VERTICES.check(sum(len(mesh.influences) for mesh in scene.meshes), file=self.file)
        limits.TRIANGLES.check(sum(len(mesh.triangles) for mesh in scene.meshes), file=self.file)
        self.indices(scene.parents + 1, len(scene.nodes) + 1, "a node's parent")
        self.require(len(depth_first(scene.parents)) == len(scene.nodes), CYCLE, "a node is its own ancestor")
        self.numbers([(*n.translation, *n.rotation, *n.scale) for n in scene.nodes], "a node's transform")
        self.numbers([(*m.colour, *m.emission, m.alpha_cutoff) for m in scene.materials], "a material's colour")
        self.indices([m.texture.image for m in scene.materials if m.texture], len(scene.images), "a texture's image")
        for mesh in scene.meshes:
            self.mesh(mesh)
        for clip in scene.clips:
            limits.CLIP_SECONDS.check(clip.duration, file=self.file)
        self.curves([clip.translations for clip in scene.clips], len(scene.nodes))
        self.curves([clip.rotations for clip in scene.clips], len(scene.nodes))
        self.curves([clip.scales for clip in scene.clips], len(scene.nodes))
        self.curves([clip.morph_weights for clip in scene.clips], len(scene.morph_channels))

    def mesh(self, mesh: Mesh) -> None:
        scene, part, where = self.scene, mesh.influences, f"of mesh {mesh.name!r}"
        shape = part.joints.shape
        agree = part.weights.shape == shape and part.positions.shape == part.normals.shape == (*shape, 3)
        agree &= all(len(values) == len(part) for values in (mesh.uvs, mesh.colours) if values is not None)
        self.require(agree and len(mesh.triangles) > 0, BAD_VALUE, f"the arrays {where} are empty or differ in size")
        limits.INFLUENCES.check(shape[1], file=self.file)
        self.indices(mesh.node, len(scene.nodes), f"the node {where}")
        self.indices(mesh.material, len(scene.materials), f"the material {where}")
        self.indices(part.joints, len(scene.nodes), f"a joint {where}")
        self.indices(mesh.triangles, len(part), f"a corner {where}")
        self.indices([morph.channel for morph in mesh.morphs], len(scene.morph_channels), f"a morph {where}")
        offsets = [values for morph in mesh.morphs for values in (morph.positions, morph.normals)]
        for values in (part.weights, part.positions, part.normals, mesh.uvs, mesh.colours, *offsets):
            if values is not None:
                self.numbers(values, f"a vertex {where}")

    def curves(self, of_each_clip: list[Curves], target_count: int) -> None:
        if filled := [curves for curves in of_each_clip if len(curves)]:
            self.indices(np.concatenate([curves.targets for curves in filled]), target_count, "a curve's target")
            for curves in filled:
                self.numbers(curves.values, "a key")

    def indices(self, values: ArrayLike, count: int, what: str) -> None:
        array = np.asarray(values)
        in_range = not array.size or (array.min() >= 0 and array.max() < count)
        self.require(in_range, INDEX_OUT_OF_RANGE, f"{what} does not exist")

    def numbers(self, values: ArrayLike, what: str) -> None:
        array = np.asarray(values)
        largest = max(float(array.max()), -float(array.min())) if array.size else 0
        self.require(largest < np.inf, NOT_FINITE, f"{what} is NaN or infinite")
        limits.COORDINATE.check(largest, file=self.file)

    def require(self, holds: bool, code: Code, message: str) -> None:
        if not holds:
            raise InputError(code(message, file=self.file))
