"""Write docs/diagnostics.md from the codes and limits that the source declares."""

from importlib import import_module
from pathlib import Path

import oldbones
from oldbones.diagnostics import Code, limits

PAGE = Path(__file__).parents[1] / "docs" / "diagnostics.md"

INTRODUCTION = """\
# Diagnostics

<!-- Written by scripts/diagnostics_page.py. Change the source, and run that again. -->

Everything that oldbones says about a file has a stable code and a severity. Where a field is to blame, it also has
that field's path, as in `oldbones dump`, and its byte offset. `--json` gives the same as data.

```text
hero.cir: error JOINT_OUT_OF_RANGE at /joints/2/children/0 (byte 0x1a4): joint 41 is a child, but the skeleton has 38
```

A conversion stops at the first error. `oldbones check` goes on, and lists every fault that it can find in files,
folders, archives or an install. Only damage to the framing, such as a file cut short, ends a file's check early.
"""
SECTIONS = {
    "error": ("Errors", "The file or the request cannot be used. The exit status is 1, or 2 for bad usage."),
    "warning": ("Warnings", "Something is odd, or was guessed. `--strict` fails on it."),
    "loss": ("Losses", "Something was dropped or approximated. `--strict` fails on it."),
    "note": ("Notes", "For information."),
}


def all_codes() -> list[Code]:
    """Return the codes of every module whose name ends in `codes`, each once."""
    package = Path(oldbones.__file__).parent
    names = (".".join(path.relative_to(package.parent).with_suffix("").parts) for path in package.rglob("*codes.py"))
    found = {id(value): value for name in names for value in vars(import_module(name)).values()}
    return sorted((value for value in found.values() if isinstance(value, Code)), key=lambda code: code.name)


def page() -> str:
    lines, codes = [INTRODUCTION], all_codes()
    for severity, (title, meaning) in SECTIONS.items():
        rows = [f"| `{code.name}` | {code.meaning} |" for code in codes if code.severity == severity]
        lines += [f"## {title}", "", meaning, "", "| Code | Meaning |", "|---|---|", *rows, ""]
    lines += ["## Limits", "", "Past one of these, input is refused with `LIMIT_EXCEEDED`.", ""]
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    lines += ["| At most | Of |", "|---:|---|", *(f"| {limit.most:,} | {limit.what} |" for limit in stated), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
