"""glTF 2.0, to a scene and back."""
