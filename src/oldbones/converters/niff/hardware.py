"""What the Nintendo 64 and Nintendo's converters can take. Export keeps to it, and `check` holds files to it."""

FRAMES_PER_SECOND = 60
MOST_CHILDREN = 32
MOST_LIGHTS = 7
MOST_VERTICES = 32_767
"""In one part of a skin."""
LARGEST_COORDINATE = 32_767
"""After the converter's scale."""
CONVERTER_SCALE = 20
"""What the converters multiply lengths by, unless they are told otherwise."""
MOST_TEXELS = 1023
"""How far ST may reach from 0: it is stored in 16 bits, in 32nds of a texel."""
LIGHTEST_PERCENT = 1.0
"""niff2nvf drops lighter weights."""

I8, CI4, IA16, RGBA16, RGBA32 = 0x100, 0x002, 0x201, 0x205, 0x405
"""Values of `tex_type` that Nintendo's own files have: a depth in the second byte, and a format in the first."""
FORMAT_CI, FORMAT_YUV = 2, 3


def texel_bits(tex_type: int) -> int:
    return 8 * (tex_type >> 8 & 0xFF) or 4


def texture_memory(tex_type: int) -> int:
    """Return the bytes that an image may take. A palette takes half."""
    return 2048 if tex_type & 0xFF == FORMAT_CI else 4096


def texture_bytes(tex_type: int, width: int, height: int) -> int:
    """Return what an image takes in texture memory, where rows are padded to 8 bytes."""
    return -(-width * texel_bits(tex_type) // 64) * 8 * height


def is_power_of_two(side: int) -> bool:
    return side.bit_count() == 1
