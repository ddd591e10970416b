"""A scene as a `.glb`, or as a `.gltf` with its buffer and pictures beside it."""

import msgspec
from msgspec.structs import replace

from oldbones import __version__
from oldbones.converters.gltf.exporting.appearance import camera_record, light_record, write_materials
from oldbones.converters.gltf.exporting.buffer import BufferWriter
from oldbones.converters.gltf.exporting.clips import write_clips
from oldbones.converters.gltf.exporting.meshes import write_meshes
from oldbones.converters.gltf.exporting.rig import Rig, arrange
from oldbones.converters.registry import Export
from oldbones.files import Outputs, legal_file_name, unique_names
from oldbones.formats.gltf import schema
from oldbones.formats.gltf.container import glb_chunks
from oldbones.formats.png import encode_png
from oldbones.scene import Image, Node, Scene
from oldbones.scene.algebra import IDENTITY_ROTATION
from oldbones.scene.arrays import Vector
from oldbones.scene.tree import children_of

EXTRAS_VERSION = 1
"""Of the layout of what oldbones puts in `extras`. It stands in `asset.extras.oldbones.version`."""


def export_scene(scene: Scene, export: Export) -> Outputs:
    if export.options.clip not in (None, "all"):
        scene = replace(scene, clips=[scene.clip(export.options.clip)])
    rig = arrange(scene, export.options.max_error, export.report)
    asset = schema.Asset("2.0", f"oldbones {__version__}", extras={"oldbones": {"version": EXTRAS_VERSION}})
    document = schema.Document(asset, scene=0)
    buffer = BufferWriter(document)
    _write_nodes(rig, document)
    images = [scene.images[index] for index in write_materials(scene, document)]
    write_clips(rig, write_meshes(rig, buffer), buffer)
    document.extensions_used = _extensions_used(scene, document)
    export.report.figures |= {
        "vertices": sum(len(mesh.influences) for mesh in scene.meshes),
        "triangles": sum(len(mesh.triangles) for mesh in scene.meshes),
        "clips": len(document.animations),
    }
    pack = _as_gltf if export.name.lower().endswith(".gltf") else _as_glb
    return pack(export.name, buffer, images)


def _write_nodes(rig: Rig, document: schema.Document) -> None:
    children, lights = children_of(rig.scene.parents), list[dict[str, object]]()
    for node, own_children in zip(rig.nodes, children, strict=False):
        document.nodes.append(record := _node_record(node, own_children))
        if node.camera:
            record.camera = len(document.cameras)
            document.cameras.append(camera_record(node.camera))
        if node.light:
            record.extensions = {"KHR_lights_punctual": {"light": len(lights)}}
            lights.append(light_record(node.light))
    if lights:
        document.extensions = {"KHR_lights_punctual": {"lights": lights}}
    document.scenes = [schema.Scene(children[-1], name=rig.scene.name, extras=rig.scene.extras or None)]


def _node_record(node: Node, children: list[int]) -> schema.Node:
    def unless(default: Vector, values: Vector) -> list[float] | None:
        return None if tuple(values) == default else list(map(float, values))

    rotation = unless(IDENTITY_ROTATION, tuple(min(max(value, -1), 1) for value in node.rotation))
    translation, scale = unless((0, 0, 0), node.translation), unless((1, 1, 1), node.scale)
    return schema.Node(children, translation, rotation, scale, name=node.name, extras=node.extras or None)


def _extensions_used(scene: Scene, document: schema.Document) -> list[str]:
    animated = {curve.field for clip in scene.clips for curve in clip.materials}
    uses = {
        "KHR_animation_pointer": animated,
        "KHR_lights_punctual": document.extensions,
        "KHR_materials_unlit": any(material.unlit for material in scene.materials),
        "KHR_texture_transform": animated - {"colour"},
    }
    return [name for name, used in uses.items() if used]


def _as_glb(name: str, buffer: BufferWriter, images: list[Image]) -> Outputs:
    document = buffer.document
    for image in images:
        view = buffer.view(encode_png(image.pixels, image.palette))
        document.images.append(schema.Image(view, "image/png", name=image.name))
    document.buffers = [schema.Buffer(buffer.size)] if buffer.size else []
    return {name: glb_chunks(document, buffer.chunks)}


def _as_gltf(name: str, buffer: BufferWriter, images: list[Image]) -> Outputs:
    from urllib.parse import quote

    document, stem, companions = buffer.document, name.rpartition(".")[0], Outputs()
    if buffer.size:
        companions[f"{stem}.bin"] = buffer.chunks
        document.buffers = [schema.Buffer(buffer.size, quote(f"{stem}.bin"))]
    labels = unique_names(legal_file_name(f"{stem}_{image.name.rsplit('.', 1)[0]}") for image in images)
    for image, label in zip(images, labels, strict=True):
        companions[f"{label}.png"] = [encode_png(image.pixels, image.palette)]
        document.images.append(schema.Image(uri=quote(f"{label}.png"), name=image.name))
    return {name: [msgspec.json.format(msgspec.json.encode(document)), b"\n"], **companions}
