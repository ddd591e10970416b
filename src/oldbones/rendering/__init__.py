"""Pictures of models, drawn with numpy alone."""

from oldbones.rendering.pictures import render

__all__ = ["render"]
