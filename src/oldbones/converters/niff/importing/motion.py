"""What one AnimGroup says about a node, whichever of the four encodings it was stored in."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from msgspec import Struct

from oldbones.converters.niff.importing.tracks import Track
from oldbones.diagnostics import Code, Diagnostic
from oldbones.rigging.ik import basis
from oldbones.scene.algebra import IDENTITY_ROTATION, length, quaternion, unit
from oldbones.scene.arrays import Floats

Order = tuple[int, ...]
"""The axes of Euler angles, from the one that acts on a vertex first."""

XYZ = (0, 1, 2)
ZERO, ONE, UNTURNED = Track.constant(0, 0, 0), Track.constant(1, 1, 1), Track.constant(*IDENTITY_ROTATION)


class Rotation(Struct, eq=False, frozen=True):
    form: Literal["quaternion", "euler", "axis_angle", "x_and_y_axes"]
    tracks: tuple[Track, ...]
    """Side by side they make up the form's numbers: Euler angles may have a track each."""
    order: Order = XYZ

    def sample(self, seconds: Floats) -> Floats:
        """Return (moments, 4) unit quaternions, or (1, 4) for a constant."""
        parts = [track.sample(seconds) for track in self.tracks]
        values = parts[0] if len(parts) == 1 else np.concatenate(np.broadcast_arrays(*parts), 1)
        if self.form == "euler":
            return from_euler(values, self.order)
        if self.form == "axis_angle":
            half = values[:, 3:] / 2 * (length(values[:, :3]) > 0)[:, None]
            return np.concatenate([unit(values[:, :3]) * np.sin(half), np.cos(half)], 1)
        return values if self.form == "quaternion" else quaternion(basis(values[:, :3], values[:, 3:]))


NO_ROTATION = Rotation("quaternion", (UNTURNED,))


class Motion(Struct, eq=False):
    translation: Track = ZERO
    rotation: Rotation = NO_ROTATION
    scale: Track = ONE
    """The classical scale, which stretches the whole subtree along this node's axes."""
    unique_scale: Track = ONE
    """The scale that each descendant applies along its own axes."""
    targets: dict[str, int] = {}
    """The node that each constraint in force follows, by its name in `formats.niff.animation.CONSTRAINTS`."""
    states_rotation: bool = False
    """Whether the group says anything of rotation. If not, an Effector turns with its chain."""
    frame_rate: int = 1
    blame: Callable[[Code, str], Diagnostic] = Code.__call__
    """Makes a diagnostic that points at the group."""

    @property
    def aimed(self) -> bool:
        """Whether a constraint replaces the rotation, and with it the scale, handed down from above."""
        return "orientation" in self.targets or "direction" in self.targets

    def moving_tracks(self) -> Iterator[Track]:
        tracks = (self.translation, *self.rotation.tracks, self.scale, self.unique_scale)
        return (track for track in tracks if track.moves)


def from_euler(angles: Floats, order: Order) -> Floats:
    """Return quaternions for (n, 3) angles about X, Y and Z.

    This is the product of the three turns, multiplied out. An order that is not cyclic flips the cross terms.
    """
    i, j, k = order
    cos, sin = np.cos(angles.T / 2), np.sin(angles.T / 2)
    sign = 1 if (j - i) % 3 == 1 else -1
    cc, cs, sc, ss = cos[i] * cos[j], cos[i] * sin[j], sin[i] * cos[j], sign * sin[i] * sin[j]
    result = np.empty((len(angles), 4))
    result[:, i] = sc * cos[k] - sign * cs * sin[k]
    result[:, j] = cs * cos[k] + sign * sc * sin[k]
    result[:, k] = cc * sin[k] - ss * cos[k]
    result[:, 3] = cc * cos[k] + ss * sin[k]
    return result
