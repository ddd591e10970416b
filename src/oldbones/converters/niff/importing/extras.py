"""What glTF cannot hold, kept under `extras.niff`. docs/niff.md gives the layout."""

from collections.abc import Iterator
from typing import Any

from oldbones.converters.niff.importing.anim_groups import group_of
from oldbones.converters.niff.importing.codes import ALTERNATIVES, KEPT_IN_EXTRAS
from oldbones.converters.niff.importing.file import Found, NiffFile, Ref
from oldbones.converters.niff.importing.graph import Graph, GraphNode
from oldbones.converters.niff.importing.links import Link, levels_of_detail
from oldbones.converters.niff.importing.plain import plain, plain_record
from oldbones.converters.niff.importing.staging import linked_first
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.niff.animation import BILLBOARD_OBJ
from oldbones.formats.niff.graph import OBJ_BILLBOARD, OBJ_NULL, Obj
from oldbones.scene import Scene
from oldbones.scene.arrays import Extras

_PLAIN_OBJ = Obj()
_OBJ_FIELDS = ("obj_state", "obj_group", "obj_pri")
_RENDER_FIELDS = ("obj_render_cycle_type", "obj_render_pri", "obj_render_type0", "obj_render_type1")
_BLOCKS = ("nintendo_extension_block", "user_extension_block")
_INNER_LISTS = ("full", "weighted", "morph")


def attach(scene: Scene, graph: Graph) -> None:
    """Fill the extras of the scene and its nodes, and report on all extras once."""
    library, model = graph.library, graph.model
    for node, source in zip(scene.nodes, graph.nodes, strict=False):
        if fields := _of_node(source, graph):
            node.extras = {"niff": fields}
    fields = _of_scene(graph)
    scene.extras = {"niff": fields}
    count = 1 + sum(bool(node.extras) for node in scene.nodes) + sum(bool(mat.extras) for mat in scene.materials)
    count += sum(len(value) for value in fields.values() if isinstance(value, list | dict))
    library.say(
        KEPT_IN_EXTRAS, f"{count:,} records have fields that glTF lacks; they are in its extras, as `niff`", model
    )
    library.report.figures["extras"] = count
    if any(env["fog"] for env in fields.get("envs", [])[:1]):
        library.say(FEATURE_DROPPED, "fog does not show; its settings are in extras", model, "/envs")
    if model.niff.switches:
        cases = sorted({value for switch in model.niff.switches for value in switch.case_val})
        taken = f"case {library.options.switch}" if library.options.switch in cases else "their defaults"
        message = f"switches took {taken}; --switch picks among {', '.join(map(str, cases[:20])) or 'no cases'}"
        library.say(ALTERNATIVES, message, model, "/switches")


def _of_scene(graph: Graph) -> Extras:
    model, niff = graph.model, graph.model.niff
    lists = {
        **{kind: list(map(plain_record, linked_first(graph, kind))) for kind in ("envs", "cams", "lights")},
        "switches": plain(niff.switches, model),
        "unfollowed": [dict(zip(("file", "kind", "name"), link, strict=True)) for link in graph.library.unfollowed],
        "extension_blocks": {path: data.hex() for path, data in _extension_blocks(model) if data},
    }
    head = {"version": niff.version, "name": model.name(niff.scene.scene_name_index), "scene_cfg": niff.scene.scene_cfg}
    return head | {name: values for name, values in lists.items() if values}


def _of_node(node: GraphNode, graph: Graph) -> Extras:
    file, record, group = node.file, node.file[node.ref], group_of(node.file, node.ref)
    fields: Extras = {} if file is graph.model else {"file": file.source.path and file.source.path.name}
    if group and group.record.anim_loop:
        fields["anim_loop"] = group.record.anim_loop
    if node.ref.kind != "objs":
        own = [name for name in ("type", "length", "plane_axis") if hasattr(record, name)]
        return fields | {"kind": type(record).__name__} | {name: plain(getattr(record, name), file) for name in own}
    names = [name for name in _OBJ_FIELDS if getattr(record, name) != getattr(_PLAIN_OBJ, name)]
    names += _RENDER_FIELDS if record.obj_type != OBJ_NULL else ()
    fields |= {name: plain(getattr(record, name), file) for name in names}
    if levels := levels_of_detail(file, node.ref):
        fields["lod"] = [{"distance": plain(far, file), "obj": _linked_name(file, link)} for far, link in levels]
    if collision := file.ref("coll_groups", record.obj_coll_link):
        fields["collision"] = plain_record(Found(file, collision))
    turns = bool(group and group.record.anim_type == BILLBOARD_OBJ and not group.record.block.channels)
    if turns or record.obj_type == OBJ_BILLBOARD:
        fields["billboard"] = plain(group.record.anims, file) if group and turns else []
        if node.drawn:
            graph.library.say(FEATURE_DROPPED, "a billboard is drawn unturned", file, node.ref.path)
    return fields


def _linked_name(file: NiffFile, link: Link) -> str | None:
    return file.name_of(link.child) if isinstance(link.child, Ref) else None


def _extension_blocks(file: NiffFile) -> Iterator[tuple[str, bytes]]:
    """Yield the path and bytes of every user block, and of whatever a Nintendo block holds beyond its fields."""
    niff = file.niff
    holders: list[tuple[str, Any]] = [("", niff), ("/scene", niff.scene)]
    for kind in niff.__struct_fields__:
        if isinstance(records := getattr(niff, kind), list) and records and hasattr(records[0], _BLOCKS[0]):
            holders += [(f"/{kind}/{number}", record) for number, record in enumerate(records)]
    for number, envelope in enumerate(niff.envelopes):
        for kind in _INNER_LISTS:
            holders += [(f"/envelopes/{number}/{kind}/{k}", part) for k, part in enumerate(getattr(envelope, kind))]
    for block in _BLOCKS:
        yield from ((f"{path}/{block}", getattr(holder, block)) for path, holder in holders)
        for number, tris in enumerate(group.tris for group in niff.tri_groups):
            column = tris[block] if block in (tris.dtype.names or ()) else ()
            yield from ((f"/tri_groups/{number}/tris/{row}/{block}", data) for row, data in enumerate(column))
