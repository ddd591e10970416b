"""The encodings that names may be given in."""


def is_text_encoding(name: str) -> bool:
    """Say whether Python knows an encoding by this name, and it spells ASCII as ASCII."""
    try:
        return "a".encode(name) == b"a"
    except (LookupError, ValueError):
        return False
