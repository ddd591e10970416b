"""The scene itself: a node tree, with the meshes, materials and clips that refer to it by index."""

import numpy as np
from msgspec import Struct, field

from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import NO_SUCH_CLIP
from oldbones.scene import posing
from oldbones.scene.algebra import IDENTITY_ROTATION
from oldbones.scene.appearance import Camera, Image, Light, Material
from oldbones.scene.arrays import Extras, Floats, Integers, Vector
from oldbones.scene.clip import Clip
from oldbones.scene.mesh import Mesh, MorphChannel


class Node(Struct):
    name: str
    """As the source has it: perhaps empty or repeated. `scene.names` makes them fit for export."""
    parent: int = -1
    """-1 for a root. A parent may come after its child."""
    translation: Vector = (0.0, 0.0, 0.0)
    rotation: Vector = IDENTITY_ROTATION
    scale: Vector = (1.0, 1.0, 1.0)
    is_joint: bool = False
    """Whether the source calls it part of a skeleton. A node with skin weights is a joint in any case."""
    camera: Camera | None = None
    light: Light | None = None
    extras: Extras = {}


class Scene(Struct, eq=False):
    """Right-handed, with +Y up and the front towards +Z, in the source's own units.

    Functions return changed copies and share what they leave alone.
    """

    name: str
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    materials: list[Material] = []
    images: list[Image] = []
    clips: list[Clip] = []
    morph_channels: list[MorphChannel] = []
    extras: Extras = {}
    loose_rest: bool = False
    """The source has no rest pose, as in a CIR: the nodes hold a stand-in, which a bind pose may replace."""
    report: Report = field(default_factory=Report)
    """What loading read and had to say."""

    def __repr__(self) -> str:
        return f"<Scene {self.name!r}: {len(self.nodes)} nodes, {len(self.meshes)} meshes, {len(self.clips)} clips>"

    @property
    def parents(self) -> Integers:
        return np.array([node.parent for node in self.nodes], np.intp)

    @property
    def triangles(self) -> Integers:
        """(T, 3) indices into what `pose` returns."""
        return posing.all_triangles(self.meshes)

    def clip(self, which: Clip | str | int) -> Clip:
        """Find a clip by its position or its name. Failing that, in any letter case, or as the only `*_name`."""
        if isinstance(which, Clip):
            return which
        if isinstance(which, str):
            found = [c for c in self.clips if c.name == which]
            found += [c for c in self.clips if c.name.casefold() == which.casefold()]
            endings = [c for c in self.clips if c.name.casefold().endswith(f"_{which.casefold()}")]
            found += endings if len(endings) == 1 else []
        else:
            found = self.clips[which:][:1]
        if not found:
            known = ", ".join(clip.name for clip in self.clips) or "none"
            raise InputError(NO_SUCH_CLIP(f"there is no clip {which!r}; the clips are: {known}", file=self.report.file))
        return found[0]

    def pose(self, clip: Clip | str | int | None = None, seconds: float = 0.0) -> Floats:
        """Return (V, 3) world positions of all meshes' vertices, in order. With no clip, at rest."""
        return posing.positions(self, None if clip is None else self.clip(clip), seconds)

    def pose_normals(self, clip: Clip | str | int | None = None, seconds: float = 0.0) -> Floats:
        """Return (V, 3) unit normals for the vertices of `pose`."""
        return posing.normals(self, None if clip is None else self.clip(clip), seconds)
