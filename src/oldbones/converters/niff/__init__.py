"""The Nintendo 64's NIFF, to a scene and back."""
