"""Getting bytes in and out: inputs with their neighbours, and outputs that appear whole or not at all."""

from oldbones.files.names import legal_file_name, unique_names
from oldbones.files.output import Chunks, Outputs, write_files
from oldbones.files.source import Input, Source, StrPath, files_in, find, open_source

__all__ = [
    "Chunks",
    "Input",
    "Outputs",
    "Source",
    "StrPath",
    "files_in",
    "find",
    "legal_file_name",
    "open_source",
    "unique_names",
    "write_files",
]
