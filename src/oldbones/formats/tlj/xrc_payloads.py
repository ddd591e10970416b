"""The payloads of the XRC nodes that bear on characters and props."""

from typing import Annotated

from msgspec import field

from oldbones.binary import Blob, Choice, Number, OneOf, Optional, Record, Table, When
from oldbones.formats.tlj.words import COUNT, F32, I32, U8, U16, U32, Bool32, Str16, listed, rows


class Step(Record):
    """One step of a reference: the child that has this type and index."""

    type: U8 = 0
    index: U16 = 0


Ref = Annotated[list[Step], listed(Step)]
"""A path from the root of the game. An empty one refers to nothing."""
Point = Annotated[tuple[int, ...], Number("<i", 2)]
_FRAMES = rows([("position", "<i4", 2), ("rectangle", "<i4", 4)])
_SHAPES = rows([("character_code", "<u4"), ("unused", "<u4")])


class Item(Record):
    """All that a global template has, and the start of every other item."""

    enabled: Bool32 = 1
    character_index: I32 = 0


class LevelTemplate(Item):
    template: Ref = []


class VisualItem(Item):
    """All that an inventory item has."""

    clickable: Bool32 = 1


class ModelItem(VisualItem):
    template: Ref = []


class PropItem(VisualItem):
    floor_face: I32 = 0
    position: Point = (0, 0)


class BackgroundItem(VisualItem):
    position: Point = (0, 0)
    ref: Ref = []


class BonesMesh(Record):
    file_name: Str16 = b""


class TextureSet(Record):
    file_name: Str16 = b""


class AnimHierarchy(Record):
    anims: Annotated[list[Ref], listed(Ref)] = []
    parent: Ref = []
    unknown: F32 = 0.0


class Anim(Record):
    """The start of every kind of animation."""

    usage: U32 = 0
    frame_count: U32 = 0


class ImageAnim(Anim):
    unknown: F32 = 0.0


class PropAnim(Anim):
    unknown: Str16 = b""
    mesh_file_names: Annotated[list[bytes], listed(Str16)] = []
    texture_file_name: Str16 = b""
    movement_speed: U32 = 0


class VideoAnim(Anim):
    file_name: Str16 = b""
    width: U32 = 0
    height: U32 = 0
    frames: Annotated[Table, _FRAMES] = field(default_factory=_FRAMES.empty)
    loop: Bool32 = 0
    frame_rate_override: I32 = -1
    preload: Annotated[int | None, Optional(Bool32)] = None


class SkeletalAnim(Anim):
    file_name: Str16 = b""
    ignored_1: Str16 = b""
    ignored_2: Str16 = b""
    ignored_3: Str16 = b""
    loop: Bool32 = 0
    movement_speed: U32 = 0
    """Units a second; 0 means 100."""
    casts_shadow: Annotated[int | None, Optional(Bool32)] = None
    """None means true."""
    idle_weight: Annotated[int | None, When(lambda scope: scope["casts_shadow"] is not None, Optional(U32))] = None
    """None means 1."""


class SoundTrigger(Record):
    time_ms: U32 = 0
    stock_sound_type: U32 = 0


class LipSync(Record):
    shapes: Annotated[Table, _SHAPES] = field(default_factory=_SHAPES.empty)
    unused: Annotated[bytes, Blob(COUNT)] = b""


_ARGUMENT_VALUES = {1: U32, 2: U32, 3: Ref, 4: Str16}


class Argument(Record):
    kind: Annotated[int, OneOf(U32, 0, *_ARGUMENT_VALUES)] = 0
    value: Annotated[
        int | list[Step] | bytes | None,
        When(lambda scope: scope["kind"], Choice(lambda scope: _ARGUMENT_VALUES[scope["kind"]])),
    ] = None


class Command(Record):
    """The node's subtype is the opcode."""

    arguments: Annotated[list[Argument], listed(Argument)] = []


Payload = Item | BonesMesh | TextureSet | AnimHierarchy | Anim | SoundTrigger | LipSync | Command

PAYLOADS: dict[tuple[int, int | None], type[Record]] = {
    (8, None): Item,
    (8, 2): VisualItem,
    (8, 3): LevelTemplate,
    (8, 5): PropItem,
    (8, 6): PropItem,
    (8, 7): BackgroundItem,
    (8, 8): BackgroundItem,
    (8, 10): ModelItem,
    (10, None): AnimHierarchy,
    (11, None): Anim,
    (11, 1): ImageAnim,
    (11, 2): PropAnim,
    (11, 3): VideoAnim,
    (11, 4): SkeletalAnim,
    (22, None): Command,
    (32, None): BonesMesh,
    (35, None): LipSync,
    (36, None): SoundTrigger,
    (38, None): TextureSet,
}
"""By type and subtype. None stands for any other subtype."""
