"""The rules of The Longest Journey's files, as its engine in ScummVM applies them."""

from itertools import accumulate

import numpy as np

from oldbones.binary import Locator, decoded
from oldbones.converters.checks.codes import ENGINE_MISREADS, ENGINE_REFUSES, OFF_FORMAT, WEIGHTS_UNBALANCED
from oldbones.converters.checks.structure import Faults, Findings, first_of, gathered, records_in
from oldbones.converters.tlj.exporter import MOST_JOINTS
from oldbones.converters.tlj.faults import ani_faults, cir_faults, faces_of, joint_parents, posed_joints
from oldbones.converters.tlj.game.codes import MEMBER_MISSING
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.textures import TextureSets, texture_key
from oldbones.converters.tlj.importing.xmg import xmg_pixels
from oldbones.converters.tlj.prop_importer import Prop
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import BAD_VALUE, NOT_FINITE
from oldbones.formats.tlj import biff, xrc_payloads
from oldbones.formats.tlj.ani import Ani
from oldbones.formats.tlj.cir import Cir, Face, Group, Joint, Material
from oldbones.formats.tlj.words import ENCODING
from oldbones.formats.tlj.xarc import Xarc
from oldbones.formats.tlj.xmg import Xmg
from oldbones.formats.tlj.xrc import Node, Xrc, payload_class
from oldbones.scene.algebra import length

_UNIT_SLACK, _WEIGHT_SLACK = 1e-2, 1e-5
_NAMING_A_MEMBER = (xrc_payloads.BonesMesh, xrc_payloads.TextureSet, xrc_payloads.SkeletalAnim)


def of_cir(cir: Cir, where: Locator) -> Faults:
    yield from cir_faults(cir, where)
    rules = [
        (len(cir.groups) != 1, f"the engine takes exactly one group, and there are {len(cir.groups)}", "/groups"),
        (len(cir.table_1), f"the engine takes only an empty table 1, not {len(cir.table_1)} rows", "/table_1"),
        (len(cir.joints) > MOST_JOINTS, f"the engine holds {MOST_JOINTS} joints, not {len(cir.joints)}", "/joints"),
    ]
    yield from (where.blame(ENGINE_REFUSES, message, path) for broken, message, path in rules if broken)
    stranded = np.ones(len(cir.joints), bool)
    stranded[posed_joints(cir)] = False
    message = "the joint does not hang from joint 0, so the engine never poses it"
    yield from first_of(where, codes.JOINT_UNREACHABLE, message, "/joints/{}", stranded)
    for path, face in faces_of(cir):
        wild = ~np.isfinite(face.vertices["normal"]).all(1)
        yield from first_of(where, NOT_FINITE, "this normal is NaN or infinite", f"{path}/vertices/{{}}/normal", wild)
        wild = np.abs(face.vertices["w"] - 0.5) > 0.5 + _WEIGHT_SLACK
        yield from first_of(where, WEIGHTS_UNBALANCED, "a weight lies outside 0 to 1", f"{path}/vertices/{{}}/w", wild)


def patched(cir: Cir) -> Cir:
    """Return a CIR that can be loaded, with some valid number in place of each wrong one."""
    joints, faces = [Joint() for _ in cir.joints] or [Joint()], []
    parents = joint_parents(cir)
    for joint in posed_joints(cir)[1:]:
        joints[parents[joint]].children.append(joint)
    for _, face in faces_of(cir):
        vertices = face.vertices.copy() if len(face.vertices) else np.zeros(1, face.vertices.dtype)
        for name in ("p1", "p2", "s", "t", "w"):
            vertices[name][~np.isfinite(vertices[name])] = 0
        for name in ("j1", "j2"):
            vertices[name] %= len(joints)
        if face.material_index < len(cir.materials):
            faces.append(Face(face.material_index, vertices, face.triangles % len(vertices)))
    materials = [Material(material.name, texture_name=material.texture_name) for material in cir.materials]
    return Cir(materials=materials, joints=joints, groups=[Group(faces=faces)])


def of_ani(ani: Ani, where: Locator) -> Faults:
    yield from ani_faults(ani, where)
    yield from gathered(where, _clip_findings(ani))


def _clip_findings(ani: Ani) -> Findings:
    if ani.id != 3:
        yield OFF_FORMAT, f"the id is {ani.id}, and should be 3", "/id"
    if ani.version not in (3, 256):
        yield OFF_FORMAT, f"version {ani.version} is unknown; the engine reads it as 256", "/version"
    if (last := ani.tracks.keys["time_ms"].max(initial=0)) > ani.duration_ms:
        yield codes.KEYS_PAST_END, f"the clip stops before its last key, at {last:,} ms", "/duration_ms"
    seen = set()
    for index, track in enumerate(ani.tracks):
        path, times = f"/tracks/{index}", track.keys["time_ms"].astype(np.int64)
        if track.joint_index >= len(ani.tracks):
            yield ENGINE_REFUSES, f"the engine needs joints below the {len(ani.tracks)} tracks", f"{path}/joint_index"
        elif track.joint_index in seen:
            yield ENGINE_MISREADS, "a joint has two tracks, so another has none", f"{path}/joint_index"
        seen.add(track.joint_index)
        if not len(times):
            yield codes.EMPTY_TRACK, "the track has no keys", f"{path}/keys"
        elif len(times) > 1 and times[0]:
            yield ENGINE_MISREADS, "a track of several keys must start at time 0", f"{path}/keys/0/time_ms"
        for key in np.flatnonzero(np.diff(times) < 0).tolist():
            yield codes.KEYS_OUT_OF_ORDER, "a key is earlier than the one before it", f"{path}/keys/{key + 1}/time_ms"
        for key in np.flatnonzero(abs(length(track.keys["rotation"]) - 1) > _UNIT_SLACK).tolist():
            yield ENGINE_MISREADS, "a rotation is not of length 1, which distorts", f"{path}/keys/{key}/rotation"


def of_tm(document: biff.Biff, where: Locator) -> Faults:
    yield from gathered(where, _chunk_findings(document))
    sets, report = TextureSets([where.source]), Report(where.source.name)
    for name in sets.entries:
        try:
            sets.image(name, ENCODING, report)
        except InputError as error:
            report.add(error.diagnostic)
    yield from report.diagnostics


def of_prop(document: biff.Biff, where: Locator) -> Faults:
    yield from gathered(where, _chunk_findings(document))
    prop = Prop(where.source)
    yield from prop.faults()
    if len(prop.meshes) != 1:
        yield where.blame(ENGINE_REFUSES, f"the engine takes exactly one mesh, not {len(prop.meshes)}", "/chunks")


def _chunk_findings(document: biff.Biff) -> Findings:
    names = set()
    if document.version not in (1, 2):
        yield OFF_FORMAT, f"version {document.version} is neither 1 nor 2", "/version"
    for path, chunk, parent in document.walk():
        if isinstance(chunk.payload, biff.Palette):
            for row, channel in np.argwhere(chunk.payload.colours > 255).tolist():
                yield ENGINE_MISREADS, "only a colour's low byte counts", f"{path}/payload/colours/{row}/{channel}"
        if chunk.payload is None:
            yield ENGINE_REFUSES, f"the engine does not know chunks of type {chunk.type:#010x}", f"{path}/type"
        elif chunk.unparsed:
            yield ENGINE_REFUSES, "the end marker does not follow the chunk's fields", f"{path}/unparsed"
        if parent is None and isinstance(chunk.payload, biff.Image | biff.Mesh | biff.Material):
            yield ENGINE_MISREADS, "the engine skips chunks at the top level", path
        if not isinstance(image := chunk.payload, biff.Image):
            continue
        if parent and not isinstance(parent.payload, biff.Palette):
            yield ENGINE_MISREADS, "an image's direct parent must be its palette", path
        if texture_key(image.name) in names:
            yield ENGINE_REFUSES, f"two images are called {decoded(image.name, ENCODING)!r}", f"{path}/payload/name"
        names.add(texture_key(image.name))
        if not image.levels or not min(image.width, image.height) >> len(image.levels) - 1:
            yield ENGINE_MISREADS, "an image has no level, or one with a side of 0", f"{path}/payload/levels"


def of_xmg(xmg: Xmg, where: Locator) -> Faults:
    xmg_pixels(where.source)
    across, down = -(-xmg.width // 2), -(-xmg.height // 2)
    ends = np.array([0, *accumulate(run.block_count for run in xmg.runs)])
    crosses = ends[:-1] % across + np.diff(ends) > across
    yield from first_of(where, ENGINE_MISREADS, "a run goes past the end of its row", "/runs/{}", crosses)
    if ends[-1] < across * down:
        yield where.blame(ENGINE_REFUSES, "an end mark comes before the picture is full", "/trailing_bytes")
    if xmg.unknown_1:
        yield where.blame(ENGINE_MISREADS, "unless this byte is 0, the key colour is never transparent", "/unknown_1")


def of_xrc(xrc: Xrc, where: Locator) -> Faults:
    yield from gathered(where, _node_findings(xrc))


def _node_findings(xrc: Xrc) -> Findings:
    for path, node in records_in(xrc):
        if isinstance(node, xrc_payloads.PropAnim) and len(node.mesh_file_names) != 1:
            yield ENGINE_REFUSES, "a prop's Anim must name exactly one mesh", f"{path}/mesh_file_names"
        if isinstance(node, Node) and node.unparsed and node.payload is None and payload_class(node.type, node.subtype):
            yield BAD_VALUE, f"this is no payload for type {node.type}, subtype {node.subtype}", f"{path}/unparsed"


def missing_members(xrc: Xrc, where: Locator, archive: Xarc) -> Faults:
    """The files that a tree names are in its own archive, and the engine matches their letter case."""
    held, named = {b"", *(member.name for member in archive.members)}, []
    for path, record in records_in(xrc):
        if isinstance(record, _NAMING_A_MEMBER):
            named.append((record.file_name, f"{path}/file_name"))
        elif isinstance(record, xrc_payloads.PropAnim):
            named += [(name, f"{path}/mesh_file_names/{k}") for k, name in enumerate(record.mesh_file_names)]
            named.append((record.texture_file_name, f"{path}/texture_file_name"))
    absent = ((decoded(name, ENCODING), path) for name, path in named if name not in held)
    return gathered(where, ((MEMBER_MISSING, f"the archive holds no {name!r}", path) for name, path in absent))


def of_xarc(archive: Xarc, where: Locator) -> Faults:
    seen = set()
    for index, member in enumerate(archive.members):
        if member.name in seen:
            message = f"the engine only reads the first member called {decoded(member.name, ENCODING)!r}"
            yield where.blame(ENGINE_MISREADS, message, f"/members/{index}")
        seen.add(member.name)
    if (trees := sum(name.lower().endswith(b".xrc") for name in seen)) != 1:
        yield where.blame(ENGINE_REFUSES, f"an archive must hold exactly one .xrc, not {trees}", "/members")
