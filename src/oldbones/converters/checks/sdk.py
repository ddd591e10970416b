"""What Nintendo's checker and converters, and the console itself, ask of a NIFF. Links may be wrong here."""

import re

import numpy as np

from oldbones.converters.checks.codes import BEYOND_HARDWARE, OFF_FORMAT, SCALE_NEEDED, SDK_IGNORES, SDK_REFUSES
from oldbones.converters.checks.structure import Findings, records_in
from oldbones.converters.niff import hardware
from oldbones.converters.niff.importing.file import NiffFile
from oldbones.converters.niff.importing.links import own_links
from oldbones.formats.niff import animation
from oldbones.formats.niff.appearance import LIGHT_GLOBAL, LIGHT_LOCAL, Tex
from oldbones.formats.niff.container import Niff
from oldbones.formats.niff.graph import OBJ_NULL, SHAPE_MATERIAL
from oldbones.formats.niff.words import NONE, Block

_GBI_MODE, _CLAMP, _LINEAR = 4, 1, 1
_TEX_DEPTHS = {0: (4, 8), 1: (4, 8, 16), 2: (4, 8), 3: (16,), 4: (16, 32), 5: (16, 32)}  # by format


def sdk_findings(file: NiffFile) -> Findings:
    yield from _tree(file)
    for rules in (_layout, _objs, _materials, _textures, _animation, _scale):
        yield from rules(file.niff)


def _tree(file: NiffFile) -> Findings:
    """A Switch may choose any Obj. Real files leave obj_parent_link NONE, but never wrong."""
    parents = {child: parent for parent, child, _ in own_links(file)}
    for ref in () if file.niff.switches else file.refs("objs"):
        parent, stated = parents.get(ref), file[ref].obj_parent_link
        if ref not in parents:
            yield OFF_FORMAT, "nothing links this Obj, so it is never drawn", ref.path
        elif stated != NONE and (parent is None or (parent.kind == "objs" and parent.number != stated)):
            yield OFF_FORMAT, "this is not the Obj that links it", f"{ref.path}/obj_parent_link"
        if file[ref].obj_state != 1:
            yield SDK_IGNORES, "the Obj is not active, which hides all below it", f"{ref.path}/obj_state"


def _layout(niff: Niff) -> Findings:
    for frame in niff.list_frames:
        if frame.absent:
            yield SDK_IGNORES, "an empty list should still have its header", f"/{frame.name}_size"
    for path, record in records_in(niff):
        if isinstance(record, Block) and record.absent and niff.is_2_0:
            yield SDK_REFUSES, "a record lacks its 2.0 block", path
    for kind in ("color", "nv"):
        counts = [len(getattr(niff, f"{owner}_{kind}_groups")) for owner in ("tri", "vtx")]
        if counts[0] != counts[1]:
            message = "checknb2 and niff2nvf can crash on unequal numbers of groups: {} for triangles, {} for vertices"
            yield SDK_REFUSES, message.format(*counts), f"/tri_{kind}_groups"
    for index, name in enumerate(niff.names):
        if not re.fullmatch(rb"[\x21-\x7e]*", name.text.partition(b"\0")[0]):
            yield OFF_FORMAT, "a name may hold only ASCII letters and signs, and no spaces", f"/names/{index}/text"
    if niff.external_names:
        yield SDK_REFUSES, "niff2nvf follows no reference to another file", "/external_names"


def _objs(niff: Niff) -> Findings:
    inherits = _objs_under_a_mat(niff)
    for index, obj in enumerate(niff.objs):
        path = f"/objs/{index}"
        if len(obj.obj_child_link) > hardware.MOST_CHILDREN:
            yield SDK_REFUSES, f"an Obj may have {hardware.MOST_CHILDREN} children at most", f"{path}/obj_child_link"
        if (mode := obj.obj_render_pri >> 24) not in (0, _GBI_MODE * niff.is_2_0):
            yield SDK_REFUSES, f"niff2nvf takes render mode 0, or 4 in 2.0, not {mode}", f"{path}/obj_render_pri"
        if obj.obj_type != OBJ_NULL and index not in inherits and _lacks_a_mat(niff, obj.obj_shape_link):
            yield (
                SDK_REFUSES,
                "niff2nvf stops at a triangle with no Mat",
                f"/shapes/{obj.obj_shape_link}/shape_mat_link",
            )
    for shape in () if niff.is_2_0 else niff.shapes:
        for link in shape.shape_part_link:
            if link < len(niff.parts) and niff.parts[link].tri_group_index != shape.shape_tri_link:
                yield SDK_REFUSES, "in 1.0 a Part must name its Shape's TriGroup", f"/parts/{link}/tri_group_index"


def _objs_under_a_mat(niff: Niff) -> set[int]:
    pending = [index for index, obj in enumerate(niff.objs) if obj.obj_mat_link != NONE]
    found = set(pending)
    for index in pending:
        below = {*niff.objs[index].obj_child_link, *niff.objs[index].obj_lod_link} - found
        found |= below
        pending += [child for child in below if child < len(niff.objs)]
    return found


def _lacks_a_mat(niff: Niff, link: int) -> bool:
    if link >= len(niff.shapes):
        return False
    shape = niff.shapes[link]
    lists = (niff.tri_groups, niff.envelopes, niff.cluster_shapes)
    records = next((found for found in lists if found and shape.block.kind_of_node_for_geometry == found[0].TAG), ())
    if min(shape.shape_mat_link, shape.block.external_mat_name_index) != NONE or shape.shape_tri_link >= len(records):
        return False
    bare = np.ones(len(records[shape.shape_tri_link].tris), bool)
    for part in (niff.parts[link] for link in shape.shape_part_link if link < len(niff.parts)):
        if part.mat_index not in (NONE, SHAPE_MATERIAL):
            bare[part.tri_index[part.tri_index < len(bare)]] = False
    return bool(bare.any())


def _materials(niff: Niff) -> Findings:
    has_light = niff.scene.scene_light_link_index or niff.scene.block.external_lights
    for index, mat in enumerate(niff.mats):
        path, lighting = f"/mats/{index}", mat.shade_type & (LIGHT_LOCAL | LIGHT_GLOBAL)
        if lighting == LIGHT_GLOBAL and not has_light:
            yield SDK_REFUSES, "the Mat is lit by the Scene's Light, and it has none", f"{path}/shade_type"
        if lighting == LIGHT_LOCAL and len(niff.lights) <= mat.local_light_index and not niff.external_names:
            yield SDK_REFUSES, "the Mat is lit by a Light of its own, which does not exist", f"{path}/local_light_index"
        if lighting == LIGHT_LOCAL and not niff.is_2_0:
            yield SDK_IGNORES, "niff2gfx has no local lights", f"{path}/shade_type"
        if len(mat.tex_index) > 1:
            yield SDK_IGNORES, "niff2nvf takes no second texture", f"{path}/tex_index/1"
    for index, light in enumerate(niff.lights):
        if len(light.dir_lights) > hardware.MOST_LIGHTS:
            yield BEYOND_HARDWARE, f"the console has {hardware.MOST_LIGHTS} lights", f"/lights/{index}/dir_lights"


def _textures(niff: Niff) -> Findings:
    for index, tex in enumerate(niff.texs):
        path, width, height = f"/texs/{index}", tex.img_width, tex.img_height
        if tex.tex_type & 0xFF == hardware.FORMAT_YUV:
            yield SDK_REFUSES, "neither converter takes YUV", f"{path}/tex_type"
        if hardware.texel_bits(tex.tex_type) not in _TEX_DEPTHS.get(tex.tex_type & 0xFF, ()):
            yield OFF_FORMAT, f"{tex.tex_type:#x} is no format and depth of the console", f"{path}/tex_type"
        if (needed := _bytes_needed(tex)) > (memory := hardware.texture_memory(tex.tex_type)):
            message = f"a texture of {width}x{height} takes {needed:,} bytes, and texture memory has {memory:,}"
            yield BEYOND_HARDWARE, message, f"{path}/img_width"
        for side, wrap, field in ((width, tex.wrap_s, "wrap_s"), (height, tex.wrap_t, "wrap_t")):
            if (wrap | wrap >> 8) & 3 != _CLAMP and not hardware.is_power_of_two(side):
                yield BEYOND_HARDWARE, f"a side of {side} cannot repeat: it is no power of two", f"{path}/{field}"
        for link in () if tex.block.use_palette else tex.tracks.img_index if tex.tex_anim else [tex.img_index]:
            if link < len(niff.tex_imgs):
                yield from _image(tex, niff.tex_imgs[link].pixels, f"/tex_imgs/{link}/pixels")


def _image(tex: Tex, pixels: bytes, path: str) -> Findings:
    texels, bits = tex.img_width * tex.img_height, hardware.texel_bits(tex.tex_type)
    if len(pixels) < 4 * texels:
        yield OFF_FORMAT, f"the image is too short for {tex.img_width}x{tex.img_height} texels", path
    elif tex.tex_type & 0xFF == hardware.FORMAT_CI:
        colours = np.frombuffer(pixels, ">u4", texels) & 0xF8F8F800  # five bits a channel
        if len(np.unique(colours)) > 1 << bits:
            yield SDK_IGNORES, f"only {1 << bits} colours are kept; with -noreduct the image is refused", path


def _bytes_needed(tex: Tex) -> int:
    levels = range(min(tex.block.mipmap_level, 7) + 1)
    return sum(hardware.texture_bytes(tex.tex_type, tex.img_width >> k, tex.img_height >> k) for k in levels)


def _animation(niff: Niff) -> Findings:
    for index, group in enumerate(niff.anim_groups):
        path, channels = f"/anim_groups/{index}", group.block.channels
        if not channels and sorted(group.rot_order.to_bytes(4)) != [0, 1, 2, 3]:
            yield SDK_REFUSES, "this is no rotation order; niff2nvf warns, and takes XYZ", f"{path}/rot_order"
        if not channels and group.anim_type == animation.BILLBOARD_OBJ:
            yield SDK_IGNORES, "niff2nvf skips a billboard's AnimGroup", f"{path}/anim_type"
        if not channels and group.anim_type == animation.KEY:
            for key in np.flatnonzero(group.anims["interpolation"][:-1] != _LINEAR).tolist():
                yield SDK_IGNORES, "both converters play every key as linear", f"{path}/anims/{key}/interpolation"
        for curve in ("rotate_x", "rotate_y", "rotate_z"):
            if channels >> animation.CURVES.index(curve) & 1 and not len(getattr(group.block, curve)):
                yield SDK_REFUSES, "niff2nvf needs a key for a rotation that is set", f"{path}/block/{curve}_key_num"
    for index, joint in enumerate(niff.joints):
        if joint.anim_index == NONE:
            yield SDK_REFUSES, "niff2nvf needs an AnimGroup on every Joint", f"/joints/{index}/anim_index"


def _scale(niff: Niff) -> Findings:
    reaches = np.array([np.abs(group.values).max(initial=0) for group in niff.vtx_groups] or [0], np.float64)
    steps, path = reaches.max() * hardware.CONVERTER_SCALE, f"/vtx_groups/{reaches.argmax()}/values"
    if 0 < steps < 50 or hardware.LARGEST_COORDINATE < steps < np.inf:  # real models reach 60 to 800 steps
        fate = "snap to a coarse grid" if steps < 50 else "overflow 16 bits"
        message = f"coordinates reach {reaches.max():.3g}, and at a scale of {hardware.CONVERTER_SCALE} they {fate}"
        yield SCALE_NEEDED, message, path
