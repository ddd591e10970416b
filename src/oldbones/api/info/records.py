"""What `info` returns. A list that does not apply to a format stays empty, and is left out of the JSON."""

from msgspec import Struct

from oldbones.diagnostics import Diagnostic


class NodeInfo(Struct):
    """Listed with each node before its descendants."""

    index: int
    name: str
    parent: int | None
    depth: int
    is_joint: bool
    vertices: int
    """How many it moves by its own weight."""


class ClipInfo(Struct):
    name: str
    seconds: float
    tracks: int
    """One for each node, morph and material that it drives."""


class MaterialInfo(Struct):
    name: str
    colour: str
    """sRGB, as `#rrggbb`."""
    alpha: str
    triangles: int
    texture: str | None


class TextureInfo(Struct):
    name: str
    width: int
    height: int
    colours: int | None
    """In its palette, if it has one."""


class ClusterInfo(Struct):
    """A NIFF's Cluster, or a part of an Envelope."""

    shape: str
    name: str
    kind: str
    vertices: int | None
    driven_by: list[str]


class MemberInfo(Struct):
    name: str
    bytes: int


class ResourceInfo(Struct):
    """A node of an XRC, listed before its descendants."""

    name: str
    depth: int
    type: str
    subtype: int
    index: int


class FigureInfo(Struct):
    """A character or prop of the game."""

    name: str
    """As `--character` takes it."""
    archive: str
    variants: list[str]
    clips: list[str]


class Info(Struct, omit_defaults=True):
    file: str
    format: str
    """One of cir, ani, tm, biff, xmg, xrc, xarc, niff, gltf, game and folder. Empty if the file cannot be read."""
    version: str | None = None
    bytes: int | None = None
    counts: dict[str, int] = {}
    size: list[float] = []
    """A model's width, height and depth at rest, in its own units."""
    records: dict[str, int] = {}
    """The lengths of the file's own lists, under the format's names."""
    generator: str | None = None
    extensions: list[str] = []
    companions: list[str] = []
    """The other files that the model is loaded from."""
    nodes: list[NodeInfo] = []
    clusters: list[ClusterInfo] = []
    clips: list[ClipInfo] = []
    materials: list[MaterialInfo] = []
    textures: list[TextureInfo] = []
    resources: list[ResourceInfo] = []
    members: list[MemberInfo] = []
    characters: list[FigureInfo] = []
    props: list[FigureInfo] = []
    unnamed: list[FigureInfo] = []
    """Meshes that none of the game's resource trees names."""
    files: list["Info"] = []
    """Of a folder: each supported file in or below it."""
    diagnostics: list[Diagnostic] = []

    @property
    def ok(self) -> bool:
        """Whether all of it could be read."""
        return all(d.severity != "error" for d in self.diagnostics) and all(file.ok for file in self.files)
