"""The parts of the importers: the game's meshes, clips and pictures to a scene."""
