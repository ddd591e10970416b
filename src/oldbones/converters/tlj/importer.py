"""A CIR, with its clips and textures, as a scene. Node i is joint i, and material i is material i."""

from collections import Counter

import numpy as np

from oldbones.binary import Locator, decoded
from oldbones.converters.options import Options
from oldbones.converters.tlj.faults import joint_parents, posed_joints, read_character
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.ani import ClipFile, import_clips
from oldbones.converters.tlj.importing.companions import find_clips, find_textures
from oldbones.converters.tlj.importing.faces import clamp_weights, follow_normals, meshes_of, rebuild_normals
from oldbones.converters.tlj.importing.textures import TextureSets, texture_key
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import TEXTURE_MISSING
from oldbones.files import Source, open_source, unique_names
from oldbones.formats.tlj.cir import Cir
from oldbones.formats.tlj.cir import Material as StoredMaterial
from oldbones.formats.tlj.words import ENCODING
from oldbones.rigging.bind.recovery import bind_pose, resting_in, start_pose
from oldbones.scene import Material, Mesh, Node, Scene, Texture
from oldbones.scene.appearance import to_linear
from oldbones.scene.arrays import Extras
from oldbones.scene.opening import idle_clip
from oldbones.scene.posing import local_pose


def import_scene(source: Source, options: Options, report: Report) -> Scene:
    """Import a loose CIR, with the companions that the options name or else those found beside it."""
    cir = read_character(source)
    if options.anim is None:
        clips = find_clips(source, cir, report)
    else:
        clips = [ClipFile.read(ani.stem, ani) for ani in (open_source(given, report) for given in options.anim)]
        for clip in clips:
            if not clip.covers(len(cir.joints)):
                raise InputError(codes.TRACK_MISSING(_too_few_tracks(clip, cir), file=clip.source.name, path="/tracks"))
    if options.textures is None:
        textures = find_textures(source, [material.texture_name for material in cir.materials], report)
    else:
        textures = TextureSets(open_source(given, report) for given in options.textures)
    return assembled_scene(source.stem, source, cir, clips, textures, options, report)


def _too_few_tracks(clip: ClipFile, cir: Cir) -> str:
    return f"its {len(clip.ani.tracks)} tracks do not cover the model's {len(cir.joints)} joints"


def assembled_scene(
    name: str, source: Source, cir: Cir, clips: list[ClipFile], textures: TextureSets, options: Options, report: Report
) -> Scene:
    """Put a checked CIR together with clips that cover its skeleton."""
    encoding, where = options.encoding or ENCODING, Locator(source, Cir)
    scene = Scene(name, loose_rest=True, extras=_tables(cir, encoding, report))
    if cir.trailing_bytes:
        message = f"{len(cir.trailing_bytes):,} bytes at the end mean nothing to the engine; is a count too small?"
        report.add(where.blame(codes.BYTES_UNREAD, message, "/trailing_bytes"))
    scene.meshes = meshes_of(cir, name)
    clamp_weights(cir, scene.meshes, where, report)
    add_materials(scene, cir.materials, textures, encoding, report)
    posed = _add_joints(scene, cir, encoding, report)
    scene.clips = import_clips(clips, posed, len(cir.joints), report)
    for clip, unique in zip(scene.clips, unique_names((clip.name for clip in clips), same=str), strict=True):
        clip.name = unique
    if scene.clips:
        _rest_in_first_frame(scene)
    else:
        _assemble(scene, report)
    if scene.meshes:
        to_world = start_pose(scene)
        follow_normals(scene.meshes, to_world, report)
        for mesh in scene.meshes:
            rebuild_normals(mesh, to_world, report)
    return scene


def add_materials(
    scene: Scene, materials: list[StoredMaterial], textures: TextureSets, encoding: str, report: Report
) -> None:
    """The engine shows the texture if it finds it and otherwise the colour, never both, and never culls."""
    used, image_of = {mesh.material for mesh in scene.meshes}, dict[bytes, int]()
    colours = to_linear(np.reshape([(m.red, m.green, m.blue) for m in materials], (-1, 3))).tolist()
    for index, (stored, colour) in enumerate(zip(materials, colours, strict=True)):
        material, key = (
            Material(decoded(stored.name, encoding), (*colour, 1.0), double_sided=True),
            texture_key(stored.texture_name),
        )
        if key and key in textures:
            if key not in image_of:
                image_of[key] = len(scene.images)
                scene.images.append(textures.image(key, encoding, report))
            material.colour, material.texture = (1.0, 1.0, 1.0, 1.0), Texture(image_of[key], "mirror", "mirror")
        elif key and index in used:
            wanted = decoded(stored.texture_name, encoding)
            report.add(
                TEXTURE_MISSING(f"no TM file holds {wanted!r}, so the material's colour is used; try --textures")
            )
        scene.materials.append(material)


def _add_joints(scene: Scene, cir: Cir, encoding: str, report: Report) -> set[int]:
    """Return the joints that the engine poses: those that hang from joint 0. The others stay at the origin."""
    parents, posed = joint_parents(cir), set(posed_joints(cir))
    parents[0] = -1
    for index, (joint, parent) in enumerate(zip(cir.joints, parents.tolist(), strict=True)):
        scene.nodes.append(Node(decoded(joint.name, encoding), parent if index in posed else -1, is_joint=True))
    if len(posed) < len(parents) and (stranded := sorted(_vertices_by_joint(scene.meshes).keys() - posed)):
        message = f"joint {stranded[0]} has vertices but does not hang from joint 0, so it stays at the origin"
        report.add(codes.JOINT_UNREACHABLE(message, path=f"/joints/{stranded[0]}", count=len(stranded)))
    return posed


def _vertices_by_joint(meshes: list[Mesh]) -> Counter[int]:
    counts = Counter[int]()
    for part in (mesh.influences for mesh in meshes):
        counts += Counter(dict(enumerate(np.bincount(part.joints[part.weights > 0]).tolist())))
    return counts


def _rest_in_first_frame(scene: Scene) -> None:
    """Start from the idle clip, or else the one that starts most like the others: the likeliest to stand upright."""
    idle = idle_clip(scene.clips)
    poses = [local_pose(scene, clip) for clip in ([idle] if idle else scene.clips)]
    turns = np.array([rotations for _, rotations, _ in poses])
    likeness = np.einsum("cni,nij,cnj->c", turns, np.einsum("cni,cnj->nij", turns, turns), turns)
    translations, rotations, _ = poses[int(likeness.round(6).argmax())]
    for node, translation, rotation in zip(scene.nodes, translations.tolist(), rotations.tolist(), strict=True):
        node.translation, node.rotation = tuple(translation), tuple(rotation)


def _assemble(scene: Scene, report: Report) -> None:
    """With no clip, rest in as much of the bind pose as the blended vertices determine."""
    report.add(codes.NO_CLIPS("no ANI fits this model, so it has no motion and may not stand upright; try --anim"))
    to_world, pieces = bind_pose([mesh.influences for mesh in scene.meshes], scene.parents, start_pose(scene))
    scene.nodes = resting_in(scene, to_world)
    vertices, piece_sizes = _vertices_by_joint(scene.meshes), Counter[int]()
    for joint, count in vertices.items():
        piece_sizes[pieces[joint]] += count
    if len(piece_sizes) > 1:
        ((body, _),) = piece_sizes.most_common(1)
        adrift = [joint for joint in sorted(vertices) if pieces[joint] != body]
        listed = ", ".join(map(str, adrift[:12])) + ", ..." * (len(adrift) > 12)
        message = f"{len(adrift)} of {len(vertices)} joints share too few vertices with the body to be placed: {listed}"
        report.add(codes.PARTS_UNPLACED(message))


def _tables(cir: Cir, encoding: str, report: Report) -> Extras:
    """Return the three tables that no source explains, as rows of plain numbers."""
    tables = {
        "table_1": cir.table_1.tolist(),
        "table_2": [[*r[0].tolist(), int(r[1])] for g in cir.groups if g.table_2 is not None for r in g.table_2],
        "table_3": [
            [decoded(r.name, encoding), *r.unknown_1, r.unknown_2] for g in cir.groups for r in g.table_3 or ()
        ],
    }
    if not (count := sum(map(len, tables.values()))):
        return {}
    report.add(
        codes.TABLES_IN_EXTRAS(f"{count} rows of tables 1 to 3 have no known meaning; glTF keeps them in extras")
    )
    return {"tlj": tables}
