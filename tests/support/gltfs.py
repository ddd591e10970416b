"""Small glTF files, built as plain JSON without any of oldbones."""

import base64
import io
import json
import struct

import numpy as np
import PIL.Image

import oldbones

TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Gltf(dict):
    """A document and its one buffer. It starts as one node that draws one triangle."""

    def __init__(self, positions=TRIANGLE, **primitive):
        super().__init__(asset={"version": "2.0"}, scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
        self.binary = bytearray()
        self.primitive = {"attributes": {}, **primitive}
        self["meshes"] = [{"primitives": [self.primitive]}]
        self.attribute("POSITION", positions)

    def add(self, kind, record):
        self.setdefault(kind, []).append(record)
        return len(self[kind]) - 1

    def view(self, data, **fields):
        record = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data), **fields}
        self.binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", record)

    def accessor(self, values, dtype="float32", **fields):
        array = np.array(values, dtype)
        kind = _TYPES[int(np.prod(array.shape[1:]))]
        record = {"bufferView": self.view(array.tobytes()), "componentType": _COMPONENTS[dtype], "type": kind}
        return self.add("accessors", record | {"count": len(array)} | fields)

    def attribute(self, name, values, dtype="float32", **fields):
        self.primitive["attributes"][name] = self.accessor(values, dtype, **fields)
        return self

    def skin(self, joints, weights, translations=((0, 0, 0), (0, 1, 0))):
        """Add a root joint at each translation, bound where it stands."""
        nodes = [self.add("nodes", {"translation": list(place)}) for place in translations]
        self["scenes"][0]["nodes"] += nodes
        columns = np.tile(np.eye(4), (len(nodes), 1, 1))
        columns[:, 3, :3] = np.negative(translations)
        self["nodes"][0]["skin"] = self.add("skins", {"joints": nodes, "inverseBindMatrices": self.accessor(columns)})
        for number in range(len(joints[0]) // 4):
            self.attribute(f"JOINTS_{number}", np.array(joints)[:, 4 * number :][:, :4], "uint8")
            self.attribute(f"WEIGHTS_{number}", np.array(weights)[:, 4 * number :][:, :4])
        return self

    def animate(self, path, seconds, values, interpolation="LINEAR", node=0, clip=0):
        """Add a channel. A path that starts with a slash is a KHR_animation_pointer."""
        if clip == len(self.setdefault("animations", [])):
            self.add("animations", {"channels": [], "samplers": []})
        animation = self["animations"][clip]
        pointer = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": path}}}
        target = pointer if path.startswith("/") else {"node": node, "path": path}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        sampler = {"input": self.accessor(seconds), "output": self.accessor(values), "interpolation": interpolation}
        animation["samplers"].append(sampler)
        return self

    def paint(self, image, **reference):
        """Give the triangle a texture, from encoded bytes or a URI."""
        source = self.add("images", {"uri": image} if isinstance(image, str) else {"bufferView": self.view(image)})
        texture = {"index": self.add("textures", {"source": source}), **reference}
        self.material(pbrMetallicRoughness={"baseColorTexture": texture, "metallicFactor": 0})
        return self.attribute("TEXCOORD_0", [[0, 0], [1, 0], [0, 1]])

    def material(self, **fields):
        self.primitive["material"] = self.add("materials", fields)
        return self

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps({"buffers": [{"byteLength": len(self.binary), "uri": uri}]} | self).encode()

    def glb(self):
        return glb({"buffers": [{"byteLength": len(self.binary)}]} | self, self.binary)

    def load(self):
        return oldbones.load(self.glb())


def glb(document, binary):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I", len(text)) + b"JSON" + text + struct.pack("<I", len(binary)) + b"BIN\0" + binary
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def encoded(picture, kind="PNG", **options):
    """Encode a Pillow image, or a plain 2×2 one of a colour."""
    picture = PIL.Image.new("RGB", (2, 2), picture) if isinstance(picture, tuple) else picture
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def said(scene):
    """Return the count of each warning and loss by its message."""
    return {diagnostic.message: diagnostic.count for diagnostic in scene.report.warnings}


def refusal(source):
    """Return the code and path with which loading fails."""
    try:
        oldbones.load(source.glb() if isinstance(source, Gltf) else source)
    except oldbones.InputError as error:
        return error.diagnostic.code, error.diagnostic.path
    raise AssertionError("the file was accepted")
