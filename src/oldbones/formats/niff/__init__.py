"""NIFF 1.0 and 2.0, the Nintendo 64's intermediate format. `container` holds the document; all is big-endian."""
