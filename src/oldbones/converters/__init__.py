"""Document to scene and back. A format takes part through one importer, one exporter and a line in `registry`."""
