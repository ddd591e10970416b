"""The clip that shows a model best, for wherever the user has not named one."""

from oldbones.scene.clip import Clip
from oldbones.scene.model import Scene


def opening_clip(scene: Scene, name: str | None = None) -> Clip | None:
    """Return the named clip; without a name, the shortest-named idle clip, or else the first that lasts."""
    if name is not None:
        return scene.clip(name)
    lasting = [clip for clip in scene.clips if clip.duration > 0] or scene.clips
    return idle_clip(lasting) or next(iter(lasting), None)


def idle_clip(clips: list[Clip]) -> Clip | None:
    return min(
        (clip for clip in clips if "idle" in clip.name.casefold()), key=lambda clip: len(clip.name), default=None
    )
