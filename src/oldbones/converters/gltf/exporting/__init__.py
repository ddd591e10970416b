"""The parts of `exporter`: a scene to a glTF document."""
