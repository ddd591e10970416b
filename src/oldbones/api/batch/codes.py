"""Diagnostics of batches."""

from oldbones.diagnostics import Code

INTERNAL_FAULT = Code("INTERNAL_FAULT", "error", "oldbones itself failed on one file of a batch. Please report it.")
OUTPUT_STALE = Code("OUTPUT_STALE", "note", "A conversion failed, so what an earlier run wrote for it is out of date.")
