"""The files of The Longest Journey, one module each. All are little-endian and unpadded."""
