"""Changing a scene's unit of length."""

from msgspec.structs import replace

from oldbones.scene.mesh import Binding, Mesh
from oldbones.scene.model import Node, Scene


def resized(scene: Scene, factor: float) -> Scene:
    """Multiply every length by `factor`. No node gains a scale."""
    if factor == 1:
        return scene
    bindings = {mesh.binding for mesh in scene.meshes if mesh.binding}
    new_bindings = {binding: _resized_binding(binding, factor) for binding in bindings}
    return replace(
        scene,
        nodes=[_resized_node(node, factor) for node in scene.nodes],
        meshes=[_resized_mesh(mesh, factor, mesh.binding and new_bindings[mesh.binding]) for mesh in scene.meshes],
        clips=[
            replace(clip, translations=replace(clip.translations, values=clip.translations.values * factor))
            for clip in scene.clips
        ],
    )


def _resized_node(node: Node, factor: float) -> Node:
    camera = node.camera and replace(
        node.camera,
        near=node.camera.near * factor,
        far=node.camera.far and node.camera.far * factor,
        half_height=node.camera.half_height * factor,
    )
    return replace(node, translation=tuple(value * factor for value in node.translation), camera=camera)


def _resized_mesh(mesh: Mesh, factor: float, binding: Binding | None) -> Mesh:
    return replace(
        mesh,
        influences=replace(mesh.influences, positions=mesh.influences.positions * factor),
        morphs=[replace(morph, positions=morph.positions * factor) for morph in mesh.morphs],
        binding=binding,
    )


def _resized_binding(binding: Binding, factor: float) -> Binding:
    mesh_to_joint = binding.mesh_to_joint.copy()
    mesh_to_joint[:, :3, 3] *= factor
    return Binding(binding.joints, mesh_to_joint)
