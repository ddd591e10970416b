"""The parts of the NIFF importer. `converters.niff.importer` shows the order in which they work."""
