"""The scene graph: the Scene, Objs, Shapes and Parts, the nodes of IK chains, switches and names."""

from typing import Annotated, ClassVar

from msgspec import field

from oldbones.binary import Array, Codec, Cursor, Fault, Note, Numbers, Scope, Table, Text
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.formats.niff.words import (
    F32,
    FLOAT,
    NONE,
    U32,
    Block,
    Extensible,
    Externals,
    ExtSizes,
    Hex,
    Num,
    Tagged,
    Vec3,
    block_of,
    header_until,
    words,
)

OBJ_NULL, OBJ_3D, OBJ_BILLBOARD = 0, 1, 2
OPA_SURF, OPA_INTER, OPA_DECAL, TEX_EDGE = 0xD00000, 0xB00000, 0x900000, 0x700000
XLU_SURF, XLU_INTER, XLU_DECAL = 0x500000, 0x300000, 0x100000
CULL_BACK, CULL_FRONT = 0x10, 0x20
SHAPE_MATERIAL = 0x80000000
"""As a Part's `mat_index`: the Shape's material, and not Switch 0."""

_MOST_PADDING = 256  # any further NULs count as text, so that a few bytes of JSON cannot ask for gigabytes
_TRI_INDICES = Array(">u4", "part_tri_num")


class SceneBlock(Block):
    scene_chain_root_link_num: ClassVar[Num]
    external_obj_num: ClassVar[Num]
    external_env_num: ClassVar[Num]
    external_cam_num: ClassVar[Num]
    external_light_num: ClassVar[Num]
    scene_chain_root_link_index: Annotated[list[int], words("scene_chain_root_link_num")] = []
    external_objs: Annotated[list[tuple[int, int]], Externals("external_obj_num")] = []
    external_envs: Annotated[list[tuple[int, int]], Externals("external_env_num")] = []
    external_cams: Annotated[list[tuple[int, int]], Externals("external_cam_num")] = []
    external_lights: Annotated[list[tuple[int, int]], Externals("external_light_num")] = []


class Scene(Extensible):
    TAG = 0x00010000
    header_size: ClassVar[Annotated[int, header_until("scene_obj_link_index")]]
    scene_cfg: Hex = 0x18
    scene_name_index: U32 = NONE
    scene_obj_link_num: ClassVar[Num]
    scene_env_link_num: ClassVar[Num]
    scene_cam_link_num: ClassVar[Num]
    scene_light_link_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    scene_obj_link_index: Annotated[list[int], words("scene_obj_link_num")] = []
    scene_env_link_index: Annotated[list[int], words("scene_env_link_num")] = []
    scene_cam_link_index: Annotated[list[int], words("scene_cam_link_num")] = []
    scene_light_link_index: Annotated[list[int], words("scene_light_link_num")] = []
    block: Annotated[SceneBlock, block_of(SceneBlock)] = field(default_factory=SceneBlock)

    @classmethod
    def declared_fields(cls) -> dict[str, Codec]:
        """There is one Scene, so it has no own index."""
        return {name: codec for name, codec in super().declared_fields().items() if name != "index"}


class ObjBlock(Block):
    obj_render_cycle_type_for_fog: U32 = 1
    obj_render_pri_for_fog: Hex = OPA_SURF
    obj_render_type0_for_fog: Hex = NONE
    obj_render_type1_for_fog: Hex = NONE
    obj_chain_root_link_num: ClassVar[Num]
    external_obj_lod_num: ClassVar[Num]
    external_obj_num: ClassVar[Num]
    obj_chain_root_link: Annotated[list[int], words("obj_chain_root_link_num")] = []
    external_obj_lod_dist: Annotated[list[float], Numbers(FLOAT, "external_obj_lod_num")] = []
    external_lod_objs: Annotated[list[tuple[int, int]], Externals("external_obj_lod_num")] = []
    external_objs: Annotated[list[tuple[int, int]], Externals("external_obj_num")] = []


class Obj(Extensible):
    TAG = 0x00020100
    obj_name_index: U32 = NONE
    obj_state: U32 = 1
    obj_type: U32 = OBJ_NULL
    obj_group: U32 = 0
    obj_pri: U32 = 0
    obj_render_cycle_type: U32 = 0
    obj_render_pri: Hex = OPA_SURF
    obj_render_type0: Hex = NONE
    obj_render_type1: Hex = NONE
    have_link_billboard: U32 = 0
    obj_lod_num: ClassVar[Num]
    obj_child_num: ClassVar[Num]
    obj_parent_link: U32 = NONE
    obj_shape_link: U32 = NONE
    obj_mat_link: U32 = NONE
    obj_anim_link: U32 = NONE
    obj_coll_link: U32 = NONE
    ext_sizes: ClassVar[ExtSizes]
    obj_lod_dist: Annotated[list[float], Numbers(FLOAT, "obj_lod_num")] = []
    """The bits of NONE, which read as a NaN, mean no limit."""
    obj_lod_link: Annotated[list[int], words("obj_lod_num")] = []
    obj_child_link: Annotated[list[int], words("obj_child_num")] = []
    block: Annotated[ObjBlock, block_of(ObjBlock)] = field(default_factory=ObjBlock)


class ShapeBlock(Block):
    kind_of_node_for_geometry: Hex = 0x00080100
    """The `TAG` of TriGroup, Envelope or ClusterShape."""
    external_mat_file_name_index: U32 = NONE
    external_mat_name_index: U32 = NONE


class Shape(Extensible):
    TAG = 0x00030100
    shape_name_index: U32 = NONE
    shape_type: Hex = 0x15
    shape_tri_link: U32 = 0
    shape_mat_link: U32 = NONE
    shape_part_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    shape_part_link: Annotated[list[int], words("shape_part_num")] = []
    block: Annotated[ShapeBlock, block_of(ShapeBlock)] = field(default_factory=ShapeBlock)


class Part(Extensible):
    TAG = 0x00090100
    part_name_index: U32 = NONE
    mat_index: U32 = SHAPE_MATERIAL
    tri_group_index: U32 = NONE
    part_tri_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    tri_index: Annotated[Table, _TRI_INDICES] = field(default_factory=_TRI_INDICES.empty)


class ChainRoot(Extensible):
    TAG = 0x00240100
    name: U32 = NONE
    type: U32 = 0
    obj_num: ClassVar[Num]
    external_num: ClassVar[Num]
    anim_index: U32 = NONE
    joint_index: U32 = NONE
    ext_sizes: ClassVar[ExtSizes]
    obj_index: Annotated[list[int], words("obj_num")] = []
    external_file: Annotated[list[int], words("external_num")] = []
    external_name: Annotated[list[int], words("external_num")] = []


class Joint(Extensible):
    TAG = 0x00250100
    name: U32 = NONE
    type: Hex = 0
    length: F32 = 1.0
    plane_axis: Vec3 = (0.0, 0.0, 1.0)
    obj_num: ClassVar[Num]
    external_num: ClassVar[Num]
    joint_index: U32 = NONE
    effector_index: U32 = NONE
    anim_index: U32 = NONE
    ext_sizes: ClassVar[ExtSizes]
    obj_index: Annotated[list[int], words("obj_num")] = []
    external_file: Annotated[list[int], words("external_num")] = []
    external_name: Annotated[list[int], words("external_num")] = []


class Effector(Extensible):
    TAG = 0x00260100
    name: U32 = NONE
    type: U32 = 1
    obj_num: ClassVar[Num]
    external_num: ClassVar[Num]
    anim_index: U32 = NONE
    ext_sizes: ClassVar[ExtSizes]
    obj_index: Annotated[list[int], words("obj_num")] = []
    external_file: Annotated[list[int], words("external_num")] = []
    external_name: Annotated[list[int], words("external_num")] = []


class Switch(Extensible):
    TAG = 0x00130100
    link_list_type: Hex = 0
    default_link_index: U32 = NONE
    case_node_num: ClassVar[Num]
    switch_condition: U32 = 0
    ext_sizes: ClassVar[ExtSizes]
    case_val: Annotated[list[int], words("case_node_num")] = []
    case_dest_index: Annotated[list[int], words("case_node_num")] = []


class _PaddedText(Text):
    """Text that NULs fill up to a whole word. If it fills the word itself, it needs no terminator."""

    def read(self, cursor: Cursor, scope: Scope) -> bytes:
        stored = bytes(cursor.take(scope["size"] - scope.span(None, "text")))
        text = stored[: max(len(stored.rstrip(b"\0")), len(stored) - _MOST_PADDING)]
        scope["extra_padding"] = len(stored) - len(text) - -len(text) % 4
        return text

    def write(self, value: bytes, scope: Scope) -> bytes:
        text = super().write(value, scope)
        if not -4 < scope["extra_padding"] <= _MOST_PADDING:
            scope.field = "extra_padding"
            raise Fault(BAD_VALUE, f"padding is from -3 to {_MOST_PADDING} bytes")
        return text + b"\0" * (-len(text) % 4 + scope["extra_padding"])


class Name(Tagged):
    TAG = 0x00110100
    header_size: ClassVar[Annotated[int, header_until("text")]]
    text: Annotated[bytes, _PaddedText()] = b""
    extra_padding: Annotated[int, Note(int)] = 0
    """NULs beyond the fewest that fill the last word. Softimage's exporter adds 4 to a name that needs none."""


class ExternalName(Name):
    TAG = 0x00270100
