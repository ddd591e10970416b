"""Groups of values, and the three kinds of mesh that index them: rigid, clustered and enveloped."""

from typing import Annotated, ClassVar

import numpy as np
from msgspec import field

from oldbones.binary import Array, Fault, List, Numbers, Record, Scope, Table, When
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.formats.niff.rows import ExtensibleRows, TaggedRows
from oldbones.formats.niff.words import NONE, U32, WORD, Extensible, ExtSizes, Hex, Num, Tagged, header_until, words


def _columns(names: str) -> list[tuple[str, str]]:
    return [(name, ">u4") for name in names.split()]


_CORNER = _columns("vtx_index st_index vtx_nv_index vtx_color_index")
_FACE = _columns("tri_nv_index tri_color_index")
TRI = np.dtype([*_FACE, ("corners", _CORNER, 3)])
CLUSTER_VTX = np.dtype(_columns("kind_of_cluster cluster_index") + _CORNER)
CLUSTER_TRI = np.dtype(
    [*_columns("kind_of_cluster_for_tri cluster_index_for_tri"), *_FACE, ("corners", CLUSTER_VTX, 3)]
)
ENVELOPE_VTX = np.dtype(_columns("kind_of_envelope_part envelope_part_index") + _CORNER + _columns("weight_index"))
ENVELOPE_TRI = np.dtype(
    [
        *_columns("kind_of_envelope_for_tri envelope_part_index_for_tri"),
        *_FACE,
        *_columns("weight_index_tri"),
        ("corners", ENVELOPE_VTX, 3),
    ]
)
FIXED, FULL, KEYED = 0, 1, 2
"""The forms of a `Reference`: the digits of `tri_anim_type`."""
REFERENCES = ("vtx_group", "tri_color_group", "vtx_color_group", "tri_nv_group", "vtx_nv_group", "st_group")
"""In the order of those digits, the lowest first."""

_PAIRS, _VECTORS, _COLOURS = (Array((">f4", width), "num") for width in (2, 3, 4))
_WEIGHTS = Array(">f4", "weight_num")
_TRIS = ExtensibleRows(TRI, "tri_num", 0x00080101)
_CLUSTER_TRIS = TaggedRows(CLUSTER_TRI, "cluster_tri_num", 0x00280180)
_ENVELOPE_TRIS = TaggedRows(ENVELOPE_TRI, "envelope_tri_num", 0x00220180)
_HeaderSize = Annotated[int, header_until("values")]


class VtxGroup(Tagged):
    TAG = 0x00040100
    header_size: ClassVar[_HeaderSize]
    vtx_group_name_index: U32 = NONE
    num: ClassVar[Num]
    values: Annotated[Table, _VECTORS] = field(default_factory=_VECTORS.empty)


class TriColorGroup(Tagged):
    TAG = 0x00050100
    header_size: ClassVar[_HeaderSize]
    num: ClassVar[Num]
    values: Annotated[Table, _COLOURS] = field(default_factory=_COLOURS.empty)


class VtxColorGroup(TriColorGroup):
    TAG = 0x00050200


class TriNvGroup(Tagged):
    TAG = 0x00060100
    header_size: ClassVar[_HeaderSize]
    num: ClassVar[Num]
    values: Annotated[Table, _VECTORS] = field(default_factory=_VECTORS.empty)


class VtxNvGroup(TriNvGroup):
    TAG = 0x00060200


class StGroup(Tagged):
    TAG = 0x00070100
    header_size: ClassVar[_HeaderSize]
    num: ClassVar[Num]
    values: Annotated[Table, _PAIRS] = field(default_factory=_PAIRS.empty)


class WeightGroup(Extensible):
    TAG = 0x00230100
    weight_group_name_index: U32 = NONE
    weight_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    weight: Annotated[Table, _WEIGHTS] = field(default_factory=_WEIGHTS.empty)
    """Percentages."""


def reference_form(tri_anim_type: int, name: str) -> int:
    return tri_anim_type >> 4 * REFERENCES.index(name) & 15


def _form(scope: Scope) -> int:
    return reference_form(scope.parent["tri_anim_type"], scope.parent.field)


def _group_count(scope: Scope) -> int:
    if (form := _form(scope)) > KEYED:
        raise Fault(BAD_VALUE, f"its digit of tri_anim_type is {form}, and only 0, 1 and 2 are defined")
    return 1 if form == FIXED else scope["tri_anim_frame_num"] + 1 if form == FULL else len(scope["frames"])


class Reference(Record):
    """The group of one attribute: a fixed one, one for every frame, or one for each of `frames`."""

    frames: Annotated[list[int], When(lambda scope: _form(scope) == KEYED, Numbers(WORD, WORD))] = []
    group_indices: Annotated[list[int], words(_group_count)] = field(default_factory=lambda: [0])


class TriGroup(Tagged):
    TAG = 0x00080100
    header_size: ClassVar[Annotated[int, header_until("vtx_group")]]
    tri_group_name_index: U32 = NONE
    tri_anim_type: Hex = 0
    tri_anim_frame_num: U32 = 0
    """The number of the last frame."""
    tri_num: ClassVar[Num]
    vtx_group: Reference = field(default_factory=Reference)
    tri_color_group: Reference = field(default_factory=Reference)
    vtx_color_group: Reference = field(default_factory=Reference)
    tri_nv_group: Reference = field(default_factory=Reference)
    vtx_nv_group: Reference = field(default_factory=Reference)
    st_group: Reference = field(default_factory=Reference)
    tris: Annotated[Table, _TRIS] = field(default_factory=_TRIS.empty)


class Cluster(Tagged):
    TAG = 0x00280110
    cluster_name_index: U32 = NONE
    kind_of_transform_node: Hex = NONE
    transform_node_index: U32 = NONE
    external_transform_obj_file_name_index: U32 = NONE
    external_transform_obj_name_index: U32 = NONE
    cluster_vtx_group_index: U32 = 0
    cluster_vtx_nv_group_index: U32 = 0
    cluster_tri_nv_group_index: U32 = 0
    cluster_vtx_color_group_index: U32 = 0
    cluster_tri_color_group_index: U32 = 0
    cluster_st_group_index: U32 = 0


class ClusterShape(Extensible):
    TAG = 0x00280100
    cluster_shape_name_index: U32 = NONE
    cluster_shape_type: U32 = 0
    cluster_num: ClassVar[Num]
    cluster_tri_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    clusters: Annotated[list[Cluster], List(Cluster, "cluster_num")] = []
    tris: Annotated[Table, _CLUSTER_TRIS] = field(default_factory=_CLUSTER_TRIS.empty)


class FullWeightedPart(Extensible):
    TAG = 0x00220110
    full_weighted_part_name_index: U32 = NONE
    kind_of_transform_node_full: Hex = NONE
    transform_node_index_full: U32 = NONE
    external_transform_obj_file_name_index: U32 = NONE
    external_transform_obj_name_index: U32 = NONE
    vtx_group_index: U32 = 0
    vtx_nv_group_index: U32 = 0
    tri_nv_group_index: U32 = 0
    vtx_color_group_index: U32 = 0
    tri_color_group_index: U32 = 0
    st_group_index: U32 = 0
    ext_sizes: ClassVar[ExtSizes]


_PerDriver = Annotated[list[int], words(lambda scope: scope["affected_node_num"] + scope["external_affected_obj_num"])]
_PerAngle = Annotated[list[int], words("table_num")]


class WeightedPart(Extensible):
    """Vertices that share their drivers. Each driver has its own copy of them; external drivers come last."""

    TAG = 0x00220120
    weighted_part_name_index: U32 = NONE
    affected_node_num: ClassVar[Num]
    weight_st_group_index: U32 = 0
    external_affected_obj_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    kind_of_affected_node: Annotated[list[int], Numbers(Hex, "affected_node_num")] = []
    affected_node_index: Annotated[list[int], words("affected_node_num")] = []
    external_affected_obj_file_name_index: Annotated[list[int], words("external_affected_obj_num")] = []
    external_affected_obj_name_index: Annotated[list[int], words("external_affected_obj_num")] = []
    weight_group_index: _PerDriver = []
    weight_vtx_group_index: _PerDriver = []
    weight_vtx_nv_group_index: _PerDriver = []
    weight_tri_nv_group_index: _PerDriver = []
    weight_vtx_color_group_index: _PerDriver = []
    weight_tri_color_group_index: _PerDriver = []


class MorphPart(Extensible):
    """Vertices at a hinge, tabulated by its angle."""

    TAG = 0x00220130
    morph_part_name_index: U32 = NONE
    kind_of_node0: Hex = NONE
    node_index0: U32 = NONE
    external_obj0_file_name_index: U32 = NONE
    external_obj0_name_index: U32 = NONE
    kind_of_node1: Hex = NONE
    node_index1: U32 = NONE
    external_obj1_file_name_index: U32 = NONE
    external_obj1_name_index: U32 = NONE
    morph_st_group_index: U32 = 0
    table_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    morph_vtx_group_index: _PerAngle = []
    morph_vtx_nv_group_index: _PerAngle = []
    morph_tri_nv_group_index: _PerAngle = []
    morph_vtx_color_group_index: _PerAngle = []
    morph_tri_color_group_index: _PerAngle = []


class Envelope(Extensible):
    TAG = 0x00220100
    envelope_name_index: U32 = NONE
    envelope_type: U32 = 0
    full_weighted_part_num: ClassVar[Num]
    weighted_part_num: ClassVar[Num]
    morph_part_num: ClassVar[Num]
    envelope_tri_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    full: Annotated[list[FullWeightedPart], List(FullWeightedPart, "full_weighted_part_num")] = []
    weighted: Annotated[list[WeightedPart], List(WeightedPart, "weighted_part_num")] = []
    morph: Annotated[list[MorphPart], List(MorphPart, "morph_part_num")] = []
    tris: Annotated[Table, _ENVELOPE_TRIS] = field(default_factory=_ENVELOPE_TRIS.empty)
