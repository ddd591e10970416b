"""What every part of the glTF importer does: carry extras over, and say what it leaves behind."""

from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.gltf.accessors import Reader
from oldbones.formats.gltf.schema import Property
from oldbones.scene.arrays import Extras


def drop(reader: Reader, what: str, path: str, count: int = 1) -> None:
    """Report a kind of thing, in the plural, that the scene cannot hold."""
    reader.report.add(FEATURE_DROPPED(f"{what} are left out", path=path, count=count))


def extras_of(reader: Reader, owner: Property, path: str) -> Extras:
    """Return an object's extras as a dictionary, shallow enough for any code to walk."""
    if owner.extras is None:
        return {}
    level, depth = [owner.extras], 0
    while level := [inner for inner in level if isinstance(inner, dict | list)]:
        depth += 1
        limits.NESTING.check(depth, file=reader.source.name, path=f"{path}/extras")
        level = [value for inner in level for value in (inner.values() if isinstance(inner, dict) else inner)]
    return dict(owner.extras) if isinstance(owner.extras, dict) else {"value": owner.extras}
