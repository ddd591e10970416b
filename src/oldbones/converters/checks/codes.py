"""Diagnostics of `check`. What oldbones can read, but the game or Nintendo's tools cannot, is a warning."""

from oldbones.diagnostics import Code

SIZE_WRONG = Code("SIZE_WRONG", "error", "A stored size disagrees with what it measures.")
MISSTATED = Code("MISSTATED", "warning", "A stored header size or own index disagrees with what the file holds.")
OFF_FORMAT = Code("OFF_FORMAT", "warning", "A field breaks a rule of its format, which some programs overlook.")
TRAILING_BYTES = Code("TRAILING_BYTES", "warning", "Bytes follow the last field. A count may be too small.")
WINDING_DISAGREES = Code("WINDING_DISAGREES", "warning", "Most triangles of a mesh face against their normals.")
WEIGHTS_UNBALANCED = Code("WEIGHTS_UNBALANCED", "warning", "A vertex's weights are negative, or do not add up.")
ENGINE_REFUSES = Code("ENGINE_REFUSES", "warning", "The Longest Journey's engine in ScummVM would stop at this.")
ENGINE_MISREADS = Code("ENGINE_MISREADS", "warning", "The engine in ScummVM would skip this, or read it wrongly.")
SDK_REFUSES = Code("SDK_REFUSES", "warning", "Nintendo's checker or converters would stop, crash or warn at this.")
BEYOND_HARDWARE = Code("BEYOND_HARDWARE", "warning", "The Nintendo 64 cannot show this as it is stored.")
SDK_IGNORES = Code("SDK_IGNORES", "note", "Nintendo's tools take this, but leave it out or advise against it.")
SCALE_NEEDED = Code("SCALE_NEEDED", "note", "The model does not suit the default scale of Nintendo's converters.")
