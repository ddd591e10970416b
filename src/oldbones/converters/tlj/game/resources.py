"""The nodes of an install's resource trees that make up characters and props, and the references between them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from oldbones.binary import decoded
from oldbones.converters.tlj.game.archive import Archive
from oldbones.formats.tlj.xrc import Type
from oldbones.formats.tlj.xrc_outline import Outline
from oldbones.formats.tlj.xrc_payloads import Command, Step

Address = tuple[tuple[int, int | None], ...]
"""The (type, index) of each step from the game's root. The level of a location on its own is None."""

GLOBAL_TEMPLATE, LEVEL_TEMPLATE, MODEL_ITEM = 1, 3, 10
PROP_ANIM, SKELETAL_ANIM = 2, 4
BODY, FACE = 1, 2
_SWITCH_TEXTURES, _SWITCH_MESH = 135, 136
_CHARACTER_ITEMS = (GLOBAL_TEMPLATE, LEVEL_TEMPLATE, MODEL_ITEM)
_KEPT = frozenset((Type.ITEM, Type.ANIM_HIERARCHY, Type.BONES_MESH, Type.TEXTURE_SET))
_ANIM, _COMMAND = int(Type.ANIM), int(Type.COMMAND)  # looked at for every node, and enum members are slow to fetch


class Resource(Struct, eq=False):
    type: int
    subtype: int
    index: int
    name: str
    payload: Any
    """A record of `xrc_payloads`, or None if it is empty."""
    archive: Archive
    """Which holds the files that it names."""
    parent: "Resource | None"
    """The nearest resource above it: layers and other containers are left out."""
    children: list["Resource"] = []

    def children_of(self, type: int, subtype: int | None = None) -> list["Resource"]:
        return [child for child in self.children if child.type == type and subtype in (None, child.subtype)]

    def below(self) -> Iterator["Resource"]:
        """Yield its descendants, depth first, short of any other item."""
        stack = self.children[::-1]
        while stack:
            if (resource := stack.pop()).type != Type.ITEM:
                yield resource
                stack += resource.children[::-1]


class Resources:
    def __init__(self) -> None:
        self.items: list[Resource] = []
        """Templates and model items."""
        self.prop_anims: list[Resource] = []
        self._by_address: dict[Address, Resource] = {}
        self._switched_together: list[tuple[list[Step], list[Step]]] = []

    def add_tree(self, root: Outline, address: Address, archive: Archive) -> None:
        stack: list[tuple[Outline, Address, Resource | None]] = [(root, address, None)]
        while stack:
            node, address, parent = stack.pop()
            if _is_kept(node):
                parent = self._add(node, address, archive, parent)
            self._note_switches(node.children)
            inner = [child for child in reversed(node.children) if child.children or _is_kept(child)]
            stack += [(child, (*address, (child.type, child.index)), parent) for child in inner]

    def resolve(self, steps: list[Step]) -> Resource | None:
        address = tuple((step.type, step.index) for step in steps)
        return self._by_address.get(address) or self._by_address.get(((Type.LEVEL, None), *address[1:]))

    def scripted_textures(self) -> dict[Resource | None, Resource | None]:
        """Map meshes to the texture set that a script switches to at about the same time."""
        return {self.resolve(mesh): self.resolve(textures) for mesh, textures in reversed(self._switched_together)}

    def _add(self, node: Outline, address: Address, archive: Archive, parent: Resource | None) -> Resource:
        is_character = node.type == Type.ITEM and node.subtype in _CHARACTER_ITEMS
        payload = node.payload() if is_character or node.type != Type.ITEM else None
        name = decoded(node.name, archive.encoding).strip()
        resource = Resource(node.type, node.subtype, node.index, name, payload, archive, parent)
        self._by_address.setdefault(address, resource)
        if parent is not None:
            parent.children.append(resource)
        if is_character:
            self.items.append(resource)
        elif (node.type, node.subtype) == (_ANIM, PROP_ANIM):
            self.prop_anims.append(resource)
        return resource

    def _note_switches(self, siblings: list[Outline]) -> None:
        meshes = _commands(siblings, _SWITCH_MESH)
        if meshes and (textures := _commands(siblings, _SWITCH_TEXTURES)):
            for position, mesh in meshes.items():
                nearest = min(textures, key=lambda other: abs(other - position - 0.25))  # a tie goes to the next
                self._switched_together.append((_target(mesh), _target(textures[nearest])))


def _is_kept(node: Outline) -> bool:
    return node.type in _KEPT or (node.type == _ANIM and node.subtype in (PROP_ANIM, SKELETAL_ANIM))


def _commands(siblings: list[Outline], opcode: int) -> dict[int, Outline]:
    return {
        position: node for position, node in enumerate(siblings) if node.subtype == opcode and node.type == _COMMAND
    }


def _target(command: Outline) -> list[Step]:
    """Return the reference that is a command's second argument."""
    payload = command.payload()
    value = payload.arguments[1].value if isinstance(payload, Command) and len(payload.arguments) > 1 else None
    return value if isinstance(value, list) else []
