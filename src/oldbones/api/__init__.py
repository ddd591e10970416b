"""The operations that the library offers, and that the command line calls."""
