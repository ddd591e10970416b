"""The document class of each old format, imported only when it is wanted."""

from importlib import import_module

from msgspec import Struct

from oldbones.binary import Record


class DocumentKind(Struct, frozen=True):
    family: str
    """The package under `formats`."""
    module: str
    class_name: str

    @property
    def record(self) -> type[Record]:
        return getattr(import_module(f"oldbones.formats.{self.family}.{self.module}"), self.class_name)

    @property
    def encoding(self) -> str:
        """The usual encoding of its names."""
        return import_module(f"oldbones.formats.{self.family}.words").ENCODING


KINDS = {
    "cir": DocumentKind("tlj", "cir", "Cir"),
    "ani": DocumentKind("tlj", "ani", "Ani"),
    "tm": DocumentKind("tlj", "biff", "Biff"),
    "biff": DocumentKind("tlj", "biff", "Biff"),
    "xmg": DocumentKind("tlj", "xmg", "Xmg"),
    "xrc": DocumentKind("tlj", "xrc", "Xrc"),
    "xarc": DocumentKind("tlj", "xarc", "Xarc"),
    "niff": DocumentKind("niff", "container", "Niff"),
}
"""By the names that `identify` gives."""
