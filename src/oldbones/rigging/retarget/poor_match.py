"""The refusal to write a tangle."""

from oldbones.diagnostics import Diagnostic, InputError


class PoorMatch(InputError):
    """The model is too unlike the original. `mapping` is the map that was tried, as a start for editing, or ""."""

    def __init__(self, diagnostic: Diagnostic, mapping: str = "") -> None:
        super().__init__(diagnostic)
        self.mapping = mapping
