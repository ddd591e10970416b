"""A scene as a CIR, with one ANI for each clip and one TM, within what the game's engine accepts."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.registry import Export
from oldbones.converters.tlj.exporting.ani import ani_of, clip_files
from oldbones.converters.tlj.exporting.codes import NORMALS_DRIFT, REST_CLIP_ADDED
from oldbones.converters.tlj.exporting.like import like_original
from oldbones.converters.tlj.exporting.names import stored_names
from oldbones.converters.tlj.exporting.paint import paint
from oldbones.converters.tlj.exporting.tm import texture_set
from oldbones.converters.tlj.exporting.vertices import face, with_one_normal, with_resting_normals
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import FEATURE_DROPPED, NOTHING_TO_CONVERT
from oldbones.files import Outputs
from oldbones.formats.identify import identify
from oldbones.formats.tlj import cir
from oldbones.formats.tlj.ani import Ani
from oldbones.formats.tlj.biff import write_biff
from oldbones.formats.tlj.words import ENCODING
from oldbones.rigging.measure import deviation, report_deviation
from oldbones.rigging.moments import REST, sampled_poses
from oldbones.rigging.rebake import Followers, rebaked
from oldbones.rigging.refit import limit_influences
from oldbones.rigging.reframe import vertex_centres
from oldbones.rigging.rigid import on_rigid_skeleton
from oldbones.scene import Curves, Scene
from oldbones.scene.arrays import Bytes
from oldbones.scene.posing import EXACT, morphed
from oldbones.scene.tree import children_of
from oldbones.scene.validate import validate

MOST_JOINTS = 70
"""The length of the joint arrays in the engine's shaders."""

_POSES_FOR_SCALE = 256


class Character(Struct, eq=False):
    """What is to be written, before it has file names."""

    model: cir.Cir
    pictures: dict[bytes, Bytes]
    """(height, width, 3) sRGB in full colour, by the texture names in `model`."""
    clips: list[tuple[str, Ani]]
    """With their names, in the scene's order."""


def export_scene(scene: Scene, export: Export) -> Outputs:
    character, stem = build_character(scene, export), export.name.rpartition(".")[0]
    outputs = {export.name: cir.write_cir(character.model)}
    if character.pictures:
        encoding = export.options.encoding or ENCODING
        outputs[f"{stem}.tm"] = write_biff(texture_set(character.pictures, encoding, export.report))
    return outputs | clip_files(character.clips, stem, export)


def build_character(scene: Scene, export: Export) -> Character:
    """Convert, and report the loss. Under `like` with a CIR, the original's own clips are not written again."""
    options, report = export.options, export.report
    if not scene.meshes:
        raise InputError(NOTHING_TO_CONVERT("a CIR needs triangles, and this model has none", file=report.file))
    if options.clip not in (None, "all"):
        scene = replace(scene, clips=[scene.clip(options.clip)])
    _report_dropped(scene, report)
    like = export.original if export.original and identify(export.original.source) == "cir" else None
    result = _fitted(scene, like.scene if like else None, options.write_clips, report)

    encoding = options.encoding or ENCODING
    painted = paint(result, encoding, report)
    group = cir.Group(faces=list(map(face, painted.meshes)))
    model = cir.Cir(unknown_a=Ani().unknown_a, materials=painted.materials, groups=[group])
    if like:
        model = like_original(model, cir.read_cir(like.source), like.scene, report)
    else:
        model.joints = _joints(result, encoding, report)
        if "tlj" in scene.extras:
            report.add(FEATURE_DROPPED("the source CIR's tables 1 to 3 were dropped; --like keeps them"))
    clips = result.clips if not like or options.write_clips else []
    report.figures |= {
        "vertices": sum(len(mesh.influences) for mesh in painted.meshes),
        "triangles": sum(len(mesh.triangles) for mesh in painted.meshes),
        "joints": len(model.joints),
        "clips": len(clips),
    }
    return Character(model, painted.pictures, [(clip.name, ani_of(clip, model)) for clip in clips])


def _fitted(scene: Scene, original: Scene | None, own_clips: bool, report: Report) -> Scene:
    """Return the scene as the game will move it: on rigid joints, two to a vertex, with no morphs."""
    if original is None:
        scene = _with_a_clip(scene, report)
        rigid = on_rigid_skeleton(_unmorphed(scene), MOST_JOINTS, report)
    else:
        rigid = _with_rigid_clips(_unmorphed(scene)) if own_clips else _unmorphed(scene)
    validate(rigid)  # baking multiplies scales, which may overflow
    driving = rigid.clips + original.clips if original and own_clips else rigid.clips
    cut = replace(rigid, meshes=limit_influences(replace(rigid, clips=driving), 2).meshes)
    result = with_one_normal(with_resting_normals(cut) if original else cut)
    found = deviation(scene, result)
    if original and found.largest <= EXACT and not found.exact:
        # No mesh can do better on these joint frames, and the original's normals drift in the same way.
        report.figures |= found.figures
        report.add(
            NORMALS_DRIFT(
                f"normals are right in the idle pose, and in others off by up to {found.largest_degrees:.1f} degrees"
            )
        )
    else:
        report_deviation(found, report)
    return result


def _report_dropped(scene: Scene, report: Report) -> None:
    materials = [scene.materials[index] for index in {mesh.material for mesh in scene.meshes}]
    (_, _, scales), _ = sampled_poses(scene, _POSES_FOR_SCALE)
    counts = {
        "animated scale": int((np.ptp(scales, axis=0) > 1e-3 * np.abs(scales).max(0)).any(1).sum()),
        "morph targets": len({morph.channel for mesh in scene.meshes for morph in mesh.morphs}),
        "material animations": sum(len(clip.materials) for clip in scene.clips),
        "cameras": sum(node.camera is not None for node in scene.nodes),
        "lights": sum(node.light is not None for node in scene.nodes),
        "transparency in materials": sum(material.alpha_mode != "OPAQUE" for material in materials),
        "glow in materials": sum(any(material.emission) for material in materials),
        "unlit materials": sum(material.unlit for material in materials),
    }
    for what, count in counts.items():
        if count:
            report.add(FEATURE_DROPPED(f"a CIR has no {what}: {count} dropped"))


def _with_a_clip(scene: Scene, report: Report) -> Scene:
    if scene.clips:
        return scene
    report.add(REST_CLIP_ADDED(f"the model has no clip, so its pose was written as one named {REST.name!r}"))
    return replace(scene, clips=[REST])


def _unmorphed(scene: Scene) -> Scene:
    """Freeze the morphs at their resting weights."""
    meshes = [
        replace(mesh, influences=part, morphs=[]) for mesh, part in zip(scene.meshes, morphed(scene), strict=True)
    ]
    clips = [replace(clip, morph_weights=Curves.pack()) for clip in scene.clips]
    return replace(scene, meshes=meshes, clips=clips, morph_channels=[])


def _with_rigid_clips(scene: Scene) -> Scene:
    count = len(scene.nodes)
    followers = Followers(np.arange(count), scene.parents, np.tile(np.eye(4), (count, 1, 1)), vertex_centres(scene))
    return replace(scene, clips=[rebaked(scene, clip, followers) for clip in scene.clips])


def _joints(scene: Scene, encoding: str, report: Report) -> list[cir.Joint]:
    names = stored_names([node.name for node in scene.nodes], encoding, "joint", report)
    return [cir.Joint(name, children=own) for name, own in zip(names, children_of(scene.parents), strict=False)]
