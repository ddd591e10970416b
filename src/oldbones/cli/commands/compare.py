"""Say how far apart two models' surfaces are, in every clip, as shares of the bounding box's diagonal.

examples:
  oldbones compare april.cir april.glb
  oldbones compare hero.glb hero.niff --tolerance 2e-3
  oldbones compare hero.glb small.cir --scale 0.01 --clip Walk

The formats, vertex order and joint numbering may differ. Clips are paired by name, and `Walk` is `hero_walk`.
"""

import argparse
from typing import TYPE_CHECKING

from oldbones.cli import arguments

if TYPE_CHECKING:
    from oldbones.api.compare import Comparison


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a CIR, BIFF, NIFF or glTF")
    parser.add_argument("b", metavar="B", help="another")
    parser.add_argument("--tolerance", metavar="E", type=float, help="exit with 1 if the largest distance is above E")
    parser.add_argument("--samples", metavar="N", type=int, help="moments in each clip (default: about every 60 ms)")
    parser.add_argument("--clip", metavar="NAME", help="compare only this clip of A")
    parser.add_argument("--scale", metavar="X", type=float, default=1.0, help="multiply A's lengths by X first")
    arguments.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    from oldbones.api.compare import compare
    from oldbones.cli.console import show_diagnostics, show_json

    result = compare(args.a, args.b, tolerance=args.tolerance, samples=args.samples, **arguments.options_from(args))
    if args.json:
        show_json(result)
    else:
        _show(result)
    show_diagnostics(result.diagnostics)
    return 0 if result.ok else 1


def _show(result: "Comparison") -> None:
    from oldbones.cli.tables import show_table, show_title

    rows = [
        (_pair_name(clip.a, clip.b), f"{clip.max_error:.1e}", f"{clip.mean_error:.1e}", f"{clip.worst_seconds:.2f} s")
        for clip in result.clips
    ]
    if len(rows) > 1:
        rows.append(("(all)", f"{result.max_error:.1e}", f"{result.mean_error:.1e}", ""))
    show_title(f"{result.a} and {result.b}", f"as shares of a diagonal of {result.diagonal:.4g}")
    show_table(("Clip", "Largest", "Mean", "Worst at"), rows, right=(1, 2, 3))


def _pair_name(a: str | None, b: str | None) -> str:
    return "(at rest)" if a is None else a if a == b else f"{a} = {b}"
