"""Bytes to a lossless, file-shaped document and back. No geometry."""
