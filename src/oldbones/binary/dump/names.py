"""Names in JSON: text wherever that gives the same bytes back."""

import unicodedata


def name_bytes(text: str, encoding: str) -> bytes:
    """Encode a name, whether its accents were typed as part of their letters or after them."""
    return unicodedata.normalize("NFC", text).encode(encoding)


def name_text(name: bytes, encoding: str) -> str | None:
    """Return None if no text in this encoding stands for the name."""
    try:
        text = name.decode(encoding).encode().decode()  # the detour through UTF-8 refuses lone surrogates
        return text if name_bytes(text, encoding) == name else None
    except UnicodeError:
        return None
