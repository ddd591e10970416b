"""A seeded install of retail scale: about 23,000 members in 300 archives, with 200 characters.

python benchmarks/install.py FOLDER [--seed N] [--scale X]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from characters import write_character

from oldbones.formats.tlj import xarc, xmg, xrc
from oldbones.formats.tlj import xrc_payloads as payloads
from oldbones.formats.tlj.xrc import Node, Type

_LEVELS, _LOCATIONS_EACH, _CHARACTERS = 20, 14, 200
_FILLER_EACH = 66  # pictures and sounds in a location
_SCRIPTS_EACH, _COMMANDS_EACH = 30, 12
_KINDS = 8  # characters are copies of this many, which keeps generating quick
_CLIPS, _SCRIPTED = 20, 4


class _Archive:
    def __init__(self, root: Node, address: list[payloads.Step]) -> None:
        self.root, self.address, self.members = root, address, list[xarc.Member]()

    def add_file(self, name: str, data: bytes) -> bytes:
        self.members.append(xarc.Member(name.encode(), data))
        return name.encode()

    def add_item(self, subtype: int, name: str, payload: payloads.Item, children: list[Node]) -> list[payloads.Step]:
        index = len(self.root.children)
        self.root.children.append(Node(Type.ITEM, subtype, index, name.encode(), payload, children=children))
        return [*self.address, payloads.Step(Type.ITEM, index)]

    def write(self, path: Path) -> None:
        tree = xarc.Member(f"{path.stem}.xrc".encode(), b"".join(xrc.write_xrc(xrc.Xrc(self.root))))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(xarc.write_xarc(xarc.Xarc(members=[tree, *self.members]))))


def write_install(folder: Path, seed: int = 0, scale: float = 1.0) -> Path:
    """Write an install whose characters are typical: 2,880 vertices, 40 joints, 20 clips and 2 textures.

    Each is a template in a level, with a model item in a location that adds scripted clips. Every tenth has a
    low-detail mesh as well. `scale` multiplies the numbers of levels and characters.
    """
    random = np.random.default_rng(seed)
    kinds = [_character_files(seed * _KINDS + kind) for kind in range(_KINDS)]
    level_count = max(1, min(round(_LEVELS * scale), 255))
    root = _Archive(Node(Type.ROOT, name=b"LAIDBACK"), [])
    for number in range(1, level_count + 1):
        level = _Archive(Node(Type.LEVEL, 2, number, b"Level %d" % number), [payloads.Step(Type.LEVEL, number)])
        root.root.children.append(Node(Type.LEVEL, 2, number, level.root.name))
        locations = [_location(index, level, random) for index in range(_LOCATIONS_EACH)]
        for character in range(number - 1, max(1, round(_CHARACTERS * scale)), level_count):
            location = locations[random.integers(len(locations))]
            _add_character(character, kinds[character % _KINDS], level, location)
        level.write(folder / f"{number:02x}" / f"{number:02x}.xarc")
        for index, location in enumerate(locations):
            location.write(folder / f"{number:02x}" / f"{index:02x}" / f"{index:02x}.xarc")
    _Archive(Node(Type.LEVEL, 1, name=b"Global"), []).write(folder / "global" / "global.xarc")
    root.write(folder / "x.xarc")
    return folder


def _character_files(seed: int) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        write_character(Path(scratch), seed, vertices=2880, clips=_CLIPS)
        return {path.name: path.read_bytes() for path in sorted(Path(scratch).iterdir())}


def _add_character(number: int, files: dict[str, bytes], level: _Archive, location: _Archive) -> None:
    name = f"Person {number}"

    def stored(archive: _Archive, file: str, suffix: str = "") -> bytes:
        return archive.add_file(file.replace("hero", f"person{number}{suffix}"), files[file])

    def hierarchy(archive: _Archive, clips: list[str]) -> Node:
        anims = [
            Node(Type.ANIM, 4, index, clip[5:-4].encode(), payloads.SkeletalAnim(file_name=stored(archive, clip)))
            for index, clip in enumerate(clips)
        ]
        own = [
            *archive.address,
            payloads.Step(Type.ITEM, len(archive.root.children)),
            payloads.Step(Type.ANIM_HIERARCHY),
        ]
        listed = [[*own, payloads.Step(Type.ANIM, anim.index)] for anim in anims]
        return Node(Type.ANIM_HIERARCHY, name=b"Stock", payload=payloads.AnimHierarchy(listed), children=anims)

    clips = [file for file in files if file.endswith(".ani")]
    parts = [Node(Type.TEXTURE_SET, 1, 0, b"Body", payloads.TextureSet(stored(level, "hero.tm")))]
    for index, suffix in enumerate(["", "_LO_RES"][: 1 + (number % 10 == 0)]):
        mesh = payloads.BonesMesh(stored(level, "hero.cir", suffix))
        parts.append(Node(Type.BONES_MESH, 0, index, f"{name}{suffix}".encode(), mesh))
    template = level.add_item(3, name, payloads.LevelTemplate(), [*parts, hierarchy(level, clips[_SCRIPTED:])])
    location.add_item(10, name, payloads.ModelItem(template=template), [hierarchy(location, clips[:_SCRIPTED])])


def _location(index: int, level: _Archive, random: np.random.Generator) -> _Archive:
    """A location with what the listing has to wade through: scenery items, scripts, pictures and sounds."""
    address = [*level.address, payloads.Step(Type.LOCATION, index)]
    location = _Archive(Node(Type.LOCATION, 0, index, b"Location %d" % index), address)
    level.root.children.append(Node(Type.LOCATION, 0, index, location.root.name))
    for number in range(_FILLER_EACH // 2):
        runs = [xmg.Run(xmg.YCRCB, data=random.bytes(6 * 16)) for _ in range(16)]
        picture = location.add_file(
            f"scenery{number}.xmg", b"".join(xmg.write_xmg(xmg.Xmg(width=32, height=32, runs=runs)))
        )
        location.add_file(f"sound{number}.iss", random.bytes(2000))
        anim = Node(Type.ANIM, 1, payload=payloads.ImageAnim(), children=[Node(Type.IMAGE, 4, name=picture)])
        location.add_item(5, f"Scenery {number}", payloads.PropItem(), [Node(Type.ANIM_HIERARCHY, children=[anim])])
    command = payloads.Command([payloads.Argument(1, 1), payloads.Argument(3, address)])
    commands = [Node(Type.COMMAND, 82, number, b"Command", command) for number in range(_COMMANDS_EACH)]
    location.root.children += [Node(Type.SCRIPT, 4, n, b"Script", children=commands) for n in range(_SCRIPTS_EACH)]
    return location


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0)
    print(write_install(**vars(parser.parse_args())))
