"""The neutral model that every format converts to and from: plain records and arrays, in glTF's axes."""

from oldbones.scene.appearance import Camera, Image, Light, Material, Texture
from oldbones.scene.clip import Clip, Curve, Curves, MaterialCurve
from oldbones.scene.mesh import Binding, Influences, Mesh, Morph, MorphChannel
from oldbones.scene.model import Node, Scene

__all__ = [
    "Binding",
    "Camera",
    "Clip",
    "Curve",
    "Curves",
    "Image",
    "Influences",
    "Light",
    "Material",
    "MaterialCurve",
    "Mesh",
    "Morph",
    "MorphChannel",
    "Node",
    "Scene",
    "Texture",
]
