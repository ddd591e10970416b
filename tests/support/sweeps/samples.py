"""A small, sound sample for each reader, among the files that it needs to be of use."""

import random
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import oldbones
from oldbones.files import Source

from support import cir_bytes, installs, literal_tlj
from support.gltfs import Gltf, encoded, glb
from support.sweeps import spoiling
from support.sweeps.niffs import NIFFS


class Sample(NamedTuple):
    data: bytes
    files: Callable[[bytes], dict[str, bytes]]
    """Returns a folder's files, with other bytes in the place of `data`."""
    opened: str
    """The path that commands are given."""
    spoil: Callable = spoiling.fields

    def possible_changes(self):
        return chain(spoiling.cuts(self.data), self.spoil(self.data))

    def changes(self, share=1.0):
        """Yield a description and the bytes of each cut and each spoiled field, or of a seeded share of them."""
        chance = random.Random(6)
        for change, spoiled in self.possible_changes():
            if chance.random() < share:
                yield change, spoiled()


def among(files, name, opened=None, spoil=spoiling.fields):
    return Sample(files[name], lambda data: files | {name: data}, opened or name, spoil)


def _dumped(sample):
    text = oldbones.dump(sample.data).encode()
    return Sample(
        text, lambda data: sample.files(oldbones.build(Source("dump.json", data))), sample.opened, spoiling.json_fields
    )


def _gltf():
    """A little of everything."""
    moved = {"KHR_texture_transform": {"offset": [0, 1], "scale": [2, 2], "rotation": 1}}
    gltf = Gltf(mode=4).paint(encoded((9, 9, 9)), extensions=moved).attribute("NORMAL", [[0, 0, 1]] * 3)
    gltf.attribute("COLOR_0", [[255, 0, 0, 255]] * 3, "uint8", normalized=True)
    gltf.skin([[0, 1, 0, 0]] * 3, [[0.5, 0.5, 0, 0]] * 3)
    indices = {"bufferView": gltf.view(b"\1"), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": 0}}
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([[0, 0, 1]] * 3, sparse=sparse)}]
    gltf.primitive["indices"] = gltf.accessor([0, 1, 2], "uint16")
    gltf["meshes"][0] |= {"weights": [0.5], "extras": {"targetNames": ["up"]}}
    gltf["materials"][0] |= {"name": "m", "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [0, 0, 1]}
    gltf["textures"][0]["sampler"] = gltf.add("samplers", {"wrapS": 33071})
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 2, "color": [1, 1, 0]}]}}
    lens = {"yfov": 1, "znear": 1, "zfar": 9, "aspectRatio": 1}
    box = {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}
    gltf["cameras"] = [{"type": "perspective", "perspective": lens}, {"type": "orthographic", "orthographic": box}]
    prop = {"mesh": 0, "camera": 0, "matrix": [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1]}
    prop["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    gltf["nodes"][1] |= {"name": "hip", "children": [2, gltf.add("nodes", prop)], "camera": 1}
    gltf["nodes"][2] |= {"rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
    gltf |= {"scene": 0, "scenes": [{"nodes": [0, 1]}], "buffers": []}
    gltf.animate("rotation", [0, 1], [[0, 0, 0, 1], [0, 1, 0, 0]], node=2).animate("weights", [0, 1], [0, 1], "STEP")
    gltf.animate("translation", [0, 1], [[0, 0, 0]] * 4 + [[0, 0, 0.01]] * 2, "CUBICSPLINE", node=1)
    gltf.animate("/materials/0/pbrMetallicRoughness/baseColorFactor", [0], [[1, 0, 0, 1]])
    gltf["buffers"].append({"byteLength": len(gltf.binary)})
    return glb(dict(gltf), bytes(gltf.binary))


def _tree():
    """A character with clips, an item that inherits from it, a prop, and a script that changes the mesh."""
    path = [*installs.GLOBAL, (installs.ITEM, 0)]
    clips = installs.hierarchy("Stock", installs.anim("Idle", "arm.ani", usage=1))
    hero = installs.template(0, "Åse", installs.mesh("Åse", "arm.cir"), installs.textures("Skin", "arm.tm"), clips)
    own = installs.hierarchy("Own", anims=[[*path, (installs.HIERARCHY, 0), (installs.ANIM, 0)]])
    heir = installs.model_item(1, "Heir", own, of=path)
    crate = installs.hierarchy("Stock", installs.prop_anim("Crate", "crate.biff", "crate.tm"))
    items = [hero, heir, installs.model_item(2, "Crate", crate), installs.command(135, [*path, (installs.MESH, 0)])]
    return installs.node(installs.LEVEL, 1, 0, "Global", children=items)


def _install(archive):
    return {"x.xarc": installs.xarc({"x.xrc": installs.node(1, 0, 0, "Root")}), "global/global.xarc": archive}


def _directory_fields(archive):
    """What the members hold is spoiled by their own samples."""
    data_offset = int.from_bytes(archive[8:12], "little")
    return spoiling.words(archive, [(offset, 4) for offset in range(data_offset - 3)])


_CHARACTER = {
    "arm.cir": cir_bytes.arm(texture=b"skin.bmp"),
    "arm.ani": cir_bytes.arm_clip(),
    "arm.tm": cir_bytes.tm(b"skin.bmp"),
}
_PROP = {"crate.biff": installs.prop([installs.prop_key()]), "crate.tm": installs.skins({"wood.bmp": (9, 6, 0)})}
_PICTURES = {"pier.xmg": literal_tlj.xmg(), "fur.tm": literal_tlj.tm()}
_MEMBERS = {"global.xrc": _tree()} | _CHARACTER | _PROP

SAMPLES = {
    "cir": among(_CHARACTER, "arm.cir"),
    "ani": among(_CHARACTER, "arm.ani", "arm.cir"),
    "tm": among(_CHARACTER, "arm.tm", "arm.cir"),
    "tm-alone": among(_PICTURES, "fur.tm"),
    "biff": among(_PROP, "crate.biff"),
    "xmg": among(_PICTURES, "pier.xmg"),
    "xrc": Sample(_tree(), lambda data: _install(installs.xarc(_MEMBERS | {"global.xrc": data})), "."),
    "xarc": Sample(installs.xarc(_MEMBERS), _install, ".", _directory_fields),
    **{f"niff-{name.removesuffix('.niff')}": among({name: data}, name) for name, data in NIFFS.items()},
    "niff-clustered": among({name: NIFFS[name] for name in ("clustered.niff", "rigid.niff")}, "clustered.niff"),
    "glb": among({"all.glb": _gltf()}, "all.glb", spoil=spoiling.glb_fields),
    "gltf": among({"one.gltf": Gltf().paint("a.png").text()}, "one.gltf", spoil=spoiling.json_fields),
}
SAMPLES |= {
    f"dump-{name}": _dumped(SAMPLES[name]) for name in ("cir", "ani", "tm", "biff", "xmg", "xrc", "niff-painted")
}
SAMPLES["dump-xarc"] = _dumped(among({"a.xarc": installs.xarc(_CHARACTER)}, "a.xarc"))
