"""Diagnostics that any format or command can give."""

from oldbones.diagnostics.record import Code

BAD_USAGE = Code("BAD_USAGE", "error", "An option or argument makes no sense.")
UNREADABLE = Code("UNREADABLE", "error", "A file or folder is missing or cannot be opened.")
UNKNOWN_FORMAT = Code("UNKNOWN_FORMAT", "error", "The file is in no format that this command takes.")
TRUNCATED = Code("TRUNCATED", "error", "The file ends inside a field, or a count reaches past its end.")
BAD_VALUE = Code("BAD_VALUE", "error", "A field holds a value that the format does not allow.")
INDEX_OUT_OF_RANGE = Code("INDEX_OUT_OF_RANGE", "error", "An index names something that does not exist.")
JOINT_OUT_OF_RANGE = Code("JOINT_OUT_OF_RANGE", "error", "A vertex or track names a joint that does not exist.")
CYCLE = Code("CYCLE", "error", "A joint, node or file is its own ancestor, or has two parents.")
NOT_FINITE = Code("NOT_FINITE", "error", "A number that is needed is NaN or infinite.")
LIMIT_EXCEEDED = Code("LIMIT_EXCEEDED", "error", "The input is past one of the stated limits.")
NO_SUCH_CLIP = Code("NO_SUCH_CLIP", "error", "The model has no clip of that name.")
NOTHING_TO_CONVERT = Code("NOTHING_TO_CONVERT", "error", "The input holds nothing that the target can take.")
OUTPUT_EXISTS = Code("OUTPUT_EXISTS", "error", "An output file exists already. `--force` replaces it.")
OUTPUT_IS_INPUT = Code("OUTPUT_IS_INPUT", "error", "An output would replace an input, which nothing allows.")
UNWRITABLE = Code("UNWRITABLE", "error", "An output could not be written. No file was changed.")
STRICT = Code("STRICT", "error", "`--strict` was given, and the conversion had a warning or a loss.")

FEATURE_DROPPED = Code("FEATURE_DROPPED", "loss", "The target cannot hold something that the source has.")
SURFACE_ERROR = Code("SURFACE_ERROR", "loss", "The output's surface differs from the source's, by the figures given.")
OPTION_UNUSED = Code("OPTION_UNUSED", "warning", "An option means nothing for these formats, and had no effect.")
TEXTURE_MISSING = Code("TEXTURE_MISSING", "warning", "A texture was not found, so a plain colour stands in for it.")
RENAMED = Code("RENAMED", "note", "A name was repeated, or the target cannot hold it, so it was replaced.")
