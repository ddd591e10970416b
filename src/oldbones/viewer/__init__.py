"""Models in the browser: one self-contained page, or a server on this computer that converts on demand."""

from oldbones.viewer.viewing import view

__all__ = ["view"]
