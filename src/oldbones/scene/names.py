"""The names that nodes and clips carry out of oldbones, and by which they are known again on the way back."""

import re
from collections import Counter
from collections.abc import Sequence

from oldbones.files import unique_names
from oldbones.scene.model import Scene

_LONGEST_BYTES = 54  # Blender keeps 63, and suffixes need room
_AS_THREE_JS = str.maketrans(" ", "_", ".:/[]")


def short_name(name: str) -> str:
    """Drop control characters and cut to a length that Blender keeps."""
    return "".join(filter(str.isprintable, name)).encode()[:_LONGEST_BYTES].decode(errors="ignore")


def distinct_names(names: Sequence[str], kind: str) -> list[str]:
    """Return short, unique names. An empty one becomes `kind_INDEX`."""
    return unique_names((short_name(name) or f"{kind}_{index}" for index, name in enumerate(names)), same=str)


def node_names(scene: Scene) -> list[str]:
    """Return names that Blender leaves alone, and that stay distinct when three.js rewrites them.

    An empty or repeated name is completed by the node's index, which is a CIR joint's index in its file.
    """
    names = [short_name(node.name) for node in scene.nodes]
    uses = Counter(names)
    for index, (name, node) in enumerate(zip(names, scene.nodes, strict=True)):
        if not name or uses[name] > 1:
            names[index] = f"{name or ('joint' if node.is_joint else 'node')}_{index}"
    return unique_names(names, same=lambda name: name.translate(_AS_THREE_JS))


def corrective_name(joint: str, number: int) -> str:
    """Name the `number`th corrective child of a joint: see `rigging.bind.correctives`."""
    return f"{joint}_fix{number}"


def corrected_joint(name: str) -> str | None:
    """Undo `corrective_name`, or return None for any other name."""
    match = re.fullmatch(r"(.+)_fix\d+", name)
    return match[1] if match else None
