"""The game's characters are left-handed, with +Y up and facing +Z. Negating X keeps both. Each rule undoes itself."""

import numpy as np

MIRROR_VECTOR = np.array([-1, 1, 1], np.float32)
MIRROR_QUATERNION = np.array([1, -1, -1, 1], np.float32)
MIRROR_CORNERS = [0, 2, 1]
