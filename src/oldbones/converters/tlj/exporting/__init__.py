"""The parts of `exporter`: a scene to a CIR with its ANIs and TM."""
