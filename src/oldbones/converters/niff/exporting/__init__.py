"""The parts of `converters.niff.exporter`."""
