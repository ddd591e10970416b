"""Shapes and their Parts. Blending belongs to an Obj and culling to a Shape, so one node may need several."""

from collections import defaultdict

import numpy as np
from msgspec import Struct

from oldbones.converters.niff.exporting.draft import Draft, appended
from oldbones.converters.niff.exporting.groups import Skinless, add_tri_group
from oldbones.converters.niff.exporting.materials import Look
from oldbones.converters.niff.exporting.morphs import apart_from_skin, states_of, with_still_morphs_applied
from oldbones.converters.niff.exporting.motion import Motion
from oldbones.converters.niff.exporting.objs import add_obj
from oldbones.converters.niff.exporting.pieces import packed
from oldbones.converters.niff.exporting.skins import Skin
from oldbones.formats.niff import geometry, graph
from oldbones.formats.niff.words import NONE
from oldbones.scene import Influences, Mesh, Scene
from oldbones.scene.arrays import Integers

_ANTI_ALIAS_AND_Z_BUFFER = 0x05


class _Kind(Struct, frozen=True):
    """What the meshes of one Shape have in common."""

    node: int
    skinned: bool
    morphs: bool
    render_mode: int
    double_sided: bool


class Shapes:
    """Adds the meshes that `materials.dressed` gives to a draft that has the scene's tree."""

    def __init__(self, draft: Draft, scene: Scene, motion: Motion, objs: Integers, *, clusters: bool) -> None:
        self.draft, self.scene, self.motion, self.objs, self.clusters = draft, scene, motion, objs, clusters
        self.parents = scene.parents
        self.first_pose = motion.to_world(self.parents, 0)

    def add(self, meshes: list[Mesh], looks: list[Look], root: int) -> None:
        kinds: defaultdict[_Kind, list[Mesh]] = defaultdict(list)
        for whole in meshes:
            look = looks[whole.material]
            whole = with_still_morphs_applied(whole, self.motion.morph_weights) if whole.morphs else whole
            for mesh in apart_from_skin(whole):
                kind = _Kind(mesh.node, mesh.skinned, bool(mesh.morphs), look.render_mode, look.material.double_sided)
                kinds[kind].append(mesh)
        for kind, alike in kinds.items():
            for run in packed(alike):
                name = run[0].name or self.scene.nodes[kind.node].name or "shape"
                obj = self._free_obj(name, kind, root)
                obj.obj_type, obj.obj_shape_link = graph.OBJ_3D, self._add_shape(name, kind, run)
                obj.obj_render_pri = obj.block.obj_render_pri_for_fog = kind.render_mode

    def _free_obj(self, name: str, kind: _Kind, root: int) -> graph.Obj:
        """A skin hangs from the still root, so it is right whether or not a player applies its Obj's matrix too."""
        objs, host = self.draft.niff.objs, root if kind.skinned else int(self.objs[kind.node])
        is_free = not kind.skinned and objs[host].obj_shape_link == NONE
        return objs[host if is_free else add_obj(self.draft, name, host)]

    def _add_shape(self, name: str, kind: _Kind, meshes: list[Mesh]) -> int:
        draft = self.draft
        tag, link = self._add_geometry(Skinless.of(name, meshes), kind, meshes)
        materials = np.repeat([mesh.material for mesh in meshes], [len(mesh.triangles) for mesh in meshes])
        group = link if tag == geometry.TriGroup.TAG else NONE
        parts = [
            graph.Part(draft.label(name, "part"), material, group, np.flatnonzero(materials == material))
            for material in dict.fromkeys(mesh.material for mesh in meshes)
        ]
        shape = graph.Shape(
            shape_name_index=draft.name(name, "shape"),
            shape_type=_ANTI_ALIAS_AND_Z_BUFFER | (0 if kind.double_sided else graph.CULL_BACK),
            shape_tri_link=link,
            shape_mat_link=meshes[0].material,
            shape_part_link=[appended(draft.niff.parts, part) for part in parts],
            block=graph.ShapeBlock(tag),
        )
        return appended(draft.niff.shapes, shape)

    def _add_geometry(self, shape: Skinless, kind: _Kind, meshes: list[Mesh]) -> tuple[int, int]:
        """Return the record's tag and the link to it."""
        if kind.morphs or not kind.skinned:
            states = states_of(meshes, self.motion, self.parents, self.scene.report.file)
            return geometry.TriGroup.TAG, add_tri_group(self.draft, shape, states)
        vertices = Influences.stack([mesh.influences for mesh in meshes])
        skin = Skin(self.draft, shape, vertices, self.first_pose, self.objs)
        if self.clusters:
            return geometry.ClusterShape.TAG, skin.add_cluster_shape()
        return geometry.Envelope.TAG, skin.add_envelope()
