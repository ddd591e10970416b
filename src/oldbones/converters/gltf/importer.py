"""Any glTF 2.0 to a scene. Node i of the file is node i of the scene."""

from oldbones.converters.gltf.importing.clips import import_clips
from oldbones.converters.gltf.importing.common import drop, extras_of
from oldbones.converters.gltf.importing.materials import Materials
from oldbones.converters.gltf.importing.meshes import Meshes
from oldbones.converters.gltf.importing.nodes import import_nodes
from oldbones.converters.options import Options
from oldbones.diagnostics import Report
from oldbones.files import Source
from oldbones.formats.gltf.accessors import DRACO_EXTENSION, Reader
from oldbones.formats.gltf.buffers import MESHOPT_EXTENSIONS
from oldbones.formats.gltf.codes import EXTENSION_UNSUPPORTED
from oldbones.scene import Scene

_READ = {
    DRACO_EXTENSION,
    *MESHOPT_EXTENSIONS,
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
}
_REFINEMENTS = {
    f"KHR_materials_{name}"
    for name in (
        *("anisotropy", "clearcoat", "diffuse_transmission", "dispersion", "ior", "iridescence"),
        *("sheen", "specular", "transmission", "variants", "volume"),
    )
}
"""Known to change neither shape nor base colour, so a file can be read without them even if it requires them."""


def import_scene(source: Source, options: Options, report: Report) -> Scene:
    reader = Reader(source, report)
    _check_extensions(reader)
    tree = import_nodes(reader)
    materials = Materials(reader, {placement.mesh for placement in tree.placements})
    meshes = Meshes(reader, materials, tree.placements)
    extras = extras_of(reader, reader.document, "") | tree.extras
    scene = Scene(source.stem, tree.nodes, meshes.meshes, materials.materials, materials.images, extras=extras)
    scene.morph_channels = meshes.channels
    scene.clips = import_clips(reader, scene, meshes.channels_of_node, materials)
    return scene


def _check_extensions(reader: Reader) -> None:
    document = reader.document
    if unknown := sorted(set(document.extensions_required) - _READ - _REFINEMENTS):
        message = f"the file requires {', '.join(unknown)}, which oldbones does not read; export it without"
        raise reader.error(EXTENSION_UNSUPPORTED, message, "/extensionsRequired")
    if ignored := sorted({*document.extensions_used, *document.extensions_required} - _READ):
        drop(reader, f"the effects of {', '.join(ignored)}", "/extensionsUsed")
