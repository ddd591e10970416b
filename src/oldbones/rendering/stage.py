"""A model and a clip in front of a camera, ready to be drawn at any moment."""

import numpy as np

from oldbones.rendering import raster
from oldbones.rendering.camera import framing, moments, reach
from oldbones.rendering.shading import Surface, Textures
from oldbones.rendering.shot import Shot
from oldbones.rendering.skeleton import joints_of, skeleton
from oldbones.scene import Clip, Scene, posing
from oldbones.scene.arrays import Bytes
from oldbones.scene.still import still


class Stage:
    def __init__(self, scene: Scene, clip: Clip | None, shot: Shot, *, only_at: float | None = None) -> None:
        """Frame the whole clip, or just the moment `only_at`. A rig without triangles is shown by its skeleton."""
        self.scene, self.clip, self.shot = scene, clip, shot
        self.textures = Textures(scene)
        self.joints = joints_of(scene) if shot.skeleton or not scene.meshes else np.empty(0, np.intp)
        seconds = moments(scene, clip) if only_at is None else np.array([only_at])
        points = reach(scene, clip, seconds, self.joints)
        self.diagonal = posing.diagonal(points[0])
        self.camera = framing(points.reshape(-1, 3), shot.view, *shot.size)

    def frame(self, seconds: float) -> Bytes:
        """Return (height, width, 4) sRGB with straight alpha."""
        width, height = self.shot.size
        background = np.array(self.shot.background, np.uint8)
        canvas = np.full((height, width, 1), background.view(np.uint32)).view(np.uint8)
        raster.draw(Surface(still(self.scene, self.clip, seconds), self.camera, self.textures), canvas)
        if len(self.joints):
            canvas -= canvas // 3 - background // 3  # the model fades, so that the bones stand out
            origins = posing.joint_to_world(self.scene, self.clip, seconds)[:, :3, 3]
            bones = skeleton(origins, self.scene.parents, self.joints, self.diagonal)
            raster.draw(Surface(bones, self.camera, self.textures), canvas)
        return canvas if background[3] else _straight(canvas)


def _straight(premultiplied: Bytes) -> Bytes:
    from PIL import Image

    return np.asarray(Image.frombytes("RGBa", premultiplied.shape[1::-1], premultiplied.tobytes()).convert("RGBA"))
