"""Diagnostics of the browser viewer."""

from oldbones.diagnostics import Code

THREE_FROM_CDN = Code("THREE_FROM_CDN", "note", "oldbones was installed without npm, so its pages need the internet.")
CANNOT_SERVE = Code("CANNOT_SERVE", "error", "The viewer's server could not start, as when its port is taken.")
