"""Diagnostics of reading a glTF's bytes."""

from oldbones.diagnostics import Code

URI_REFUSED = Code("URI_REFUSED", "error", "A glTF refers to the network, or to a file outside its own folder.")
EXTENSION_UNSUPPORTED = Code("EXTENSION_UNSUPPORTED", "error", "A glTF requires an extension that is not read.")
EXTRA_MISSING = Code("EXTRA_MISSING", "error", "A glTF is compressed, and the optional decoder is not installed.")
