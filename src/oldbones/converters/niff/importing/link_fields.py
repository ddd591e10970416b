"""Which fields of a NIFF are links, and into which list.

Left out are those that real files fill with junk or that have a stand-in: `obj_parent_link`, a Part's
`tri_group_index`, `local_light_index`, and a Tex's images and palettes.
"""

from oldbones.formats.niff.geometry import REFERENCES


def _groups(pattern: str) -> dict[str, str]:
    return {pattern.format(name): f"{name}s" for name in REFERENCES}


def _external(pattern: str, *names: str) -> dict[str, str]:
    return {pattern.format(name): "external_names" for name in names}


_FILE_AND_NAME = ("file_name_index", "name_index")
_CHAIN_NODE = {"anim_index": "anim_groups", "obj_index": "objs"} | _external("external_{}", "file", "name")

LINKS = {
    "scene": {f"scene_{kind}_link_index": f"{kind}s" for kind in ("obj", "env", "cam", "light")}
    | {"block/scene_chain_root_link_index": "chain_roots"}
    | _external("block/external_{}", "objs", "envs", "cams", "lights"),
    "cams": {f"{role}_obj": "objs" for role in ("lookat", "eye", "up")}
    | _external("block/{}", "lookat_file", "lookat_name", "eye_file", "eye_name", "up_file", "up_name"),
    "objs": {
        "obj_mat_link": "mats",
        "obj_anim_link": "anim_groups",
        "obj_coll_link": "coll_groups",
        "obj_lod_link": "objs",
        "obj_child_link": "objs",
        "block/obj_chain_root_link": "chain_roots",
    }
    | _external("block/external_{}", "lod_objs", "objs"),
    "shapes": {"shape_mat_link": "mats", "shape_part_link": "parts"}
    | _external("block/external_mat_{}", *_FILE_AND_NAME),
    "tri_groups": _groups("{}/group_indices"),
    "mats": {"tex_index": "texs"} | _external("block/external_tex_{}", "file", "name"),
    "texs": _external("block/external_{}", "img_file", "img_name", "palette_file", "palette_name"),
    "envelopes/full": _groups("{}_index") | _external("external_transform_obj_{}", *_FILE_AND_NAME),
    "envelopes/weighted": _groups("weight_{}_index")
    | {"weight_group_index": "weight_groups"}
    | _external("external_affected_obj_{}", *_FILE_AND_NAME),
    "envelopes/morph": _groups("morph_{}_index") | _external("external_obj0_{}", *_FILE_AND_NAME),
    "cluster_shapes/clusters": _groups("cluster_{}_index") | _external("external_transform_obj_{}", *_FILE_AND_NAME),
    "chain_roots": _CHAIN_NODE | {"joint_index": "joints"},
    "joints": _CHAIN_NODE | {"joint_index": "joints", "effector_index": "effectors"},
    "effectors": _CHAIN_NODE,
}
"""By the path of a list of records, and then of a field in each."""

NODE_LINKS = {
    "envelopes/full": ("kind_of_transform_node_full", "transform_node_index_full"),
    "envelopes/weighted": ("kind_of_affected_node", "affected_node_index"),
    "envelopes/morph": ("kind_of_node0", "node_index0"),
    "cluster_shapes/clusters": ("kind_of_transform_node", "transform_node_index"),
}
"""The field that names a list of nodes, and the one that indexes it."""

NAMES = {"objs": "obj_name_index", "shapes": "shape_name_index", "mats": "name", "texs": "name"}
