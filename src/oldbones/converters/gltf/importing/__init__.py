"""The parts of `importer`: a glTF document to a scene."""
