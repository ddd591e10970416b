"""Every choice that a conversion offers. Library keywords and command-line options have these names."""

import math
import os
from collections.abc import Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from oldbones.diagnostics import UsageError
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.files import Input, Source, StrPath
from oldbones.files.encodings import is_text_encoding

Skin = Literal["envelope", "cluster"]
NiffVersion = Literal["1.0", "2.0"]


class Options(Struct, frozen=True, kw_only=True):
    anim: Sequence[Input] | None = None
    """ANI or NIFF files to take clips from, instead of those found. With `like`, they are the original's."""
    textures: Sequence[Input] | None = None
    """TM files to take a CIR's or BIFF's textures from, instead of the one found."""
    search: Sequence[StrPath] = ()
    """More folders in which to look for the files that a NIFF refers to."""
    encoding: str | None = None
    """Of names. By default cp1252 for The Longest Journey and cp932 for NIFF."""
    lod: int = 0
    """The level of detail to take from a NIFF. 0 is the finest."""
    switch: int | None = None
    """The case value for which a NIFF's switches are set. None takes their defaults."""

    scale: float = 1.0
    max_error: float = 1e-3
    """The share of the model's diagonal by which a glTF skin may be off before corrective joints are added."""
    clip: str | None = None
    """The only clip to write, or "all". A NIFF or OBJ takes the first by default, and other formats all."""
    time: float = 0.0
    """The moment of an OBJ's pose, in seconds."""
    skin: Skin = "envelope"
    niff_version: NiffVersion = "2.0"
    like: Input | None = None
    """A CIR or NIFF whose skeleton the output must fit, so that its clips drive it."""
    retarget: bool = False
    """With `like`: the model has another rig, or none."""
    map: StrPath | None = None
    """With `retarget`: a joint mapping, read if the file exists and otherwise written."""
    write_clips: bool = False
    """With `like`: also write the model's own clips, for the original's skeleton."""

    strict: bool = False
    force: bool = False

    @classmethod
    def of(cls, **keywords: Any) -> "Options":
        """Take a library call's keywords, where one file may stand for a list of one."""
        if unknown := keywords.keys() - set(cls.__struct_fields__):
            raise UsageError(BAD_USAGE(f"there is no option {min(unknown)!r}"))
        for name in ("anim", "textures", "search"):
            if isinstance(keywords.get(name), str | bytes | os.PathLike | Source) or hasattr(
                keywords.get(name), "read"
            ):
                keywords[name] = [keywords[name]]
        try:
            return cls(**keywords)
        except TypeError as error:
            raise UsageError(BAD_USAGE(f"an option has the wrong type: {error}")) from error

    def __post_init__(self) -> None:
        rules = [
            (1e-9 <= self.scale <= 1e9, "--scale must lie between 1e-9 and 1e9"),
            (0 <= self.max_error < math.inf, "--max-error must be 0 or more"),
            (0 <= self.time < math.inf, "--time must be 0 or more"),
            (self.lod >= 0, "--lod must be 0 or more"),
            (self.skin in get_args(Skin), "--skin must be envelope or cluster"),
            (self.niff_version in get_args(NiffVersion), "--niff-version must be 1.0 or 2.0"),
            (self.like is not None or not self.retarget, "--retarget needs --like"),
            (self.like is not None or not self.write_clips, "--write-clips needs --like"),
            (self.retarget or self.map is None, "--map needs --retarget"),
            (self.encoding is None or is_text_encoding(self.encoding), f"there is no encoding {self.encoding!r}"),
        ]
        for holds, message in rules:
            if not holds:
                raise UsageError(BAD_USAGE(message))
