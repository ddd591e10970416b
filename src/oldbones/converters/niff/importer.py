"""A NIFF 1.0 or 2.0 as a scene, together with what it refers to in other files."""

from collections.abc import Iterable, Iterator

import numpy as np

from oldbones.converters.niff.importing import extras, reach, staging
from oldbones.converters.niff.importing.baking import Levers, Take
from oldbones.converters.niff.importing.codes import MOTION_BAKED
from oldbones.converters.niff.importing.graph import Graph
from oldbones.converters.niff.importing.layout import Layout
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.materials import Materials
from oldbones.converters.niff.importing.meshes import build_meshes
from oldbones.converters.niff.importing.morphs import Morphs
from oldbones.converters.niff.importing.surfaces import read_surfaces
from oldbones.converters.niff.importing.takes import match_nodes, read_rigs
from oldbones.converters.options import Options
from oldbones.diagnostics import Report, limits
from oldbones.files import Source, open_source, unique_names
from oldbones.scene import Clip, Curves, Mesh, Node, Scene
from oldbones.scene.algebra import compose
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import EXACT, accumulate, diagonal

_FLAT = 1e-6


def import_scene(source: Source, options: Options, report: Report) -> Scene:
    """Nodes start with the file's Objs, ChainRoots, Joints and Effectors, in its order, in their pose of time 0."""
    library = Library(options, report)
    model = library.open(source)
    further = [match_nodes(model, library.open(open_source(given, report))) for given in options.anim or ()]

    # Drivers, cameras and constraints can each bring in nodes from other files, so all are read before any is posed.
    graph = Graph(library, model)
    surfaces, cameras = read_surfaces(graph), staging.read_cameras(graph)
    rigs = read_rigs(graph, further)
    drivers = {node for surface in surfaces if surface.skinned for node in surface.drivers()}
    carriers = drivers | {surface.node for surface in surfaces if not surface.skinned}
    layout = Layout(rigs, carriers, [camera.aim for camera in cameras])
    files = [model, *(clip_file.file for clip_file in further)]
    takes = [Take(rig, layout, file.source.name) for rig, file in zip(rigs, files, strict=True)]

    to_world = _unflattened(takes[0].start, layout)
    materials, morphs = Materials(library), Morphs(graph, further)
    built = (mesh for surface in surfaces for mesh in build_meshes(surface, layout, to_world, materials, morphs))
    meshes = list(_within_limit(built, source.name))
    _, points = reach.outline(meshes, to_world)
    nodes = _nodes(graph, layout, takes[0].start, drivers, cameras)
    staging.fit_cameras(cameras, nodes[len(nodes) - len(cameras) :], points)
    nodes += staging.light_nodes(graph, points)

    clips = [_clip(take, takes[0], reach.levers(take, meshes, diagonal(points)), options, report) for take in takes]
    clips[0].materials = materials.curves
    for file in files[1:]:
        materials.report_unplayed(file)
    _complete(clips, [file.source.stem for file in files], morphs)
    if not clips[0].duration:
        del clips[0]
    scene = Scene(source.stem, nodes, meshes, materials.materials, materials.images, clips, morphs.channels)
    extras.attach(scene, graph)
    return scene


def _within_limit(meshes: Iterable[Mesh], file: str) -> Iterator[Mesh]:
    """Count vertices as they are made: any number of Objs may draw one Shape, and each gets its own."""
    vertices = 0
    for mesh in meshes:
        vertices += len(mesh.influences)
        limits.VERTICES.check(vertices, file=file)
        yield mesh


def _unflattened(start: list[Floats], layout: Layout) -> Floats:
    """Return the (nodes, 4, 4) pose of time 0, but for any scale of 0, from which no normal could be had back."""
    translations, rotations, scales = start
    local = compose(translations, rotations, np.where(np.abs(scales) < _FLAT, 1, scales))
    return accumulate(local, np.array(layout.parents, np.intp))


def _nodes(
    graph: Graph, layout: Layout, start: list[Floats], drivers: set[int], cameras: list[staging.Viewpoint]
) -> list[Node]:
    names = [node.file.name_of(node.ref) for node in graph.nodes]
    names += [f"{names[owner]}_scale" for owner in layout.leaf_owners] + [view.camera.name for view in cameras]
    poses = zip(*(map(tuple, values.tolist()) for values in start), strict=True)
    nodes = [Node(name, parent, *pose) for name, parent, pose in zip(names, layout.parents, poses, strict=True)]
    for index, node in enumerate(graph.nodes):
        nodes[index].is_joint = index in drivers or (bool(drivers) and node.ref.kind != "objs")
    return nodes


def _clip(take: Take, rest: Take, levers: Levers, options: Options, report: Report) -> Clip:
    (translations, rotations, scales), error = take.baked(rest.start, levers, options.max_error)
    report.figures["bake_error"] = max(error, report.figures.get("bake_error", 0))
    if error > EXACT:
        message = f"between baked keys, vertices stray by up to about {error:.1e} of the model's diagonal"
        advice = "a lower --max-error adds keys" if error <= options.max_error else "whole frames are exact"
        report.add(MOTION_BAKED(f"{message}; {advice}", file=take.file))
    return Clip("", 0.0, translations, rotations, scales)


def _complete(clips: list[Clip], names: list[str], morphs: Morphs) -> None:
    """Give each clip its name, its morph weights and its length."""
    for clip, name, weights in zip(clips, unique_names(names, same=str), morphs.curves, strict=True):
        clip.name, clip.morph_weights = name, Curves.pack(weights)
        seconds = [curves.seconds for curves in (clip.translations, clip.rotations, clip.scales, clip.morph_weights)]
        clip.duration = float(np.concatenate([*seconds, *(curve.seconds for curve in clip.materials)]).max(initial=0))
