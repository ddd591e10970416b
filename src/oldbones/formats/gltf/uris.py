"""What a glTF's URIs lead to: data inside the URI, or a file in or below the model's folder. Nothing else."""

import binascii
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from oldbones.diagnostics import InputError
from oldbones.diagnostics.codes import BAD_VALUE, UNREADABLE
from oldbones.files import Source, find
from oldbones.formats.gltf.codes import URI_REFUSED

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|/|\.\.(/|$)", re.IGNORECASE)  # a scheme or drive, the root, a parent


def is_embedded(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def embedded_bytes(uri: str, model: Source, path: str) -> bytes:
    """Decode a data URI, found at the JSON `path`."""
    header, _, payload = uri.partition(",")
    data = unquote_to_bytes(payload)
    try:
        return binascii.a2b_base64(data + b"==") if header.lower().endswith(";base64") else data
    except binascii.Error as error:
        raise InputError(BAD_VALUE("the data URI is not valid base64", file=model.name, path=path)) from error


def companion(uri: str, model: Source, path: str) -> Path:
    """Find the file that a URI names, in any letter case.

    URIs should be percent-encoded, but many exporters write the file's name as it is, so that is tried second.
    """
    names = [posixpath.normpath(name.replace("\\", "/")) for name in (unquote(uri), uri)]
    outside = URI_REFUSED(f"{uri!r} is outside the model's folder, so it is not read", file=model.name, path=path)
    if _ELSEWHERE.match(names[0]):
        raise InputError(outside)
    if model.path is None:
        message = f"{uri!r} is needed, but a model given as bytes has no folder to find it in"
        raise InputError(UNREADABLE(message, file=model.name, path=path))
    folder = model.path.parent
    for name in names:
        if (found := find(folder, *name.split("/"))) and found.is_file():
            if not found.resolve().is_relative_to(folder.resolve()):  # by way of a symbolic link
                raise InputError(outside)
            return found
    raise InputError(UNREADABLE(f"{names[0]!r} is not in the model's folder", file=model.name, path=path))
